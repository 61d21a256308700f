"""A Study's report: one self-contained HTML page, and its table and figures as files."""

from pathlib import Path

from filelock import FileLock

from harness.analysis.comparison import Comparison, comparisons, current
from harness.report.blocks import Section, pictures
from harness.report.exports import TABLE_FILES, table_files
from harness.report.layout import render_page
from harness.report.sections.across import across_section
from harness.report.sections.answer import answer_section
from harness.report.sections.axes import axes_section
from harness.report.sections.cautions import cautions_section
from harness.report.sections.dataset import dataset_sections, superseded_section
from harness.report.sections.reproduce import reproduce_section
from harness.results.files import write_atomically
from harness.results.record import Result, StudyRecord


def render_report(study: StudyRecord, results: list[Result]) -> str:
    """The page. Nothing is written."""
    return _page(study, _sections(study, comparisons(results, study.reading_options)))


def write_report(
    study: StudyRecord, results: list[Result], folder: Path, *, with_pdf: bool = False
) -> Path:
    """Replaces the report in `folder`, and returns the path of its page.

    PDF copies of the figures double the drawing, so a sweep goes without them.
    """
    groups = comparisons(results, study.reading_options)
    sections = _sections(study, groups)
    texts = table_files(current(groups)) | {"report.html": _page(study, sections)}
    files = {
        folder / "figures" / f"{picture.name}.{kind}": getattr(picture.drawing, kind)
        for section in sections
        for picture in pictures(section.blocks)
        for kind in (("svg", "pdf") if with_pdf else ("svg",))
    } | {folder / name: text.encode() for name, text in texts.items()}
    folder.mkdir(parents=True, exist_ok=True)
    # The files of two commands must not mix. The lock lies outside, as the folder gets published.
    with FileLock(folder.resolve().with_name(f".{folder.resolve().name}.lock")):
        for path, content in files.items():
            write_atomically(path, content)
        figures = (*folder.glob("figures/*.svg"), *folder.glob("figures/*.pdf"))
        for path in (*figures, *(folder / name for name in TABLE_FILES)):
            if path not in files:
                path.unlink(missing_ok=True)
    return folder / "report.html"


def _sections(study: StudyRecord, groups: list[Comparison]) -> list[Section]:
    sections = [
        answer_section(study, groups),
        across_section(groups),
        *dataset_sections(current(groups)),
        axes_section(groups),
        cautions_section(current(groups)),
        reproduce_section(study, groups),
        superseded_section(groups),
    ]
    return [section for section in sections if section.blocks]


def _page(study: StudyRecord, sections: list[Section]) -> str:
    return render_page("Which SVM, and does it beat a tree?", f"study {study.name}", sections)
