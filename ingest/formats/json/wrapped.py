"""Unwraps the plain values that MongoDB and .NET write in wrappers, such as `{"$date": …}` and `/Date(0)/`."""

from dataclasses import replace

import polars as pl

from ingest.blocks import Cells, Notice
from ingest.problems import Problem

_NUMBER = r'^\{\s*"\$number(?:Int|Long|Double|Decimal)"\s*:\s*"?([-+.\w]+)"?\s*\}$'
_TEXT = r'^\{\s*"\$(?:date|oid|uuid)"\s*:\s*"([^"\\]*)"\s*\}$'
_MILLISECONDS = (
    r'^\{\s*"\$date"\s*:\s*(-?[0-9]+)\s*\}$',
    r'^\{\s*"\$date"\s*:\s*\{\s*"\$numberLong"\s*:\s*"(-?[0-9]+)"\s*\}\s*\}$',
    r"^/Date\((-?[0-9]+)(?:[-+][0-9]{4})?\)/$",  # The number counts in UTC, whatever the offset.
)
_YEAR_1, _END_OF_YEAR_9999 = -62_135_596_800_000, 253_402_300_799_999
_UNWRAPPED = Problem(
    "values-unwrapped",
    "Values in a wrapper, such as $date or /Date()/, are read without it.",
    "To keep the wrappers, turn off “Unwrap values”.",
    setting="unwrap_values",
)


def may_have_wrappers(text: bytes) -> bool:
    """Tell whether JSON text has a character that each wrapper needs, or an escape that may stand for one."""
    return b"$" in text or b"(" in text or b"\\" in text


def unwrap_values(cells: Cells) -> Cells:
    """Return the cells with each wrapped value as the plain value that it stands for."""
    columns, numbers, notices = dict(cells.columns), set(cells.numbers), list(cells.notices)
    for field, text in cells.columns.items():
        if not (_any_starts_with(text, "{") or _any_starts_with(text, "/")):
            continue
        if not text.str.contains(r'^(?:\{\s*"\$|/Date\()').any():
            continue
        number = text.str.extract(_NUMBER)
        plain = pl.select(pl.coalesce(number, text.str.extract(_TEXT), _instants(text))).to_series()
        if plain.count():
            columns[field] = plain.zip_with(plain.is_not_null(), text)
            notices.append(Notice(replace(_UNWRAPPED, column=field.label), plain.count()))
        if number.count():
            numbers.add(field.key)
    return replace(cells, columns=columns, numbers=frozenset(numbers), notices=tuple(notices))


def _any_starts_with(text: pl.Series, character: str) -> bool:
    """Tell whether any value starts with the character. Two comparisons take half as long as `starts_with`."""
    return ((text >= character) & (text < chr(ord(character) + 1))).any()


def _instants(text: pl.Series) -> pl.Expr:
    """Write wrapped milliseconds since 1970 in ISO 8601. The rest, and those outside the calendar, are null."""
    count = pl.coalesce(text.str.extract(pattern) for pattern in _MILLISECONDS).cast(pl.Int64, strict=False)
    instant = pl.when(count.is_between(_YEAR_1, _END_OF_YEAR_9999)).then(count).cast(pl.Datetime("ms"))
    return instant.dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
