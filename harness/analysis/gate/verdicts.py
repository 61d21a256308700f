"""Judges each Cell against the reference. It prints nothing."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Literal

from harness.analysis.gate.reference import Numbers, Reference
from harness.analysis.pairing import paired
from harness.results.tolerance import Tolerance
from harness.scoring.metrics import METRICS

Verdict = Literal["unchanged", "better", "worse", "changed", "failed", "missing", "new"]
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Move:
    what: str
    old: str
    new: str


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Verdict
    moves: tuple[Move, ...] = ()

    @property
    def passes(self) -> bool:
        # An unexplained improvement is how a leak looks, so `better` does not pass.
        return self.verdict in ("unchanged", "new")


@dataclass(frozen=True)
class Judgement:
    findings: list[Finding]
    slowdown: float | None  # of the Cells in both runs, each run relative to its calibration job
    time_limit: float | None
    versions: tuple[Move, ...]
    methods: tuple[int, int]  # the reference's, and this run's

    @property
    def too_slow(self) -> bool:
        return bool(self.slowdown and self.time_limit and self.slowdown > self.time_limit)

    @property
    def passes(self) -> bool:
        return not self.too_slow and all(finding.passes for finding in self.findings)


def judge(old: Reference, new: Reference, tolerance: Tolerance) -> Judgement:
    partner = paired(old.cells, new.cells, _LIKENESSES)
    findings = [
        _finding(name, old.cells[partner[name]] if name in partner else None, numbers, tolerance)
        for name, numbers in new.cells.items()
    ]
    findings += [Finding(name, "missing") for name in old.cells if name not in partner.values()]
    timed = [(old.relative_time.get(partner[name], 0), new.relative_time[name]) for name in partner]
    before, after = (sum(pair[side] for pair in timed if all(pair)) for side in (0, 1))
    versions = tuple(
        Move(library, old.versions.get(library, "none"), version)
        for library, version in new.versions.items()
        if old.versions.get(library) != version
    )
    slowdown = after / before if before else None
    return Judgement(findings, slowdown, tolerance.time, versions, (old.method, new.method))


# Ever looser ways to recognise a Cell, so that one with new data, splits or grid is told so,
# rather than showing as one missing Cell and one new.
_LIKENESSES: list[Callable[[str, Numbers], Hashable]] = [
    lambda name, cell: (cell.cell_id, cell.search),
    lambda name, cell: name,
    lambda name, cell: (cell.axes, cell.metric, cell.search, str(cell.params), cell.splits),
    lambda name, cell: (name.partition(" id=")[0], cell.data, cell.splits),
    lambda name, cell: name.partition(" id=")[0],
    lambda name, cell: (cell.axes, cell.metric, cell.search),
    lambda name, cell: cell.cell_id,
    lambda name, cell: (cell.axes, cell.search, cell.splits),
    lambda name, cell: (cell.axes, cell.search),
]


def _finding(name: str, old: Numbers | None, new: Numbers, tolerance: Tolerance) -> Finding:
    if new.status == "failed":
        return Finding(name, "failed", (Move("status", old.status if old else "", new.reason),))
    if old is None:
        found = (
            (new.metric, f"{new.score:.6g}") if new.score is not None else ("status", new.status)
        )
        return Finding(name, "new", (Move(found[0], "", found[1]),))
    moves = (*_input_moves(old, new), *_moves(old, new, tolerance))
    # On other rows or folds the scores are not comparable, so neither is better.
    is_comparable = (old.data, old.splits, old.metric) == (new.data, new.splits, new.metric)
    task_keys = ("miss_cost", "dataset.positive")
    is_comparable &= all(old.settings.get(key) == new.settings.get(key) for key in task_keys)
    if is_comparable and old.score is not None and new.score is not None:
        metric = METRICS[new.metric]
        worsening = metric.loss(new.score) - metric.loss(old.score)
        if abs(worsening) > tolerance.error + _ROUNDING:
            return Finding(name, "worse" if worsening > 0 else "better", moves)
    return Finding(name, "changed" if moves else "unchanged", moves)


def _input_moves(old: Numbers, new: Numbers) -> Iterator[Move]:
    """The settings that changed, by name, then the hashes that differ for another reason."""
    before = old.settings or new.settings  # without any, the hashes have to tell
    keys = [key for key in before | new.settings if before.get(key) != new.settings.get(key)]
    yield from (Move(key, before.get(key, ""), new.settings.get(key, "")) for key in keys)
    of_splits = [key for key in keys if key.startswith("cv.") or key == "seed"]
    for what, verb, is_named in (
        ("data", "differs", False),
        ("splits", "differ", bool(of_splits)),
    ):
        if getattr(old, what) != getattr(new, what) and not is_named:
            yield Move(f"{what} {verb}", getattr(old, what)[:8], getattr(new, what)[:8])


def _moves(old: Numbers, new: Numbers, tolerance: Tolerance) -> Iterator[Move]:
    if old.status != new.status:
        yield Move("status", old.status, new.status)
        return
    means = {
        "error": (old.error, new.error, tolerance.error),
        new.metric: (old.score, new.score, tolerance.error),
        "inner score": (old.inner_score, new.inner_score, tolerance.error),
        "size": (old.size, new.size, tolerance.size * (old.size or 0)),
    } | {k: (old.others[k], v, tolerance.error) for k, v in new.others.items() if k in old.others}
    for what, (before, after, allowed) in means.items():
        if abs((before or 0) - (after or 0)) > allowed + _ROUNDING:
            yield Move(what, f"{before or 0:.6g}", f"{after or 0:.6g}")
    if old.splits != new.splits:
        return
    errors = [
        Move(f"error of fold {fold}", f"{before:.6g}", f"{after:.6g}")
        for fold, (before, after) in enumerate(zip(old.fold_errors, new.fold_errors, strict=False))
        if abs(before - after) > tolerance.fold_error + _ROUNDING
    ]
    choices = [
        Move(f"params of fold {fold}", before, after)
        for fold, (before, after) in enumerate(zip(old.params, new.params, strict=False))
        if sorted(before.split()) != sorted(after.split())
    ]
    yield from _first_of(errors)
    yield from _first_of(choices if len(choices) > tolerance.params else [])


def _first_of(moves: list[Move]) -> list[Move]:
    more = f" (and {len(moves) - 1} more)" if len(moves) > 1 else ""
    return [Move(move.what + more, move.old, move.new) for move in moves[:1]]
