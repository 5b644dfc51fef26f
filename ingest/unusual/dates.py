"""A gap or an overlap in the dates, where each load brings the next period. A day is counted from 1970-01-01."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import fmean

import polars as pl

from ingest.problems import counted
from ingest.unusual import Bar, UnusualFigure
from ingest.unusual.figures import ENOUGH_LOADS, Figures

_EPOCH = date(1970, 1, 1)
_WEEK = 7
_WEEKEND = (5, 6)
_LATE_SHARE = 0.05
"""So many of a load's rows may be late arrivals from a period that was loaded already."""
_HOLIDAYS = 4
"""A file of many days may lack so many in a row, beyond what is usual."""
_REGULAR = 1.25
"""Steps between dates are regular if the longest is at most so many times the shortest, as with months."""
_CUT_SHORT = 0.7
_LONGEST_TIMES, _MEAN_TIMES = 2, 12
"""Among irregular dates, a gap is longer than so many times the longest before, and so many times the mean."""
_FEWEST_IRREGULAR_STEPS = 8
_EMPTIED_SHARE = 0.1
"""A replace leaves a period empty if more than this share of the rows that it removes are well outside its file's."""


def period_column(earlier: Sequence[Figures], file: Figures) -> str | None:
    """Return the column of dates that says which period a load is for, which is the one that spans the least."""
    names = [name for name in file.days if all(name in load.days for load in earlier)]
    return min(names, key=lambda name: span(earlier[-1].days[name]), default=None)


def span(days: Collection[int]) -> int:
    """Return the number of days from the first to the last, with both."""
    return max(days) - min(days) + 1


def is_cut_short(loads: Sequence[Collection[int]], days: Collection[int]) -> bool:
    """Tell whether the days span far less than the loads, all of which span about the same."""
    spans = [span(load) for load in loads]
    return len(spans) > 1 and max(spans) <= _REGULAR * min(spans) and span(days) <= _CUT_SHORT * min(spans)


def is_weekend(day: int) -> bool:
    """Tell whether a day is a Saturday or a Sunday."""
    return _weekday(day) in _WEEKEND


def unusual_dates(
    name: str, earlier: Sequence[Figures], file: Figures, stored: pl.LazyFrame | None
) -> UnusualFigure | None:
    """Return a figure if the file does not carry on where the earlier loads, each after the other, left off.

    Days that one of the `stored` rows has are no gap.
    """
    loads, days = [load.days[name] for load in earlier], file.days[name]
    if any(_overlaps(load, loads[:place]) for place, load in enumerate(loads)):
        return None
    bars = tuple(
        Bar(each.label, max(each.days[name]) + 1, min(each.days[name]), each is file) for each in (*earlier, file)
    )
    if repeated := _overlaps(days, loads):
        if not _is_known_to_advance(loads, days):
            return None
        rows = sum(days[day] for day in repeated)
        message = (
            f"{counted(rows, 'row')} {'is' if rows == 1 else 'are'} dated {_period(min(repeated), max(repeated))}, "
            "which an earlier load covers already."
        )
        return UnusualFigure(kind="overlap", column=name, message=message, bars=bars)
    if not (gap := _gap(loads, days)) or (stored is not None and _has_rows(stored, name, *gap)):
        return None
    first, last = gap
    message = f"No row is dated {_period(first, last)}, which leaves a gap of {counted(last - first + 1, 'day')}."
    if min(days) < first:
        bars = (*bars[:-1], Bar(file.label, first, min(days), True), Bar(file.label, max(days) + 1, last + 1, True))
    return UnusualFigure(kind="gap", column=name, message=message, bars=bars)


def emptied_period(names: Sequence[str], file: pl.LazyFrame, replaced: pl.LazyFrame) -> UnusualFigure | None:
    """Return a figure if the `replaced` rows reach well beyond the file's dates, as when a filter lacks its end.

    Of the named columns of dates, the one that spans the least in the file is looked at.
    """
    periods = {name: days for name in names if (days := _rows_by_day(file, name))}
    if not periods:
        return None
    name = min(periods, key=lambda each: span(periods[each]))
    days, removed = periods[name], _rows_by_day(replaced, name)
    first, last = min(days), max(days)
    outside = {day: count for day, count in removed.items() if not first <= day <= last}
    far = sum(count for day, count in outside.items() if not first - _WEEK <= day <= last + _WEEK)
    if far <= _EMPTIED_SHARE * sum(removed.values()):
        return None
    message = (
        f"The rows that are replaced are dated {_period(min(removed), max(removed))}, but the file's only "
        f"{_period(first, last)}. So nothing replaces {counted(sum(outside.values()), 'row')}."
    )
    bars = Bar("the rows that are replaced", max(removed) + 1, min(removed)), Bar("this file", last + 1, first, True)
    return UnusualFigure(kind="gap", column=name, message=message, bars=bars)


def _rows_by_day(rows: pl.LazyFrame, name: str) -> dict[int, int]:
    days = rows.select(pl.col(name).cast(pl.Date).to_physical().alias("day")).drop_nulls()
    return dict(days.group_by("day").len().collect(engine="streaming").iter_rows())


def _overlaps(days: dict[int, int], others: Sequence[dict[int, int]]) -> list[int]:
    """Return the days that other loads cover, if they have more than a few rows. One shared day at an end is none."""
    periods = [(min(other), max(other)) for other in others]
    covered = [day for day in days if any(first <= day <= last for first, last in periods)]
    is_cut_day = min(map(len, (days, *others))) > 1 and covered in ([min(days)], [max(days)])
    return covered if not is_cut_day and sum(days[day] for day in covered) > _LATE_SHARE * sum(days.values()) else []


def _is_known_to_advance(loads: Sequence[dict[int, int]], days: Collection[int]) -> bool:
    """Tell whether the loads are periods. Dates of birth overlap too, and so do the files of several branches."""
    if len(loads) >= ENOUGH_LOADS:
        return sum(sum(load.values()) for load in loads) >= _FEWEST_IRREGULAR_STEPS
    last = loads[-1]
    is_dense = len(last) >= max(_WEEK, span(last) / 2)
    has_moved_on = min(days) >= min(last) + _WEEK and max(days) >= max(last) + _WEEK
    return is_dense and (len(loads) > 1 or has_moved_on)


def _gap(loads: Sequence[Collection[int]], days: Collection[int]) -> tuple[int, int] | None:
    """Return the first and last day of the longest unusual gap, before the file's days or among them."""
    before = sorted({day for load in loads for day in load})
    days_off = set(_WEEKEND) - set(map(_weekday, before))

    def step(pair: tuple[int, int]) -> int:
        return _working_days_until(pair[1], days_off) - _working_days_until(pair[0], days_off)

    if (longest := _longest_usual_step([step(pair) for pair in pairwise(before)])) is None:
        return None
    if any(len(load) > 1 for load in loads):
        longest += _HOLIDAYS
    following = [*[day for day in before if day < min(days)][-1:], *sorted(days)]
    widest = max(pairwise(following), key=step, default=None)
    return (widest[0] + 1, widest[1] - 1) if widest and step(widest) > longest else None


def _longest_usual_step(steps: Sequence[int]) -> float | None:
    """Return the longest step from one date to the next that is no gap, or None if too few are known to say."""
    if len(steps) >= ENOUGH_LOADS - 1 and max(steps) <= _REGULAR * min(steps):
        return 1.5 * max(steps)  # Halfway to the step that a missing date would leave.
    if len(steps) < _FEWEST_IRREGULAR_STEPS:
        return None
    return 1 + max(_LONGEST_TIMES * (max(steps) - 1), _MEAN_TIMES * (fmean(steps) - 1))


def _weekday(day: int) -> int:
    return (_EPOCH.weekday() + day) % _WEEK


def _working_days_until(day: int, days_off: Collection[int]) -> int:
    """Return the number of days up to this one, counted from a Monday, without these days of each week."""
    weeks, weekday = divmod(_EPOCH.weekday() + day, _WEEK)
    return weeks * (_WEEK - len(days_off)) + sum(each not in days_off for each in range(weekday + 1))


def _has_rows(stored: pl.LazyFrame, name: str, first: int, last: int) -> bool:
    within = pl.col(name).cast(pl.Date).to_physical().is_between(first, last)
    return bool(stored.select(within.any()).collect(engine="streaming").item())


def _period(first: int, last: int) -> str:
    return " to ".join(dict.fromkeys(map(spell_day, (first, last))))


def spell_day(day: float) -> str:
    """Return a day as `2024-04-01`. One beyond the years 1 to 9999 is given as the nearest within them."""
    return str(_EPOCH + timedelta(min(max(day, (date.min - _EPOCH).days), (date.max - _EPOCH).days)))
