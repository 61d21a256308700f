"""Runs the commands of the gallery's pages, and writes their output and pictures into the pages.

    python docs/gallery.py [PAGE ...]

In a `console` block, a line that begins with `$ ` is a command, and the rest is its output. The
picture `pictures/STUDY/NAME.svg` is that figure of that study's report.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

DOCS = Path(__file__).resolve().parent
GALLERY, BUNDLE = DOCS / "gallery", DOCS.parent / "harness/data/bundle"
PAGES = [DOCS.parent / "README.md", *sorted(set(GALLERY.glob("*.md")) - {GALLERY / "index.md"})]
TABLES = ("wines.xlsx", "soils.csv", "cars.csv", "visits.csv", "spectra.csv")

BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)
PICTURE = re.compile(r"pictures/([\w-]+)/([\w.-]+\.svg)")
WHERE_FILES_WENT = re.compile(r"^(Report|MLflow|Model): .*\n", re.MULTILINE)


def write_tables() -> None:
    """The bundled data as a user's own files, and two simulated ones."""
    wines = load_wine(as_frame=True).frame
    wines["cultivar"] = np.array(["first", "second", "third"])[wines.pop("target")]
    wines.insert(0, "sample id", [f"W{k + 1:03}" for k in range(len(wines))])
    wines.to_excel(GALLERY / "wines.xlsx", index=False)
    soils = pd.read_csv(BUNDLE / "satimage.csv.gz")[::5]
    is_damp = soils.pop(soils.columns[-1]) == "damp grey soil"
    soils["soil"] = np.where(is_damp, "damp", "other")
    soils.to_csv(GALLERY / "soils.csv", index=False)
    pd.read_csv(BUNDLE / "auto-mpg.csv.gz").to_csv(GALLERY / "cars.csv", index=False)
    visits().to_csv(GALLERY / "visits.csv", index=False)
    spectra().to_csv(GALLERY / "spectra.csv", index=False)


def visits() -> pd.DataFrame:
    """Six visits each of 50 patients, whose own traits show more than their illness does."""
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(50), 6)
    is_ill, traits = np.arange(50) % 2, rng.normal(size=(50, 8))
    traits[:, :3] += 0.9 * is_ill[:, None]
    values = traits[patient] + rng.normal(0, 0.35, (len(patient), 8))
    table = pd.DataFrame(values.round(2)).add_prefix("marker_")
    table.insert(0, "patient_id", [f"P{k + 1:02}" for k in patient])
    return table.assign(state=np.array(["well", "ill"])[is_ill[patient]])


def spectra() -> pd.DataFrame:
    """Three overlapping bands, under a gain and a sloping baseline that vary with each sample."""
    rng, nm = np.random.default_rng(0), np.arange(850, 1050, 4)
    shares = rng.dirichlet([3, 9, 4], 120)
    bands = np.exp(-(((nm - np.array([[930], [970], [1010]])) / 28) ** 2))
    gain, offset, slope = rng.lognormal(0, 0.35, (3, 120, 1))
    values = gain * (shares @ bands) + 2 * offset + slope * (nm - 850) / 200
    values += rng.normal(0, 0.001, values.shape)
    table = pd.DataFrame(values.round(4), columns=[f"nm{each}" for each in nm])
    return table.assign(fat=(100 * shares[:, 0]).round(1))


def wrapped(line: str) -> list[str]:
    """Sentences are folded to the page's width. A table's rows have runs of spaces, and are not."""
    is_table = "  " in line or line.startswith("─")
    return [line] if is_table or not line else textwrap.wrap(line, 92, subsequent_indent="  ")


def in_new_process(arguments: list[str], folder: Path) -> tuple[int, str, str]:
    environment = os.environ | {"PYTHONPATH": str(DOCS.parent), "HARNESS_WORKSPACE": "outputs"}
    command = [sys.executable, "-m", "harness", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    return done.returncode, done.stdout, done.stderr


def rerun(page: Path, folder: Path, run: Callable[..., tuple[int, str, str]]) -> str:
    """The page's text with today's output. Its commands run in `folder`."""
    for name in TABLES:
        shutil.copy(GALLERY / name, folder)

    def with_output(command: str) -> str:
        arguments = shlex.split(command.replace("\\\n", "").removeprefix("python -m harness"))
        code, out, err = run(arguments, folder)
        if code not in (0, 1) or "Traceback" in err:
            raise RuntimeError(f"{command}\n{err}")
        lines = WHERE_FILES_WENT.sub("", out).strip("\n").splitlines()
        lines = [part for line in lines for part in wrapped(line)]
        lines += [f"(exit code {code})"] if code else []
        return "".join(f"{line.rstrip()}\n" for line in (f"$ {command}", *lines))

    def block_with_output(block: re.Match[str]) -> str:
        return "\n".join(map(with_output, COMMAND.findall(block[0])))

    return BLOCK.sub(block_with_output, page.read_text("utf-8"))


def pictures(page: Path, folder: Path) -> dict[Path, Path]:
    """Each picture of the page, and where its commands have drawn it."""
    return {
        GALLERY / "pictures" / study / name: folder / "outputs/reports" / study / "figures" / name
        for study, name in PICTURE.findall(page.read_text("utf-8"))
    }


if __name__ == "__main__":
    if not all((GALLERY / name).exists() for name in TABLES):
        write_tables()
    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(rerun(page, Path(scratch), in_new_process), "utf-8")
            for kept, drawn in pictures(page, Path(scratch)).items():
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(drawn, kept)
