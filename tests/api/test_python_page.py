"""The examples in docs/python.md."""

from tests.models.pages import blocks


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks("python.md", "python"):
        exec(code, names)
    assert names["table"]["label"].tolist() == ["c_svm linear ovo", "tree", "c_svm rbf ovo"]
    assert names["nested"].mean() > 0.9
    assert "centroid" in capsys.readouterr().out
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    assert f"{names['table']['error'][0]:.3f}" in (tmp_path / "report.html").read_text("utf-8")
