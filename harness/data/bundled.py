"""The UCI datasets that work offline."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import sklearn.datasets

from harness.data.dataset import Dataset, Kind, from_frame
from harness.errors import InputError


@dataclass(frozen=True)
class Bundled:
    """A table in bundle/, with its label in the column `class`."""

    name: str
    credit: str
    kind: Kind = "vectors"

    def load(self) -> list[Dataset]:
        path = Path(__file__).with_name("bundle") / f"{self.name}.csv.gz"
        if not path.is_file():
            raise InputError(
                f"No bundled set is named '{self.name}'. Choose one with dataset=NAME, and leave "
                "dataset.name unset."
            )
        frame = pd.read_csv(path, dtype={"class": str}, keep_default_na=False, na_values=[""])
        labels = frame.pop("class")
        provenance = {"source": "bundled", "credit": self.credit}
        return [from_frame(self.name, frame, labels, kind=self.kind, **provenance)]


@dataclass(frozen=True)
class FromScikitLearn:
    """A table that ships with scikit-learn; `loader` names its function."""

    name: str
    loader: str
    credit: str

    def load(self) -> list[Dataset]:
        bunch = getattr(sklearn.datasets, self.loader)()
        frame = pd.DataFrame(bunch.data, columns=bunch.feature_names)
        labels = bunch.target_names[bunch.target]
        return [from_frame(self.name, frame, labels, source="scikit-learn", credit=self.credit)]
