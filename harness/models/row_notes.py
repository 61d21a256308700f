"""What a user should know of the rows that were predicted."""

import numpy as np
import pandas as pd

from harness.arrays import Bools, Features
from harness.data.tables.summaries import describe_summaries
from harness.data.tables.table import Table, some_of
from harness.models.saved_model import SavedModel
from harness.phrases import amount, counted

_MOST_UNSEEN = 5  # categories named for one column
_MOST_FAR = 3  # columns


class RowNotes:
    """Gathers them over a file's pieces, in bounded memory."""

    def __init__(self, model: SavedModel) -> None:
        columns = model.columns
        self._ranges = {
            column.name: (low, high)
            for column, low, high in (
                zip(columns, *model.ranges, strict=True) if model.ranges is not None else ()
            )
            if column.is_numeric and low < high
        }
        self._far: dict[str, tuple[int, str]] = {}  # by column: how many, and the first
        self._known = {c.name: c.categories for c in columns if c.categories is not None}
        self._of_reading: dict[str, None] = {}
        self._unseen: dict[str, tuple[int, list[str]]] = {}
        self._n_rows = self._n_empty = 0
        self._names = np.array([column.name for column in columns], dtype=object)
        self._is_empty = np.ones(len(columns), dtype=bool)  # in every piece so far
        self._summaries: str | None = None
        self._familiarity = model.familiarity
        self._n_judged = self._n_unusual = 0
        self._strangest = 0.0, ""  # the largest distance, and its row
        self.conversions: dict[str, list[str]] = {}  # by column, as `new_rows` fills it

    def look_at(self, piece: Table, rows: pd.DataFrame, summaries: dict[int, str]) -> None:
        self._of_reading |= dict.fromkeys(piece.notes)
        self._n_rows += len(rows)
        self._n_empty += int(rows.isna().all(axis=1).sum())
        self._is_empty &= rows.isna().all().to_numpy()
        self._summaries = describe_summaries(piece, summaries) if summaries else None
        for name, (low, high) in self._ranges.items():
            values = rows[name].to_numpy()  # far is further outside the range than it is wide
            if len(far := np.flatnonzero(np.maximum(low - values, values - high) > high - low)):
                count, first = self._far.get(
                    name, (0, f"{amount(values[far[0]], 'g')} in {piece.place(far[0])}")
                )
                self._far[name] = count + len(far), first
        for name, known in self._known.items():
            unseen = rows[name][rows[name].notna() & ~rows[name].isin(known)]
            if len(unseen):
                count, examples = self._unseen.get(name, (0, []))
                examples = list(dict.fromkeys([*examples, *unseen.unique()]))[:_MOST_UNSEEN]
                self._unseen[name] = count + len(unseen), examples

    def unusual_rows(self, piece: Table, X: Features, summaries: dict[int, str]) -> Bools:
        """Which are unlike the training rows. It also counts them, but for rows of totals."""
        if self._familiarity is None:
            return np.zeros(len(piece), dtype=bool)
        distances = self._familiarity.distances(X)
        is_unusual = distances > self._familiarity.cut
        distances[list(summaries)] = 0
        self._n_judged += len(distances) - len(summaries)
        self._n_unusual += int((distances > self._familiarity.cut).sum())
        if distances.max(initial=0) > self._strangest[0]:
            self._strangest = distances.max(), piece.place(int(distances.argmax()))
        return is_unusual

    def notes(self) -> list[str]:
        notes = [*self._of_reading, *(note for each in self.conversions.values() for note in each)]
        if self._n_rows and self._is_empty.any():
            notes.append(
                f"No row has a value in {some_of(self._names[self._is_empty])}, so the "
                "predictions rest on the other columns."
            )
        for name, (count, examples) in self._unseen.items():
            notes.append(
                f"In {counted(count, 'row')}, column '{name}' has a category that the model never "
                f"saw, such as {some_of(examples)}."
            )
        for name, (count, first) in list(self._far.items())[:_MOST_FAR]:
            low, high = self._ranges[name]
            notes.append(
                f"In {counted(count, 'row')}, column '{name}' is far outside its training range "
                f"of {amount(low, 'g')} to {amount(high, 'g')}, such as {first}. Check the unit: "
                "the model only guesses there."
            )
        if others := list(self._far)[_MOST_FAR:]:
            notes.append(f"So are values of {some_of(others)}.")
        familiarity, (distance, place) = self._familiarity, self._strangest
        if familiarity and familiarity.is_beyond_chance(self._n_judged, self._n_unusual, distance):
            notes.append(
                f"Unlike the training rows: {self._n_unusual:,} of "
                f"{counted(self._n_judged, 'row')}, most of all {place}. The model only guesses "
                "there. predict --unusual marks them."
            )
        empty = f"{counted(self._n_empty, 'row')} without any feature" if self._n_empty else None
        if meaningless := [each for each in (empty, self._summaries) if each]:
            notes.append(
                f"Ignore the predictions for {' and '.join(meaningless)}: they only keep the "
                "output in line with the file."
            )
        return notes
