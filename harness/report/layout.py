"""Sections as one self-contained HTML page."""

import jinja2

from harness.report import printing
from harness.report.blocks import Section
from harness.report.direction import RIGHT_TO_LEFT


def render_page(title: str, subject: str, sections: list[Section]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("harness.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["by_direction"] = RIGHT_TO_LEFT.split
    page = templates.get_template("report.html")
    return page.render(title=title, subject=subject, sections=sections, printing=printing)
