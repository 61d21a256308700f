"""The gate passes on unchanged code, and names each kind of fault."""

import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from harness.cli.commands import check as check_command
from harness.kernels import vectors
from harness.kernels.pairwise import l1_distances
from harness.learners.svm.multiclass import STRATEGIES
from harness.learners.tree import Tree
from harness.locations import EXPERIMENTS
from harness.planning.catalog import Catalog
from harness.results.method import METHOD
from harness.running.pools.pool import ThreadPool
from harness.tuning.tuner import Tuner
from tests.support import cells

STUDY = (
    "dataset=glass kernel=laplace,quadratic multiclass=ova C=[1,16] kernel.gamma=0.5 "
    "kernel.coef0=1 cp=0.01 min_leaf=3 cv.outer=3 cv.inner=2 compute.workers=1"
)


@pytest.fixture
def reference(tmp_path):
    return tmp_path / "reference.json"


@pytest.fixture
def check(harness, reference, tmp_path, monkeypatch):
    """Checks the study against a fresh reference; returns the output and each failure's verdict."""
    monkeypatch.setattr(
        check_command, "open_pool", lambda *_: ThreadPool(1)
    )  # threads see patched code
    assert harness(f"check {STUDY} --update --reference", reference).code == 0

    def run(more=""):
        junit = tmp_path / "junit.xml"
        finished = harness(f"check {STUDY} {more} --reference", reference, "--junit", junit)
        failures = {
            " ".join(case.get("name").split()[1:3]): case[0].get("message")
            for case in ElementTree.parse(junit).getroot()
            if len(case)
        }
        assert finished.code == bool(failures)
        return finished.out, failures

    return run


def test_unchanged_code_passes_and_writes_nothing(check, reference, workspace):
    before = reference.read_bytes()
    out, failures = check()
    assert (failures, "3 unchanged" in out) == ({}, True)
    assert reference.read_bytes() == before
    assert not workspace.exists()
    stored = json.loads(before)
    assert (stored["method"], "numpy" in stored["versions"]) == (METHOD, True)
    assert list(stored["cells"]) == sorted(stored["cells"])


def test_laplace_with_the_l1_norm_is_caught(check, monkeypatch):
    monkeypatch.setattr(vectors.Laplace, "base", lambda self, A, B, params: l1_distances(A, B))
    assert list(check()[1]) == ["c_svm laplace"]


def test_one_wrong_kernel_constant_is_caught(check, monkeypatch):
    wrong = {"kernel": "poly", "degree": 2, "gamma": 1.0, "coef0": 2.0}
    monkeypatch.setattr(vectors.Quadratic, "libsvm_arguments", lambda self, params: dict(wrong))
    assert list(check()[1]) == ["c_svm quadratic"]


def test_one_vs_one_in_place_of_one_vs_all_is_caught(check, monkeypatch):
    monkeypatch.setitem(STRATEGIES, "ova", STRATEGIES["ovo"])
    assert list(check()[1]) == ["c_svm laplace", "c_svm quadratic"]


def test_a_leak_fails_although_it_looks_better(check, monkeypatch):
    honest = Tuner.prepare

    def leaky(self, dataset, split, params):
        return honest(self, dataset, replace(split, train=np.r_[split.train, split.test]), params)

    monkeypatch.setattr(Tuner, "prepare", leaky)
    assert list(check()[1].values()) == ["better"] * 3


def test_a_crashing_cell_is_caught_and_never_becomes_the_reference(
    check, harness, reference, monkeypatch
):
    def crash(*arguments):
        raise RuntimeError("out | of <order>")

    monkeypatch.setattr(Tree, "grow", crash)
    summary = reference.with_name("summary.md")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    out, failures = check()
    assert failures == {"tree cp=0.01": "failed"}
    assert "RuntimeError: out | of <order>" in out
    assert r"| failed | status | ok | RuntimeError: out \| of \<order\> |" in re.sub(
        " +", " ", summary.read_text()
    )
    before = reference.read_bytes()
    assert harness(f"check {STUDY} --update --reference", reference).code == 1
    assert reference.read_bytes() == before


def test_a_vanished_cell_fails_and_a_new_one_does_not(check):
    out, failures = check("kernel=laplace,linear")
    assert failures == {"c_svm quadratic": "missing"}
    assert "1 new" in out


@pytest.mark.parametrize(
    ("change", "says", "does_not_say"),
    [
        ("dataset.max_rows=200", "data differs", "grid differs"),
        ("seed=1", "seed", "differ"),
        ("tol=0.0009", "0.0009", "differ"),
    ],
)
def test_other_inputs_are_named(check, change, says, does_not_say):
    out, failures = check(change)
    assert set(failures.values()) == {"changed"}
    assert says in out
    assert does_not_say not in out


def test_a_setting_that_makes_it_worse_is_named_and_called_that(check):
    out, failures = check("C=0.001")
    assert failures["c_svm laplace"] == "worse"
    assert re.search(r"C +\[1,16\] +0\.001", out)


@pytest.mark.parametrize(
    ("edit", "verdict", "key"),
    [
        (lambda c: c.update(error=c["error"] - 0.003, score=c["score"] - 0.003), "worse", "error"),
        (lambda c: c["fold_errors"].append(c["fold_errors"].pop() + 0.02), "changed", "fold_error"),
        (lambda c: c.update(inner_score=c["inner_score"] + 0.003), "changed", "error"),
        (lambda c: c.update(size=c["size"] * 1.02), "changed", "size"),
        (lambda c: c.update(params=[*c["params"][:2], "C=3"]), "changed", "params"),
    ],
)
def test_each_number_has_its_own_tolerance(check, reference, edit, verdict, key):
    stored = json.loads(reference.read_text())
    edit(next(iter(stored["cells"].values())))
    reference.write_text(json.dumps(stored))
    assert check()[1] == {"c_svm laplace": verdict}
    assert check(f"tolerance.{key}=1")[1] == {}


def test_time_only_advises_until_it_has_a_limit(check, reference):
    stored = json.loads(reference.read_text())
    stored["relative_time"] = dict.fromkeys(stored["relative_time"], 1e-09)
    reference.write_text(json.dumps(stored))
    assert check()[1] == {}
    assert list(check("tolerance.time=2")[1].values()) == ["slower"]


@pytest.mark.parametrize(
    ("content", "flag", "says"),
    [
        (None, "", "--update"),
        ('{"format": 1, "cel', "", "Restore it"),
        ('{"format": 99}', "", "Upgrade"),
        ('{"format": 99}', "--update", "Upgrade"),
    ],
)
def test_an_unusable_reference_is_bad_input(harness, reference, content, flag, says):
    if content:
        reference.write_text(content)
    finished = harness(f"check {STUDY} {flag} --reference", reference)
    assert (finished.code, says in finished.err) == (2, True)
    assert (reference.read_text() if reference.exists() else None) == content


def test_own_overrides_never_touch_the_built_in_reference(harness):
    assert "--reference FILE" in harness("check dataset=iris --update").err


def test_a_forgotten_study_never_replaces_its_reference(check, harness, reference):
    before = reference.read_bytes()
    finished = harness("check --update --reference", reference)
    assert (finished.code, "holds another study" in finished.err) == (2, True)
    assert reference.read_bytes() == before


def test_the_ci_preset_covers_everything_and_the_reference_covers_the_preset():
    planned = [each.info for each in cells("experiment=ci")]
    assert {each.learner for each in planned} == set(Catalog().paths("learner"))
    assert {each.settings.get("kernel") for each in planned} > set(Catalog().paths("kernel"))
    assert {each.search for each in planned} == {"path", "libsvm"}
    assert {each.settings.get("multiclass") for each in planned} > set(STRATEGIES)
    stored = json.loads((EXPERIMENTS / "reference/ci.json").read_text())["cells"].values()
    assert {(c["cell_id"], c["search"]) for c in stored} == {(c.id, c.search) for c in planned}


@pytest.mark.parametrize(("name", "text"), [("data.csv", "a,b\n"), ("package.json", '{"a": 1}')])
def test_an_update_never_replaces_another_kind_of_file(harness, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert harness("check dataset=iris --update --reference", tmp_path / name).code == 2
    assert (tmp_path / name).read_text() == text
