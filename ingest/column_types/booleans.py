"""BOOLEAN."""

from collections.abc import Iterator, Sequence

import polars as pl

from ingest.column_types.series import fill_gaps, null_unless
from ingest.problems import Problem
from ingest.types import BOOLEAN, ColumnType, Reading, Spelling

NAMES = ("BOOLEAN",)

_WORDS = {"true": True, "false": False, "yes": True, "no": False, "1": True, "0": False}
_LETTERS = {"y": True, "n": False, "t": True, "f": False}
_USUAL_PAIRS = (("true", "false"), ("True", "False"), ("TRUE", "FALSE"), ("yes", "no"), ("Yes", "No"))


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    """Read the pair of words that the first value belongs to by comparison, and look up only the rest."""
    meanings = _WORDS | _LETTERS if reading.spelling.letters else _WORDS

    def look_up(some: pl.Series) -> pl.Series:
        return some.str.to_lowercase().replace_strict(meanings, default=None, return_dtype=pl.Boolean)

    first = str(text.first(ignore_nulls=True))
    yes, no = next((pair for pair in _USUAL_PAIRS if first in pair), _USUAL_PAIRS[0])
    true = text == yes
    return fill_gaps(null_unless(true, true | (text == no)), text, look_up)


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    """Yield BOOLEAN if some value is such a word. Y, N, T and F count only where the type is declared."""
    if any(value.lower() in _WORDS or value.lower() in _LETTERS for value in values):
        yield Reading(BOOLEAN, Spelling(letters=declared))


def complaint(column_type: ColumnType) -> Problem:
    return Problem(
        "not-a-boolean", "Not true or false.", "Correct the cell, or change the column's type to STRING (text)."
    )
