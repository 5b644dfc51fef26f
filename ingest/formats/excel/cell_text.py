"""Writes a sheet's numbers, dates and other values as text that loses nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray
from python_calamine import CellError

from ingest.formats.serial_dates import LEAP_DAY

_EXACT_WHOLE = 2**53
_SMALLEST_WITHOUT_EXPONENT = 1e-5
"""Polars writes a smaller number with an exponent."""
_POSITIONAL = (1e-20, 1e18)


def texts_of(values: Sequence[Any], kinds: set[type]) -> pl.Series:
    """Return the values as text, with null for an error such as #DIV/0!. `kinds` are the types of the values."""
    present = kinds - {NoneType}
    if len(present) == 1 and CellError not in present:
        return _FORMATTERS[present.pop()](values)
    texts = pl.repeat(None, len(values), dtype=pl.String, eager=True)
    for kind in present - {CellError}:
        places = places_of(kind, values)
        texts.scatter(places, _FORMATTERS[kind]([values[place] for place in places]))
    return texts


def places_of(kind: type, values: Sequence[Any]) -> list[int]:
    """Return the places of the values that have this type."""
    return [place for place, value in enumerate(values) if type(value) is kind]


def duration_text(span: timedelta) -> str:
    """Write a duration as hours, minutes and seconds, such as `36:00:00`."""
    seconds, fraction = divmod(abs(span), timedelta(seconds=1))
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{fraction.microseconds:06}"
    return "-" * (span < timedelta()) + clock.removesuffix(".000000")


def leap_day_text(span: timedelta) -> str:
    """Write a moment of 29 February 1900, which Excel has and Python's calendar lacks."""
    return f"1900-02-29T{duration_text(span - timedelta(LEAP_DAY))}".removesuffix("T00:00:00")


def from_days(format_cells: Callable[[timedelta], str], stored: pl.Series) -> pl.Series:
    """Write stored numbers of days with `format_cells`. One that is out of range stays as it is."""

    def text(days: str) -> str:
        with suppress(OverflowError, ValueError):
            return format_cells(timedelta(milliseconds=round(float(days) * 86_400_000)))
        return days

    return pl.Series([text(days) for days in stored], dtype=pl.String)


def number_texts(values: Sequence[float | None] | NDArray[np.float64]) -> pl.Series:
    """Write numbers in their shortest exact form, and whole ones without a point."""
    numbers = pl.Series(values, dtype=pl.Float64)
    stored = numbers.to_numpy()
    sizes = np.abs(stored)
    whole = (stored == np.floor(stored)) & (sizes < _EXACT_WHOLE)
    if whole.sum() == numbers.count():
        return numbers.cast(pl.Int64).cast(pl.String)
    texts = numbers.cast(pl.String)
    if whole.any():
        texts = numbers.cast(pl.Int64, strict=False).cast(pl.String).zip_with(pl.Series(whole), texts)
    places = np.flatnonzero(~whole & ((sizes < _SMALLEST_WITHOUT_EXPONENT) | (sizes >= _EXACT_WHOLE)))
    return texts.scatter(places, _strings([_extreme(number) for number in stored[places].tolist()]))


def _extreme(number: float) -> str:
    """Write a very small or large number without an exponent, unless that would take too many zeros."""
    least, most = _POSITIONAL
    return f"{Decimal(repr(number)).normalize():f}" if least <= abs(number) < most else repr(number)


def _strings(values: Sequence[str | None]) -> pl.Series:
    """Return the values as a column of text."""
    return pl.Series(values, dtype=pl.String)


def _moments(values: Sequence[date | time | None]) -> pl.Series:
    """Write dates and times in ISO 8601."""
    return _strings(msgspec.to_builtins(values))  # As `isoformat` gives them, at ten times the speed.


_FORMATTERS: dict[type, Callable[[Sequence[Any]], pl.Series]] = {
    str: lambda values: _strings(values).replace("", None),
    float: number_texts,
    int: lambda values: pl.Series(values, dtype=pl.Int64).cast(pl.String),
    bool: lambda values: pl.Series(values, dtype=pl.Boolean).cast(pl.String),
    date: _moments,
    datetime: _moments,
    time: _moments,
    timedelta: lambda values: _strings([None if span is None else duration_text(span) for span in values]),
}
