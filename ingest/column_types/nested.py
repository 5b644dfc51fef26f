"""JSON, ARRAY and OBJECT: JSON text, kept as written so that its numbers keep their digits."""

from collections import deque
from collections.abc import Iterator, Sequence

import msgspec
import polars as pl

from ingest.column_types.series import null_unless
from ingest.problems import Problem
from ingest.types import JSON, NESTED, ColumnType, Reading

NAMES = NESTED

_OPENINGS = {"JSON": r"^[\[{\"\dtf-]", "ARRAY": r"^\[", "OBJECT": r"^\{"}
_ANY_VALUE = msgspec.json.Decoder(msgspec.Raw)


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    opened = null_unless(text, text.str.contains(_OPENINGS[reading.type.name]))
    # Polars' own JSON functions build each value, which is slower, and refuse numbers past a double's range.
    if _are_json(opened.drop_nulls().cast(pl.Binary).to_list()):
        return opened
    valid = [value is None or _are_json([value]) for value in opened.to_list()]
    return null_unless(opened, pl.Series(valid, dtype=pl.Boolean))


def check_syntax(texts: Sequence[str | bytes]) -> None:
    """Raise `msgspec.DecodeError` unless each text is valid JSON."""
    deque(map(_ANY_VALUE.decode, texts), maxlen=0)


def _are_json(texts: Sequence[str | bytes]) -> bool:
    try:
        check_syntax(texts)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    if any(value.startswith(("{", "[")) for value in values):
        yield Reading(JSON, pattern=r"^[\[{]")


def complaint(column_type: ColumnType) -> Problem:
    shape = "JSON" if column_type == JSON else f"a JSON {column_type.name.lower()}"
    return Problem("not-json", f"Not {shape}.", "Correct the cell, or change the column to STRING.")
