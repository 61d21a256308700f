"""The page and the files beside it."""

import csv
import html
import re
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from harness.report.exports import table_files
from harness.report.page import render_report, write_report
from harness.report.sections.across import across_section
from harness.report.sections.answer import answer_section
from harness.running.pools.pool import ProcessPool
from tests.analysis.made import (
    erring,
    groups_of,
    made,
    mean_error,
    said,
    spread,
    study_of,
    with_errors,
)
from tests.running.services import output_of
from tests.support import cells, compute

NAMES = ["<script>alert(1)</script>", "=1+1", "a_b%", "$x$", "$\\frac$ | *y* {z}", "../日本\x01"]


def text_of(page):
    return html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL))


def titles(page):
    return re.findall(r"<h2>(.*?)</h2>", page)


def awkward():
    return [
        with_errors(label, count + 10 * i, dataset=name, classes=(name, "b"))
        for i, name in enumerate(NAMES)
        for label, count in (("c_svm rbf", 100), ("c_svm $x$", 150), ("tree", 200))
    ]


def test_a_sweep_fills_every_section_and_file(sweep, tmp_path):
    before = dict(matplotlib.rcParams)
    page = write_report(study_of(sweep), sweep, tmp_path).read_text()
    assert dict(matplotlib.rcParams) == before
    assert titles(page) == [
        *("The answer", "Across datasets", "Each dataset", "iris", "moons"),
        *("What each axis does", "Warnings", "How to reproduce"),
    ]
    assert "\n".join(said(sweep)) in text_of(page)
    figures = {path.stem for path in tmp_path.glob("figures/*.svg")}
    assert {f"moons-{kind}" for kind in ("differences", "costs", "grid", "path")} < figures
    assert "iris-grid" not in figures  # its SVM to use is linear
    assert {"critical-difference-error", "svm-against-tree-error", "axis-kernel-error"} < figures
    assert page.count("<img") == len(figures)
    assert not re.search(r'(src|href)="(?!data:|#)', page)

    iris, moons = csv.DictReader((tmp_path / "table.csv").read_text().splitlines())
    assert float(iris["c_svm linear ovo"]) == pytest.approx(mean_error(sweep[0].folds))
    assert moons["c_svm rbf ovo"] == moons["c_svm rbf ova"] != ""


def test_one_cell_gives_a_short_page_and_replaces_the_old_files(tmp_path):
    for stale in ("figures/old.svg", "notes.txt"):
        (tmp_path / stale).parent.mkdir(exist_ok=True)
        (tmp_path / stale).touch()
    results = [with_errors("c_svm rbf", 100), with_errors("tree", 200)]
    page = write_report(study_of(results), results, tmp_path).read_text()
    assert titles(page) == ["The answer", "data", "How to reproduce"]
    assert page == render_report(study_of(results), results)
    assert not any(word in text_of(page) for word in ("Friedman", "Holm", "McNemar", "one-vs"))
    assert {path.stem for path in tmp_path.glob("figures/*")} == {"data-differences", "data-roc"}
    write_report(study_of([]), [], tmp_path)
    assert {p.name for p in tmp_path.rglob("*") if p.is_file()} == {"report.html", "notes.txt"}


def test_the_confusion_matrix_has_true_classes_down():
    results = [made("c_svm rbf", erring(range(0, 200, 2)))]  # 100 of the 500 a are taken for b
    words = " ".join(text_of(render_report(study_of(results), results)).split())
    assert "a 500 0.800 1.000 b 500 1.000 0.833" in words
    assert "a 400 100 b 0 500" in words


def test_each_family_of_tests_across_datasets_is_holm_adjusted():
    results = [
        with_errors(label, count, dataset=f"set{i}")
        for i in range(6)
        for label, count in (("c_svm rbf", 100), ("c_svm linear", 105), ("tree", 130))
    ]
    groups = groups_of(results)
    by_dataset = answer_section(study_of(results), groups).blocks[2]
    p = groups[0].headline.p
    assert by_dataset.rows[0][-2:] == [f"{p:.3f}", f"{min(1, 6 * p):.3f}"]
    # Six wins give 2/64, and twice that is no longer significant.
    selected, rbf, *_ = across_section(groups).blocks[-1].values()
    assert [value.text for value in selected[-3:]] == ["0.031", "", "better"]
    assert [value.text for value in rbf[-3:]] == ["0.031", "0.062", "undecided"]


@pytest.mark.slow
def test_names_stay_text(tmp_path):
    results = awkward()
    page = write_report(study_of(results, NAMES[0]), results, tmp_path / "report").read_text()
    assert "<script" not in page
    assert all(name in text_of(page) for name in NAMES)
    assert {path.parent.name for path in tmp_path.rglob("*.svg")} == {"figures"}
    files = {path.name: path.read_text() for path in tmp_path.rglob("*.*") if path.is_file()}

    drawn = set(ElementTree.fromstring(files["svm-against-tree-error.svg"]).itertext())
    assert set(NAMES[:5]) < drawn
    assert [row[0] for row in csv.reader(files["table.csv"].splitlines())][1:3] == [
        NAMES[0],
        "'=1+1",
    ]
    rendered = MarkdownIt("commonmark").enable("table").render(files["table.md"])
    assert all(f">{html.escape(name)}</td>" in rendered for name in NAMES[:5])
    for escaped in (r"a\_b\% &", r"\$x\$ &", r"\textless{}script", r"\$\textbackslash{}frac\$"):
        assert "\n" + escaped in files["table.tex"]


@pytest.mark.slow
def test_latex_sets_the_table(tmp_path):
    names = [*NAMES[:5], "[1cm]", "*", "^^41 ~ # &", "größe\n\x01", "a--b ,, !` \"c\" 'd'"]
    table = table_files(groups_of([with_errors("tree", 9, dataset=x) for x in names]))
    (tmp_path / "table.tex").write_text(table["table.tex"])
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    output_of("pdflatex", "-halt-on-error", "paper", cwd=tmp_path)
    printed = output_of("pdftotext", tmp_path / "paper.pdf", "-")
    assert all(name in printed for name in (*NAMES[:2], "$x$", "[1cm]", "a--b ,, !"))


def _second_tree():
    other = with_errors("tree", 150)
    return replace(other, cell=replace(other.cell, id="other", settings={"cp": 0.5}))


def _changed_data():
    new = with_errors("c_svm rbf", 150)
    return replace(
        new, cell=replace(new.cell, id="new", dataset=replace(new.cell.dataset, hash="b"))
    )


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ([], "No Cell of this study has ended"),
        ([made("c_svm rbf", [], status="failed", dataset=d) for d in "ab"], "Failed Cells"),
        ([made("hard_svm linear", [], status="infeasible"), with_errors("tree", 9)], "a reason"),
        ([with_errors(f"c_svm {k}", 9, dataset=d) for k in "xyz" for d in "ab"], "no tree"),
        ([with_errors(name, 9, dataset=d) for name in ("tree", "knn") for d in "ab"], "no SVM"),
        ([with_errors("tree", 200), _second_tree()], "selected by inner score among 2"),
        ([with_errors("c_svm rbf", 9, metric=m) for m in ("error", "auc")], "data metric=auc"),
        (
            [with_errors("tree", 9, dataset="a"), with_errors("tree", 9, metric="auc")],
            "a metric=error",
        ),
        ([with_errors("c_svm rbf", 9), _changed_data()], "data (superseded, data="),
        (
            [with_errors("tree", 9, dataset=d, seed=s) for d in "ab" for s in (0, 1)],
            "Each dataset counts once",
        ),
        (
            [made(n, erring(spread(9), n_folds=1)) for n in ("c_svm rbf", "tree")],
            "on a given test set",
        ),
        (
            [with_errors(n, 9, dataset=d) for n in ("c_svm rbf", "tree") for d in "ab"]
            + [with_errors("knn", 9, dataset="a")],
            "so they omit knn",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusual_studies(results, expected):
    assert expected in text_of(render_report(study_of(results), results))


def test_auto_reduce_and_a_gamma_of_one_over_p_are_drawn(tmp_path):
    line = (
        "dataset=gaussians kernel=auto kernel.kernels=[poly,rbf] kernel.gamma=[1/p,0.1,2] C=[1,4] "
        "kernel.degree=2 reduce=pca reduce.k=[1,2] cv.outer=2 cv.inner=2 baselines=[majority]"
    )
    results = compute(cells(f"{line} dataset.n_rows=60 search=libsvm"))
    assert "Bayes error 0.159" in write_report(study_of(results), results, tmp_path).read_text()
    assert "c_svm auto (" in (tmp_path / "figures" / "gaussians-grid.svg").read_text()


@pytest.mark.slow
def test_four_processes_leave_one_whole_report(tmp_path):
    names = [f"set{i}" for i in range(4)] * 2
    studies = [[with_errors(x, 9, dataset=name) for x in ("c_svm rbf", "tree")] for name in names]
    with closing(ProcessPool(4)) as pool:
        for writing in [pool.submit(write_report, study_of(s), s, tmp_path) for s in studies]:
            writing.result()
    last = titles((tmp_path / "report.html").read_text())[1]
    figures = sorted(path.name for path in tmp_path.glob("figures/*"))
    assert figures == [f"{last}-differences.svg", f"{last}-roc.svg"]
    assert last in (tmp_path / "table.csv").read_text()


@pytest.mark.slow
def test_the_console_prints_the_reports_verdict_on_the_whole_study(harness):
    line = "dataset=wine C=1 kernel.gamma=0.1 cp=0.01 min_leaf=7 cv.inner=2 search=libsvm"
    harness(f"{line} kernel=linear")
    printed = harness(f"{line} kernel=rbf").out
    page = Path(printed.split("Report: ")[1].splitlines()[0]).read_text()
    answer = html.unescape(re.search(r'class="verdict">([^<]*)', page)[1])
    assert "among 2" in answer
    assert answer in printed


@pytest.mark.slow
def test_in_a_browser(page, sweep, tmp_path):
    results = [*sweep, *awkward(), with_errors("tree", 9, dataset="long" * 40)]
    address = write_report(study_of(results), results, tmp_path).as_uri()
    page.goto(address)
    for summary in page.locator("summary").all():
        summary.click()
    for width in (1280, 400):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.errors == []
    assert [url for url in page.requests if not url.startswith("data:")] == [address]
    page.get_by_role("link", name="Warnings").click()
    assert 0 <= page.get_by_role("heading", name="Warnings").bounding_box()["y"] < 900


@pytest.mark.parametrize(
    ("preset", "n_cells"), [("uci", 6 * 22 + 5 * 12), ("multiclass", 45), ("simulated", 24)]
)
@pytest.mark.slow
def test_the_presets_plan(preset, n_cells):
    assert len(cells(f"experiment={preset}")) == n_cells
