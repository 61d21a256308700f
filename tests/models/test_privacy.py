"""What `fit` writes holds no cell of a row in clear text."""

import pandas as pd

from tests.support import ROOT


def test_no_cell_reaches_the_model_or_mlflow(harness, workspace, tmp_path):
    rows = pd.read_csv(ROOT / "tests/data/traps/private.csv")
    rows["bonus"] = (rows["salary"] / 3).map("${:,.2f}".format)
    path = tmp_path / "private.csv"
    path.write_text("Patients of ward Zanzibar\n\n" + rows.to_csv(index=False))
    keys = "C=100 kernel.gamma=1 cv.outer=2 baselines=[] compute.workers=1"
    finished = harness(f"fit dataset=file dataset.path={path} {keys} --model", tmp_path / "model")
    assert finished.code == 0
    assert rows["bonus"][0] in finished.err
    assert "Zanzibar" in finished.err

    secrets = ["Zanzibar", *rows["salary"].astype(str), *rows["bonus"]]
    written = [each for each in tmp_path.rglob("*") if each.is_file() and each != path]
    assert {"mlflow.db", "input_example.json", "result.json"} <= {each.name for each in written}
    for file in written:
        content = file.read_bytes()
        assert not [text for text in secrets if text.encode() in content], file
