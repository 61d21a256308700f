"""Text as TF-IDF features, against scikit-learn's pipelines."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from harness import benchmark
from harness.data.dataset import WithDocuments
from harness.models.plain_data import restored
from harness.preprocessing.scripts import spaced_words
from harness.results.migrate import PART, migrated
from tests.data.test_awkward import FOLDER
from tests.support import dataset, mean_score, result

SHUFFLED = StratifiedKFold(5, shuffle=True, random_state=0)
RNG = np.random.default_rng(0)
Y = np.arange(150) % 2
FILLER = [f"word{k}" for k in range(60)]
FRAME = pd.DataFrame(
    {
        "size": RNG.normal(size=150) + Y / 2,
        # Only the order of two words tells the classes apart.
        "review": [
            " ".join(
                [*RNG.choice(FILLER, 6), "not good" if y else "good not", *RNG.choice(FILLER, 3)]
            )
            for y in Y
        ],
        "shop": RNG.choice(["north", "south"], 150),
        "class": Y,
    }
)
BY_NAME = make_column_transformer(
    (StandardScaler(), ["size"]),
    (OneHotEncoder(), ["shop"]),
    (TfidfVectorizer(sublinear_tf=True), "review"),
)


def test_austen_has_scikit_learns_error():
    assert mean_score(result("dataset=austen kernel=linear C=2 cv.inner=2")) == pytest.approx(
        0.2375
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_words_lie_beside_numbers_and_categories(kernel):
    keys = {"kernel": kernel, "C": 1, "baselines": []} | ({"gamma": 0.5} if kernel == "rbf" else {})
    rows = benchmark(FRAME, target="class", dataset__text="review", **keys).table("prediction")
    svm = make_pipeline(BY_NAME, SVC(kernel=kernel, gamma=0.5))
    values = cross_val_predict(svm, FRAME, Y, cv=SHUFFLED, method="decision_function")
    assert rows.sort_values("row")["score"].tolist() == pytest.approx(values, abs=5e-3)


def test_pairs_of_words_can_be_tuned():
    keys = {"kernel": "linear", "C": 4, "ngrams": [1, 2], "importance": True}
    study = benchmark(FRAME, target="class", dataset__text="review", **keys)
    assert {params["ngrams"] for params in study.table("fold")["params"]} == {2}
    assert study.table()["error"].max() < 0.03
    assert study.table("feature")["feature"][0] == "review"


def test_a_pipeline_that_picks_columns_by_name_gets_them_raw():
    bayes, alphas = (
        make_pipeline(CountVectorizer(), MultinomialNB()),
        {"multinomialnb__alpha": [9, 0.1]},
    )
    own = {"by_name": make_pipeline(BY_NAME, SVC()), "bayes": (bayes, alphas)}
    keys = {"kernel": "linear", "C": 1, "baselines": [], "estimators": own}
    table = benchmark(FRAME, target="class", dataset__text="review", **keys).table()
    expected = [
        cross_val_score(own["by_name"], FRAME, Y, cv=SHUFFLED),
        cross_val_score(GridSearchCV(bayes, alphas, cv=SHUFFLED), FRAME["review"], Y, cv=SHUFFLED),
    ]
    assert table["error"][1:].tolist() == pytest.approx(1 - np.mean(expected, axis=1))


def test_from_a_file_to_a_model_that_takes_raw_text(harness, tmp_path, monkeypatch, workspace):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("reviews.csv", index=False)
    line = "dataset=file dataset.path=reviews.csv"
    assert "dataset.text='review' uses its words" in harness(f"describe {line}").err
    assert "1 of text" in harness(f"describe {line} dataset.text=review").out
    keys = "dataset.text=review kernel=linear C=4 ngrams=2 importance=true cv.inner=2 baselines=[]"
    assert harness(f"fit {line} {keys} --model model").code == 0
    assert "review: not good" in (workspace / "reports/default/report.html").read_text()
    new = pd.DataFrame(
        {"review": ["NOT good, sadly", "good not", None], "shop": "north", "size": 0.2}
    )
    new.to_csv("new.csv", index=False)
    assert harness("predict model new.csv").out.split()[:3] == ["prediction", "1", "0"]


@pytest.mark.parametrize("name", ["words-hindi.csv", "words-chinese.csv"])
def test_topics_in_other_scripts_are_told_apart(name):
    keys = f"dataset=file dataset.path={FOLDER / name} dataset.target=topic dataset.text=text"
    assert mean_score(result(f"{keys} kernel=linear")) <= 0.05


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("चाय में रोटी।", "चाय में रोटी"),
        ("சோறு, பால்!", "சோறு பால்"),
        ("می\u200cروم خانه", "می\u200cروم خانه"),
        ("米饭。好", "米 饭 米饭 好"),
        ("ｺｰﾋｰとPC", "コ ー ヒ ー と コー ーヒ ヒー ーと PC"),
        ("น้ำ", "น้ํ า น้ํา"),
        ("cafe\u0301 a|b 3.14", "café 14"),
    ],
)
def test_words_in_any_script(text, words):
    assert spaced_words([text]) == [words]


def test_english_has_scikit_learns_words():
    texts = dataset("austen").documents.tolist()
    split = CountVectorizer(lowercase=False).build_analyzer()
    assert [each.split() for each in spaced_words(texts)] == list(map(split, texts))


def test_a_model_of_the_first_format_keeps_its_way_of_splitting():
    vectorizer = TfidfVectorizer().fit(["好吃米饭 rice", "银行 bank"])
    stored = {PART: "words", "is_text": np.array([True]), "vectorizers": [vectorizer]}
    words = restored(migrated("model", {"step": stored}, 1, 2)["step"])
    rows = WithDocuments(np.zeros((1, 1)), np.array(["好吃米饭"], dtype=object))
    assert words.transform(rows).toarray().tolist() == [[0, 0, 1, 0]]
