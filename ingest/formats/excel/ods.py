"""Reads ods, of whose durations calamine converts only those that fit in a day."""

import re
from functools import cached_property
from io import BytesIO
from zipfile import ZipFile

from ingest.formats.excel.ods_formats import apply_formats
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.workbook import Workbook

_DURATION = re.compile(rb'time-value="((-?)PT(\d{2,})H(\d\d)M(\d\d(?:\.\d+)?)S)"')


class Ods(Workbook):
    """An OpenDocument spreadsheet."""

    def read(self, name: str) -> Sheet:
        """Return a whole sheet, with a duration such as `PT36H00M00S` written as `36:00:00`."""
        sheet = super().read(name)
        for position, column in enumerate(sheet.columns):
            if column.str.contains("^-?PT").any():
                sheet.columns[position] = column.replace(self._durations)
        apply_formats(sheet, self._content, name, stored_values=self.stored_values)
        return sheet

    @cached_property
    def _content(self) -> bytes:
        """Return the XML of all the sheets."""
        return ZipFile(BytesIO(self.data)).read("content.xml")

    @cached_property
    def _durations(self) -> dict[str, str]:
        """Return the text for each duration in the workbook, by how the file spells it."""
        found = _DURATION.finditer(self._content)
        return {each[1].decode(): each.expand(rb"\2\3:\4:\5").decode() for each in found}
