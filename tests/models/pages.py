"""The examples of a docs page."""

import re

from tests.support import ROOT


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found
    return found
