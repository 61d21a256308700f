"""The files of `explain`: a page, and a table of each row's α, slack and role."""

import io
from collections.abc import Iterator
from pathlib import Path

from harness.arrays import Floats, Params
from harness.phrases import amount, assignments
from harness.report.blocks import Block, Code, Group, Heading, Picture, Section, TableBlock, Text
from harness.report.figures import geometry
from harness.report.layout import render_page
from harness.report.spreadsheet import write_csv
from harness.results.explanation import ROLES, Explanation, ProblemGeometry
from harness.results.files import write_atomically

_MOST_DRAWN = 15  # binary problems
_MOST_RULES = 200
_MOST_WEIGHTS = 12
_NAMES = {
    "margin": "margin 1/‖w‖",
    "b": "b",
    "n_support": "support vectors",
    "n_outside": "rows outside the zone (α = 0)",
    "n_edge": "rows on its edge (0 < α < C)",
    "n_inside": "rows inside it (α = C)",
    "n_beyond": "rows beyond it (α = C, y·f ≤ −1)",
    "n_misclassified": "misclassified rows",
    "hinge_loss": "hinge loss Σξ",
    "primal_objective": "primal objective",
    "dual_objective": "dual objective",
    "duality_gap": "duality gap",
    "margin_error_fraction": "share of margin errors (≤ ν)",
    "nu": "ν",
    "support_fraction": "share of support vectors (≥ ν)",
    "equivalent_C": "equivalent C",
}
_HARD_NAMES = {
    key: name for key, name in _NAMES.items() if key not in ("n_inside", "n_beyond", "hinge_loss")
} | {"n_edge": "rows on its edge (α > 0)"}


def headline(about: Explanation) -> str:
    fitted = f"{about.learner}, fitted on all {len(about.y):,} rows of {about.dataset}"
    capped = "" if about.converged else " It stopped at the iteration cap, short of the optimum."
    return f"{fitted}{with_keys(about.chosen)}, has {about.n_support:,} support vectors.{capped}"


def gap_remark(about: Explanation) -> str:
    """Empty unless a duality gap is large enough to puzzle."""
    numbers = [problem.numbers for problem in about.problems if not problem.is_hard]
    if about.converged and any(
        n["duality_gap"] > 0.01 * n["primal_objective"] > 0 for n in numbers
    ):
        return (
            "A duality gap is over 1% of its objective, as the solver's tolerance counts C times "
            "in the primal. A smaller one, such as tol=1e-6, narrows it."
        )
    return ""


def number_rows(problem: ProblemGeometry) -> list[list[str]]:
    numbers, names = problem.numbers, _HARD_NAMES if problem.is_hard else _NAMES
    return [[name, _text(numbers[key])] for key, name in names.items() if key in numbers]


def weight_rows(problem: ProblemGeometry) -> list[list[str]]:
    """The largest entries of w."""
    weights = zip(problem.numbers.get("features", []), problem.numbers.get("w", []), strict=True)
    largest = sorted(weights, key=lambda each: -abs(each[1]))[:_MOST_WEIGHTS]
    return [[f"w: {name}", _text(value)] for name, value in largest]


def write_explanation(about: Explanation, folder: Path) -> tuple[Path, Path]:
    """Returns the page and the table."""
    sections = [
        _overview(about),
        _problems(about),
        tree_section(about.tree_rules, about.tree_chosen),
    ]
    page = render_page("Why does the SVM decide as it does?", about.dataset, sections)
    table = io.StringIO()
    headings = ["row", "class", "positive", "negative", "y", "f", "alpha", "slack", "role"]
    write_csv(table, [headings])
    for each in about.problems:
        write_csv(table, _row_lines(about, each))
    write_atomically(folder / "explain.html", page.encode())
    write_atomically(folder / "rows.csv", table.getvalue().encode())
    return folder / "explain.html", folder / "rows.csv"


def _row_lines(about: Explanation, problem: ProblemGeometry) -> Iterator[list[object]]:
    for k, place in enumerate(problem.places):
        who = [about.rows[place], about.classes[about.y[place]], problem.positive, problem.negative]
        numbers = (float(each[k]) for each in (problem.values, problem.alpha, problem.slack))
        yield [*who, int(problem.labels[k]), *numbers, ROLES[problem.roles[k]]]


def _overview(about: Explanation) -> Section:
    blocks: list[Block] = [
        Text(headline(about)),
        Text(
            "The indecision zone is the band |f| < 1. Margins and weights are in the units of the "
            "preprocessed features. All of this describes the training rows, and says nothing of "
            "the error on new ones.",
            "note",
        ),
    ]
    if remark := gap_remark(about):
        blocks.append(Text(remark, "note"))
    if about.plane:
        caption = _caption("Each model's regions.", about.points, about.problems)
        picture = geometry.boundary_beside_tree(about, about.plane)
        blocks.append(Picture("boundary", picture, caption))
    elif about.points is not None:
        caption = (
            "The preprocessed rows projected on two principal components. To see a boundary and "
            "its margins, fit on two columns: add reduce=pca reduce.k=2."
        )
        caption = _caption(caption, about.points, about.problems)
        blocks.append(Picture("projection", geometry.projection(about), caption))
    return Section("The boundary" if about.plane else "The support vectors", blocks)


def _problems(about: Explanation) -> Section:
    blocks: list[Block] = []
    for k, problem in enumerate(about.problems[:_MOST_DRAWN]):
        table = TableBlock(["", "value"], [[*row] for row in number_rows(problem)])
        beside: list[Block] = [table]
        if weights := weight_rows(problem):
            beside.append(TableBlock(["largest weights", "value"], [[*row] for row in weights]))
        if about.plane and len(about.problems) > 1:
            picture = geometry.one_problem(about, about.plane, k)
            caption = _caption("The boundary and its two margins.", about.points, [problem])
            beside.append(Picture(f"problem-{k}", picture, caption))
        caption = "Rows left of 0 are misclassified. The shaded band is the indecision zone."
        blocks += [Heading(problem.title), Group(beside)]
        blocks.append(Picture(f"margins-{k}", geometry.margins(problem), caption))
        if about.feature_space:
            picture = geometry.in_feature_space(about, about.feature_space, k)
            caption = "The preprocessed rows in feature space, where the boundary is flat."
            caption = _caption(caption, about.feature_space.points, [problem])
            blocks.append(Picture(f"features-{k}", picture, caption))
    if (more := len(about.problems) - _MOST_DRAWN) > 0:
        blocks.append(Text(f"rows.csv and --format json hold the other {more} problems.", "note"))
    return Section("The margins", blocks)


def tree_section(rules: list[str], chosen: Params) -> Section:
    more = len(rules) - _MOST_RULES
    lines = rules[:_MOST_RULES]
    if more > 0:
        lines.append(f"... and {more:,} more lines")
    sentence = Text(f"The tree, tuned on the same folds{with_keys(chosen)}.")
    return Section("The tree's rules", [sentence, Code("\n".join(lines))])


def _caption(text: str, points: Floats | None, problems: list[ProblemGeometry]) -> str:
    return f"{text} {geometry.omissions(points, problems)}".strip()


def with_keys(params: Params) -> str:
    typed = " ".join(assignments(params))
    return f" with {typed}" if typed else ""


def _text(value: float | None) -> str:
    if value is None:
        return "none"
    return f"{value:,}" if isinstance(value, int) else amount(value, ".5g")
