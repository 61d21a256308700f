"""The commands of the README and the gallery still reach the conclusions that their pages draw."""

import re
import runpy

import pytest

from tests.support import ROOT

GALLERY = runpy.run_path(str(ROOT / "docs/gallery.py"))
# Digits may differ between processors, and times always do.
CONCLUSIONS = re.compile(r"\w+ beats the \w+|undecided|practical tie|still improving|exit code \d")


@pytest.mark.slow
@pytest.mark.parametrize("page", GALLERY["PAGES"], ids=lambda page: page.stem)
def test_a_page_is_current(page, tmp_path):
    shown, again = page.read_text("utf-8"), GALLERY["rerun"](page, tmp_path)
    blocks = [" ".join("".join(GALLERY["BLOCK"].findall(text)).split()) for text in (shown, again)]
    assert CONCLUSIONS.findall(blocks[0]) == CONCLUSIONS.findall(blocks[1]) != []
    assert [
        path for path in GALLERY["pictures"](page, tmp_path).values() if not path.exists()
    ] == []
