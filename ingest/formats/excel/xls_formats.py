"""Finds what an xls sheet's formatting says and calamine does not: labels, padding, raised digits and hidden columns.

xlrd reads these. It is many times slower than calamine, so it reads the cells only of a workbook that has any of them.
"""

import re
from collections.abc import Iterator, Mapping
from io import StringIO
from itertools import pairwise

import polars as pl
import xlrd

from ingest.formats.excel.format_labels import FormatLabel, label_of, padding_of, with_padding
from ingest.formats.excel.raised_text import read_raised
from ingest.formats.excel.sheet import FOOTNOTE, REWRITTEN, Sheet

# A ColInfo record: type, length, first and last column, width and style, then flags of which the lowest is "hidden".
_HIDDEN_COLUMN = re.compile(rb"\x7d\x00\x0c\x00.{8}[\x01\x03\x05\x07\x09\x0b\x0d\x0f]", re.DOTALL)
_SUPERSCRIPT = 1


def apply_formats(sheet: Sheet, data: bytes, name: str) -> None:
    """Add what the formatting says to a sheet that calamine has read from the same workbook."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
        )
        codes = _format_codes(book)
        labels = {style: label for style, code in codes.items() if (label := label_of(code))}
        paddings = {style: pattern for style, code in codes.items() if (pattern := padding_of(code))}
        raised_fonts = {index for index, font in enumerate(book.font_list) if font.escapement == _SUPERSCRIPT}
        if not (labels or paddings or raised_fonts or _HIDDEN_COLUMN.search(data)):
            return
        source = book.sheet_by_name(name)
    except Exception:  # noqa: BLE001  xlrd fails in many ways on irregular files whose values calamine has read well.
        return
    sheet.hidden_columns = [range(at, at + 1) for at, column in source.colinfo_map.items() if column.hidden]
    _label_and_pad_numbers(sheet, source, labels, paddings)
    _read_raised_digits(sheet, source, raised_fonts)


def _format_codes(book: xlrd.Book) -> dict[int, str]:
    """Return the code of each cell style's number format, such as `0.00`, by the style's index."""
    return {
        index: book.format_map[style.format_key].format_str or ""
        for index, style in enumerate(book.xf_list)
        if not style.is_style and style.format_key in book.format_map
    }


def _label_and_pad_numbers(
    sheet: Sheet, source: xlrd.sheet.Sheet, labels: Mapping[int, FormatLabel], paddings: Mapping[int, str]
) -> None:
    """Give each number the label and the leading zeros of its style."""
    numbers = list(_number_cells(source)) if labels or paddings else []
    sheet.set_labels((row, column, labels[style]) for row, column, style in numbers if style in labels)
    for pattern in set(paddings.values()):
        _pad(sheet, [(row, column) for row, column, style in numbers if paddings.get(style) == pattern], pattern)


def _number_cells(source: xlrd.sheet.Sheet) -> Iterator[tuple[int, int, int]]:
    """Yield the row, column and style of each cell that holds a number."""
    for row in range(source.nrows):
        for column, kind in enumerate(source.row_types(row)):
            if kind == xlrd.XL_CELL_NUMBER:
                yield row, column, source.cell_xf_index(row, column)


def _pad(sheet: Sheet, places: list[tuple[int, int]], pattern: str) -> None:
    """Write the whole numbers at these rows and columns with the zeros of the pattern."""
    stored = [(row, column, sheet.columns[column][row]) for row, column in places]
    cells = pl.DataFrame(stored, REWRITTEN, orient="row").filter(pl.col("text").str.contains("^[0-9]+$"))
    sheet.overwrite(cells.with_columns(with_padding(pattern, cells["text"])))


def _read_raised_digits(sheet: Sheet, source: xlrd.sheet.Sheet, raised_fonts: set[int]) -> None:
    """Correct the cells in which some characters have one of these fonts."""
    rewritten, footnotes = [], []
    for (row, column), font_changes in source.rich_text_runlist_map.items():
        stored = source.cell_value(row, column)
        first_font = source.book.xf_list[source.cell_xf_index(row, column)].font_index
        starts = [(0, first_font), *font_changes, (len(stored), None)]
        runs = [(stored[start:end], font in raised_fonts) for (start, font), (end, _) in pairwise(starts)]
        text, had_footnote = read_raised(runs)
        if text is not None:
            rewritten.append((row, column, text))
            footnotes.append(had_footnote)
    cells = pl.DataFrame(rewritten, REWRITTEN, orient="row")
    sheet.overwrite(cells)
    sheet.mark(FOOTNOTE, cells.filter(pl.Series(footnotes, dtype=pl.Boolean)))
