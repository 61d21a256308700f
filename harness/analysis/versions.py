"""Versions of one dataset: the same name, source and keys, but the data has since changed."""

from harness.analysis.labels import dataset_options, shown
from harness.results.record import CellInfo, Judging, Result


def recency(results: list[Result], judging: Judging) -> dict[str, int]:
    """By the data's hash. Larger is later: run later or, where that is not known, ended later."""
    ended = [r.cell.dataset.hash for r in sorted(results, key=lambda result: result.finished)]
    return {data: place for place, data in enumerate([*ended, *judging.data_order])}


def superseded(results: list[Result], judging: Judging) -> dict[str, str]:
    """By hash, what to add to the name of each version of a dataset that is not its latest."""
    places = recency(results, judging)
    cells = sorted((result.cell for result in results), key=lambda c: places[c.dataset.hash])
    latest = {_identity(cell): cell.dataset.hash for cell in cells}
    return {
        data.hash: f" (superseded, data={data.hash[:8]})"
        for data in (cell.dataset for cell in cells)
        if data.hash not in latest.values()
    }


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
