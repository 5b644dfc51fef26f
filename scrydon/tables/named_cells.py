"""Mending and correcting cells that a script names, where no page has shown their old values."""

from collections import defaultdict
from collections.abc import Sequence

from ingest.bad_cells import BadRow
from ingest.column_types import as_text
from ingest.fixes import WHOLE_LINE, Fix
from ingest.names import fold
from ingest.problems import Problem, Refusal, counted
from ingest.schema import Column
from scrydon.accounts.models import User
from scrydon.tables import correcting, mending
from scrydon.tables.filters import Filter, column_named
from scrydon.tables.models import Change, Receipt, Table
from scrydon.tables.reading import ChangeView, Query, TableView

NewValue = tuple[int, str, str | None]
"""A row's number in its file, a column's header or physical name, and the cell's new value."""


def correct_matching(
    *, actor: User | None, table: Table, filters: Sequence[Filter], column: str, new: str | None
) -> Change:
    """Correct a cell of the one row that passes every filter, or raise a Refusal if there is none or several."""
    view, query = TableView(reader=actor, table=table), Query(tuple(filters))
    name = column_named(column, view.columns).name
    found = view.page(query, limit=1, names=[name])
    if found.total != 1:
        message = f"A correction is for one row, and the filter matches {counted(found.total, 'row')}."
        raise Refusal(Problem("not-one-row", message, "Give a filter that matches only its row.", setting="where"))
    old = as_text(found.rows[name]).item()
    correction = correcting.Correction(view.version.number, view.row_number(query, 1), name, old, new or None)
    return correcting.correct_cell(actor=actor, table=table, correction=correction)


def mend_numbered(
    *, actor: User | None, table: Table, version: int, values: Sequence[NewValue], all_alike: bool = False
) -> Change:
    """Load rows that a version's load set aside, with these new values in their cells."""
    receipt = Receipt.objects.filter(version=table.version(version), bad_rows__gt=0).first()
    if receipt is None:
        raise _no_such_cell(f"Version {version} has no bad rows.")
    set_aside = ChangeView(reader=actor, change=receipt.change).set_aside()
    by_number = defaultdict(list)
    for row in set_aside.numbered({number for number, _, _ in values}):
        by_number[row.at.row].append(row)
    columns = set_aside.findings.schema.included
    fixes = [_fix(by_number[number], number, _key_of(column, columns), new or None) for number, column, new in values]
    return mending.mend_set_aside(actor=actor, receipt=receipt, fixes=fixes, all_alike=all_alike)


def _key_of(name: str, columns: Sequence[Column]) -> str:
    keys = [column.key for column in columns]
    if name in (*keys, WHOLE_LINE):
        return name
    return next((key for key in keys if fold(key) == fold(name)), None) or column_named(name, columns).key


def _fix(rows: Sequence[BadRow], number: int, key: str, new: str | None) -> Fix:
    if not rows:
        raise _no_such_cell("No row with this number is still set aside.", number)
    if len(rows) > 1:
        message = "Several bad rows have this number, since they come from several files or a step made them."
        raise _no_such_cell(message, number, "Mend them in History, or in their download.")
    (row,) = rows
    fix = Fix(row.at, key, row.text if key == WHOLE_LINE else row.cells.get(key), new)
    if row.has(fix):
        return fix
    if row.cells:
        raise _no_such_cell("This row was split into cells.", number, "Name the column to mend.")
    advice = f"Give all of its text, under {WHOLE_LINE}." if row.line_format else "Mend it in the download."
    raise _no_such_cell("This row could not be split into cells.", number, advice)


def _no_such_cell(message: str, row: int | None = None, fix: str = "") -> Refusal:
    return Refusal(Problem("unknown-cell", message, fix, row=row))
