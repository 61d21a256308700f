"""Which command's Results give the answer, when a study has a file more than once."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from harness.analysis.comparison import comparisons, current
from harness.cli.composition.sweep import compose_sweep
from harness.planning.plan import plan
from harness.report.page import render_report
from harness.results.files import decode, encode
from harness.results.record import StudyRecord
from harness.results.studies import merged
from harness.wording.verdict import verdict
from tests.report.test_page import text_of, titles
from tests.support import compute, words

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(60, 3)), columns=list("abc")).assign(
    step=RNG.permutation(60) * 1.5, kind=list("xyz") * 20, other=RNG.choice(list("pq"), 60)
)
FILE = "dataset=file learner=majority baselines=[] cv.outer=2 cv.inner=2 dataset.target=kind"
MY = "dataset.path=my.csv"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2024").mkdir()
    FRAME.to_csv("my.csv", index=False)
    FRAME[10:].to_csv("2024/my.csv", index=False)


def after(*steps):
    """The Study and the Results that these command lines leave. "edit" changes the file."""
    study, results = StudyRecord(name="s"), {}
    for step in steps:
        if step == "edit":
            FRAME[1:].to_csv("my.csv", index=False)
            continue
        planned = plan(compose_sweep(words(f"{FILE} {step}"), True, []).jobs)
        results |= {result.cell.id: result for result in compute(planned.cells)}
        new = StudyRecord(name="s", cell_ids=list(results), reading_options=planned.reading_options)
        study = decode(encode(merged(study, new)), StudyRecord, "the study")
    return study, list(results.values())


@pytest.mark.parametrize(
    ("steps", "kept"),
    [
        ([MY, "edit", "dataset.path=./my.csv"], [1]),
        ([MY, "edit", "dataset.path=HERE/my.csv"], [1]),
        ([MY, "edit", "dataset.path=2024/../my.csv dataset.drop=a"], [1]),
        ([MY, f"{MY} dataset.relabel={{z:y}}"], [1]),
        ([MY, f"{MY} dataset.time=step"], [1]),
        ([f"{MY} dataset.max_rows=30", MY], [1]),
        ([MY, f"{MY} dataset.drop=a", MY], [0]),
        ([f"{MY} dataset.max_rows=30,40"], [0, 1]),
        ([f"{MY} dataset.max_rows=30,40", f"{MY} dataset.max_rows=30"], [0, 1]),
        ([f"{MY} dataset.max_rows=30,40", f"{MY} dataset.drop=c"], [2]),
        ([f"{MY} dataset.max_rows=30,40", "edit", f"{MY} dataset.max_rows=30"], [2]),
        ([f"{MY} dataset.name=all", f"{MY} dataset.drop=a dataset.name=few"], [0, 1]),
        ([f"{MY} dataset.max_rows=30", f"{MY} dataset.max_rows=30 seed=1"], [0, 1]),
        ([MY, f"{MY} dataset.target=other"], [0, 1]),
        ([MY, "dataset.path=2024/my.csv"], [0, 1]),
    ],
    ids=str,
)
def test_the_latest_command_on_a_file_and_target_holds(steps, kept, tmp_path):
    study, results = after(*(step.replace("HERE", str(tmp_path)) for step in steps))
    groups = comparisons(results, study.reading_options)
    assert [groups.index(group) for group in current(groups)] == kept


def test_a_file_that_is_typed_alike_is_the_same_in_a_moved_folder():
    study, (old, new) = after(MY, f"{MY} dataset.drop=a")
    old = replace(old, cell=replace(old.cell, dataset=replace(old.cell.dataset, location="other")))
    assert [g.is_superseded for g in comparisons([old, new], study.reading_options)] == [1, 0]


def test_the_page_opens_with_the_latest_and_folds_the_superseded_away_at_its_end():
    study, results = after(f"{MY} dataset.drop=a", MY, f"{MY} seed=1")
    assert verdict(comparisons(results, study.reading_options))[0].startswith("On my seed=1, ")
    page = render_report(study, results)
    assert titles(page)[-1] == "Superseded Results"
    folded = page.partition("<h2>Superseded Results</h2>")[2].partition("<details")[2]
    assert (
        text_of(folded).count("On my (superseded") == text_of(page).count("On my (superseded") > 0
    )
