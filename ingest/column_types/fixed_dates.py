"""Reads many dates or datetimes that have their digits in the same places, by arithmetic on their bytes.

It takes about half the time of Polars' parser, but has to import NumPy, so it is for long columns only.
"""

import re

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ingest.column_types.series import null_unless

_FIRST_YEAR = 1000
_MONTH_STARTS = np.arange("0000-01", "10000-02", dtype="datetime64[M]").astype("datetime64[D]").astype(np.int32)
"""The first day of each month from the year 0 on, counted from 1970."""
_CLOCK = {"hour": (24, 3600), "minute": (60, 60), "second": (60, 1)}
"""For each part of a time, the number that it stays below, and its worth in seconds."""
_NUMBERS = ("year", "month", "day", *_CLOCK, "fraction")


def read(text: pl.Series, model: re.Match[str]) -> pl.Series:
    """Return the dates or datetimes, with null for each text that differs from the model in more than its digits.

    The model is an ASCII value with a four-digit year, a 24-hour clock if any, and at most six places of a second.
    """
    spans = {name: range(*model.span(name)) for name in _NUMBERS if model.groupdict().get(name)}
    has_length = text.str.len_bytes() == len(model[0])
    if text.has_nulls() or not has_length.all():
        has_length = has_length.fill_null(False)
        text = text.zip_with(has_length, pl.Series([model[0]]))
    written = text.cast(pl.Binary).bin.reinterpret(dtype=pl.Array(pl.UInt8, len(model[0]))).to_numpy()
    places = written.T.copy()  # One row for each place, which NumPy goes through fastest.

    least, leeway = np.array([[byte] for byte in model[0].encode()], np.uint8), np.zeros((len(places), 1), np.uint8)
    for span in spans.values():
        least[span], leeway[span] = ord("0"), 9
    places -= least  # A lower byte wraps round to a high one.
    fits = (places <= leeway).all(axis=0)

    def number(name: str) -> NDArray[np.int32]:
        digits = [places[place] for place in spans[name]]
        value: NDArray[np.int32] = (digits[0] * 10 + digits[1]).astype(np.int32)
        for digit in digits[2:]:
            value = value * 10 + digit
        return value

    year, month, day = number("year"), number("month"), number("day")
    months = year * 12 + month
    days = _MONTH_STARTS.take(months - 1, mode="clip") + (day - 1)
    fits &= (year >= _FIRST_YEAR) & (month >= 1) & (month <= 12) & (day >= 1)
    fits &= days < _MONTH_STARTS.take(months, mode="clip")
    seconds = np.zeros_like(days)
    for name, (limit, worth) in _CLOCK.items():
        if name in spans:
            fits &= (count := number(name)) < limit
            seconds += count * worth
    if "hour" in spans:
        moments = (days.astype(np.int64) * 86_400 + seconds) * 1_000_000
        if "fraction" in spans:
            moments += number("fraction") * 10 ** (6 - len(spans["fraction"]))
        values = pl.Series(moments).cast(pl.Datetime("us"))
    else:
        values = pl.Series(days).cast(pl.Date)
    return null_unless(values, has_length if fits.all() else has_length & pl.Series(fits))
