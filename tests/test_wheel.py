"""The built package, installed apart from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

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
    assert "Compiling" in first.stderr
    assert (tmp_path / "elsewhere/outputs/reports/default/report.html").exists()
    planned = python("-m", "harness", "experiment=ci", "search=path", "--dry-run")
    assert "chains: c_svm wl" in planned.stdout
    assert "Compiling" not in python("-m", "harness", "C=1").stderr
