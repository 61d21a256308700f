"""What `tune_rows` and `region_rows` approximated, in words."""

from statistics import fmean

from harness.analysis.comparison import Comparison
from harness.phrases import listed


def approximation_sentences(group: Comparison) -> list[str]:
    """None for an exact Comparison."""
    clauses = []
    if tune_rows := group.cell.splits.tune_rows:
        folds = group.scored[0].folds if group.scored else []
        of_all = f" of the {max(fold.n_train for fold in folds):,}" if folds else ""
        clauses.append(f"every learner was tuned on {tune_rows:,}{of_all} training rows")
    winners = group.svm.folds if group.svm else []
    if local := [fold for fold in winners if "n_regions" in fold.size]:
        count = fmean(fold.size["n_regions"] for fold in local)
        rows = fmean(fold.n_train for fold in local) / count
        clauses.append(
            f"the SVM is local, with {count:,.0f} regions of about {float(f'{rows:.2g}'):,.0f} rows"
        )
    if not clauses:
        return []
    return [f"This is an approximation: {listed(clauses)}. The scores are of that very procedure."]
