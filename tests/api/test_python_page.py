"""The examples in docs/python.md."""

import pytest

from tests.models.pages import blocks
from tests.support import ROOT


@pytest.mark.slow
def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks("python.md", "python"):
        exec(code, names)
    assert names["table"]["label"].tolist() == ["c_svm linear ovo", "tree", "c_svm rbf ovo"]
    assert names["nested"].mean() > 0.9
    assert "centroid" in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["outputs", "report.html"]
    assert f"{names['table']['error'][0]:.3f}" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.slow
def test_they_run_in_jupyter(tmp_path, monkeypatch):
    from jupyter_client.manager import start_new_kernel

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    manager, client = start_new_kernel(cwd=str(tmp_path))  # it listens on 127.0.0.1
    messages = []
    try:
        for code in [*blocks("python.md", "python"), "saved"]:
            reply = client.execute_interactive(code, output_hook=messages.append, timeout=300)
            assert reply["content"]["status"] == "ok", reply["content"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    shown = [each["content"]["data"] for each in messages if each["msg_type"] == "execute_result"]
    assert "<p>On wine, the SVM" in shown[-1]["text/html"]
    assert "<table" in shown[-1]["text/html"]
