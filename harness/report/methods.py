"""A methods paragraph that says what this Study did, and nothing that it did not."""

from harness.analysis.across import panels
from harness.analysis.comparison import Comparison
from harness.analysis.labels import METRIC_NAMES, counted, listed
from harness.analysis.paired import ALPHA, EQUIVALENCE
from harness.analysis.ranks import complete_block
from harness.results.record import CellInfo

_PHRASES = {
    "c_svm": "C-SVMs",
    "nu_svm": "ν-SVMs",
    "hard_svm": "hard-margin SVMs",
    "ovo": "one-vs-one voting",
    "ovo_sum": "one-vs-one with summed decision values",
    "ova": "one-vs-all",
    "ova_prob": "one-vs-all with Platt's probabilities",
    "standard": "standardisation",
    "minmax": "scaling to [-1, 1]",
    "pca": "reduction to principal components",
    "anova": "selection of features by ANOVA",
}


def methods(groups: list[Comparison]) -> str:
    cells = [result.cell for group in groups for result in group.results]
    return " ".join([*_learners(cells), *_validation(groups, cells), *_statistics(groups)])


def _learners(cells: list[CellInfo]) -> list[str]:
    sentences = []
    if svms := [cell for cell in cells if cell.family == "svm"]:
        kernels = {
            str(params.get("kernel", cell.settings["kernel"]))
            for cell in svms
            for params in cell.candidates
        }
        sentences.append(
            f"We fitted {listed(_PHRASES.get(cell.learner, cell.learner) for cell in svms)} with "
            f"the {listed(sorted(kernels))} kernel{'s' * (len(kernels) > 1)}."
        )
        if strategies := _phrases(svms, "multiclass"):
            sentences.append(f"More than two classes were handled by {listed(strategies)}.")
    if any(cell.family == "tree" for cell in cells):
        sentences.append("The tree was CART, pruned on misclassification counts as in rpart.")
    if others := [cell.learner for cell in cells if cell.family == "baseline"]:
        sentences.append(
            f"We also fitted the baseline{'s' * (len({*others}) > 1)} {listed(others)}."
        )
    return sentences


def _validation(groups: list[Comparison], cells: list[CellInfo]) -> list[str]:
    designs = listed((_design(group.cell) for group in groups), "or")
    metrics = listed((METRIC_NAMES[group.metric] for group in groups), "or")
    sentences = [f"Each learner was tested {designs}."]
    if any(len(cell.candidates) > 1 for cell in cells):
        inner = listed((str(cell.splits.inner) for cell in cells), "or")
        sentences.append(
            f"Its parameters were tuned for {metrics} by {inner}-fold cross-validation on the "
            "training rows alone, and the best candidate was refitted on them."
        )
    steps = ["imputation and encoding", *_phrases(cells, "scale"), *_phrases(cells, "reduce")]
    sentences.append(
        f"Where it applied, preprocessing ({', '.join(dict.fromkeys(steps))}) was fitted inside "
        "every training fold."
    )
    if any(cell.settings.get("class_weight") for cell in cells):
        sentences.append(
            "Where class_weight is set, classes were weighted inversely to their size."
        )
    if any(group.svm and len(group.svm.members) > 1 for group in groups):
        sentences.append("In each outer fold, the SVM with the best inner score was selected.")
    return sentences


def _design(cell: CellInfo) -> str:
    splits = cell.splits
    if splits.given:
        count = splits.outer * splits.repeats
        return "on a given test set" if count == 1 else f"on {count} given folds"
    repeated = f" repeated {splits.repeats} times" * (splits.repeats > 1)
    grouped = " that keeps each group whole" * bool(cell.dataset.n_groups)
    kind = f"stratified {splits.outer}-fold cross-validation"
    return f"by {kind}{repeated}{grouped} (seed {splits.seed})"


def _statistics(groups: list[Comparison]) -> list[str]:
    scored, sentences = [group for group in groups if group.scored], []
    if any(len(group.scored[0].folds) > 1 for group in scored):
        sentences.append(
            "Intervals over folds use Nadeau and Bengio's corrected variance, and are never "
            "narrower than Wilson's."
        )
    if any(len(group.scored[0].folds) == 1 for group in scored):
        sentences.append("Intervals on a single test set are Wilson's.")
    if any(group.cell.dataset.n_groups for group in scored):
        sentences.append("Where rows are grouped, the group is the unit of resampling.")
    gaps = (g.difference_from_tree(r.folds) for g in scored for r in g.scored[:2])
    if tests := [gap.test if gap.test[0].isupper() else f"a {gap.test}" for gap in gaps if gap]:
        adjusted = ", Holm-adjusted over the learners" * any(len(g.scored) > 2 for g in scored)
        sentences.append(
            f"Learners were compared with the tree by {listed(tests, 'or')} at the {ALPHA:.0%} "
            f"level{adjusted}; a tie is a posterior probability of at least {1 - ALPHA:.0%} "
            f"for a difference within ±{EQUIVALENCE}."
        )
    for panel in panels(groups):
        datasets, learners = complete_block(panel.scores)
        used = ["Wilcoxon's signed-rank test"] * any(group.tree for group in datasets)
        used += ["Friedman's test", "Nemenyi's critical difference"] * (len(learners) > 2)
        if len(datasets) > 1 and used:
            over = counted(len(panel.members), "dataset")
            sentences.append(f"Across {over} we used {listed(used)}, after Demšar (2006).")
    return list(dict.fromkeys(sentences))


def _phrases(cells: list[CellInfo], key: str) -> list[str]:
    return [_PHRASES[cell.settings[key]] for cell in cells if cell.settings.get(key) in _PHRASES]
