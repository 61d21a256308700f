"""The page and its figures on paper and on a phone."""

import base64
import re
from collections import Counter
from xml.etree import ElementTree

import pytest

from harness.report.blocks import Group, Section, TableBlock, Value
from harness.report.layout import render_page
from harness.report.page import write_report
from tests.analysis.made import study_of
from tests.running.checks import QUICK
from tests.running.services import output_of

pytestmark = pytest.mark.slow

PAPERS = pytest.mark.parametrize("paper", ["A4", "Letter"])


def printed_words(page, paper, folder):
    """Each word of the PDF with its height in points. All must lie within the side margins."""
    page.pdf(path=folder / "page.pdf", format=paper)
    boxes = output_of("pdftotext", "-bbox", folder / "page.pdf", "-")
    words = []
    for sheet in ElementTree.fromstring(boxes).findall(".//{*}page"):
        for word in sheet:
            assert float(word.get("xMax")) < float(sheet.get("width")) - 30, word.text
            words.append((word.text, float(word.get("yMax")) - float(word.get("yMin"))))
    return words


def assert_whole(page, words):
    """Every word of every table's body is printed, as often as it occurs there."""

    def counts(texts):
        return Counter(" ".join(texts).replace("=[", "= [").split())  # a line may end there

    wanted = counts(page.locator("td").all_text_contents())
    assert wanted
    assert wanted - counts(text for text, _ in words) == Counter()


@pytest.fixture(scope="module")
def report(sweep, tmp_path_factory):
    return write_report(study_of(sweep), sweep, tmp_path_factory.mktemp("report"), with_pdf=True)


@PAPERS
def test_a_printed_report_has_every_column_and_digit(paper, page, report, tmp_path):
    page.goto(report.as_uri())
    words = printed_words(page, paper, tmp_path)
    assert_whole(page, words)
    assert {"undecided", "against"} < {text for text, _ in words}


def wide(n_columns, style=""):
    headings = ["learner", *(f"measure{k} [95%]" for k in range(n_columns)), "verdict"]
    rows = [
        [
            f"c_svm rbf ovo scale=minmax class_weight=balanced row{row}",
            *(
                f"{n_columns}.{row}{k:02}" + ("" if k % 3 else f" [−1.{row}{k:02}, +8.{row}{k:02}]")
                for k in range(n_columns)
            ),
            Value("undecided", "badge"),
        ]
        for row in range(4)
    ]
    return TableBlock(headings, rows, style=style)


@PAPERS
def test_a_table_of_any_width_is_printed_whole_and_shrinks_nothing_else(paper, page, tmp_path):
    def height_of_title(blocks):
        page.set_content(render_page("Title", "subject", [Section("Tables", blocks)]))
        words = printed_words(page, paper, tmp_path)
        assert_whole(page, words)
        assert min(height for _, height in words) > 6
        return dict(words)["Title"], {text for text, _ in words}

    tables = [wide(n, style) for n in (3, 6, 7, 9, 14, 60) for style in ("", "dense", "matrix")]
    usual, _ = height_of_title([wide(1)])
    height, texts = height_of_title([*tables, Group([wide(5), wide(8)]), Group([wide(4)], "More")])
    assert height == pytest.approx(usual)
    assert {f"measure{k}" for k in range(60)} < texts


@pytest.mark.parametrize("width", [390, 760])
def test_text_in_figures_can_be_read_on_a_small_screen(width, page, report):
    page.set_viewport_size({"width": width, "height": 844})
    page.goto(report.as_uri())
    images = page.locator("img").all()
    assert len(images) > 5
    for image in images:
        svg = base64.b64decode(image.get_attribute("src").partition(",")[2]).decode()
        drawn_width = float(ElementTree.fromstring(svg).get("viewBox").split()[2])
        smallest = min(map(float, re.findall(r"font(?:-size)?:[^;\"]*?([\d.]+)px", svg)))
        assert smallest * image.bounding_box()["width"] / drawn_width >= 9.5
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_each_figures_pdf_has_the_words_of_its_svg(report):
    figures = list(report.parent.glob("figures/*.svg"))
    assert len(figures) > 5
    for svg in figures:
        texts = ElementTree.parse(svg).findall(".//{*}text")
        words = set(re.findall(r"[a-z_]{3,}", " ".join(text.text or "" for text in texts)))
        printed = output_of("pdftotext", svg.with_suffix(".pdf"), "-")
        assert words
        assert {word for word in words if word not in printed} == set()
        assert "Type 3" not in output_of("pdffonts", svg.with_suffix(".pdf"))


def test_report_writes_pdfs_and_a_sweep_leaves_no_stale_one(harness, workspace, figures):
    def names(suffix):
        return {path.stem for path in workspace.glob(f"reports/default/figures/*.{suffix}")}

    assert harness(f"dataset.max_rows=30 {QUICK}").code == harness("report").code == 0
    assert names("pdf") == names("svg") != set()
    assert harness(f"dataset.max_rows=30 {QUICK} kernel=linear").code == 0
    assert names("pdf") == set()
