"""Comparing a file with earlier loads.

Large loads are first compared by samples, which is all that a steady feed costs. A column that looks unusual there is
then read in full, so that every figure which is shown is exact.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import polars as pl

from ingest.store import StoredTable
from ingest.types import INTEGERS, TEXTS
from ingest.unusual import UnusualFigure, categories, dates, quantities
from ingest.unusual.figures import ENOUGH_LOADS, Figures, LoadedRows, figures_of

MOST_LOADS = 8
"""This many take in a whole week of daily loads."""
MOST_COLUMNS = 100
MOST_FIGURES = 8
FILE_CELLS = 500_000
EARLIER_CELLS = 50_000
"""A file, or an earlier load, with more cells than these is first judged by a sample."""
_MOST_EARLIER_ROWS = 100_000
"""Once `ENOUGH_LOADS` are taken, no more are read than have this many rows together."""
_WEEKEND_FACTOR = 10
"""A working day may have so many times the rows of a weekend day."""
_ALL_CELLS = 2**62


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """What a file is compared with."""

    stored: StoredTable
    loads: Sequence[LoadedRows] = ()
    """The earlier loads of the file's kind, oldest first. With none, the file is compared with the whole table."""
    sizes: Sequence[tuple[str, int]] = ()
    """The labels and numbers of rows of earlier loads whose own rows are not kept, as an upsert's are not."""
    is_same_size: bool = False
    """The file should have about as many rows as each of the loads, or with none as the table."""
    is_next_period: bool = False
    """The file's dates should carry on from those of the loads."""
    is_first_week: bool = False
    """The loads began less than a week ago, so a weekend's file may not have been seen yet."""
    has_other_sources: bool = False
    replaced: pl.LazyFrame | None = None
    """The stored rows that a filter has chosen to be replaced."""


def compare(rows: StoredTable, baseline: Baseline, names: Sequence[str]) -> list[UnusualFigure]:
    """Return what is unusual about a file's rows. No other columns than the named ones are read."""
    names = [name for name in names if name in baseline.stored.snapshot.types][:MOST_COLUMNS]
    file, loads = LoadedRows("this file", rows), _affordable(baseline.loads)
    loads = loads or [LoadedRows("the table", baseline.stored)]
    now, earlier = figures_of(file, names, FILE_CELLS), [figures_of(each, names, EARLIER_CELLS) for each in loads]
    period = dates.period_column(earlier, now) if baseline.is_next_period else None
    is_sampled = any(each.rows_read < each.rows for each in (now, *earlier))

    def of_columns() -> Iterator[UnusualFigure]:
        for name in names:
            found = list(_of_column(name, earlier, now, baseline, period))
            if found and is_sampled:
                whole, *whole_earlier = (figures_of(each, [name], _ALL_CELLS) for each in (file, *loads))
                found = list(_of_column(name, whole_earlier, whole, baseline, period))
            yield from found

    of_whole_file = [_of_rows(earlier, now, baseline, period)]
    if baseline.replaced is not None:
        of_whole_file.append(dates.emptied_period(list(now.days), rows.rows(), baseline.replaced))
    return [*filter(None, of_whole_file), *islice(of_columns(), MOST_FIGURES)]


def _affordable(loads: Sequence[LoadedRows]) -> list[LoadedRows]:
    """Return the latest loads, and fewer of them if they are large."""
    taken = list(loads[-MOST_LOADS:])
    while len(taken) > ENOUGH_LOADS and sum(each.table.snapshot.rows for each in taken) > _MOST_EARLIER_ROWS:
        del taken[0]
    return taken


def _of_rows(earlier: Sequence[Figures], file: Figures, baseline: Baseline, period: str | None) -> UnusualFigure | None:
    """Return a figure for an unusual number of rows, unless the dates explain it."""
    if baseline.sizes:
        sizes = [Figures(label=label, rows=rows, rows_read=0) for label, rows in baseline.sizes]
        return quantities.unusual_rows(sizes, file)
    if not baseline.is_same_size:
        return None
    if period:
        return _of_rows_in_period(earlier, file, period)
    if baseline.loads:  # The size of a load is known without reading it, so none is left out.
        earlier = [figures_of(each, [], 0) for each in baseline.loads[-MOST_LOADS:]]
    if baseline.is_first_week:
        sizes_before = [each.rows for each in earlier]
        if min(sizes_before) / _WEEKEND_FACTOR < file.rows < max(sizes_before) * _WEEKEND_FACTOR:
            return None
    return quantities.unusual_rows(earlier, file) if earlier else None


def _of_rows_in_period(earlier: Sequence[Figures], file: Figures, period: str) -> UnusualFigure | None:
    """Return a figure for a number of rows that is unusual for the days which the column `period` covers."""
    if all(dates.span(each.days[period]) == 1 for each in (*earlier, file)):
        # A weekend's file is compared with those of other weekends.
        is_weekend = dates.is_weekend(min(file.days[period]))
        earlier = [each for each in earlier if dates.is_weekend(min(each.days[period])) == is_weekend]
    elif dates.is_cut_short([each.days[period] for each in earlier], file.days[period]):
        return quantities.unusual_rows(earlier, file, is_cut_short=True)
    elif len(earlier) < ENOUGH_LOADS:
        # A table often begins with a load of several years, and goes on with one for each month.
        now, *before = (each.rows / dates.span(each.days[period]) for each in (file, *earlier))
        if not quantities.is_far_in_rows(now, before):
            return None
    return quantities.unusual_rows(earlier, file) if earlier else None


def _of_column(
    name: str, earlier: Sequence[Figures], file: Figures, baseline: Baseline, period: str | None
) -> Iterator[UnusualFigure]:
    stored = baseline.stored
    column = next(each for each in stored.snapshot.columns if each.name == name)
    found = [quantities.unusual_empty_share(name, earlier, file)]
    if name == period and all(name in each.days for each in (*earlier, file)):
        is_dated = column.type.name not in TEXTS and not baseline.has_other_sources
        found.append(dates.unusual_dates(name, earlier, file, stored.rows() if is_dated else None))
    elif name in file.amounts and not column.primary_key:
        if quantities.is_amount(name, [*earlier, file], column.type.name in INTEGERS):
            median = quantities.unusual_median(name, earlier, file)
            found.append(median or (quantities.unusual_sum(name, earlier, file) if baseline.is_same_size else None))
    elif column.type.name in TEXTS and not column.primary_key:
        found.append(categories.new_values(name, earlier, file, stored.rows()))
    return filter(None, found)
