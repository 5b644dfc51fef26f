"""Holds the sheets of a workbook that is written as markup: a web page, or Excel 2003 XML."""

from collections.abc import Sequence
from itertools import zip_longest

import polars as pl

from ingest import limits
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.workbook import Workbook

_CHUNK_CELLS = 200_000
_FEWEST_CHUNK_ROWS = 500


class SheetBuilder:
    """Gathers rows into columns, some at a time, so that few cells are Python objects at once."""

    def __init__(self, file_size: int) -> None:
        self.sheet = Sheet()
        self.height = self.width = 0
        self._file_size = file_size
        self._rows: list[Sequence[str | None]] = []
        self._frames: list[pl.DataFrame] = []
        self._characters = self._bytes = 0

    def add(self, row: Sequence[str | None]) -> None:
        """Add the next row."""
        self._rows.append(row)
        self.height += 1
        self._characters += sum(map(len, filter(None, row)))
        if len(row) > self.width:
            self.width = len(row)
            limits.COLUMNS.enforce(self.width)
        is_full = len(self._rows) >= max(_CHUNK_CELLS // max(self.width, 1), _FEWEST_CHUNK_ROWS)
        if is_full or self._characters > limits.CELL_SIZE.default:
            self._flush()

    def require_room(self, rows: int, columns: int) -> None:
        """Raise a Refusal if so many more rows would be too many. A span or a gap can ask for any number."""
        enforce_extent(self.height + rows, max(self.width, columns), self._file_size)

    def finish(self) -> Sheet:
        """Return the sheet."""
        self._flush()
        self.sheet.columns = pl.concat(self._frames, how="diagonal").get_columns() if self.width else []
        return self.sheet

    def _flush(self) -> None:
        """Turn the waiting rows into columns."""
        self.require_room(0, 1)
        columns = zip_longest(*(row or [None] for row in self._rows))
        frame = pl.DataFrame([pl.Series(str(place), cells, pl.String) for place, cells in enumerate(columns)])
        if frame.width:
            limits.CELL_SIZE.enforce(frame.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() or 0)
            self._frames.append(frame)
        self._bytes += int(frame.estimated_size())
        limits.WORKBOOK_SIZE.enforce(self._bytes)
        self._rows, self._characters = [], 0


class MarkupWorkbook(Workbook):
    """A workbook whose sheets have all been read."""

    def __init__(self, sheets: dict[str, Sheet], hidden: set[str], size: int) -> None:
        super().__init__(b"", size)
        self._read = sheets
        self.sheets = {name: name not in hidden for name in sheets}

    def has_data(self, name: str) -> bool:
        return any(column.count() for column in self._read[name].columns)

    def read(self, name: str) -> Sheet:
        return self._read[name]
