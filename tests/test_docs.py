"""The manual's links, and its search."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    pages = [page for page in ROOT.glob("docs/*.md") if page.stem not in ("index", "changelog")]
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []


@pytest.mark.slow
def test_the_search_leads_to_the_right_page(page, tmp_path):
    subprocess.run([sys.executable, "-m", "sphinx", "--quiet", ROOT / "docs", tmp_path], check=True)
    wanted = {
        "imbalanced": "detection",
        "hyperparameter": "methods",
        "leakage": "data",
        "csv": "data",
        "missing values": "data",
        "install": "index",
    }
    found = {}
    for words in wanted:
        page.goto(f"{(tmp_path / 'search.html').as_uri()}?q={words}")
        found[words] = page.locator("ul.search li a").first.get_attribute("href").split(".")[0]
    assert found == wanted
