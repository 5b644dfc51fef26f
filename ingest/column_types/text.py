"""STRING and VARCHAR, which are stored as written and never cut, and how other types are written as text."""

from collections.abc import Iterator, Sequence

import polars as pl

from ingest.column_types.series import null_unless
from ingest.problems import Problem
from ingest.types import TEXTS, ColumnType, Reading

NAMES = TEXTS


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    return null_unless(text, text.str.len_chars() <= reading.type.length) if reading.type.length else text


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    """Yield no reading, since text is what remains when nothing else fits."""
    yield from ()


def complaint(column_type: ColumnType) -> Problem:
    message = f"Longer than {column_type.length:,} characters."
    return Problem("too-long", message, "Shorten the value, or increase the column's length.")


def as_text(values: pl.Series) -> pl.Series:
    """Return the values in their plain spelling, which the default `Spelling` reads back exactly."""
    if values.dtype == pl.String:
        return values
    if values.dtype == pl.Binary:
        return values.bin.encode("base64")
    if isinstance(values.dtype, pl.Datetime):
        text = values.dt.replace_time_zone(None).dt.to_string("iso:strict").str.strip_suffix(".000000")
        return text + "Z" if values.dtype.time_zone else text
    text = values.cast(pl.String)
    return text.str.replace("inf", "Infinity", literal=True) if values.dtype.is_float() else text


def as_stored_text(values: pl.Series) -> pl.Series:
    """Return the values as a text column stores them. A code or a key that was read as a float never had its `.0`."""
    return as_text(values).str.strip_suffix(".0") if values.dtype.is_float() else as_text(values)
