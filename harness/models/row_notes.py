"""What a user should know of the rows that were predicted."""

from collections.abc import Sequence

import pandas as pd

from harness.analysis.labels import counted
from harness.data.dataset import Column
from harness.data.tables.table import Table, listed
from harness.data.tables.totals import ends_in_totals

_MOST_UNSEEN = 5  # categories named for one column


class RowNotes:
    """Gathers them over a file's pieces, in bounded memory."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._known = {c.name: c.categories for c in columns if c.categories is not None}
        self._of_reading: dict[str, None] = {}
        self._unseen: dict[str, tuple[int, list[str]]] = {}
        self._n_empty = 0
        self._totals: str | None = None

    def look_at(self, piece: Table, rows: pd.DataFrame) -> None:
        self._of_reading |= dict.fromkeys(piece.notes)
        self._n_empty += int(rows.isna().all(axis=1).sum())
        self._totals = piece.place(len(piece) - 1) if ends_in_totals(piece) else None
        for name, known in self._known.items():
            unseen = rows[name][rows[name].notna() & ~rows[name].isin(known)]
            if len(unseen):
                count, examples = self._unseen.get(name, (0, []))
                examples = list(dict.fromkeys([*examples, *unseen.unique()]))[:_MOST_UNSEEN]
                self._unseen[name] = count + len(unseen), examples

    def notes(self) -> list[str]:
        notes = list(self._of_reading)
        for name, (count, examples) in self._unseen.items():
            notes.append(
                f"In {counted(count, 'row')}, column '{name}' has a category that the model never "
                f"saw, such as {listed(examples)}."
            )
        meaningless = [counted(self._n_empty, "row") + " without any feature"] * bool(self._n_empty)
        meaningless += [f"the totals in {self._totals}"] * bool(self._totals)
        if meaningless:
            notes.append(
                f"Ignore the predictions for {' and '.join(meaningless)}: they only keep the "
                "output in line with the file."
            )
        return notes
