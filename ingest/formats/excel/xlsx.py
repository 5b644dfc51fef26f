"""Reads xlsx and xlsm with calamine, and searches their XML for what calamine leaves out."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

import numpy as np
import polars as pl
from python_calamine import CalamineWorkbook

from ingest.formats.excel.overflow import KeptBytes
from ingest.formats.excel.raised_text import raised_shared_strings
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.workbook import Workbook
from ingest.formats.excel.xlsx_details import NumberFormats, SheetDetails
from ingest.formats.excel.xlsx_huge_dates import styles_of_huge_numbers, with_huge_numbers_unstyled
from ingest.formats.excel.xlsx_markup import as_series, cut_after, with_addresses, without_cdata
from ingest.formats.excel.xlsx_misleading import MisleadingCells
from ingest.formats.excel.xlsx_pieces import sheet_from_pieces
from ingest.formats.excel.xlsx_plain import Shared
from ingest.formats.excel.xlsx_strings import plain_strings
from ingest.formats.excel.xlsx_tags import Unusual
from ingest.layout import DeclaredTable
from ingest.outline import CellRange

_START_BYTES = 3 * 1024 * 1024
_PIECE_BYTES = 5 * 1024 * 1024
_SHORT_SHEET_BYTES = 512 * 1024
"""Below this size of its XML, calamine reads a sheet as quickly as the shortcut for plain cells does."""
SHARED_STRINGS = "xl/sharedstrings.xml"
_VALUE = re.compile(rb"<(?:v|t|t [^>]*)>(?:[^<]|<!\[CDATA)")
_SHARED_TEXT = re.compile(rb"""["']s["']""")
_NOT_NEEDED = re.compile(r"/(worksheets|media|drawings|embeddings|pivotcache|externallinks|model)/|calcchain|\.bin$")


@dataclass(frozen=True)
class _Corrections:
    """All that is gathered from a sheet's XML beside its values."""

    details: SheetDetails
    misleading: MisleadingCells | None

    def gather(self, piece: bytes) -> None:
        """Search the next piece of the XML."""
        markup = as_series(piece)
        self.details.gather(piece, markup)
        if self.misleading:
            self.misleading.gather(markup)

    def applied_to(self, sheet: Sheet) -> Sheet:
        """Correct the sheet, and return it."""
        return self.details.applied_to(self.misleading.applied_to(sheet) if self.misleading else sheet)


class Xlsx(Workbook):
    """An xlsx or xlsm workbook. `parts` are the names in its zip, by their plain lower-case spelling."""

    def __init__(
        self, data: bytes, size: int, parts: dict[str, str], strings: bytes, *, stored_values: bool = False
    ) -> None:
        """Find each sheet's part in the zip. `strings` is the XML of the shared strings."""
        super().__init__(b"", size, stored_values=stored_values)  # A large file is not held in memory.
        self._file = KeptBytes(data)
        self._archive, self._parts = ZipFile(self._file.open()), parts
        self._raised = {} if stored_values else raised_shared_strings(strings)
        """The XML of each shared string that has raised characters, by its index."""
        self._strings = plain_strings(strings if size >= _SHORT_SHEET_BYTES else b"")
        self._book = self._xml("xl/workbook.xml")
        targets = {
            link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", "")))[1:].lower()
            for link in self._xml("xl/_rels/workbook.xml.rels")
            if link.get("Type", "").endswith("/worksheet")
        }
        self._sheets = {
            sheet.get("name", ""): (parts.get(targets[link]) or parts[targets[link][3:]], sheet.get("state", "visible"))
            for sheet in self._book.iterfind("{*}sheets/{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and link in targets
        }

    @cached_property
    def sheets(self) -> dict[str, bool]:
        """Return whether each sheet is visible, by name."""
        return {name: state == "visible" for name, (_, state) in self._sheets.items()}

    def has_data(self, name: str) -> bool:
        """Tell whether a sheet has any cell with a value, reading only as far as the first."""
        return any(map(_VALUE.search, self._pieces(name, 64 * 1024)))

    def read(self, name: str) -> Sheet:
        """Return a whole sheet as text."""
        return self._read(name, lambda: self._file.open().read(), lambda: self._pieces(name, _PIECE_BYTES))

    def read_start(self, name: str) -> Sheet | None:
        """Return the first rows of a long sheet, by reading it as if it ended early."""
        part, _ = self._sheets[name]
        if self._archive.getinfo(part).file_size < 2 * _START_BYTES:
            return None
        start = next(self._pieces(name, _START_BYTES))
        if b"</sheetData>" in start or not _VALUE.search(start):
            return None
        start += b"</sheetData></worksheet>"
        return self._read(name, lambda: self._copy_with(name, start), lambda: iter([start]))

    def declared_tables(self, name: str) -> list[DeclaredTable]:
        """Return the sheet's Excel Tables."""
        folder, file = posixpath.split(self._sheets[name][0].lower().replace("\\", "/"))
        links = f"{folder}/_rels/{file}.rels"
        parts = (
            posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))[1:].lower()
            for link in (self._xml(links) if links in self._parts else ())
            if link.get("Type", "").endswith("/table")
        )
        return [
            DeclaredTable(area, table.get("headerRowCount") != "0", int(table.get("totalsRowCount") == "1"))
            for table in (self._xml(part) for part in parts if part in self._parts)
            if (area := CellRange.parse(table.get("ref", "")))
        ]

    def _read(self, name: str, data: Callable[[], bytes], pieces: Callable[[], Iterator[bytes]]) -> Sheet:
        """Read a sheet from these pieces of its XML if it can be, and else with calamine from the workbook's `data`."""
        if self._archive.getinfo(self._sheets[name][0]).file_size >= _SHORT_SHEET_BYTES:
            shared, read_cells = self._shared(name), partial(self._read_cells, name)
            for attempt in (pieces(), with_addresses(pieces())):  # Nearly every program writes the addresses itself.
                with suppress(Unusual):
                    corrections = self._corrections()
                    sheet = sheet_from_pieces(attempt, shared, self.size, read_cells, corrections.gather)
                    return corrections.applied_to(sheet)
        corrections, styles, has_cdata = self._corrections(), set(), False
        for written in with_addresses(pieces()):
            corrections.gather(piece := without_cdata(written))
            styles |= styles_of_huge_numbers(as_series(piece))
            has_cdata |= piece != written
        enforce_extent(corrections.details.height, corrections.details.width, self.size)
        has_huge_dates = styles and not styles.isdisjoint(np.flatnonzero(~self._shared(name).shows_number))
        if has_cdata or has_huge_dates:
            markup = b"".join(map(without_cdata, with_addresses(pieces())))
            if has_huge_dates:
                markup = with_huge_numbers_unstyled(as_series(markup)).item().encode()
            data = partial(self._copy_with, name, markup)
        return corrections.applied_to(Workbook(data(), self.size).read(name))

    def _corrections(self) -> _Corrections:
        misleading = None if self.stored_values else MisleadingCells(self._raised, self._asks_to_be_calculated)
        return _Corrections(SheetDetails(self._styles), misleading)

    def _shared(self, name: str) -> Shared:
        """Return what a sheet's cells refer to. calamine is asked which styles make a number a date."""
        formats = self._styles
        styles = [*map(str, range(formats.count)), ""]
        cells = [(style and f' s="{style}"') + "><v>40000.5</v></c>" for style in styles]
        values = self._read_cells(name, pl.Series(cells))
        is_number, is_moment, is_duration = (
            np.array([type(value) is kind for value in values]) for kind in (float, datetime, timedelta)
        )
        # The corrections must also see a style that they take for a date or a time, and calamine does not.
        is_disputed = (np.isin(styles, formats.dates) & ~is_moment) | (np.isin(styles, formats.clocks) & is_number)
        adds_meaning = np.isin(styles, list(formats.padded)) | is_disputed
        labels = np.array([formats.label_of_style.get(style, -1) for style in styles])
        return Shared(self._strings, is_number, is_moment, is_duration, adds_meaning, labels, formats.epoch)

    def _read_cells(self, name: str, cells: pl.Series) -> Sequence[object]:
        """Return calamine's value for each cell, from the cell's XML after its address."""
        row, cells = pl.int_range(1, pl.len() + 1), with_huge_numbers_unstyled(cells)
        rows = cells.to_frame("cell").select(pl.format('<row><c r="A{}"{}</row>', row, "cell").str.join("")).item()
        markup = f"<worksheet><sheetData>{rows}</sheetData></worksheet>".encode()
        book = CalamineWorkbook.from_filelike(BytesIO(self._copy_with(name, markup)))
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        values = [
            value for (value,) in sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        ]
        return values + [None] * (len(cells) - len(values))

    def _copy_with(self, name: str, markup: bytes) -> bytes:
        """Return a copy of the workbook in which a sheet has this XML, without the parts that it does not need."""
        copy, has_shared_text = BytesIO(), _SHARED_TEXT.search(markup)
        with ZipFile(copy, "w") as shortened:
            for plain, part in self._parts.items():
                if part == self._sheets[name][0]:
                    shortened.writestr(part, markup)
                elif plain != SHARED_STRINGS or has_shared_text:
                    shortened.writestr(part, b"" if _NOT_NEEDED.search(plain) else self._archive.read(part))
        return copy.getvalue()

    @property
    def _asks_to_be_calculated(self) -> bool:
        """Tell whether the program that wrote the workbook left its formulas to be calculated when it is opened."""
        return any(each.get("fullCalcOnLoad") in ("1", "true") for each in self._book.iterfind("{*}calcPr"))

    @cached_property
    def _styles(self) -> NumberFormats:
        """Return the workbook's number formats."""
        styles = self._xml("xl/styles.xml") if "xl/styles.xml" in self._parts else Element("none")
        return NumberFormats.of(styles, self._book, stored_values=self.stored_values)

    def _pieces(self, name: str, size: int) -> Iterator[bytes]:
        """Yield a sheet's XML in pieces of about `size` bytes."""
        with self._archive.open(self._sheets[name][0]) as markup:
            yield from cut_after(b"row", markup, size)

    def _xml(self, part: str) -> Element:
        """Parse one small part of the workbook."""
        return fromstring(self._archive.read(self._parts[part]).strip())
