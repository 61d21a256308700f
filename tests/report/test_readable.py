"""Amounts, names in any script, and whose numbers they are."""

import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from harness.analysis.findings.recommendation import recommendation
from harness.phrases import amount
from harness.report.blocks import pictures
from harness.report.exports import table_files
from harness.report.methods import methods
from harness.report.page import write_report
from harness.report.sections.dataset import dataset_sections
from tests.analysis.made import groups_of, said, study_of, with_errors
from tests.report.test_page import text_of
from tests.running.services import output_of
from tests.support import ROOT, cells, compute

QUICK = "C=[1,4] kernel.gamma=[0.1,1] cp=0.01 min_leaf=7 cv.outer=2 cv.inner=2 search=libsvm"
HAPPY, UNHAPPY = "とても満足している顧客のグループ", "まったく満足していない顧客のグループです"
ILL, AGE = "مريض", "العمر بالسنوات"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The keys that read each of three tables."""
    folder, (a, b, noise) = (
        tmp_path_factory.mktemp("x"),
        np.random.default_rng(0).normal(size=(3, 60)),
    )
    targets = {
        "houses": (2.4e6 + 4e5 * a + 1e5 * noise).round(),
        "顧客": np.where(a + noise / 2 > 0.3, UNHAPPY, HAPPY),
        "مرضى": np.where(a + noise / 2 > 0.3, ILL, "سليم"),
    }
    for name, y in targets.items():
        pd.DataFrame({AGE: a, UNHAPPY: b, "y": y}).to_csv(folder / f"{name}.csv", index=False)
    return {x: f"dataset=file dataset.path={folder / x}.csv dataset.target=y" for x in targets}


@pytest.fixture(scope="module")
def mixed(files):
    screening = "min_sensitivity=0.8 probabilities=true importance=true"
    lines = [
        "dataset=iris kernel=linear,rbf",
        f"{files['houses']} kernel=linear,rbf importance=true",
        "dataset=sinc dataset.n_rows=60 kernel=linear,rbf",
        f"{files['顧客']} {screening}",
        f"{files['مرضى']} {screening}",
    ]
    return compute([cell for line in lines for cell in cells(f"{line} {QUICK}")])


@pytest.fixture(scope="module")
def report(mixed, tmp_path_factory):
    return write_report(study_of(mixed), mixed, tmp_path_factory.mktemp("report"))


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (35700.2, ".4g", "35,700"),
        (-1234567.8, "+z.4g", "-1,234,568"),
        (9999.7, "+.4g", "+10,000"),
        (1234.5678, "z.3f", "1,234.568"),
        (2.5e-5, ".4g", "0.000025"),
        (-1e-5, "+z.3f", "+0.000"),
        (1e-30, ".4g", "1e-30"),
        (0.25, ".0%", "25%"),
        (np.inf, ".4g", "inf"),
    ],
)
def test_an_amount(value, pattern, text):
    assert amount(value, pattern) == text


@pytest.mark.slow
def test_no_amount_has_an_exponent(mixed, report):
    drawn = [
        " ".join(ElementTree.parse(x).getroot().itertext()) for x in report.parent.glob("*/*.svg")
    ]
    texts = " ".join([text_of(report.read_text()), *said(mixed), *drawn])
    assert re.findall(r"\b[\d.]+e[-+−]?\d\d?\b", texts) == []
    assert "2,000,000" in " ".join(drawn)


def test_labels_and_titles_hold_only_what_the_user_chose(mixed):
    groups = groups_of(mixed)
    assert [group.title for group in groups] == ["iris", "houses", "sinc", "顧客", "مرضى"]
    labels = {group.label(result, "") for group in groups[:3] for result in group.results}
    assert labels == {"c_svm linear", "c_svm rbf", "tree cp=0.01 min_leaf=7"}


@pytest.mark.slow
def test_each_table_and_figure_names_its_dataset_and_each_count_says_which(page, report):
    page.goto(report.as_uri())
    for section in page.locator("section.minor").all():
        name = section.locator("h2").text_content()
        captions = section.locator("figcaption").all_text_contents()
        assert len(captions) == section.locator("figure").count() > 3
        assert all(caption.startswith(name) for caption in captions)
        for svg in report.parent.glob(f"figures/{name}-*.svg"):
            assert name in svg.read_text()
    words = page.locator("body").text_content()
    assert "2 datasets (houses and sinc)" in words
    assert re.findall(r"\d datasets(?! \()", words.replace("at least 6 datasets", "")) == []
    for section in page.locator("section", has_text="relative RMSE").all():
        assert "The relative RMSE is the RMSE in standard deviations" in section.text_content()


@pytest.mark.slow
def test_each_printed_page_of_a_dataset_names_it_and_nothing_stays_folded(page, report, tmp_path):
    page.goto(report.as_uri())
    assert page.locator("details table").count() == 0  # only some browsers would print that
    assert not page.locator(".folded table").first.is_visible()
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    sheets = output_of("pdftotext", "-layout", tmp_path / "page.pdf", "-").split("\f")
    own = [sheet for sheet in sheets if "houses · " in sheet][1:]
    assert len(own) > 1
    assert {sheet.split()[0] for sheet in own} == {"houses"}


@pytest.mark.slow
def test_in_a_screening_study_detection_comes_first_and_is_in_the_contents(page, report):
    page.goto(report.as_uri())
    headings = page.locator("section.minor").last.locator("h3").all_text_contents()
    assert headings[:2] == [f"Detecting '{ILL}'", "ROC and precision-recall"]
    assert "Tuning" in headings
    page.get_by_role("link", name="ROC and precision-recall").last.click()
    assert 0 <= page.locator("h3", has_text="ROC").last.bounding_box()["y"] < 100


@pytest.mark.slow
def test_no_two_texts_of_a_figure_overlap(page, report):
    for svg in report.parent.glob("figures/*.svg"):
        page.goto(svg.as_uri())
        frame = page.locator("svg").bounding_box()
        texts = page.evaluate(
            "[...document.querySelectorAll('text')].map(x => "
            "[x.textContent, x.getBoundingClientRect().toJSON()])"
        )
        for text, box in texts:
            assert -1 <= box["left"] <= box["right"] <= frame["width"] + 1, (svg.name, text)
        for (one, a), (other, b) in combinations(texts, 2):
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            assert min(across, down) < 3, (svg.name, one, other)


# The boxes of the first and the last character of a text within an element.
ENDS = """(element, text) => {
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (!walker.nextNode().data.includes(text));
    const node = walker.currentNode, start = node.data.indexOf(text), range = new Range();
    return [start, start + text.length - 1].map(place => {
        range.setStart(node, place), range.setEnd(node, place + 1);
        return range.getBoundingClientRect().toJSON();
    });
}"""


@pytest.mark.slow
def test_japanese_runs_down_and_an_arabic_name_leaves_its_number_in_place(page, report):
    page.set_viewport_size({"width": 1400, "height": 900})
    page.goto(report.as_uri())
    for summary in page.locator("summary", has_text="Leaderboard").all():
        summary.click()
    first, last = page.locator(".upright thead").first.evaluate(ENDS, HAPPY[:4])
    assert first["top"] < last["top"]
    page.add_style_tag(content="p { white-space: nowrap }")
    sentence = page.locator("p", has_text="Shuffling").last
    (start, end), (bracket, _) = (sentence.evaluate(ENDS, text) for text in (AGE, "(+"))
    assert end["left"] < start["left"] < bracket["left"]


@pytest.mark.parametrize(
    ("line", "learner"),
    [
        ("dataset=ionosphere nu=[0.3,0.2] C=[0.001,0.002]", "nu_svm"),
        ("dataset=moons nu=[0.95,0.9] C=[1,8]", "c_svm"),
    ],
)
def test_the_heat_map_is_of_the_recommended_svm(line, learner):
    keys = "learner=c_svm,nu_svm kernel.gamma=[0.5,2] cv.outer=2 cv.inner=2 baselines=[]"
    (group,) = groups_of(compute(cells(f"{line} {keys} search=libsvm")))
    assert recommendation(group).keys.startswith(f"learner={learner}")
    (grid,) = (x for x in pictures(dataset_sections([group])[0].blocks) if "grid" in x.name)
    assert f">{learner} rbf".encode() in grid.drawing.svg


def test_methods_gives_each_dataset_its_own_folds(mixed):
    path = ROOT / "tests/data/awkward/time-as-index.csv"
    in_time = f"dataset=file dataset.path={path} dataset.target=warmth"
    text = methods(groups_of([*mixed[:3], *compute(cells(f"{in_time} {QUICK}"))]))
    assert "(seed 0) for iris; forward in time on 2 blocks of later rows for time-as-index" in text
    assert "2-fold cross-validation for iris; forward in time on 2 blocks for time-as-index" in text


@pytest.mark.slow
@pytest.mark.parametrize(("n_datasets", "n_kernels"), [(2, 1), (12, 11), (70, 2)])
def test_the_latex_tables_fit_their_page(n_datasets, n_kernels, tmp_path):
    names = [f"set{k}" + "_WITH_a_long_name" * (k % 4) for k in range(n_datasets)]
    learners = [*(f"c_svm kernel{k} ovo" for k in range(n_kernels)), "tree", "random_forest"]
    results = [
        with_errors(learner, 100 + k, dataset=name)
        for name in names
        for k, learner in enumerate(learners)
    ]
    files = table_files(groups_of(results))
    (tmp_path / "paper.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
        f"{files['table.tex']}\n{files['comparison.tex']}\\end{{document}}"
    )
    assert "Overfull" not in output_of("pdflatex", "-halt-on-error", "paper", cwd=tmp_path)
    printed = output_of("pdftotext", tmp_path / "paper.pdf", "-")
    for number in set(
        re.findall(r"0\.\d{3}", written := files["table.md"] + files["comparison.md"])
    ):
        assert printed.count(number) == written.count(number)
