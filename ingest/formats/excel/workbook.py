"""Reads a workbook of any kind with calamine."""

from functools import cached_property
from io import BytesIO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ingest import limits
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import Sheet, sheet_of
from ingest.layout import DeclaredTable
from ingest.outline import CellRange


class Workbook:
    """A workbook as calamine reads it. Each subclass restores what calamine loses of one kind."""

    def __init__(self, data: bytes, size: int, *, stored_values: bool = False) -> None:
        self.data = data
        self.stored_values = stored_values
        """Whether to ignore what the cells' formats add to their stored values."""
        self.size = size
        """The number of bytes in the unpacked workbook."""

    @cached_property
    def sheets(self) -> dict[str, bool]:
        """Return whether each sheet is visible, by name. Charts are left out."""
        return {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in self._opened.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }

    @property
    def lists_merged_cells(self) -> bool:
        """Tell whether calamine is to read the merged ranges. It cannot for ods, and those of xlsx are in its XML."""
        return False

    def has_data(self, name: str) -> bool:
        """Tell whether a sheet has any cell with a value."""
        return self._source(name).start is not None

    def read(self, name: str) -> Sheet:
        """Return a whole sheet as text."""
        source = self._source(name)
        last_row, last_column = source.end or (0, 0)
        enforce_extent(last_row + 1, last_column + 1, self.size)
        limits.COLUMNS.enforce(source.width)
        sheet = sheet_of(source)
        if self.lists_merged_cells:
            merged = source.merged_cell_ranges
            sheet.merged = [CellRange(top, left, bottom + 1, right + 1) for (top, left), (bottom, right) in merged]
        return sheet

    def read_start(self, name: str) -> Sheet | None:
        """Return the first rows of a long sheet, or None unless that is quicker than reading all of it."""
        return None

    def declared_tables(self, name: str) -> list[DeclaredTable]:
        """Return the tables that the workbook declares on a sheet."""
        return []

    @cached_property
    def _opened(self) -> CalamineWorkbook:
        """Return calamine's workbook, which is opened once."""
        return CalamineWorkbook.from_filelike(BytesIO(self.data))

    def _source(self, name: str) -> CalamineSheet:
        """Return calamine's sheet of this name."""
        return self._opened.get_sheet_by_name(name, load_merged_cells=self.lists_merged_cells)
