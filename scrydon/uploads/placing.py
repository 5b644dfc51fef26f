"""Turns what a person points at in the File tab into settings: a table, sheets, a range, or one row.

Each function returns the fields of `Options` to change, in the form that `editing.set_options` takes.
"""

from dataclasses import replace
from typing import Any

from ingest.findings import Findings
from ingest.options import ROW_SETTINGS, Options
from ingest.outline import NO_END, CellRange, FoundTable, parse_rows
from ingest.problems import Problem, Refusal

SHEET_COLUMN = "Sheet"
_AUTOMATIC_PLACE: dict[str, Any] = {
    "range": None,
    "skip_rows": None,
    "header": None,
    "keep_rows": (),
    "leave_out_rows": (),
}
"""These settings name cells of one table, and would do harm in another."""
_ONE_SHEET: dict[str, Any] = {"all_sheets": None, "sheet_name_column": None}


def read_table(findings: Findings, table: FoundTable) -> dict[str, Any]:
    """Choose a table that was found. Its range is left open at the end, since next month's may be longer."""
    area = CellRange.parse(table.range)
    is_found_anyway = area is None or table == likeliest_tables(findings).get(table.sheet)
    cells = None if is_found_anyway or area is None else str(area.open_ended())
    return read_sheet(table.sheet) | {"range": cells}


def read_sheet(sheet: str | None) -> dict[str, Any]:
    """Choose one sheet, and let its table be found."""
    return _AUTOMATIC_PLACE | _ONE_SHEET | {"sheet": sheet}


def read_range(sheet: str | None, cells: str, in_force: Options) -> dict[str, Any]:
    """Choose cells by their range. If their sheet is being read with others, the range applies to all of those."""
    is_one_of_several = len(in_force.sheet_names) > 1 and sheet in in_force.sheet_names
    sheets = {} if sheet is None or is_one_of_several else read_sheet(sheet)
    place = _AUTOMATIC_PLACE | sheets | {"range": cells.strip().upper() or None}
    if (area := CellRange.parse(cells)) and (sheet is None or sheet in in_force.sheet_names):
        place |= {name: _rows_within(getattr(in_force, name), area) for name in ROW_SETTINGS}
    return place


def _rows_within(entries: tuple[str, ...], area: CellRange) -> tuple[str, ...]:
    """Return the entries of a list of rows that begin in a range, below its first row."""
    spans = ((entry, parse_rows(entry.rpartition("!")[2])) for entry in entries)
    return tuple(entry for entry, rows in spans if rows and area.top < rows.start < area.bottom)


def read_sheets(findings: Findings, given: Options, sheets: list[str]) -> dict[str, Any]:
    """Choose sheets to read as one table, with a column for the sheet's name.

    If they are all the visible sheets of their structure they are not named, so that next month's new one is read too.
    What the person has `given` of the cells and the rows still holds.
    """
    in_order = [each.value for each in findings.choices.get("sheet", ()) if each.value in sheets]
    if not in_order:
        raise Refusal(Problem("no-sheet", "At least one sheet has to be read.", "Tick another one first."))
    cells = _carried_over(findings, given, in_order)
    if len(in_order) == 1:
        return read_sheet(in_order[0]) | cells
    likeliest = next(iter(findings.outline.tables), None)
    is_all = in_order == sheets_alike(findings) and likeliest is not None and likeliest.sheet in in_order
    is_all = is_all and not (given.all_sheets and findings.options.all_sheets and _adds_a_sheet(findings, in_order))
    headers = {column.header.casefold() for column in findings.schema.columns}
    names = (f"{SHEET_COLUMN} {number}" if number > 1 else SHEET_COLUMN for number in range(1, len(headers) + 2))
    return cells | {
        "sheet": None if is_all else tuple(in_order),
        "all_sheets": is_all or None,
        "sheet_name_column": findings.options.sheet_name_column
        or next(n for n in names if n.casefold() not in headers),
    }


def _adds_a_sheet(findings: Findings, sheets: list[str]) -> bool:
    """Tell whether a sheet is asked for that is not read now, as a summary is not among all sheets."""
    return not set(sheets) <= set(findings.options.sheet_names)


def _carried_over(findings: Findings, given: Options, sheets: list[str]) -> dict[str, Any]:
    """Return the range and the rows that a person chose, as they are to be written once these sheets are read."""
    read = findings.options.sheet_names
    if set(read).isdisjoint(sheets):
        return _AUTOMATIC_PLACE

    def rewritten(entries: tuple[str, ...]) -> tuple[str, ...]:
        parted = (entry.rpartition("!") for entry in entries)
        rows = ((sheet, span) for named, _, span in parted for sheet in ([named] if named else read) if sheet in sheets)
        return tuple(f"{sheet}!{span}" if len(sheets) > 1 else span for sheet, span in rows)

    cells = _range_for_several(findings, given.range) if len(read) == 1 < len(sheets) else given.range
    return {"range": cells, "keep_rows": rewritten(given.keep_rows), "leave_out_rows": rewritten(given.leave_out_rows)}


def _range_for_several(findings: Findings, cells: str | None) -> str | None:
    """Return one sheet's range as it suits others, which may be longer. Raise a Refusal if it would cut them short."""
    if not (area := CellRange.parse(cells or "")):
        return None
    for table in findings.outline.tables:
        found = CellRange.parse(table.range) if table.sheet == findings.options.sheet else None
        if found and found.overlaps(area) and area.bottom < found.bottom and table.rows != findings.rows:
            message = f"The range {area} leaves out rows of its table, and would cut every other sheet short too."
            fix = f"Clear it or type {area.open_ended()} first. Single rows can be left out of each sheet."
            raise Refusal(Problem("wrong-entry", message, fix))
    return str(area.open_ended())


def make_header(in_force: Options, row: int) -> dict[str, Any]:
    """Make a row the header. A range that is set keeps its columns, and begins at that row."""
    if not (area := CellRange.parse(in_force.range or "")):
        return {"skip_rows": row - 1, "header": True}
    moved = replace(area, top=row - 1, bottom=area.bottom if area.bottom > row else NO_END)
    return {"range": str(moved), "header": True}


def keep_row(given: Options, sheet: str, row: int) -> dict[str, Any]:
    """Read a row. One that the person left out is merely taken back. `sheet` is empty unless several are read."""
    if (left_out := _without_row(given.leave_out_rows, sheet, row)) != given.leave_out_rows:
        return {"leave_out_rows": left_out}
    return {"keep_rows": (*_without_row(given.keep_rows, sheet, row), _entry(sheet, row, row))}


def leave_out_row(given: Options, sheet: str, row: int) -> dict[str, Any]:
    """Leave a row out, whether or not the person had kept it. `sheet` is empty unless several are read."""
    left_out = (*_without_row(given.leave_out_rows, sheet, row), _entry(sheet, row, row))
    return {"keep_rows": _without_row(given.keep_rows, sheet, row), "leave_out_rows": left_out}


def likeliest_tables(findings: Findings) -> dict[str | None, FoundTable]:
    """Return the likeliest table of each sheet. That of a text file is under None."""
    return {table.sheet: table for table in reversed(findings.outline.tables)}


def sheets_alike(findings: Findings) -> list[str]:
    """Return the visible sheets whose likeliest table has the headers of the one that is read, if there are several."""
    structure = next((table.structure for table in findings.outline.tables if table.is_read), "")
    alike = {sheet for sheet, table in likeliest_tables(findings).items() if structure and table.structure == structure}
    names = [each.value for each in findings.choices.get("sheet", ()) if each.value in alike and each.note != "hidden"]
    return names if len(names) > 1 and findings.options.sheet_names[0] in names else []


def unread_tables(findings: Findings) -> list[FoundTable]:
    """Return the file's other tables of data, beginning with the one that is listed after the table that is read."""
    tables, sheets = findings.outline.tables, findings.options.sheet_names
    read = [likeliest_tables(findings).get(sheet) for sheet in sheets] if len(sheets) > 1 else []
    start = next((place for place, table in enumerate(tables) if table.is_read), 0)
    others = (table for table in tables[start:] + tables[:start] if not table.is_read and table not in read)
    return [table for table in others if table.rows != 0 and not table.is_front_matter]


def _without_row(entries: tuple[str, ...], sheet: str, row: int) -> tuple[str, ...]:
    """Return a list of rows without this one: `5-9` without 7 is `5-6` and `8-9`."""
    kept: list[str] = []
    for entry in entries:
        named, _, rows = entry.rpartition("!")
        indexes = parse_rows(rows)
        if named != sheet or indexes is None or row - 1 not in indexes:
            kept.append(entry)
        else:
            spans = ((indexes.start + 1, row - 1), (row + 1, indexes.stop))
            kept += [_entry(sheet, first, last) for first, last in spans if first <= last]
    return tuple(kept)


def _entry(sheet: str, first: int, last: int) -> str:
    """Write rows as the settings have them: `7`, `7-9` or `North!7`."""
    return (f"{sheet}!" if sheet else "") + (f"{first}-{last}" if first < last else str(first))
