"""Finds what an ods sheet's XML says and calamine does not: labels, padding, hidden columns, merged cells and sums.

Each cell holds its text as it is shown, so its format need not be read.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, iterparse

import polars as pl

from ingest.formats.excel.format_labels import FormatLabel
from ingest.formats.excel.sheet import REWRITTEN, Sheet
from ingest.layout.formulas import sum_formula
from ingest.outline import CellRange

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_WORTH_PARSING = (
    r'value-type="(?:currency|percentage)"|visibility="collapse"|<text:p>0[0-9]+<|[0-9] ?[DC][rR]\.?<'
    r'|number-rows-spanned="(?:[2-9]|[0-9]{2})|formula="[^"]*(?:SUM\(|SUBTOTAL\(|\]\+\[)'
)
_SIDE = re.compile(r"(?i)\d\s?(dr|cr)\.?$")
_PADDED = re.compile(r"0\d+")
_FRACTION = re.compile(r"[.,](\d{1,2})\D*$")  # Three digits after a mark may be thousands.


def apply_formats(sheet: Sheet, content: bytes, name: str, *, stored_values: bool) -> None:
    """Add what the formatting says to a sheet that calamine has read from the same workbook."""
    if not pl.Series([content.decode(errors="replace")]).str.contains(_WORTH_PARSING).item():
        return
    labelled: list[tuple[int, int, FormatLabel]] = []
    padded: list[tuple[int, int, str]] = []
    rows = columns = range(0)
    for element in _rows_and_columns(content, name):
        if element.tag == f"{_TABLE}table-column":
            columns = _next_span(columns, element, "columns")
            if element.get(f"{_TABLE}visibility") == "collapse" and not stored_values:
                sheet.hidden_columns.append(columns)
            continue
        rows, span = _next_span(rows, element, "rows"), range(0)
        for cell in (child for child in element if child.tag in _CELLS):
            span = _next_span(span, cell, "columns")
            _note_structure(sheet, cell, rows.start, span)
            if stored_values or (stored := cell.get(f"{_OFFICE}value")) is None:
                continue
            shown, places = _shown_text(cell), _places_in(sheet, rows, span)
            if label := _label_of(cell, stored, shown):
                labelled += [(*place, label) for place in places]
            elif _PADDED.fullmatch(shown) and shown.lstrip("0") == stored.lstrip("0"):
                padded += [(*place, shown) for place in places]
    sheet.set_labels(labelled)
    sheet.overwrite(pl.DataFrame(padded, REWRITTEN, orient="row"))


def _shown_text(cell: Element) -> str:
    """Return a cell's text as the sheet shows it."""
    return "".join(text for line in cell.iterfind("{*}p") for text in line.itertext()).strip()


def _places_in(sheet: Sheet, rows: range, columns: range) -> list[tuple[int, int]]:
    """Return the row and column of each cell in this range that lies within the sheet."""
    return [(row, at) for row in rows for at in columns if row < sheet.height and at < len(sheet.columns)]


def _note_structure(sheet: Sheet, cell: Element, row: int, columns: range) -> None:
    """Note a cell that is merged with others, or whose formula adds up its column."""
    height, width = (int(cell.get(f"{_TABLE}number-{kind}-spanned", 1)) for kind in ("rows", "columns"))
    if height > 1:
        sheet.merged.append(CellRange(row, columns.start, row + height, columns.start + width))
    if formula := cell.get(f"{_TABLE}formula"):
        # `of:=SUM([.B2:.B7];[.B9])` is `SUM(B2:B7,B9)`. A reference to another sheet keeps its dot, and is no sum.
        plain = re.sub(r"^[^=]*=|\[\.|(?<=:)\.|\]", "", formula).replace(";", ",")
        sheet.sums += filter(None, [sum_formula(plain, row, columns)])


def _label_of(cell: Element, stored: str, shown: str) -> FormatLabel | None:
    """Return the label that a number cell shows, if any."""
    places = len(fraction[1]) if (fraction := _FRACTION.search(shown)) else 0
    if side := _SIDE.search(shown):
        stands_for_minus = stored.startswith("-") and "-" not in shown
        return FormatLabel("side", side[1].title(), places, if_negative=side[1].title() if stands_for_minus else "")
    if cell.get(f"{_OFFICE}value-type") == "percentage":
        return FormatLabel("fraction", "%")
    currency = cell.get(f"{_OFFICE}currency")
    return FormatLabel("currency", currency, places) if currency else None


def _next_span(previous: range, element: Element, kind: str) -> range:
    """Return the `rows` or `columns` that an element stands for. One element may stand for many that are alike."""
    return range(previous.stop, previous.stop + int(element.get(f"{_TABLE}number-{kind}-repeated", 1)))


def _rows_and_columns(content: bytes, name: str) -> Iterator[Element]:
    """Yield the elements that describe one sheet's columns and rows, holding only one in memory at a time."""
    is_wanted = False
    for event, element in iterparse(BytesIO(content), ("start", "end")):
        if element.tag == f"{_TABLE}table":
            if is_wanted:
                return
            is_wanted = event == "start" and element.get(f"{_TABLE}name") == name
        elif event == "end" and element.tag in (f"{_TABLE}table-row", f"{_TABLE}table-column"):
            if is_wanted:
                yield element
            element.clear()
