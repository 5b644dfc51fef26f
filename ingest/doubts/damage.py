"""Whole columns that still fit their type after a spreadsheet, or another country's settings, has changed them."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from ingest.doubts.comparison import DAYS, Comparison
from ingest.problems import Problem
from ingest.schema import NO_EDIT, Column
from ingest.types import TEXTS

_PADDED, _UNPADDED = "^0[0-9]+$", "^[1-9][0-9]*$"
_LATEST_ROWS = 1000
_SAME_LENGTH = 0.95
"""A column holds codes of one length if this share of its values are so many digits."""
_STRAYS = 10
"""The table's own short codes are mere strays if the file has more than so many times as many."""
_MONTHS = 12
_FEWEST_DAYS = 3
"""Fewer different days than these may fit better the other way round by chance."""
_LATER_DAYS = 0.25
"""A table's dates fall on any day of the month if this share of them is after the 12th."""
_NEAR = timedelta(days=45)
"""A file carries on from the table if its dates are so near to the table's last."""


def lost_zeros(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem for each column that has `45` where the table has codes such as `00045`."""
    for column, length, value in columns_without_zeros(comparison):
        message = f"The table's codes have {length} digits, but this file's have lost their leading zeros."
        fix = (
            "Export the file again with this column as text. "
            "If no zeros are missing, confirm that the file is right as it is."
        )
        yield Problem("lost-zeros", message, fix, column=column.key, value=value, setting="accept")


def columns_without_zeros(comparison: Comparison) -> Iterator[tuple[Column, int, str]]:
    """Yield each column whose codes have lost their leading zeros, with the length that they had and one of them."""
    texts = (each for each in comparison.shared if each.type.name in TEXTS and each.name not in comparison.hidden)
    columns = [each for each in texts if comparison.sample[each.name].str.contains(_UNPADDED).any()]
    if not columns:
        return
    latest = comparison.latest([each.name for each in columns], _LATEST_ROWS)
    for column in columns:
        length = _padded_length(latest[column.name].drop_nulls())
        if length and (value := _short_code(comparison, column.name, length)):
            yield column, length, value


def _padded_length(values: pl.Series) -> int | None:
    """Return the number of digits to which a column's codes are filled up with zeros, if they are."""
    if (padded := values.filter(values.str.contains(_PADDED))).is_empty():
        return None
    length = int(padded.str.len_bytes().mode().sort()[-1])
    return length if values.str.contains(f"^[0-9]{{{length}}}$").sum() >= _SAME_LENGTH * len(values) else None


def _short_code(comparison: Comparison, name: str, length: int) -> str | None:
    """Return a code that is too short, from a file in which none has a leading zero, unless the table has many such."""
    text = pl.col(name)
    has_zeros, is_short = text.str.contains(_PADDED).any(), text.str.contains(f"^[0-9]{{1,{length - 1}}}$")
    for rows in comparison.origins:
        if rows.head(_LATEST_ROWS).select(has_zeros).collect().item():
            continue  # The rest of a steady file is never read.
        figures = rows.select(short=is_short.sum(), padded=has_zeros, first=text.filter(is_short).first())
        short, is_padded, first = figures.collect(engine="streaming").row(0)
        if short and not is_padded:
            in_table = comparison.stored_rows.select(is_short.sum()).collect(engine="streaming").item()
            if short > _STRAYS * in_table:
                return str(first)
    return None


def swapped_days(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem for dates that carry on from the table's only if their day and month change places.

    A file of 1 to 12 April that has the month first fits a table that has the day first, as the 4th of every month.
    """
    recipe = comparison.recipe
    for column in comparison.shared:
        is_chosen = comparison.rows.findings.options.date_order or recipe.edits.get(column.key, NO_EDIT).date_order
        if column.type.name not in DAYS or column.name in comparison.hidden or is_chosen:
            continue
        days = comparison.sample[column.name].cast(pl.Date).drop_nulls().unique(maintain_order=True)
        if len(days) < _FEWEST_DAYS or (days.dt.day() > _MONTHS).any():
            continue
        stored = comparison.latest([column.name], _LATEST_ROWS).to_series().cast(pl.Date).drop_nulls().sort()
        if stored.is_empty() or (stored.dt.day() > _MONTHS).sum() < _LATER_DAYS * len(stored):
            continue
        far = [day for day in days if abs(day - stored[-1]) > _NEAR]
        if far and all(abs(_swapped(day) - stored[-1]) <= _NEAR for day in days):
            message = (
                "Day and month may be swapped in these dates. "
                "As read, they are months apart; swapped, they follow on from the table's dates."
            )
            fix = "Choose the other date order, or confirm that the file is right as it is."
            yield Problem("swapped-days", message, fix, column=column.key, value=str(far[0]), setting="accept")


def _swapped(day: date) -> date:
    return day.replace(month=day.day, day=day.month)
