"""The built package, installed apart from the checkout."""

import importlib
import subprocess
import sys
import zipfile

import pytest

from harness.solvers import compilation, paths
from tests.support import ROOT, command


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_from_any_folder(tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    monkeypatch.delenv("HARNESS_WORKSPACE")
    paths.load()
    compiled = sorted(compilation._folder().rglob("*"))
    env = {"PYTHONPATH": str(tmp_path / "site"), "NUMBA_CACHE_DIR": str(compiled[0].parents[1])}

    first = command("dataset=iris kernel=rbf -m", cwd=tmp_path, env=env)
    assert "On iris, the SVM (c_svm rbf ovo) has an error of 0.040" in first.out, first.err
    assert "Compiling" not in first.err  # the same sources, though in another place
    assert sorted(compilation._folder().rglob("*")) == compiled
    assert (tmp_path / "outputs/reports/default/report.html").exists()
    shown = command("experiment=ci search=path --cfg job", cwd=tmp_path, env=env).out
    chains = tmp_path / "site/harness/_data/experiments/data/chains"
    assert (str(chains) in shown, chains.is_dir()) == (True, True)


def test_compiling_is_announced_and_left_to_another_process(harness, tmp_path, monkeypatch):
    paths.load()
    monkeypatch.setattr(compilation, "_folder", lambda: tmp_path)
    assert "Compiling" in harness("C=[1,4] baselines=[]").err
    source = f"import os\ndef sign(): open(f'{tmp_path}/pid-{{os.getpid()}}', 'w').close()"
    (tmp_path / "signing.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    compilation.compile_once(importlib.import_module("signing").sign)
    assert (len(list(tmp_path.glob("pid-*"))), compilation.is_compiled()) == (2, True)
