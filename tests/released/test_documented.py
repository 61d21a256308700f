"""The latest release's documented commands and Python examples keep working."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from harness.cli.usage import COMMANDS
from harness.running import runner

PAGE = Path(__file__).with_name("documented.md").read_text("utf-8")
SMALLER = ("dataset.max_rows=90", "cv.outer=2", "cv.inner=2", "compute.workers=1")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def write_the_users_files():
    for text in blocks("text"):
        path = Path(text.splitlines()[0].removeprefix("# "))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    iris = load_iris(as_frame=True)
    rows, is_last = iris.data, iris.target == 2
    noisy = np.where(is_last ^ (rows.index % 9 == 0), "ill", "well")
    weeks = pd.concat([rows] * 3).assign(date=pd.date_range("2010-01-03", periods=450, freq="W"))
    Path("data").mkdir()
    for name, table in {
        "my": rows.assign(label=noisy),
        "data/penguins": rows.assign(species=noisy, year=2007),
        "weeks": weeks.assign(rises=np.random.default_rng(0).random(len(weeks)) < 0.5),
        "reviews": pd.DataFrame({"title": "a cough", "body": noisy + " again", "label": is_last}),
        "patients": rows.assign(state=noisy),
        "next-year": rows.assign(state=noisy)[::3],
        "flowers": rows.assign(id=rows.index)[::30],
    }.items():
        table.to_csv(f"{name}.csv", index=False)


def made_quick(words):
    """With few rows and folds, unless the line sets those keys itself."""
    if words[0] in set(COMMANDS) - {"fit", "check"} or "--dry-run" in words:
        return words
    keys = {word.partition("=")[0] for word in words}
    keys |= {"dataset.max_rows"} if "cv.gap" in keys else set()
    keys |= {"cv.outer"} if "cv.test_share" in keys else set()
    return [*words, *(each for each in SMALLER if each.partition("=")[0] not in keys)]


@pytest.mark.slow
def test_the_commands_and_examples_run(harness, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "_write_report", lambda *_: None)  # `report` still draws one
    write_the_users_files()
    for line in blocks("sh")[0].splitlines():
        finished = harness(shlex.join(made_quick(shlex.split(line)[3:])))
        assert finished.code == 0, f"{line}\n{finished.err}"
    assert {"prediction", "probability_setosa"} <= set(pd.read_csv("labels.csv"))

    names = {}
    served, *examples = blocks("python")
    exec(served, names)
    assert (names["labels"][0], names["probabilities"].shape) == ("setosa", (5, 3))
    for code in examples:
        exec(code, names)
    assert {"cell_id", "label", "error", "error_low", "n_support"} <= set(names["table"])
    assert names["nested"].mean() > 0.9
