"""Opens a workbook: chooses a sheet, reads a sample now, and gives its blocks on demand."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from ingest.blocks import Block, Choice, Notice, Reader
from ingest.formats.content import Content
from ingest.formats.excel.opening import open_workbook
from ingest.formats.excel.refusals import refuse_if_damaged
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.sheet_table import SheetTable
from ingest.formats.excel.workbook import Workbook
from ingest.options import Options
from ingest.problems import Problem, Refusal


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of one sheet of a workbook. If the settings name several, it is the first of them."""
    with refuse_if_damaged():
        workbook = open_workbook(content, stored_values=bool(options.stored_values))
        filled = [name for name in workbook.sheets if workbook.has_data(name)]
    return _sheet_reader(workbook, filled, options, next(iter(options.sheet_names), None))


def _sheet_reader(workbook: Workbook, filled: list[str], options: Options, given: str | None) -> Reader:
    """Return the reader of the sheet with the given name. `filled` names the sheets that have data."""
    with refuse_if_damaged():
        name = _choose_sheet(given, workbook.sheets, filled)
        start = workbook.read_start(name)

    @cache
    def whole() -> Sheet:
        with refuse_if_damaged():
            return workbook.read(name)

    def blocks() -> Iterator[Block]:
        yield from table.blocks(whole())

    others = [other for other in filled if other != name]
    table = SheetTable.of(start or whole(), options, notices=_other_sheets(name, others))
    choices = tuple(
        Choice(each, note="empty" if each not in filled else "" if visible else "hidden")
        for each, visible in workbook.sheets.items()
    )
    return Reader(
        options=replace(table.layout.options(options), format="excel", sheet=name),
        sample=table.sample(start or whole(), whole=not start),
        blocks=blocks,
        choices={"sheet": choices},
        open_sheet=partial(_sheet_reader, workbook, filled, options),
    )


def _choose_sheet(given: str | None, sheets: dict[str, bool], filled: list[str]) -> str:
    """Return the sheet that the person named, ignoring case, or else the first visible one with data."""
    if not filled:
        raise Refusal(Problem("empty-workbook", "No sheet of the workbook holds data.", "Check that it was saved."))
    if given is None:
        return next((name for name in filled if sheets[name]), filled[0])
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
