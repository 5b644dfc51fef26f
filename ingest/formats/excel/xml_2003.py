"""Reads the workbooks that Excel 2003 saves as XML, and that many reporting tools save as `.xls`."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

import polars as pl

from ingest import limits
from ingest.formats.content import Content
from ingest.formats.excel.markup_workbook import MarkupWorkbook, SheetBuilder
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import ERROR, Sheet
from ingest.formats.records import enforce_record_size
from ingest.formats.xml.parsing import Element, parse_in_pieces

_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_DAY_OF_BARE_TIMES = "1899-12-31T"
_MOST_EXPONENT = 20


def open_xml_2003(content: Content, size: int) -> MarkupWorkbook:
    """Return the workbook's sheets. `size` is the number of its unpacked bytes."""
    readers: dict[Element, _SheetReader] = {}
    for worksheet, rows in _rows(content):
        reader = readers.get(worksheet) or readers.setdefault(worksheet, _SheetReader(size))
        for row in rows:
            reader.add(row)
        if rows:
            enforce_extent(sum(each.builder.height * each.builder.width for each in readers.values()), 1, size)
    sheets, hidden = {}, set()
    for number, (worksheet, reader) in enumerate(readers.items(), 1):
        name = _attribute(worksheet, "Name") or f"Sheet{number}"
        name = f"{name} ({number})" if name in sheets else name
        sheets[name] = reader.finish()
        if "Hidden" in (worksheet.findtext("{*}WorksheetOptions/{*}Visible") or ""):
            hidden.add(name)
    return MarkupWorkbook(sheets, hidden, size)


def _rows(content: Content) -> Iterator[tuple[Element, list[Element]]]:
    """Yield the finished rows of each worksheet, a few at a time, and then remove them from the tree."""
    taken_up_to = 0
    for tree in parse_in_pieces(content):
        enforce_record_size(tree.position - taken_up_to)
        for worksheet in tree.root.iterchildren("{*}Worksheet"):
            for table in worksheet.iterchildren("{*}Table"):
                is_closed = tree.finished or table.getnext() is not None or worksheet.getnext() is not None
                done = list(table)[: None if is_closed else -1]
                yield worksheet, [row for row in done if row.tag.endswith("Row")]
                taken_up_to = tree.position if done else taken_up_to
                del table[: len(done)]


def _attribute(element: Element, name: str) -> str | None:
    """Return an attribute, which some writers leave without its namespace."""
    return element.get(_SS + name) or element.get(name)


class _SheetReader:
    """Puts the rows and cells of one worksheet in their places. The file leaves out empty ones."""

    def __init__(self, size: int) -> None:
        self.builder = SheetBuilder(size)
        self._merged: dict[int, tuple[int, str]] = {}
        """By column, the last row that a label is merged down to, and the label."""
        self._errors: list[tuple[int, int]] = []

    def add(self, row: Element) -> None:
        """Add a row. It raises ValueError if its places are not numbers, or go backwards."""
        number = int(_attribute(row, "Index") or 0) - 1
        self.builder.require_room(number - self.builder.height, 1)
        while self.builder.height < number:
            self.builder.add(())
        cells: list[str | None] = []
        for cell in row.iterchildren("{*}Cell"):
            place, across = int(_attribute(cell, "Index") or len(cells) + 1) - 1, _attribute(cell, "MergeAcross")
            if place < len(cells):
                raise ValueError("Two cells are in one place.")
            if place > len(cells) or across:
                limits.COLUMNS.enforce(place + int(across or 0))
            cells += [*[None] * (place - len(cells)), self._text(cell, place), *[None] * int(across or 0)]
        for place, (last, label) in self._merged.items():
            if last >= self.builder.height:
                cells += [None] * (place + 1 - len(cells))
                cells[place] = cells[place] or label
        self.builder.add(cells)

    def _text(self, cell: Element, place: int) -> str | None:
        """Return a cell's value as the text that other workbooks give for it."""
        if (data := next(cell.iterchildren("{*}Data"), None)) is None:
            return None
        kind, text = _attribute(data, "Type"), "".join(map(str, data.itertext())) if len(data) else data.text or ""
        if kind == "Error":
            self._errors.append((self.builder.height, place))
            return None
        if kind == "Number":
            self.builder.sheet.with_numbers.add(place)
            if "." in (text := _number(text.strip())):
                self.builder.sheet.last_fractions[place] = self.builder.height
        elif kind == "Boolean":
            text = {"0": "false", "1": "true"}.get(text.strip(), text)
        elif kind == "DateTime":
            self.builder.sheet.with_dates.add(place)
            text = text.strip().removesuffix(".000").removeprefix(_DAY_OF_BARE_TIMES).removesuffix("T00:00:00")
        elif self.builder.height and (down := _attribute(cell, "MergeDown")):  # The first row is a header.
            self._merged[place] = (self.builder.height + int(down), text)
        return text or None

    def finish(self) -> Sheet:
        """Return the sheet."""
        sheet = self.builder.finish()
        sheet.mark(ERROR, pl.DataFrame(self._errors, {"row": pl.Int64, "column": pl.Int64}, orient="row"))
        return sheet


def _number(text: str) -> str:
    """Write a number in its shortest exact form: Excel saves 19.99 as `19.989999999999998`."""
    if text.isdecimal():
        return text
    try:
        number = Decimal(repr(float(text)))
    except (ValueError, InvalidOperation):
        return text
    return f"{number.normalize():f}" if number.is_finite() and abs(number.adjusted()) < _MOST_EXPONENT else text
