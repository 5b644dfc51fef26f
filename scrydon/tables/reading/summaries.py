"""Totals and summaries of the rows that a reader may see. They are worked out from what the masks let through."""

import calendar
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from ingest import exports, summaries
from ingest.problems import Problem, Refusal
from ingest.schema import Column
from ingest.summaries import PERIODS, Grouping, Measure, Summary, Totals
from ingest.summaries.groups import DATED, ORDERS
from ingest.types import NUMBERS, TEXTS
from scrydon.tables.filters import Filter, column_named
from scrydon.tables.reading.table_view import TableView

MOST_GROUPINGS = 2
MOST_GROUPS = 1_000_000
"""Groups are held in the memory of the web process, at a few hundred bytes each."""


@dataclass(frozen=True)
class SummaryQuery:
    """Which summary to make, as an address writes it."""

    by: tuple[str, ...]
    """One or two physical names. That of a date may be followed by a period, as in `ordered:month`."""
    measure: str = "count"
    """This is `count`, `sum:NAME` or `mean:NAME`."""
    order: str = ""
    """One of `ORDERS`. If it is empty, a single column of text has its largest groups first."""
    filters: tuple[Filter, ...] = ()


def totals(view: TableView, filters: Sequence[Filter] = (), names: Sequence[str] | None = None) -> dict[str, Totals]:
    """Return the totals of the named columns, or of all. A masked column has none, as it has no profile."""
    in_clear = view.in_clear
    columns = view.columns if names is None else [column_named(name, view.columns) for name in names]
    wanted = {column.name: column for column in columns if column.name in in_clear}
    return summaries.totals_of(_read(view, filters), list(wanted.values()))


def summary(view: TableView, query: SummaryQuery, *, to: str = "") -> Summary:
    """Group the matching rows. `to` tells the audit log that the result is exported, and in which format."""
    groupings, measure = [_grouping(view, text) for text in query.by], _measure(view, query.measure)
    if not 1 <= len(groupings) <= MOST_GROUPINGS:
        raise _wrong("by", "A summary has one or two columns to group by.", "For more, use SQL.")
    if len({each.name for each in groupings}) < len(groupings):
        raise _wrong("by", "The same column was chosen twice.", "Group by another one, or by this one alone.")
    if query.order not in ("", *ORDERS):
        raise _wrong("order", "Groups cannot be put in this order.", f"Use {', '.join(ORDERS)}.")
    is_ranking = len(groupings) == 1 and groupings[0].column.type.name in TEXTS
    order = query.order or ("largest" if is_ranking else "groups")
    if view.total > MOST_GROUPS and summaries.estimate_groups(view._rows(query.filters), groupings) > MOST_GROUPS:
        fix = "Filter the rows, or group by a column with fewer values."
        raise _wrong("by", f"This would make more than about {MOST_GROUPS:,} groups.", fix)
    return summaries.summarise(_read(view, query.filters, to), groupings, measure, order)


def export_summary(view: TableView, query: SummaryQuery, format: str, *, raw: bool = False) -> Iterator[bytes]:
    """Stream every group as a file, in one of the export formats."""
    exports.check_format(format)
    found = summary(view, query, to=format)
    exports.check_size(format, len(found))
    return exports.stream(found.batches(), found.columns, format, raw=raw)


def filters_of_group(groupings: Sequence[Grouping], keys: Sequence[str | None]) -> list[Filter]:
    """Return the filters that, added to those of the summary, leave exactly the rows of one group."""
    filters = []
    for grouping, key in zip(groupings, keys, strict=True):
        name = grouping.column.name
        if key is None or grouping.period not in ("month", "year"):
            filters.append(Filter.for_value(name, key))
            continue
        first = date.fromisoformat(key)
        month = first.month if grouping.period == "month" else 12
        last = date(first.year, month, calendar.monthrange(first.year, month)[1])
        filters += [Filter(name, "ge", key), Filter(name, "le", last.isoformat())]
    return filters


def _read(view: TableView, filters: Sequence[Filter], to: str = "") -> pl.LazyFrame:
    """Return the matching rows, masked, and audit the read as that of a page or an export of the rows is."""
    rows = view._rows(filters)
    if to:
        view._note("table.exported", always=True, format=to, filtered=bool(filters), contents="summary")
    else:
        view._note("table.read_in_clear")
    return rows


def _grouping(view: TableView, text: str) -> Grouping:
    name, _, period = text.partition(":")
    column = column_named(name, view.columns)
    if column.type.name in DATED and period in ("", *PERIODS):
        return Grouping(column, period or "day")
    if column.type.name in DATED:
        raise _wrong("by", "Dates are grouped by day, month or year.", "Choose one of those.", column)
    if period:
        raise _unfit(view, column, "by", "dates", "Group by its values.")
    return Grouping(column)


def _measure(view: TableView, text: str) -> Measure:
    if text == "count":
        return Measure()
    kind, _, name = text.partition(":")
    if kind not in ("sum", "mean") or not name:
        raise _wrong("measure", "This cannot be calculated for a group.", "Use count, sum:COLUMN or mean:COLUMN.")
    column = column_named(name, view.columns)
    if column.type.name not in NUMBERS:
        raise _unfit(view, column, "measure", "numbers", "Choose another column, or count the rows.")
    return Measure(kind, column)


def _unfit(view: TableView, column: Column, setting: str, needed: str, fix: str) -> Refusal:
    if column.name in view.in_clear:
        return _wrong(setting, f"This column holds {column.type}, not {needed}.", fix, column)
    return _wrong(setting, f"This column is masked for you, so it cannot be read as {needed}.", fix, column)


def _wrong(setting: str, message: str, fix: str, column: Column | None = None) -> Refusal:
    return Refusal(Problem("wrong-summary", message, fix, column=column.name if column else None, setting=setting))
