"""Opens a workbook: chooses a sheet, reads a sample now, and gives its blocks on demand."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from ingest.blocks import Block, Cells, Choice, Notice, Reader, Restart
from ingest.formats.content import Content
from ingest.formats.excel.contents import Contents
from ingest.formats.excel.opening import open_workbook
from ingest.formats.excel.refusals import refuse_if_damaged
from ingest.formats.excel.sheet_table import SheetTable
from ingest.formats.wrapping import noted
from ingest.layout import HEAD_ROWS
from ingest.options import Options
from ingest.outline import CellRange
from ingest.problems import Problem, Refusal


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of one sheet of a workbook. If the settings name several, it is the first of them."""
    with refuse_if_damaged():
        workbook = open_workbook(content, stored_values=bool(options.stored_values))
        contents = Contents(workbook, options)
    return _sheet_reader(contents, options, next(iter(options.sheet_names), None))


def _sheet_reader(contents: Contents, options: Options, given: str | None) -> Reader:
    """Return the reader of the sheet with the given name, or of the likeliest one."""
    workbook, name = contents.workbook, _choose_sheet(given, contents)
    with refuse_if_damaged():
        declared = workbook.declared_tables(name)
    notices = _other_sheets(name, [other for other in contents.filled if other != name])
    choices = tuple(
        Choice(each, note="empty" if each not in contents.filled else "" if visible else "hidden")
        for each, visible in workbook.sheets.items()
    )

    @cache
    def whole() -> SheetTable:
        with refuse_if_damaged():
            return SheetTable.of(workbook.read(name), options.for_sheet(name), declared, is_whole=True)

    def reader_of(table: SheetTable) -> Reader:
        def all_of_it() -> SheetTable:
            return table if table.is_whole else whole()

        def blocks() -> Iterator[Block]:
            if not table.is_whole and not (table.found.is_plain and whole().found.is_plain):
                raise Restart(reader_of(whole()))
            for number, block in enumerate(all_of_it().blocks()):
                yield block if number else replace(block, read=partial(_read_noted, notices, block.read))

        outline = table.found.outline(name)
        return Reader(
            options=replace(table.found.table.in_force(options), format="excel", sheet=name),
            sample=noted(notices, table.sample()),
            blocks=blocks,
            choices={"sheet": choices},
            outline=replace(outline, tables=contents.tables(name, outline.tables)),
            view=lambda to_the_end: (all_of_it() if to_the_end else table).view(),
            sections=lambda to_the_end: (all_of_it() if to_the_end else table).sections(),
            open_sheet=partial(_sheet_reader, contents, options),
        )

    sheet, is_whole = contents.start_of(name)
    area = CellRange.parse(options.range or "")
    if not is_whole and area and area.top + HEAD_ROWS > sheet.height:
        return reader_of(whole())
    return reader_of(SheetTable.of(sheet, options.for_sheet(name), declared, is_whole=is_whole))


def _read_noted(notices: tuple[Notice, ...], read: Callable[[], Cells]) -> Cells:
    return noted(notices, read())


def _choose_sheet(given: str | None, contents: Contents) -> str:
    """Return the sheet that the person named, ignoring case, or else the likeliest one."""
    sheets, filled = contents.workbook.sheets, contents.filled
    if not filled:
        raise Refusal(Problem("empty-workbook", "No sheet of the workbook holds data.", "Check that it was saved."))
    if given is None:
        return contents.likeliest
    alike = (name for name in sheets if name.strip().casefold() == given.strip().casefold())
    name, fix = given if given in sheets else next(alike, None), f"Choose one of {_listed(filled)}."
    if name is None:
        raise Refusal(Problem("unknown-sheet", f"The workbook has no sheet named {given!r}.", fix, setting="sheet"))
    if name not in filled:
        raise Refusal(Problem("empty-sheet", f"The sheet {name!r} is empty.", fix, setting="sheet"))
    return name


def _other_sheets(name: str, others: list[str]) -> tuple[Notice, ...]:
    """Return the notice that other sheets have data too, if any has."""
    message = f"Only the sheet {name!r} is read. There is also data in {_listed(others)}."
    problem = Problem("other-sheets", message, "Choose another sheet to read that one instead.", setting="sheet")
    return (Notice(problem, len(others)),) if others else ()


def _listed(names: list[str], most: int = 20) -> str:
    """Return the first names in quotes, for a message."""
    return ", ".join(map(repr, names[:most])) + " …" * (len(names) > most)
