"""A methods paragraph that says what this Study did, and nothing that it did not."""

from collections.abc import Callable

from harness.analysis.comparison import Comparison
from harness.analysis.findings.across import panels
from harness.analysis.findings.candidates import tuned_steps
from harness.analysis.statistics.calibrated import variance_factor
from harness.analysis.statistics.estimates import ALPHA
from harness.analysis.statistics.instability import judges_a_boundary
from harness.analysis.statistics.ranks import complete_block
from harness.grids import as_list
from harness.phrases import counted, listed, shown, the_baseline, which_datasets
from harness.results.cell_keys import THRESHOLD_KEYS
from harness.results.predictions import positive_name
from harness.results.record import CellInfo
from harness.scoring.metric import EQUIVALENCE
from harness.scoring.metrics import METRICS
from harness.scoring.task import Novelty
from harness.scoring.threshold import objective
from harness.wording.novelty import novelty_methods

_PHRASES = {
    "c_svm": "C-SVMs",
    "nu_svm": "ν-SVMs",
    "one_class_svm": "one-class SVMs",
    "hard_svm": "hard-margin SVMs",
    "ovo": "one-vs-one voting",
    "ovo_sum": "one-vs-one with summed decision values",
    "ova": "one-vs-all",
    "ova_prob": "one-vs-all with Platt's probabilities",
    "snv": "the standard normal variate (SNV)",
    "d1": "Savitzky and Golay's first derivative",
    "d2": "Savitzky and Golay's second derivative",
    "snv_d1": "SNV with Savitzky and Golay's first derivative",
    "snv_d2": "SNV with Savitzky and Golay's second derivative",
    "standard": "standardisation",
    "minmax": "scaling to [-1, 1]",
    "rank": "standardised ranks",
    "log": "the target's logarithm, with scores in its own units",
    "target": "cross-fitted target encoding of columns with many categories",
    "pca": "reduction to principal components",
    "kernel_pca": "reduction by kernel PCA",
    "anova": "selection of features by ANOVA",
    "rfe": "selection of features by SVM-RFE",
}


def methods(groups: list[Comparison]) -> str:
    cells = [result.cell for group in groups for result in group.results]
    return " ".join([*_learners(cells), *_validation(groups, cells), *_statistics(groups)])


def _learners(cells: list[CellInfo]) -> list[str]:
    sentences = []
    if svms := [cell for cell in cells if cell.family == "svm"]:
        kernels = {
            str(name)
            for cell in svms
            for name in cell.settings.get("kernel.kernels", [cell.settings["kernel"]])
        }
        sentences.append(
            f"We fitted {listed(map(_formulation, svms))} with "
            f"the {listed(sorted(kernels))} kernel{'s' if len(kernels) > 1 else ''}."
        )
        if "learnt" in kernels:
            sentences.append(
                "The learnt kernel was the mean of an RBF kernel and two Laplace kernels, whose "
                "warps of the features and linear map were learnt from each training fold's labels."
            )
        if strategies := _phrases(svms, "multiclass"):
            sentences.append(f"More than two classes were handled by {listed(strategies)}.")
    trees = [cell.task for cell in cells if cell.family == "tree"]
    if costs := [
        "misclassification counts" if x.has_classes else "the sum of squares" for x in trees
    ]:
        sentences.append(f"The tree was CART, pruned on {listed(costs, 'or')} as in rpart.")
    if others := [cell.learner for cell in cells if cell.family == "baseline"]:
        sentences.append(
            f"We also fitted the baseline{'s' if len({*others}) > 1 else ''} {listed(others)}."
        )
    return sentences


def _formulation(cell: CellInfo) -> str:
    if cell.task.has_classes:
        return _PHRASES.get(cell.learner, cell.learner)
    return "ν-SVRs" if "nu" in cell.settings else "ε-SVRs"


def _validation(groups: list[Comparison], cells: list[CellInfo]) -> list[str]:
    designs = _by_dataset(groups, lambda group: _design(group.cell))
    metrics = listed((group.metric_title for group in groups), "or")
    sentences = [f"Each learner was tested {designs}."]
    if any(cell.n_first_candidates > 1 for cell in cells):
        inner = _by_dataset(groups, lambda group: _inner_design(group.cell))
        sentences.append(
            f"Its parameters were tuned for {metrics} on the training rows alone, {inner}. The "
            "best candidate was refitted on those rows."
        )
    sentences += _approximations(cells)
    words = ["TF-IDF of words"] if any(cell.dataset.has_text for cell in cells) else []
    words += ["standardising the target"] if any(not c.task.has_classes for c in cells) else []
    steps = [
        "imputation and encoding",
        *words,
        *_phrases(cells, "transform"),
        *(text for c in cells for key, text in c.settings.items() if key.startswith("transform.")),
        *_phrases(cells, "scale"),
        *_phrases(cells, "target_scale"),
        *_phrases(cells, "encoding"),
        *_phrases(cells, "reduce"),
    ]
    sentences.append(
        f"Where it applied, preprocessing ({', '.join(dict.fromkeys(steps))}) was fitted inside "
        "every training fold."
    )
    for key in dict.fromkeys(key for cell in cells for key in tuned_steps(cell)):
        lists = (cell.settings[key] for cell in cells if key in tuned_steps(cell))
        names = listed(name for values in lists for name in values)
        sentences.append(f"The {key} was tuned with the other parameters, among {names}.")
    if any(cell.dataset.weight for cell in cells):
        sentences.append(
            "Row weights, rescaled to a mean of 1 in each fit, weighed the fits and the scores but "
            "not the scaling. In the intervals each row was one observation."
        )
    weights = [each for cell in cells if (each := cell.settings.get("class_weight"))]
    if ways := [
        "inversely to their size" if x == "balanced" else f"as {shown(x)}" for x in weights
    ]:
        sentences.append(f"Where class_weight is set, classes were weighted {listed(ways, 'or')}.")
    detectors = [cell for cell in cells if isinstance(cell.task, Novelty)]
    sentences += novelty_methods(detectors)
    with_cut = (c for c in cells if c.settings.keys() & THRESHOLD_KEYS and c not in detectors)
    if rules := [*map(_threshold, with_cut)]:
        sentences.append(
            "From out-of-fold values of the training rows, the threshold was set "
            f"{listed(rules, 'or')}."
        )
    if any(f.probabilities is not None for g in groups for r in g.scored for f in r.folds[:1]):
        sentences.append("Probabilities are Platt's, fitted on out-of-fold values of those rows.")
    if any(group.svm and len(group.svm.members) > 1 for group in groups):
        sentences.append("In each outer fold, the SVM with the best inner score was selected.")
    return sentences


def _approximations(cells: list[CellInfo]) -> list[str]:
    sentences = []
    if samples := [f"{cell.splits.tune_rows:,}" for cell in cells if cell.splits.tune_rows]:
        sentences.append(
            f"Where training rows were many, the search ran on a sample of {listed(samples, 'or')} "
            "of them. The refit on all rows could move a winner to a nearby candidate that did "
            "better on a larger sample, and could scale a tuned cp to its rows."
        )
    if regions := [f"{c.settings['region_rows']:,}" for c in cells if "region_rows" in c.settings]:
        sentences.append(
            "Local SVMs (Meister and Steinwart 2016) divided the training rows by k-means into "
            f"regions of about {listed(regions, 'or')} rows, and fitted an exact SVM in each."
        )
    return sentences


def _threshold(cell: CellInfo) -> str:
    settings = cell.settings
    if isinstance(probability := settings.get("threshold"), float):
        return f"at a probability of {probability:g} for '{positive_name(cell)}'"
    goal = objective(cell.task, METRICS[cell.metric])
    least = [
        f" with a {k[4:]} of at least {settings[k]:g}" for k in THRESHOLD_KEYS[1:] if k in settings
    ]
    return f"for the best {goal.title}{''.join(least)}, to detect '{positive_name(cell)}'"


def _by_dataset(groups: list[Comparison], phrase: Callable[[Comparison], str]) -> str:
    titles: dict[str, list[str]] = {}
    for group in groups:
        titles.setdefault(phrase(group), []).append(group.title)
    if len(titles) == 1:
        return next(iter(titles))
    return "; ".join(f"{text} for {listed(each)}" for text, each in titles.items())


def _inner_design(cell: CellInfo) -> str:
    if cell.dataset.time:
        return f"forward in time on {counted(cell.splits.inner, 'block')}"
    kind = "stratified " if cell.task.name == "classification" else ""
    return f"by {kind}{cell.splits.inner}-fold cross-validation{_kept_together(cell)}"


def _kept_together(cell: CellInfo) -> str:
    if cell.dataset.n_groups:
        return " that keeps each group whole"
    return " that keeps identical rows together" if cell.dataset.n_copies else ""


def _design(cell: CellInfo) -> str:
    splits, is_stratified = cell.splits, cell.task.name == "classification"
    if splits.given:
        count = splits.outer * splits.repeats
        return "on a given test set" if count == 1 else f"on {count} given folds"
    if cell.dataset.time:
        gap = f", leaving out {counted(splits.gap, 'time step')} before each" if splits.gap else ""
        whose = " of groups that were not trained on" if cell.dataset.n_groups else ""
        return f"forward in time on {counted(splits.outer, 'block')} of later rows{whose}{gap}"
    grouped = _kept_together(cell)
    if splits.design == "one_out":
        if cell.dataset.n_groups:
            return "by leave-one-group-out cross-validation"
        rebalanced = "rebalanced " if is_stratified and cell.method > 2 else ""
        return f"by {rebalanced}leave-one-out cross-validation{grouped}"
    repeated = f" repeated {splits.repeats} times" if splits.repeats > 1 else ""
    kind = f"{'stratified ' if is_stratified else ''}{splits.outer}-fold cross-validation"
    if splits.test_share:
        kind = f"a random split with {splits.test_share:.0%} held out"
    return f"by {kind}{repeated}{grouped} (seed {splits.seed})"


def _statistics(groups: list[Comparison]) -> list[str]:
    scored = [group for group in groups if group.scored]
    sentences = [sentence for group in scored for sentence in _intervals(group)]
    if any(group.card(r).is_pooled(group.metric) for group in scored for r in group.scored[:1]):
        sentences.append(
            "Where a test fold lacked some labels, a repeat's folds were scored together."
        )
    if any(group.cell.dataset.time for group in scored):
        sentences.append("Where rows lie in time, a block of neighbouring rows is the unit.")
    if any(group.cell.dataset.n_groups and not group.cell.dataset.time for group in scored):
        sentences.append("Where rows are grouped, the group is the unit of resampling.")
    if any(group.cell.dataset.n_copies for group in scored):
        sentences.append("Where identical rows were kept together, they count as one.")
    gaps = (g.minus(r, g.opponent) for g in scored for r in g.scored[:2])
    if tests := [gap.test if gap.test[0].isupper() else f"a {gap.test}" for gap in gaps if gap]:
        opponents = listed((the_baseline(g.against) for g in scored if g.against), "or")
        in_units = (
            " (for RMSE and MAE, in deviations of the target)"
            if any(g.metric.unit != 1 for g in scored)
            else ""
        )
        is_family = any(len(group.scored) > 2 for group in scored)
        adjusted = ", Holm-adjusted over the learners" if is_family else ""
        sentences.append(
            f"Learners were compared with {opponents} by {listed(tests, 'or')} at the {ALPHA:.0%} "
            f"level{adjusted}; a tie is a posterior probability of at least {1 - ALPHA:.0%} "
            f"for a difference within ±{EQUIVALENCE}{in_units}."
        )
    if counts := [
        str(len(r.shuffled_scores)) for g in scored for r in g.scored if r.shuffled_scores
    ]:
        sentences.append(
            f"The test against chance reran the whole nested loop on {listed(counts, 'or')} "
            "shuffles of the labels."
        )
    for panel in panels(groups):
        datasets, learners = complete_block(panel.scores)
        used = ["Wilcoxon's signed-rank test"] if any(group.opponent for group in datasets) else []
        used += ["Friedman's test", "Nemenyi's critical difference"] if len(learners) > 2 else []
        if len(datasets) > 1 and used:
            over = which_datasets([group.title for group in panel.members], len(groups))
            sentences.append(f"Across {over} we used {listed(used)}, after Demšar (2006).")
    return list(dict.fromkeys(sentences))


def _intervals(group: Comparison) -> list[str]:
    card = group.card(group.scored[0])
    if group.reading_options.interval == "corrected_t":
        return [
            "Intervals over folds use Nadeau and Bengio's corrected variance, and are never "
            "narrower than Wilson's."
            if len(card.folds) > 1
            else "Intervals on a single test set are Wilson's."
        ]
    if group.metric.has_normal_interval and len(card.folds) == 1 and card.groups is None:
        return ["Intervals (95%) of the AUC on a single test set are DeLong's."]
    form = "in Wilson's form" if group.cell.task.has_classes else "on a logarithmic scale"
    sentences = [
        "Intervals (95%) come from the variance of the test rows' contributions to the score "
        f"(Bayle et al. 2020), {form} for a score."
    ]
    if len(card.folds) > 1:
        repeats = counted(len(card.repeats), "repeat")
        factor = variance_factor(card, group.metric) ** 0.5
        sentences.append(
            f"Since folds share training rows, standard errors for {repeats} were multiplied by "
            f"{factor:.2f}, a factor that was set by simulation."
        )
    if judges_a_boundary(group.metric, card):
        sentences.append(
            "For a metric of labels, intervals were widened where the folds disagreed, and for "
            "the shift that another sample could give the boundary between two classes."
        )
    return sentences


def _phrases(cells: list[CellInfo], key: str) -> list[str]:
    names = (name for cell in cells for name in as_list(key, cell.settings.get(key)))
    return [_PHRASES[name] for name in names if name in _PHRASES]
