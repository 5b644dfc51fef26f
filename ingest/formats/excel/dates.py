"""Finds the dates that a spreadsheet has damaged: left as serial numbers, or with day and month swapped."""

from datetime import date, datetime, timedelta

import polars as pl

from ingest.formats.serial_dates import serials_as_dates

_DATE_CELL = r"^(\d{4})-(\d\d)-(\d\d)"
_TYPED_DATE = r"^\s*(\d{1,2})[-/.](\d{1,2})[-/.](?:\d{4}|\d\d)\b"
_MONTHS = 12
_NEAR = timedelta(days=2 * 365)
"""A number this close to a column's dates is one of them."""
_LEAST_SHARE_OF_DATES = 0.8
_MOST_RETYPED_SHARE = 0.1


def serials_among_dates(cells: pl.Series, epoch: datetime) -> pl.Series | None:
    """Return the dates of the cells that have lost their date format, with null for the others, or None if none has.

    The column must be one of dates, and the numbers must lie near them, so that an amount is not taken for one.
    """
    dates = cells.str.head(10).str.to_date("%Y-%m-%d", strict=False)
    first, last = dates.min(), dates.max()
    if not isinstance(first, date) or not isinstance(last, date):
        return None
    start, end = ((day - epoch.date()).days for day in (first, last))
    is_near = cells.cast(pl.Float64, strict=False).is_between(start - _NEAR.days, end + _NEAR.days).fill_null(False)
    found = serials_as_dates(cells.set(~is_near, None), epoch)
    understood = found.count() + dates.count() + cells.str.contains(_TYPED_DATE).sum()
    is_lone_date = dates.count() == 1 and found.count() > 1  # One amount among many may have the wrong format.
    return found if found.count() and understood >= _LEAST_SHARE_OF_DATES * cells.count() and not is_lone_date else None


def first_swappable(cells: pl.Series) -> int | None:
    """Return the place of a date cell that may have its day and month swapped, or None if the column shows no sign.

    An Excel that expects the month first turns 08/03/2024 into 3 August, and leaves 13/03/2024 as text. So no date cell
    of such a column has a day past the 12th, unless someone has retyped it, and every date that is still text has.
    """
    is_typed = cells.str.contains(_TYPED_DATE)
    if not is_typed.any():
        return None
    typed = cells.filter(is_typed)
    first, second = (typed.str.extract(_TYPED_DATE, group).cast(pl.Int8, strict=False) for group in (1, 2))
    month, day = (cells.str.extract(_DATE_CELL, group).cast(pl.Int8, strict=False) for group in (2, 3))
    if (day > _MONTHS).sum() > _MOST_RETYPED_SHARE * day.count() or not ((first > _MONTHS) | (second > _MONTHS)).all():
        return None
    telling = ((day != month) & (day <= _MONTHS)).arg_true()
    return telling[0] if len(telling) else None


def swapped(cells: pl.Series) -> pl.Series:
    """Return each date cell with its day and month swapped, and null for any other cell or a day past the 12th."""
    can_swap = cells.str.extract(_DATE_CELL, 3).cast(pl.Int8, strict=False) <= _MONTHS
    return cells.set(~can_swap.fill_null(False), None).str.replace(_DATE_CELL, "${1}-${3}-${2}")


def in_words(cell: str) -> str:
    """Return the day of a date cell as `3 August 2024`."""
    day = date.fromisoformat(cell[:10])
    return f"{day.day} {day:%B} {day.year}"
