"""Gives a file's rows as it has them, each with its role, for a person to look at."""

from collections.abc import Iterator

from ingest.layout import labels
from ingest.layout.grid import GridSource
from ingest.layout.labelling import Window
from ingest.layout.labels import Label
from ingest.layout.survey import Survey, area_of
from ingest.layout.table import ChosenTable
from ingest.outline import NO_END, FileView, RowRole, Total, ViewRow, parse_rows

_FIRST_ROWS = 20
_LAST_ROWS = 5
_MOST_TITLES = 30
_MOST_PLACES = 25
"""So many rows that are left out are shown from the table's start, and as many from its end."""
_MOST_OTHER_TABLES = 10


def view_of(source: GridSource, found: Survey, *, is_whole: bool) -> FileView:
    """Return the start and the end of the table, and the rows around whatever is left out."""
    table = found.table
    rows = [row for start, stop in _merged(_spans(found)) for row in _rows(source, table, start, stop)]
    return FileView(tuple(rows), reaches_end=is_whole)


def _spans(found: Survey) -> Iterator[tuple[int, int]]:
    """Yield the runs of rows that are worth showing."""
    table, options = found.table.found, found.table.options
    yield max(0, table.layout.start - _MOST_TITLES), table.layout.top + _FIRST_ROWS
    if table.bottom != NO_END:
        yield table.bottom - _LAST_ROWS, table.bottom + _LAST_ROWS
    chosen = [rows.start for text in (*options.keep_rows, *options.leave_out_rows) if (rows := parse_rows(text))]
    doubted = [total.row - 1 for total in table.totals if total.differs or total.question]
    places = sorted(table.labels)
    for index in (*places[:_MOST_PLACES], *places[-_MOST_PLACES:], *doubted[:_MOST_PLACES], *chosen[:_MOST_PLACES]):
        yield index - 1, index + 2
    for area in map(area_of, found.tables[:_MOST_OTHER_TABLES]):
        yield area.top - 1, area.top + 3
        if area.bottom != NO_END:
            yield area.bottom - 1, area.bottom


def _merged(spans: Iterator[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the runs in order, with those joined that overlap or nearly touch."""
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(stop, merged[-1][1])
        else:
            merged.append((max(0, start), stop))
    return merged


def _rows(source: GridSource, table: ChosenTable, start: int, stop: int) -> Iterator[ViewRow]:
    layout = table.layout
    grid = source.grid(start, stop, layout.width)
    window = Window(grid.within(layout.bounds), layout)
    left_out = {index: label for label, rows in table.left_out(window, start).items() for index in rows}
    empty, headings = set(window.empty), set(window.headings())
    totals = {total.row - 1: total for total in table.found.totals}
    for index in range(grid.height):
        row = start + index
        label = left_out.get(index) or (_label_above(table, row, index in empty) if row < layout.start else None)
        if layout.start <= row < layout.top:
            role = RowRole.HEADER
        elif row in totals:
            role = RowRole.NOTE if totals[row].may_be_note else RowRole.TOTAL
        elif known := label or table.found.labels.get(row):
            role = known.role
        else:
            role = RowRole.GROUP_HEADING if index in headings else RowRole.DATA
        reason = _about_total(totals[row]) if row in totals else label.reason if label else ""
        yield ViewRow(row + 1, tuple(grid.row(index)), role, label is not None, reason)


def _label_above(table: ChosenTable, row: int, is_empty: bool) -> Label:
    """Return the label of a row above the header."""
    if is_empty:
        return labels.BLANK
    return labels.TITLE if row >= table.layout.titles_start else labels.OUTSIDE


def _about_total(total: Total) -> str:
    if total.may_be_note:
        return total.question or "It may be a note."
    if total.is_summary:
        return "It is calculated from the rows above it."
    if total.differs and not total.adds_up:
        return "It looks like a total, but does not add up."
    if not total.adds_up:
        return total.question or ("The workbook marks it as a total." if total.is_declared else "It may be a total.")
    rows = f"row {total.first_row}" if total.first_row == total.last_row else f"rows {total.first_row}–{total.last_row}"
    return f"It sums {rows}, but not in every column." if total.differs else f"It sums {rows}."
