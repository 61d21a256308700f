"""Sphinx's settings. The site has the same Markdown as the repository, and asks no other host."""

from pygments.lexers import TextLexer
from sphinx.highlighting import lexers

lexers["csv"] = TextLexer()

project = "svm-harness"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "literal"  # docstrings mark code as Markdown does
autodoc_typehints = "none"
napoleon_use_ivar = True

html_theme = "furo"
html_title = project
html_show_copyright = False
html_copy_source = False
