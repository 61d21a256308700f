"""The page of `explain` says what its pictures show."""

import base64
import csv
import html
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from tests.report.test_page import text_of

FIXED = "C=1 cp=0.01 min_leaf=7 compute.workers=1 search=libsvm"


@pytest.fixture
def explained(harness):
    """The command's JSON, and its page's pictures as pairs of SVG and caption."""

    def explain(line):
        about = harness(f"explain {line} {FIXED} --format json").json()
        found = re.findall(r'base64,(.*?)" alt="(.*?)"', Path(about["page"]).read_text())
        return about, [(base64.b64decode(svg).decode(), html.unescape(alt)) for svg, alt in found]

    return explain


def file_keys(folder, n_rows, classes, n_blank=0):
    y = np.arange(n_rows) % len(classes)
    X = np.random.default_rng(0).normal(size=(n_rows, 2)) + y[:, None]
    X[:n_blank, 0] = np.nan
    table = pd.DataFrame(X, columns=["a", "b"]).assign(kind=np.array(classes)[y])
    table.to_csv(folder / "rows.csv", index=False)
    return f"dataset=file dataset.path={folder}/rows.csv dataset.target=kind kernel=linear"


def counts_drawn(svg):
    """The dots and the rings in the first panel."""
    dots, rings = (
        ElementTree.fromstring(svg).find(f".//{{*}}g[@id='PathCollection_{k}']") for k in (1, 2)
    )
    return [len(each.findall(".//{*}use") or each.findall("{*}path")) for each in (dots, rings)]


@pytest.mark.parametrize(("n_rows", "n_drawn"), [(60, 48), (2100, 2000)])
def test_a_caption_counts_what_is_left_out(explained, tmp_path, n_rows, n_drawn):
    about, ((svg, caption), _) = explained(file_keys(tmp_path, n_rows, ["no", "yes"], n_blank=12))
    dots, rings = counts_drawn(svg)
    assert dots == n_drawn
    assert f"{dots:,} of the {n_rows:,} rows" in caption
    assert f"{rings:,} of the {about['n_support']:,} support vectors" in caption
    assert "12 rows with a blank" in caption
    assert ("random sample" in caption) == (n_rows > 2000)
    if n_rows == 60:
        rows = list(csv.DictReader(Path(about["rows"]).read_text().splitlines()))
        assert rings == sum(float(row["alpha"]) > 0 for row in rows[12:]) < about["n_support"]


def test_only_the_feature_space_has_squared_axes(explained):
    about, ((raw, caption), _, (mapped, _)) = explained("dataset=circles kernel=squares")
    raw_texts, mapped_texts = (set(ElementTree.fromstring(s).itertext()) for s in (raw, mapped))
    assert {"x1", "x2"} < raw_texts
    assert {"x1²", "x2²"} < mapped_texts - raw_texts
    assert (caption, counts_drawn(raw)[1]) == ("Each model's regions.", about["n_support"])


@pytest.mark.parametrize("kernel", ["kernel=poly kernel.degree=[2,3]", "kernel.sigma=[1,2]"])
def test_the_headlines_keys_can_be_typed(harness, kernel):
    def headline(keys):
        done = harness(f"explain dataset=sonar dataset.max_rows=40 cv.inner=2 {FIXED} {keys}")
        return done.out.splitlines()[0]

    first = headline(kernel)
    keys = [key for key in re.findall(r"[\w.]+=[^\s,]+", first) if key != "C=1"]
    assert any(key.startswith("kernel.gamma=") for key in keys)
    assert headline(" ".join([f"kernel={first.split()[1].rstrip(',')}", *keys])) == first


@pytest.mark.slow
@pytest.mark.parametrize("n_classes", [2, 5, 24])
def test_a_legend_of_long_labels_lies_within_its_picture(explained, page, tmp_path, n_classes):
    classes = [f"Well differentiated carcinoma of type {k}" for k in range(n_classes)]
    _, ((svg, _), *_) = explained(file_keys(tmp_path, 240, classes))
    page.set_content(svg[svg.index("<svg") :])
    frame, labels = page.locator("svg").bounding_box(), page.locator("#legend_1 text").all()
    assert len({label.text_content() for label in labels}) > n_classes
    for box in (label.bounding_box() for label in labels):
        for start, size in (("x", "width"), ("y", "height")):
            assert frame[start] <= box[start] <= frame[start] + frame[size] - box[size]


def test_a_hard_margin_is_explained_without_c(harness):
    done = harness("explain dataset=circles learner=hard_svm kernel.gamma=1 cv.inner=2")
    page = Path(re.search("Page: (.*)", done.out)[1]).read_text()
    assert "rows on its edge (α > 0)" in done.out
    assert not re.search(r"\bC\b", done.out + text_of(page))


def test_a_tube_gives_epsilon_in_deviations_and_says_what_it_draws(harness):
    done = harness("explain dataset=diabetes kernel=linear C=1 epsilon=0.5 target_scale=linear")
    words = " ".join(text_of(Path(re.search("Page: (.*)", done.out)[1]).read_text()).split())
    assert "epsilon, in standard deviations of the target 0.5 " in words
    width = float(re.search(r"in units of the target (\S+)", words)[1])
    assert width == pytest.approx(0.5 * load_diabetes().target.std(), rel=0.002)
    assert "true value is drawn against its fitted one" in words


def test_a_threshold_that_the_data_implies_is_left_out_with_a_note(harness, tmp_path):
    keys = file_keys(tmp_path, 100, ["rare", *["usual"] * 9])
    done = harness(f"explain {keys} {FIXED}")
    assert (done.code, "no threshold is tuned" in done.err) == (0, True), done.err
    assert "Remove threshold" in harness(f"explain {keys} {FIXED} threshold=tuned").err
