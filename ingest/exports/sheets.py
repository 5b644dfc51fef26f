"""Writing worksheets in which text stays text."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell, WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from ingest.exports.excel_limits import EXACT_DIGITS, FIRST_DATE, check_length, check_rows

CHUNK_BYTES = 1024 * 1024
TEXT = "@"
_MEASURED_ROWS = 50
_NARROWEST, _WIDEST, _PADDING = 21, 80, 3  # Column widths, in characters.

# What XML cannot carry is written as _x0001_, so text that already looks like that has its first _ escaped.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@dataclass(frozen=True)
class SheetHeading:
    """A column's header in a worksheet, and the number format of its cells."""

    label: str
    number_format: str = "General"
    validation: DataValidation | None = None


@dataclass(frozen=True)
class OutputSheet:
    """A worksheet to write."""

    title: str
    headings: Sequence[SheetHeading]
    rows: Iterable[Sequence[object]]
    is_hidden: bool = False


def plain_workbook(sheets: Mapping[str, Iterable[Sequence[object]]]) -> Iterator[bytes]:
    """Yield a workbook of plain rows, which are given by sheet title. The first row of each sheet is its header."""
    rows = {title: iter(each) for title, each in sheets.items()}
    return workbook_chunks(
        OutputSheet(title, [SheetHeading(str(label)) for label in next(each, ())], each) for title, each in rows.items()
    )


def workbook_chunks(sheets: Iterable[OutputSheet]) -> Iterator[bytes]:
    """Yield the bytes of a workbook with these sheets."""
    book = Workbook(write_only=True)
    with tempfile.TemporaryFile() as file:
        try:
            for sheet in sheets:
                title = re.sub(r"[\\*?:/\[\]\x00-\x1f]", " ", sheet.title)[:28].strip("' ")
                _fill(book.create_sheet(title or None), sheet)
        finally:
            book.save(file)  # After a refusal too: only saving removes the temporary copy of each sheet.
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _fill(page: Any, sheet: OutputSheet) -> None:
    page.freeze_panes, page.sheet_state = "A2", "hidden" if sheet.is_hidden else "visible"
    header = []
    rows = iter(sheet.rows)
    first = list(islice(rows, _MEASURED_ROWS))
    for place, heading in enumerate(sheet.headings, 1):
        column = page.column_dimensions[get_column_letter(place)]
        texts = [heading.label, *(cell for row in first for cell in row[place - 1 : place] if isinstance(cell, str))]
        column.width = min(max(max(map(len, texts)) + _PADDING, _NARROWEST), _WIDEST)
        column.number_format = heading.number_format  # For the cells that a person adds.
        if heading.validation:
            page.data_validations.append(heading.validation)
        header.append(_cell(page, heading.label, heading, 1))
        header[-1].font = Font(name="Calibri", size=11, bold=True)
    page.append(header)
    for number, row in enumerate(chain(first, rows), 2):
        check_rows(number - 1)
        headings = [*sheet.headings, *[SheetHeading("")] * (len(row) - len(sheet.headings))]
        page.append(
            [None if v is None else _cell(page, v, each, number) for v, each in zip(row, headings, strict=False)]
        )


def _cell(page: Any, value: Any, heading: SheetHeading, row: int) -> Cell:
    """Return a number or date cell if that holds the value exactly, and otherwise a text cell."""
    if isinstance(value, bool) or (isinstance(value, date) and _is_exact_date(value)):
        cell = WriteOnlyCell(page)
        cell.value = value
    elif isinstance(value, int | float | Decimal) and _is_exact_number(value):
        cell = WriteOnlyCell(page, str(value))
        cell.data_type = "n"  # Given the number itself, openpyxl would keep only 16 of a double's 17 digits.
    else:
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", _text(value))
        check_length(text, row=row, column=heading.label)
        cell = WriteOnlyCell(page, text)
        cell.data_type = "s"  # Or openpyxl makes a formula of =1+1, and an error of #N/A.
        cell.number_format = TEXT  # Or Excel does, as soon as the cell is edited.
        return cell
    if heading.number_format != "General":
        cell.number_format = heading.number_format
    return cell


def _is_exact_date(value: date) -> bool:
    if isinstance(value, datetime):
        return value.tzinfo is None and not value.microsecond and value.date() >= FIRST_DATE
    return value >= FIRST_DATE


def _is_exact_number(value: float | Decimal) -> bool:
    number = Decimal(value)
    return number.is_finite() and (isinstance(value, float) or len(number.as_tuple().digits) <= EXACT_DIGITS)


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return f"{Decimal(value):f}" if isinstance(value, float | Decimal) else str(value)
