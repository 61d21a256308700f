"""Splits text of any script into words."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

# Arrow's patterns know marks and scripts, and Python's do not. Persian has joiners within words.
_BETWEEN_WORDS = r"[^\pL\pM\pN_\x{200c}\x{200d}]+"
# These scripts set no spaces between words or, as Korean does, none before their endings.
_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]\pM*"


def spaced_words(texts: Sequence[str]) -> list[str]:
    """Each text as its words, with spaces between them.

    A word is two or more letters, digits or marks, such as the vowel signs of Hindi. Where a
    script does not show its words, each character counts as one, and so does each pair of them.
    """
    cells = pa.array([unicodedata.normalize("NFKC", text) for text in texts], pa.large_string())
    cells = pc.replace_substring_regex(cells, _BETWEEN_WORDS, " ")
    cells = pc.replace_substring_regex(cells, f"(?:{_CHARACTER})+", r" \0 ")
    cells = pc.replace_substring_regex(cells, _CHARACTER, r"\0|")
    return [" ".join(_words(text)) for text in cells.to_pylist()]


def _words(text: str) -> Iterator[str]:
    """A bar ends each character of a script without spaces."""
    for run in text.split():
        if run.endswith("|"):
            characters = run.split("|")[:-1]
            yield from characters
            yield from map("".join, pairwise(characters))
        elif len(run) > 1:
            yield run
