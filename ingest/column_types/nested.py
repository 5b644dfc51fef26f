"""JSON, ARRAY and OBJECT: JSON text, kept as written so that its numbers keep their digits."""

from collections import deque
from collections.abc import Iterator, Sequence

import msgspec
import polars as pl

from ingest.column_types.series import null_unless
from ingest.problems import Problem
from ingest.types import JSON, NESTED, ColumnType, Reading

NAMES = NESTED

_OBJECT_OR_ARRAY = Reading(JSON, pattern=r"^[\[{]")
READINGS_OF_ANY_NESTED = (_OBJECT_OR_ARRAY, Reading(JSON))
"""These take every valid object and array as it is written."""

_OPENINGS = {"JSON": r"^[\[{\"\dtf-]", "ARRAY": r"^\[", "OBJECT": r"^\{"}
_ANY_VALUE = msgspec.json.Decoder(msgspec.Raw)
_ELEMENTS = msgspec.json.Decoder(list[msgspec.Raw])


def parse(text: pl.Series, reading: Reading) -> pl.Series:
    return valid_json(null_unless(text, text.str.contains(_OPENINGS[reading.type.name])))


def valid_json(text: pl.Series) -> pl.Series:
    """Return the cells with null in place of each that is not valid JSON."""
    # Polars' own JSON functions build each value, which is slower, and refuse numbers past a double's range.
    if _are_elements(text.drop_nulls()):
        return text
    valid = [value is None or _is_json(value) for value in text.to_list()]
    return null_unless(text, pl.Series(valid, dtype=pl.Boolean))


def _are_elements(text: pl.Series) -> bool:
    """Tell whether the cells, joined by commas, are exactly the elements of a JSON array. One call parses them all."""
    try:
        elements = _ELEMENTS.decode(b"[%s]" % text.str.join(",").cast(pl.Binary).item())
    except (msgspec.DecodeError, RecursionError):
        return False
    return list(map(len, elements)) == text.str.len_bytes().to_list()


def check_syntax(texts: Sequence[str | bytes]) -> None:
    """Raise `msgspec.DecodeError` unless each text is valid JSON."""
    deque(map(_ANY_VALUE.decode, texts), maxlen=0)


def _is_json(text: str) -> bool:
    try:
        _ANY_VALUE.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def candidates(values: Sequence[str], declared: bool) -> Iterator[Reading]:
    if any(value.startswith(("{", "[")) for value in values):
        yield _OBJECT_OR_ARRAY


def complaint(column_type: ColumnType) -> Problem:
    shape = "JSON" if column_type == JSON else f"a JSON {column_type.name.lower()}"
    return Problem("not-json", f"Not {shape}.", "Correct the cell, or change the column's type to STRING (text).")
