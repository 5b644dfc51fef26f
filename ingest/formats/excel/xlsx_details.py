"""Finds what an xlsx sheet's XML says and calamine does not: what is hidden, unsaved, altered or labelled."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Self
from xml.etree.ElementTree import Element

import numpy as np
import polars as pl

from ingest.formats.excel.cell_text import duration_text, from_days, leap_day_text
from ingest.formats.excel.format_labels import FormatLabel, label_of, padding_of, with_padding
from ingest.formats.excel.sheet import HIDDEN, UNSAVED, Sheet
from ingest.formats.excel.xlsx_markup import CELL, FORMULA, column_of, matches, with_positions
from ingest.formats.excel.xlsx_sums import sums_in
from ingest.formats.serial_dates import EPOCH_1900, EPOCH_1904, LEAP_DAY
from ingest.layout.grid import SumFormula
from ingest.outline import CellRange

_BUILT_IN = {str(each): "d" for each in (14, 15, 16, 17, 22)} | {str(each): "h" for each in (18, 19, 20, 21, 45, 47)}
_BUILT_IN |= {"5": "$0", "6": "$0", "7": "$0.00", "8": "$0.00", "42": "$0", "44": "$0.00", "9": "0%", "10": "0.00%"}
_DECORATION = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general', re.IGNORECASE)

_HIDDEN_ROW = r'<row r="[0-9]{1,9}"[^>]*\shidden="(?:1|true)"'
_UNSAVED = rf"{CELL}>\s*{FORMULA}(?:<v ?/>|<v></v>)?\s*</c>"
_HIDDEN_COLUMNS = r"""<col\s[^>]*(?:hidden=["'](?:1|true)|width=["']0(?:\.0+)?["'])[^>]*>"""
_WIDE_CELL = r'<c r="[A-Z]{2,3}[0-9]+"[^>]*>\s*<[fvi]'
_MERGED = re.compile(rb'<mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')

Formatter = Callable[[pl.Series], pl.Series]


@dataclass(frozen=True)
class NumberFormats:
    """The number formats that bear on what a value means. Each style is named by its index, as cells refer to it."""

    padded: dict[str, str]
    """The styles that pad with zeros, each with its pattern, such as `00000` or `000-00-0000`."""
    dates: list[str]
    clocks: list[str]
    """The styles that show a time without its day."""
    labels: dict[str, FormatLabel]
    """The styles that show a label beside the number, such as a currency."""
    epoch: datetime
    count: int
    """How many styles there are, with and without such a format."""

    @classmethod
    def of(cls, styles: Element, book: Element, *, stored_values: bool) -> Self:
        """Read the formats from the workbook's styles, and its calendar from its settings."""
        own = {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        codes = {**_BUILT_IN, **own}
        padded, dates, clocks, labels = {}, [], [], {}
        every_style = styles.findall("{*}cellXfs/{*}xf")
        for index, style in enumerate(every_style):
            sections = codes.get(style.get("numFmtId", ""), "")
            code = sections.partition(";")[0]
            letters = _DECORATION.sub("", code).lower()
            if pattern := padding_of(code, zeros_only=stored_values):
                padded[str(index)] = pattern
            elif re.search("[dy]|mmm", letters):
                dates.append(str(index))
            elif re.search("[hs]", letters):
                clocks.append(str(index))
            elif not stored_values and (label := label_of(sections)):
                labels[str(index)] = label
        is_1904 = any(each.get("date1904") in ("1", "true") for each in book.iterfind("{*}workbookPr"))
        return cls(padded, dates, clocks, labels, EPOCH_1904 if is_1904 else EPOCH_1900, len(every_style))

    @cached_property
    def label_indexes(self) -> dict[FormatLabel, int]:
        """Return each of the labels once, with its index."""
        return {label: index for index, label in enumerate(dict.fromkeys(self.labels.values()))}

    @cached_property
    def label_of_style(self) -> dict[str, int]:
        """Return the index of the label of each style that shows one."""
        return {style: self.label_indexes[label] for style, label in self.labels.items()}


class SheetDetails:
    """What has been found in a sheet's XML, to be applied to the sheet that calamine reads."""

    def __init__(self, styles: NumberFormats) -> None:
        self.height, self.width = 0, 1
        """How far the cells with a value reach. The width is exact only beyond column Z."""
        self._formatters = _formatters(styles)
        self._patterns = [_HIDDEN_ROW, _UNSAVED, *self._formatters]
        self._found: list[pl.Series] = []
        self._styles = styles
        self._labelled: list[pl.DataFrame] = []
        self._hidden_columns: list[range] = []
        self._merged: list[tuple[bytes, ...]] = []
        self._sums: list[SumFormula] = []

    def gather(self, piece: bytes, markup: pl.Series) -> None:
        """Search the next piece of the sheet's XML. `markup` is the same piece as a series."""
        self._found.append(matches(markup, "|".join(self._patterns)))
        if self._styles.labels:
            self._labelled.append(self._labelled_cells(markup))
        self._hidden_columns += map(_column_range, matches(markup, _HIDDEN_COLUMNS))
        if letters := matches(markup, _WIDE_CELL).str.slice(len('<c r="'), 3).unique().to_list():
            self.width = max(self.width, *(column_of(each.rstrip("0123456789")) + 1 for each in letters))
        last_value = max(piece.rfind(b"</v>"), piece.rfind(b"</is>"), 0)
        if row := re.compile(rb'<row r="(\d+)').match(piece, piece.rfind(b"<row ", 0, last_value)):
            self.height = max(self.height, int(row[1]))
        self._merged += _MERGED.findall(piece)
        self._sums += sums_in(markup)

    def _labelled_cells(self, markup: pl.Series) -> pl.DataFrame:
        """Return the row and column of each number cell whose format shows a label, with the index of that label."""
        indexes = self._styles.label_of_style
        found = matches(markup, rf'{CELL}\ss="0*(?:{"|".join(indexes)})"[^>]*>\s*<[fv]')
        cells = with_positions(found.filter(~found.str.contains(r'\st="[^n]')))
        style = pl.col("markup").str.extract(r'\ss="0*(\d+)"')
        return cells.select("row", "column", label=style.replace_strict(indexes, return_dtype=pl.Int64))

    def applied_to(self, sheet: Sheet) -> Sheet:
        """Correct the sheet's altered values, mark the cells that deserve a notice, and return it."""
        found = with_positions(pl.concat(self._found))
        markup = pl.col("markup").str
        sheet.mark(HIDDEN, found.filter(markup.starts_with("<row")))
        # A formula whose result is the empty text has been saved.
        sheet.mark(UNSAVED, found.filter(markup.contains(_UNSAVED), ~markup.contains(r't="str".*<v')))
        numbers = found.filter(~markup.contains(r'^[^>]*\st="[^n]'))
        for pattern, format_cells in self._formatters.items():
            cells = numbers.filter(markup.contains(pattern))
            sheet.overwrite(cells.with_columns(text=format_cells(cells["markup"].str.extract(r"<v>([^<]*)</v>$"))))
        sheet.epoch, sheet.hidden_columns = self._styles.epoch, self._hidden_columns
        if self._labelled:
            sheet.labels = list(self._styles.label_indexes)
            sheet.labelled = pl.concat([sheet.labelled, *self._labelled]).sort("row", maintain_order=True)
        sheet.sums = self._sums
        _clear_covered(sheet, self._merged)
        sheet.merged = [
            CellRange(int(top) - 1, column_of(left.decode()), int(bottom), column_of(right.decode()) + 1)
            for left, top, right, bottom in self._merged
        ]
        return sheet


def _column_range(tag: str) -> range:
    """Return the positions of the columns that a tag such as `<col min="2" max="3">` describes."""
    ends = dict(re.findall(r"""\s(min|max)=["'](\d{1,9})""", tag))
    return range(int(ends.get("min", 1)) - 1, int(ends.get("max", 0)))


def _formatters(styles: NumberFormats) -> dict[str, Formatter]:
    """Return how to write the stored value of each kind of cell that calamine alters, by its pattern.

    Later ones win.
    """

    def cells(value: str, among: Iterable[str] | None = None) -> str:
        style = "" if among is None else rf'\ss="(?:{"|".join(among)})"[^>]*'
        return rf"{CELL}{style}>\s*(?:{FORMULA})?<v>(?:{value})</v>"

    def date_text(span: timedelta) -> str:
        return (styles.epoch + span).isoformat().removesuffix("T00:00:00")

    # Other programs than Excel store whole numbers with more digits than a double holds.
    formatters: dict[str, Formatter] = {cells(r"-?[1-9][0-9]{15,}"): pl.Series.clone}
    if styles.dates:  # calamine gives a day before the epoch as a time.
        # 1 January 1904 is a day, whereas "0 January 1900" is what a time alone has.
        early = r"-[^<]+|0(?:\.[0-9]+)?" if styles.epoch.year == 1904 else "-[^<]+"
        formatters[cells(early, styles.dates)] = partial(from_days, date_text)
    if styles.dates and styles.epoch.year != 1904:
        formatters[cells(rf"{LEAP_DAY}(?:\.[0-9]+)?", styles.dates)] = partial(from_days, leap_day_text)
    if styles.clocks:  # It gives 36 hours as noon on 1 January 1900. A value of years is a date with its time on show.
        formatters[cells(r"-[^<]+|[1-9][0-9]{0,2}(?:\.[0-9]+)?", styles.clocks)] = partial(from_days, duration_text)
    for pattern in dict.fromkeys(styles.padded.values()):
        among = [style for style, each in styles.padded.items() if each == pattern]
        formatters[cells(r"[0-9]+(?:\.0)?", among)] = partial(with_padding, pattern)
    return formatters


def _clear_covered(sheet: Sheet, merged: list[tuple[bytes, ...]]) -> None:
    """Empty the cells that a merged range covers.

    Only its first cell is shown, but some programs leave values in the others.
    """
    if not merged or not sheet.columns:
        return
    covered = np.zeros((len(sheet.columns), sheet.height), bool)
    for left, top, right, bottom in merged:
        area = covered[column_of(left.decode()) : column_of(right.decode()) + 1, int(top) - 1 : int(bottom)]
        area[:] = True
        area[:1, :1] = False
    for position in np.flatnonzero(covered.any(axis=1)):
        sheet.columns[position] = sheet.columns[position].set(pl.Series(covered[position]), None)
