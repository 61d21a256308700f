"""Writes a model's folder whole or not at all."""

import re
import shutil
import tempfile
from importlib.metadata import requires, version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from scipy import sparse

from harness.data.dataset import Dataset
from harness.errors import InputError
from harness.locations import CONF, EXPERIMENTS, PACKAGE
from harness.models.plain_data import FORMAT
from harness.models.saved_model import SavedModel
from harness.models.stored_form import FORMAT_KEY, TRUSTED_TYPES, read_description, require_trusted
from harness.tracking import unpacking
from harness.tracking.models import write_model

_WRITTEN = {
    *("MLmodel", "model.skops", "code", "conda.yaml", "python_env.yaml", "requirements.txt"),
    *("input_example.json", "serving_input_example.json"),
}


def require_replaceable(folder: Path) -> None:
    """Only an earlier model is ever replaced."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(f"--model {folder} is a file. Name a folder.")
    names = {path.name for path in folder.iterdir()} - {".DS_Store"}
    if others := sorted(names - _WRITTEN if read_description(folder) else names):
        raise InputError(
            f"--model {folder} holds '{others[0]}', which is no part of a model that fit saved. "
            "Name a new or empty folder."
        )


def save(model: SavedModel, dataset: Dataset, facts: dict[str, Any], folder: Path) -> None:
    """`facts` go into MLmodel's metadata."""
    require_trusted(model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".model-", dir=folder.parent) as name:
        scratch = Path(name)
        write_model(
            model,
            scratch / "new",
            output_type="string" if model.classes else "double",
            example=_example(dataset, model.is_sparse),
            trusted_types=TRUSTED_TYPES,
            requirements=_requirements(),
            code=_packed_code(scratch),
            metadata={FORMAT_KEY: FORMAT, **facts},
        )
        require_replaceable(folder)
        if folder.exists():
            folder.rename(scratch / "old")
        (scratch / "new").rename(folder)


def _example(dataset: Dataset, is_sparse: bool) -> Any:
    """A made-up row. It shows the form of a request, and takes nothing from the real rows."""
    if is_sparse:
        return sparse.eye(1, len(dataset.columns), format="csr")
    are_vectors = dataset.kind == "vectors"
    return pd.DataFrame(
        {
            each.name: [0.5 if are_vectors and each.is_numeric else "text"]
            for each in dataset.columns
        }
    )


def _requirements() -> list[str]:
    """The package's dependencies as they are installed. No index has the package itself."""
    lines = (line for line in requires("svm-harness") or () if ";" not in line)  # without extras
    names = (re.split(r"[^\w.-]", line)[0] for line in lines)
    return [f"{name}=={version(name)}" for name in names]


def _packed_code(folder: Path) -> list[Path]:
    """The package as one archive, and the module that unpacks it.

    It is laid out as a wheel installs it, and whole, since MLflow puts it first on the import path.
    """
    files = {
        path.relative_to(PACKAGE): path
        for path in PACKAGE.rglob("*")
        if not {"__pycache__", "_data"} & set(path.relative_to(PACKAGE).parts)
    }
    for path in (*CONF.rglob("*"), *EXPERIMENTS.rglob("*.yaml")):
        files["_data" / path.relative_to(CONF.parent)] = path
    with ZipFile(folder / "harness.zip", "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in sorted(files.items()):
            archive.write(path, "harness" / name)
    shutil.copyfile(unpacking.__file__, folder / "harness.py")
    return [folder / "harness.py", folder / "harness.zip"]
