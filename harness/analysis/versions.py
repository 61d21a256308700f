"""Which Results of a dataset are its latest: its data may have changed since, or the method."""

from harness.phrases import shown
from harness.results.cell_keys import dataset_options
from harness.results.record import CellInfo, ReadingOptions, Result

Version = tuple[int, str]  # the method, and the data's hash


def version_of(cell: CellInfo) -> Version:
    return cell.method, cell.dataset.hash


def recency(results: list[Result], reading_options: ReadingOptions) -> dict[str, int]:
    """By the data's hash. Larger is later: run later or, where that is not known, ended later."""
    ended = [r.cell.dataset.hash for r in sorted(results, key=lambda result: result.finished)]
    return {data: place for place, data in enumerate([*ended, *reading_options.data_order])}


def superseded(results: list[Result], reading_options: ReadingOptions) -> dict[Version, str]:
    """What to add to the name of each version of a dataset that is not its latest."""
    places = recency(results, reading_options)
    cells = sorted((r.cell for r in results), key=lambda c: (c.method, places[c.dataset.hash]))
    latest = {_identity(cell): version_of(cell) for cell in cells}
    latest_method = {cell.dataset.hash: cell.method for cell in cells}
    found = {}
    for cell in cells:
        method, data = version = version_of(cell)
        if method < max(latest_method[data], latest[_identity(cell)][0]):
            found[version] = f" (superseded, method={method})"
        elif version not in latest.values():
            found[version] = f" (superseded, data={data[:8]})"
    return found


def _identity(cell: CellInfo) -> tuple[str, str, str, int | None]:
    """Another sample or choice of columns is a study's axis, and no correction."""
    options = dataset_options(cell)
    seed_of_sample = cell.splits.seed if "dataset.max_rows" in options else None
    return (
        cell.dataset.name,
        cell.dataset.source,
        shown(dict(sorted(options.items()))),
        seed_of_sample,
    )
