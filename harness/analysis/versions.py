"""Which Results of a dataset are its latest. Its data, its keys or the method may have changed."""

from dataclasses import dataclass
from os.path import normpath

from harness.phrases import shown
from harness.results.cell_keys import dataset_options
from harness.results.record import CellInfo, ReadingOptions, Result

Version = tuple[int, str]  # the method, and the data's hash
_PATHS = ("path", "labels_path")


def version_of(cell: CellInfo) -> Version:
    return cell.method, cell.dataset.hash


def recency(results: list[Result], reading_options: ReadingOptions) -> dict[str, int]:
    """By the data's hash. Larger is later: run later or, where that is not known, ended later."""
    ended = [r.cell.dataset.hash for r in sorted(results, key=lambda result: result.finished)]
    return {data: place for place, data in enumerate([*ended, *reading_options.data_order])}


def last_commands(reading_options: ReadingOptions) -> dict[str, int]:
    """By Cell id: the number of the last command that asked for it, counted from 1."""
    return {id_: k for k, ids in enumerate(reading_options.commands, 1) for id_ in ids}


@dataclass(frozen=True)
class _Reading:
    """One way in which a source was read."""

    version: Version
    subject: tuple[str, ...]  # the dataset's name, its source and what is predicted from it
    path: str  # as typed
    location: str
    options: str  # the other keys that chose its rows and columns
    seed_of_sample: int | None
    # Another key corrects how a user's table is read, but makes another simulated dataset.
    is_table: bool

    @classmethod
    def of(cls, cell: CellInfo) -> "_Reading":
        data, options = cell.dataset, dataset_options(cell)
        path, labels = (normpath(str(options.pop(f"dataset.{k}", ""))) for k in _PATHS)
        sheet = str(options.pop("dataset.sheet", ""))
        return cls(
            version_of(cell),
            (data.name, data.source, data.target, sheet, labels),
            path,
            data.location,
            shown(dict(sorted(options.items()))),
            cell.splits.seed if "dataset.max_rows" in options else None,
            "target" in cell.config.get("dataset", {}),
        )

    def has_source_of(self, other: "_Reading") -> bool:
        """A file is the same if it is typed alike, as in a moved folder, or lies in one place."""
        is_same_file = self.path == other.path or self.location == other.location != ""
        return self.subject == other.subject and is_same_file


def superseded(results: list[Result], reading_options: ReadingOptions) -> dict[Version, str]:
    """What to add to the name of each version of a dataset that is not its latest."""
    places = recency(results, reading_options)
    data_of = {result.cell.id: result.cell.dataset.hash for result in results}
    sweeps = [{data_of.get(id_) for id_ in ids} for ids in reading_options.commands]
    readings = sorted(
        dict.fromkeys(_Reading.of(result.cell) for result in results),
        key=lambda each: (each.version[0], places[each.version[1]]),
    )
    latest_method = {data: method for method, data in (each.version for each in readings)}
    found, kept = {}, set()
    for place, reading in enumerate(readings):
        method, data = reading.version
        later = [each for each in readings[place + 1 :] if each.has_source_of(reading)]
        successor = _successor(reading, later, sweeps)
        if method < max(latest_method[data], successor.version[0]):
            found[reading.version] = f" (superseded, method={method})"
        elif successor.version != reading.version:
            found.setdefault(reading.version, f" (superseded, data={data[:8]})")
        else:
            kept.add(reading.version)
    return {version: remark for version, remark in found.items() if version not in kept}


def _successor(reading: _Reading, later: list[_Reading], sweeps: list[set[str | None]]) -> _Reading:
    """The one of `later` that takes its place, or else itself."""
    for each in reversed(later):
        is_alike = (each.options, each.seed_of_sample) == (reading.options, reading.seed_of_sample)
        if is_alike and each.version != reading.version:
            return each
    # Samples by other seeds stay side by side, and so do the variants that one command swept.
    if not (later and reading.is_table) or later[-1].options == reading.options:
        return reading
    with_latest = [sweep for sweep in sweeps if later[-1].version[1] in sweep]
    is_a_variant = any(reading.version[1] in sweep for sweep in with_latest)
    return later[-1] if with_latest and not is_a_variant else reading
