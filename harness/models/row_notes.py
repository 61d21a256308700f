"""What a user should know of the rows that were predicted."""

from collections.abc import Sequence

import pandas as pd

from harness.analysis.labels import counted
from harness.data.dataset import Column
from harness.data.tables.summaries import describe_summaries
from harness.data.tables.table import Table, listed

_MOST_UNSEEN = 5  # categories named for one column


class RowNotes:
    """Gathers them over a file's pieces, in bounded memory."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._known = {c.name: c.categories for c in columns if c.categories is not None}
        self._of_reading: dict[str, None] = {}
        self._unseen: dict[str, tuple[int, list[str]]] = {}
        self._n_empty = 0
        self._summaries: str | None = None
        self.conversions: dict[str, list[str]] = {}  # by column, as `new_rows` fills it

    def look_at(self, piece: Table, rows: pd.DataFrame, summaries: dict[int, str]) -> None:
        self._of_reading |= dict.fromkeys(piece.notes)
        self._n_empty += int(rows.isna().all(axis=1).sum())
        self._summaries = describe_summaries(piece, summaries) if summaries else None
        for name, known in self._known.items():
            unseen = rows[name][rows[name].notna() & ~rows[name].isin(known)]
            if len(unseen):
                count, examples = self._unseen.get(name, (0, []))
                examples = list(dict.fromkeys([*examples, *unseen.unique()]))[:_MOST_UNSEEN]
                self._unseen[name] = count + len(unseen), examples

    def notes(self) -> list[str]:
        notes = [*self._of_reading, *(note for each in self.conversions.values() for note in each)]
        for name, (count, examples) in self._unseen.items():
            notes.append(
                f"In {counted(count, 'row')}, column '{name}' has a category that the model never "
                f"saw, such as {listed(examples)}."
            )
        empty = f"{counted(self._n_empty, 'row')} without any feature" if self._n_empty else None
        if meaningless := [each for each in (empty, self._summaries) if each]:
            notes.append(
                f"Ignore the predictions for {' and '.join(meaningless)}: they only keep the "
                "output in line with the file."
            )
        return notes
