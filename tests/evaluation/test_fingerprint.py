"""What makes a Cell be computed again, and what does not."""

import shutil

import pytest

from harness.evaluation import fingerprint


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("# children come after their parent", "# another remark", True),
        ('"""CART as', '"""A tree as', True),
        ("MAX_DEPTH = 30", "MAX_DEPTH = (\n    30\n)", True),
        ("MAX_DEPTH = 30", "MAX_DEPTH = 31", False),
    ],
)
def test_only_a_change_of_meaning_counts(old, new, is_same, tmp_path, monkeypatch):
    shutil.copytree(fingerprint.PACKAGE / "learners", tmp_path / "learners")
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path)
    before, path = fingerprint.code_digest.__wrapped__(), tmp_path / "learners/tree.py"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    assert (fingerprint.code_digest.__wrapped__() == before) == is_same
