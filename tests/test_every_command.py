"""Each Step, learnt part and Task works through every command, or is refused by name."""

import io
import os
import signal

import numpy as np
import pandas as pd
import pytest

from harness import benchmark
from tests.running.checks import numbers, saved, until
from tests.support import cells, compute

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

# With the target that each is tried on.
KEYS = {
    "kernel=learnt": "label",
    "kernel=auto": "amount",
    "scale=[standard,rank]": "label",
    "transform=[none,snv_d1]": "label",
    "target_scale=log": "amount",
    "encoding=target": "amount",
    "reduce=rfe": "label",
    "reduce=kernel_pca": "label",
    "learner=pls": "amount",
    "learner=kernel_ridge": "label",
    "dataset.weight=share": "label",
    "dataset.normal=low": "label",
}
NOT_EXPLAINED = ("learner=pls", "learner=kernel_ridge")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """Spectra whose peak tells the target, beside a category with many levels."""
    rng, n = np.random.default_rng(0), 160
    height, channels = rng.uniform(1, 4, n), np.arange(14)
    spectra = height[:, None] * np.exp(-((channels - 6) ** 2) / 8) + rng.normal(0, 0.2, (n, 14))
    frame = pd.DataFrame(spectra.round(4)).add_prefix("nm")
    frame["kind"] = [f"kind {chr(97 + k % 25)}" for k in rng.permutation(n)]
    frame["share"] = rng.lognormal(0, 0.4, n).round(3)
    frame["amount"] = np.exp(height / 2 + rng.normal(0, 0.1, n)).round(3)
    frame["label"] = np.where(height + rng.normal(0, 0.2, n) > 2.8, "high", "low")
    path = tmp_path_factory.mktemp("commands") / "table.csv"
    frame.to_csv(path, index=False)
    return path


def line_for(keys, target, table):
    unused = {"amount", "label", "share"} - {target} - ({"share"} if "weight" in keys else set())
    grid = "" if "normal" in keys else "C=[1,8] epsilon=0.1 cp=0.01 min_leaf=3"
    return (
        f"dataset=file dataset.path={table} dataset.target={target} {grid} {keys} "
        f"dataset.drop=[{','.join(sorted(unused))}] cv.outer=2 cv.inner=2 compute.workers=1"
    )


@pytest.mark.parametrize(("key", "target"), KEYS.items())
def test_a_key_works_through_the_commands(key, target, table, harness, tmp_path):
    line, model = line_for(key, target, table), tmp_path / "model"
    fitted = harness(f"fit {line} --model {model}")
    assert fitted.code == 0, fitted.err
    first = next(
        x
        for x in harness("results --format json").json()
        if x["learner"] not in ("tree", "isolation_forest")
    )
    truth = pd.read_csv(table)[target]
    said = pd.read_csv(io.StringIO(harness(f"predict {model} {table} --unusual").out))
    scores = harness(f"evaluate {model} {table} --format json").json()
    assert scores[f"nested_{first['metric']}"] == pytest.approx(first[first["metric"]])
    if target == "amount":
        assert scores["rmse"] == pytest.approx(((said.prediction - truth) ** 2).mean() ** 0.5)
        assert scores["r2"] > 0.8
    else:
        found = said.prediction[truth == "high"].isin(["high", "novel"])
        assert scores["sensitivity"] == pytest.approx(found.mean(), abs=0.05 * ("weight" in key))
        assert scores["auc"] > 0.75

    explained = harness(f"explain {line}")
    assert explained.code == (2 if key in NOT_EXPLAINED else 0), explained.err
    assert ("learner=c_svm" in explained.err) == (key in NOT_EXPLAINED)
    gate = f"check {line} --reference {tmp_path}/numbers.json"
    assert [harness(f"{gate} {more}").code for more in ("--update", "", "seed=1")] == [0, 0, 1]

    keywords = {}
    for name, value in (word.split("=") for word in line.split()[1:]):
        values = [float(x) if x[0].isdigit() else x for x in value.strip("[]").split(",")]
        values = [int(x) if isinstance(x, float) and x % 1 == 0 else x for x in values]
        keywords[name.replace(".", "__")] = values if value[0] == "[" else values[0]
    in_python = benchmark("file", **keywords).table().set_index("cell_id")
    assert in_python.loc[first["cell_id"], first["metric"]] == pytest.approx(first[first["metric"]])


@pytest.mark.parametrize(
    ("keys", "target"),
    [
        (
            "kernel=auto dataset.weight=share scale=rank target_scale=log encoding=target "
            "reduce=rfe baselines=[pls,kernel_ridge]",
            "amount",
        ),
        ("dataset.normal=low transform=d1 reduce=kernel_pca", "label"),
    ],
)
def test_a_run_on_dask_goes_on_after_kill_9(keys, target, table, started, workspace):
    line = f"{line_for(keys, target, table)} cv.repeats=4 compute=dask"
    process = started(line)
    until(lambda: any(workspace.glob("unfinished/*/*/*.json")))
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    todo = cells(line)
    assert len(saved(workspace)) < len(todo)
    again = started(line)
    assert (again.communicate(timeout=300), again.returncode)[1] == 0
    assert numbers(saved(workspace).values()) == numbers(compute(todo)) != {}
