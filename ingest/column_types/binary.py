"""BINARY, written as base64."""

from collections.abc import Iterator, Sequence

import polars as pl

from ingest.column_types.series import null_unless
from ingest.problems import Problem
from ingest.types import ColumnType, Reading

NAMES = ("BINARY",)


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    is_null_word = text.str.contains("(?i)^(?:null|none)$")  # Both happen to be valid base64.
    return null_unless(text, ~is_null_word).str.decode("base64", strict=False)


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    """Yield no reading, since too many ordinary words are valid base64."""
    yield from ()


def complaint(column_type: ColumnType) -> Problem:
    return Problem(
        "not-base64",
        "Not Base64 text, which a BINARY column needs.",
        "Correct the cell, or change the column's type to STRING (text).",
    )
