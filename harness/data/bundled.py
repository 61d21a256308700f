"""The datasets that work offline."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import sklearn.datasets

from harness.data.dataset import Dataset, Kind, from_frame, with_words
from harness.errors import InputError, unknown


@dataclass(frozen=True)
class Bundled:
    """A table in bundle/, with its target last. A target that is not called `class` is a number."""

    name: str
    credit: str
    kind: Kind = "vectors"
    text: str | None = None  # its one column, if that is to be used as words

    def load(self) -> list[Dataset]:
        path = Path(__file__).with_name("bundle") / f"{self.name}.csv.gz"
        if not path.is_file():
            raise InputError(
                f"No bundled set is named '{self.name}'. Choose one with dataset=NAME, and leave "
                "dataset.name unset."
            )
        frame = pd.read_csv(path, dtype={"class": str}, keep_default_na=False, na_values=[""])
        labels = frame.pop(target := frame.columns[-1])
        provenance: dict[str, Any] = {"source": "bundled", "credit": self.credit}
        provenance |= {"target": target, "is_regression": target != "class"}
        if self.text is None:
            return [from_frame(self.name, frame, labels, kind=self.kind, **provenance)]
        if self.text not in frame:
            raise unknown("dataset.text", self.text, frame)
        return [with_words(from_frame(self.name, frame, labels, **provenance), [self.text])]


@dataclass(frozen=True)
class FromScikitLearn:
    """A table that ships with scikit-learn; `loader` names its function."""

    name: str
    loader: str
    credit: str

    def load(self) -> list[Dataset]:
        bunch = getattr(sklearn.datasets, self.loader)()
        frame = pd.DataFrame(bunch.data, columns=bunch.feature_names)
        provenance: dict[str, Any] = {"source": "scikit-learn", "credit": self.credit}
        if "target_names" in bunch:
            return [from_frame(self.name, frame, bunch.target_names[bunch.target], **provenance)]
        return [
            from_frame(
                self.name, frame, bunch.target, target="target", is_regression=True, **provenance
            )
        ]
