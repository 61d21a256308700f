"""Text columns as TF-IDF features, beside the other columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from harness.arrays import Bools, Features, Ints
from harness.data.dataset import Column, WithDocuments
from harness.preprocessing.scripts import spaced_words
from harness.preprocessing.step import Step, as_csr


@dataclass
class Words(Step):
    """Each text has unit length and is not rescaled. The words are those of the training rows."""

    is_text: Bools  # for each column
    ngrams: int
    encoder: Step  # of the other columns, which come first
    vectorizers: list[Any] = field(default_factory=list)
    any_script: bool = True  # or else the vectorizers split the texts by their own pattern

    @property
    def mixes_columns(self) -> bool:
        return self.encoder.mixes_columns

    def fit_transform(self, rows: WithDocuments, y: Ints) -> Features:
        if not self.is_text.all():
            self.encoder.fit_transform(rows.X[:, ~self.is_text], y)
        texts = self._texts(rows)
        self.vectorizers = [
            TfidfVectorizer(sublinear_tf=True, ngram_range=(1, self.ngrams), token_pattern=r"\S+")
            for _ in texts
        ]
        pairs = zip(self.vectorizers, texts, strict=True)
        return self._joined(rows, [each.fit_transform(own) for each, own in pairs])

    def transform(self, rows: WithDocuments) -> Features:
        pairs = zip(self.vectorizers, self._texts(rows), strict=True)
        return self._joined(rows, [each.transform(own) for each, own in pairs])

    def outputs(self, inputs: Sequence[Column]) -> list[Column]:
        others = [column for column in inputs if not column.is_text]
        columns = self.encoder.outputs(others) if others else []
        for column, each in zip((c for c in inputs if c.is_text), self.vectorizers, strict=True):
            words = each.get_feature_names_out()
            columns += [Column(f"{column.name}: {word}", origin=column.name) for word in words]
        return columns

    def units(self, inputs: Sequence[Column]) -> dict[str, tuple[float, float]]:
        return self.encoder.units([column for column in inputs if not column.is_text])

    def _texts(self, rows: WithDocuments) -> list[list[str]]:
        texts = [rows.texts(position) for position in self.is_text.nonzero()[0].tolist()]
        return list(map(spaced_words, texts)) if self.any_script else texts

    def _joined(self, rows: WithDocuments, words: list[Any]) -> Features:
        others = [] if self.is_text.all() else [self.encoder.transform(rows.X[:, ~self.is_text])]
        joined = as_csr(sparse.hstack([*map(sparse.csr_matrix, others), *words], format="csr"))
        joined.sort_indices()
        return joined
