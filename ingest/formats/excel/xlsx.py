"""Reads xlsx and xlsm with calamine, and searches their XML for what calamine leaves out."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from io import BytesIO
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from ingest.formats.excel.raised_text import raised_shared_strings
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.workbook import Workbook
from ingest.formats.excel.xlsx_details import NumberFormats, SheetDetails
from ingest.formats.excel.xlsx_markup import as_series, pieces_of
from ingest.formats.excel.xlsx_misleading import MisleadingCells
from ingest.layout import DeclaredTable
from ingest.outline import CellRange

_PIECE_BYTES = 3 * 1024 * 1024
_VALUE = re.compile(rb"<(?:v|t|t [^>]*)>[^<]")
_NOT_NEEDED = re.compile(r"/(worksheets|media|drawings|embeddings|pivotcache|externallinks|model)/|calcchain|\.bin$")


class Xlsx(Workbook):
    """An xlsx or xlsm workbook. `parts` are the names in its zip, by their plain lower-case spelling."""

    def __init__(self, data: bytes, size: int, parts: dict[str, str], *, stored_values: bool = False) -> None:
        """Find each sheet's part in the zip."""
        super().__init__(data, size, stored_values=stored_values)
        self._archive, self._parts = ZipFile(BytesIO(data)), parts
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
        return self._read(name, self.data, self._pieces(name, _PIECE_BYTES))

    def read_start(self, name: str) -> Sheet | None:
        """Return the first rows of a long sheet. calamine reads a sheet whole, so it is given a copy of the workbook in
        which this one ends early.
        """
        part, _ = self._sheets[name]
        if self._archive.getinfo(part).file_size < 2 * _PIECE_BYTES:
            return None
        start = next(self._pieces(name, _PIECE_BYTES))
        if b"</sheetData>" in start or not _VALUE.search(start):
            return None
        copy = BytesIO()
        with ZipFile(copy, "w") as shortened:
            for plain, other in self._parts.items():
                if other == part:
                    shortened.writestr(part, start + b"</sheetData></worksheet>")
                else:
                    shortened.writestr(other, b"" if _NOT_NEEDED.search(plain) else self._archive.read(other))
        return self._read(name, copy.getvalue(), [start])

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

    def _read(self, name: str, data: bytes, pieces: Iterable[bytes]) -> Sheet:
        """Read a sheet with calamine, and correct it by the details in these pieces of its XML."""
        details = SheetDetails(self._styles)
        misleading = None if self.stored_values else MisleadingCells(self._raised, self._asks_to_be_calculated)
        for piece in pieces:
            markup = as_series(piece)
            details.gather(piece, markup)
            if misleading:
                misleading.gather(markup)
        enforce_extent(details.height, details.width, self.size)
        sheet = Workbook(data, self.size).read(name)
        return details.applied_to(misleading.applied_to(sheet) if misleading else sheet)

    @property
    def _asks_to_be_calculated(self) -> bool:
        """Tell whether the program that wrote the workbook left its formulas to be calculated when it is opened."""
        return any(each.get("fullCalcOnLoad") in ("1", "true") for each in self._book.iterfind("{*}calcPr"))

    @cached_property
    def _raised(self) -> dict[str, str]:
        """Return the XML of each shared string that has raised characters, by its index."""
        part = self._parts.get("xl/sharedstrings.xml")
        return raised_shared_strings(self._archive.read(part)) if part else {}

    @cached_property
    def _styles(self) -> NumberFormats:
        """Return the workbook's number formats."""
        styles = self._xml("xl/styles.xml") if "xl/styles.xml" in self._parts else Element("none")
        return NumberFormats.of(styles, self._book, stored_values=self.stored_values)

    def _pieces(self, name: str, size: int) -> Iterator[bytes]:
        """Yield a sheet's XML in pieces of about `size` bytes."""
        with self._archive.open(self._sheets[name][0]) as markup:
            yield from pieces_of(markup, size)

    def _xml(self, part: str) -> Element:
        """Parse one small part of the workbook."""
        return fromstring(self._archive.read(self._parts[part]).strip())
