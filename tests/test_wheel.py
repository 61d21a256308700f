"""The built package, installed apart from the checkout."""

import importlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from harness.solvers import compilation, paths
from tests.support import ROOT


@pytest.mark.slow
def test_the_wheel_runs_the_main_job_from_any_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (tmp_path / "elsewhere").mkdir()
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    del env["HARNESS_WORKSPACE"]
    paths.load()
    env["NUMBA_CACHE_DIR"] = str(compilation._folder().parent)
    compiled = sorted(compilation._folder().rglob("*"))

    def python(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path / "elsewhere", env=env, text=True, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done

    conf = python("-c", "from harness.locations import CONF; print(CONF)").stdout.strip()
    assert Path(conf).is_relative_to(tmp_path / "site")
    first = python("-m", "harness", "dataset=iris", "kernel=rbf", "-m")
    assert "0.047 [" in first.stdout
    assert "Compiling" not in first.stderr  # the same sources, though in another place
    assert sorted(compilation._folder().rglob("*")) == compiled
    assert (tmp_path / "elsewhere/outputs/reports/default/report.html").exists()
    planned = python("-m", "harness", "experiment=ci", "search=path", "--dry-run")
    assert "chains: c_svm wl" in planned.stdout


def test_compiling_is_announced_and_left_to_another_process(harness, tmp_path, monkeypatch):
    paths.load()
    monkeypatch.setattr(compilation, "_folder", lambda: tmp_path)
    assert "Compiling" in harness("C=[1,4] baselines=[]").err
    source = f"import os\ndef sign(): open(f'{tmp_path}/pid-{{os.getpid()}}', 'w').close()"
    (tmp_path / "signing.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    compilation.compile_once(importlib.import_module("signing").sign)
    assert (len(list(tmp_path.glob("pid-*"))), compilation.is_compiled()) == (2, True)
