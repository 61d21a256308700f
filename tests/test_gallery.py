"""The README and the gallery show what their commands give. `make gallery` renews them."""

import re
import runpy
from xml.etree import ElementTree

import pytest

from tests.support import ROOT

GALLERY = runpy.run_path(str(ROOT / "docs/gallery.py"))
NUMBER = r"(\d+(?:\.\d+)?)"


class Number(str):
    """Equal but for one in the last of three or more digits: processors round sums differently."""

    def __eq__(self, other):
        mine, theirs = (int(text.replace(".", "")) for text in (self, other))
        is_alike = re.sub(r"\d", "0", self) == re.sub(r"\d", "0", other)
        return is_alike and abs(mine - theirs) <= (len(self.replace(".", "")) >= 3)


def untimed_lines(page):
    """Without the gate's line on time, and the tables' column of seconds."""
    end = 0
    for line in re.sub(r"(?m)^Time: .*\n", "", page).splitlines():
        if "s/fold" in line:
            end = line.index("s/fold") + len("s/fold")
        elif "  " not in line.strip() and not line.startswith("─"):
            end = 0
        line = " ".join((re.sub(r"[\d.]+$", "", line[:end]) + line[end:]).split())
        yield [Number(part) if k % 2 else part for k, part in enumerate(re.split(NUMBER, line))]


def words_in(picture):
    return [text.text for text in ElementTree.parse(picture).findall(".//{*}text")]


@pytest.mark.slow
@pytest.mark.usefixtures("figures")
@pytest.mark.parametrize("page", GALLERY["PAGES"], ids=lambda page: page.stem)
def test_a_page_is_current(page, harness, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HARNESS_WORKSPACE", "outputs")
    again = GALLERY["rerun"](page, tmp_path, lambda arguments, _: harness("", *arguments))
    assert "\n$ python -m harness" in again
    assert list(untimed_lines(page.read_text("utf-8"))) == list(untimed_lines(again))
    for kept, drawn in GALLERY["pictures"](page, tmp_path).items():
        assert words_in(kept) == words_in(drawn)
