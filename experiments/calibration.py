"""Measures the intervals and the verdict on many datasets drawn from known populations.

    python experiments/calibration.py [--count 200] [--keep FOLDER] [--half setting]

Every dataset goes through the harness's own nested loop and statistics. A population's true score
is the mean of its datasets' estimates, and the ideal width is 2 x 1.96 of their standard
deviations. Exits 1 if a target is missed.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd
from draws import drawn_results
from joblib import Parallel, delayed
from msgspec.structs import replace
from populations import FOR_REPORTING, FOR_SETTING, Population

from harness.analysis.findings.features import importances
from harness.analysis.statistics.estimates import ALPHA, Interval, Z
from harness.analysis.statistics.intervals import difference, score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import FoldResult, ReadingOptions, Result
from harness.scoring.metrics import METRICS

# The folds of five repeats hold those of the smaller designs.
DESIGNS: dict[str, Callable[[FoldResult], bool]] = {
    "1 repeat": lambda fold: fold.repeat == 0,
    "5 repeats": lambda fold: True,
    "one split": lambda fold: fold.repeat == fold.fold == 0,
}
REAL_GAP = 0.03  # in error; power is counted where the true gap is larger
SMALL = 200  # rows
TARGETS = {"coverage": (0.93, 0.97), "least": (0.88, 1.0), "width": (0.0, 1.3)}


def estimates(population: Population, number: int, folder: Path) -> list[dict[str, object]]:
    """Of one dataset: the SVM's scores and importances, and its differences from the opponent."""
    results, found = drawn_results(population, number, folder), []
    for design in DESIGNS if results[0].cell.splits.repeats > 1 else ["1 repeat"]:
        svm, other = (replace(x, folds=[*filter(DESIGNS[design], x.folds)]) for x in results)
        for method, of, metric, column, each in intervals(svm, other):
            found.append(
                {"method": method, "design": design, "of": of, "metric": metric, "column": column}
                | {"population": population.name, "null": bool(population.null)}
                | {"n_rows": population.n_rows, "mean": each.mean}
                | {"low": each.low, "high": each.high}
                | {"outcome": each.outcome() if of == "difference" else ""}
            )
    return found


def intervals(svm: Result, other: Result) -> Iterator[tuple[str, str, str, str, Interval]]:
    """The method, the kind of interval, the metric and any column, with each interval."""
    ours, theirs = Scorecard.of(svm), Scorecard.of(other)
    for metric in (m for m in METRICS.values() if ours.has(m) and theirs.has(m)):
        for method in ["calibrated", *(["corrected_t"] if metric.name == "error" else [])]:
            options = ReadingOptions(interval=method)
            yield method, "score", metric.name, "", score_interval(ours, metric, options)
            yield method, "difference", metric.name, "", difference(ours, theirs, metric, options)
    tuned_for = METRICS[svm.cell.metric].on(ours.task)
    for column, each in importances(svm.folds, ours, tuned_for).items():
        yield "calibrated", "score", "importance", column, each


def by_population(found: pd.DataFrame) -> pd.DataFrame:
    keys = ["method", "design", "of", "metric", "column", "population", "null", "n_rows"]
    truth = found.groupby(keys)["mean"].transform("mean")
    found = found.assign(
        covered=(found.low <= truth) & (truth <= found.high),
        width=found.high - found.low,
        claimed=found.outcome.isin(["better", "worse"]),
        # Power is counted on error, where the lower score is the better one.
        rightly=found.outcome == truth.lt(0).map({True: "better", False: "worse"}),
    )
    table = found.groupby(keys).agg(
        truth=("mean", "mean"),
        spread=("mean", "std"),
        coverage=("covered", "mean"),
        width=("width", "mean"),
        claims=("claimed", "mean"),
        power=("rightly", "mean"),
    )
    return table.assign(width=table.width / (2 * Z * table.spread)).reset_index()


def by_metric(table: pd.DataFrame) -> pd.DataFrame:
    """Over the populations. A population's importances count as one metric."""
    keys = ["of", "metric", "population", "design"]
    cases = table.groupby(keys)[["coverage", "width"]].mean().groupby(["of", "metric"])
    return cases.agg(
        coverage=("coverage", "mean"), least=("coverage", "min"), width=("width", "mean")
    )


def verdicts(table: pd.DataFrame) -> pd.DataFrame:
    """Of differences in error, by method and design."""
    gaps = table[(table.of == "difference") & (table.metric == "error")]
    real = gaps[~gaps.null & (gaps.truth.abs() > REAL_GAP) & (gaps.n_rows <= SMALL)]
    keys = ["method", "design"]
    found = gaps.groupby(keys)[["coverage", "width"]].mean()
    false_claims = gaps[gaps.null].groupby(keys).claims.mean()
    return found.assign(false_claims=false_claims, power=real.groupby(keys).power.mean())


def missed_targets(metrics: pd.DataFrame, false_claims: float) -> Iterator[str]:
    found = [("false claims", false_claims, (0.0, ALPHA))]
    for (of, metric), row in metrics.iterrows():
        found += [(f"{of} in {metric}, {key}", row[key], ends) for key, ends in TARGETS.items()]
    for name, value, (low, high) in found:
        if not low <= value <= high:
            yield f"{name}: {value:.3f} is not within {low:g} to {high:g}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=200, help="datasets from each population")
    parser.add_argument("--keep", type=Path, help="a folder for the Results, to resume from")
    parser.add_argument("--half", choices=["setting", "reporting"], default="reporting")
    options = parser.parse_args()
    populations = FOR_SETTING if options.half == "setting" else FOR_REPORTING
    with tempfile.TemporaryDirectory() as temporary:
        found = Parallel(n_jobs=-1)(
            delayed(estimates)(population, number, options.keep or Path(temporary))
            for population in populations
            for number in range(options.count)
        )
    table = by_population(pd.DataFrame([row for rows in found for row in rows]))
    ours = table.query("method == 'calibrated' and design != 'one split'")
    metrics, claims = by_metric(ours), verdicts(table)
    cases = ours.groupby(["population", "design", "of", "metric"])[["coverage", "width"]].mean()
    too_narrow = cases[cases.coverage < TARGETS["least"][0]]
    for shown in (metrics.unstack("of"), claims, too_narrow):
        print(shown.round(3).to_string(), end="\n\n")
    print(f"{len(too_narrow)} of {len(cases)} pairs of a population and an interval fall short.")
    missed = list(missed_targets(metrics, claims.false_claims["calibrated", "1 repeat"]))
    for each in missed:
        print(f"Missed: {each}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
