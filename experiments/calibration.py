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

from harness.analysis.statistics.estimates import ALPHA, Z
from harness.analysis.statistics.intervals import difference, score_interval
from harness.analysis.statistics.scorecard import Scorecard
from harness.results.record import FoldResult, ReadingOptions
from harness.scoring.metrics import METRICS

# The folds of five repeats hold those of the smaller designs.
DESIGNS: dict[str, Callable[[FoldResult], bool]] = {
    "1 repeat": lambda fold: fold.repeat == 0,
    "5 repeats": lambda fold: True,
    "one split": lambda fold: fold.repeat == fold.fold == 0,
}
REAL_GAP = 0.03  # in error; power is counted where the true gap is larger
SMALL = 200  # rows


def estimates(population: Population, number: int, folder: Path) -> list[dict[str, object]]:
    """Of one dataset: the SVM's score, and its difference from the opponent's."""
    results, found = drawn_results(population, number, folder), []
    for design in DESIGNS if results[0].cell.splits.repeats > 1 else ["1 repeat"]:
        ours, theirs = (
            Scorecard.of(replace(each, folds=[*filter(DESIGNS[design], each.folds)]))
            for each in results
        )
        for metric in (m for m in METRICS.values() if ours.has(m) and theirs.has(m)):
            for method in ("calibrated", "corrected_t"):
                reading_options = ReadingOptions(interval=method)
                gap = difference(ours, theirs, metric, reading_options)
                pair = {"score": score_interval(ours, metric, reading_options), "difference": gap}
                found += [
                    {"method": method, "design": design, "of": of, "metric": metric.name}
                    | {"population": population.name, "null": bool(population.null)}
                    | {"n_rows": population.n_rows, "outcome": gap.outcome()}
                    | {"mean": each.mean, "low": each.low, "high": each.high}
                    for of, each in pair.items()
                ]
    return found


def by_population(found: pd.DataFrame) -> pd.DataFrame:
    keys = ["method", "design", "of", "metric", "population", "null", "n_rows"]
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


def measures(table: pd.DataFrame) -> dict[str, float]:
    """Of one method and design."""
    found = {}
    for of in ("score", "difference"):
        part = table[table.of == of]
        is_error = part.metric == "error"
        found |= {
            f"{of}: coverage": part.coverage.mean(),
            f"{of}: coverage, worst population": part.groupby("population").coverage.mean().min(),
            f"{of}: coverage, worst population and metric": part.coverage.min(),
            f"{of}: width / ideal, error": part[is_error].width.mean(),
            f"{of}: width / ideal, worst other metric": (
                part[~is_error].groupby("metric").width.mean().max()
            ),
            f"{of}: the same, in the median population": (
                part[~is_error].groupby("metric").width.median().max()
            ),
        }
    gaps = table[(table.of == "difference") & (table.metric == "error")]
    real = gaps[~gaps.null & (gaps.truth.abs() > REAL_GAP) & (gaps.n_rows <= SMALL)]
    return found | {"false claims": gaps[gaps.null].claims.mean(), "power": real.power.mean()}


def missed_targets(summary: pd.DataFrame, n_null_datasets: int) -> Iterator[str]:
    simulation_error = Z * (ALPHA * (1 - ALPHA) / n_null_datasets) ** 0.5
    for design in ("1 repeat", "5 repeats"):
        targets = {"false claims": (0.0, ALPHA + simulation_error)}
        for of in ("score", "difference"):
            targets |= {
                f"{of}: coverage": (0.93, 0.97),
                f"{of}: coverage, worst population": (0.88, 1.0),
                f"{of}: width / ideal, error": (0.0, 1.15),
                f"{of}: width / ideal, worst other metric": (0.0, 1.25),
            }
        if design == "1 repeat":  # with more, the corrected t has degrees of freedom enough
            targets["power"] = (2.5 * summary["corrected_t", design]["power"], 1.0)
        for name, (low, high) in targets.items():
            if not low <= (value := summary["calibrated", design][name]) <= high:
                yield f"{design}, {name}: {value:.3f} is not within {low:.3f} to {high:.3f}"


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
    ours = table.query("method == 'calibrated' and metric == 'error' and design == '1 repeat'")
    shown = ours.pivot(index=["population", "n_rows"], columns="of")
    print(shown[["truth", "coverage", "width", "claims"]].round(3).to_string(), end="\n\n")
    by_metric = table.query("method == 'calibrated' and design != 'one split'")
    by_metric = by_metric.pivot_table(["coverage", "width"], "metric", ["design", "of"])
    print(by_metric.round(3).to_string(), end="\n\n")
    summary = pd.DataFrame({k: measures(part) for k, part in table.groupby(["method", "design"])})
    print(summary.round(3).to_string())
    missed = list(missed_targets(summary, options.count * sum(bool(p.null) for p in populations)))
    for each in missed:
        print(f"Missed: {each}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
