"""Finds the table in a sheet, and cuts it into blocks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Self

import polars as pl

from ingest.blocks import SAMPLE_BYTES, Block, Cells, Notice
from ingest.formats.excel.meanings import Meanings
from ingest.formats.excel.sheet import ERROR, FOOTNOTE, HIDDEN, UNSAVED, Sheet
from ingest.layout import TAIL_ROWS, Grid, Layout, find_layout
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Problem

_BLOCK_CELLS = 1_000_000
_LAYOUT_ROWS = 200

_NOTICES = {
    ERROR: Problem("error-cells", "Cells with an error such as #DIV/0! are NULL.", "Mend their formulas to keep them."),
    UNSAVED: Problem(
        "unsaved-formulas", "Formulas with no saved value are NULL.", "Open the workbook and save it to work them out."
    ),
    HIDDEN: Problem(
        "hidden-rows", "Rows that are hidden or filtered out are read too.", "Delete any that you do not want."
    ),
    FOOTNOTE: Problem("footnote-marks", "Raised footnote marks are left out of the numbers that they stand beside."),
}
_NEGATIVE_DATE = Problem(
    "negative-date",
    "A day before the workbook's calendar begins, or a negative time, cannot be read from xls or xlsb.",
    "Save the workbook as xlsx.",
)


@dataclass(frozen=True)
class SheetTable:
    """Where the table lies in a sheet, and how many of the sheet's rows make the sample."""

    layout: Layout
    sample_height: int
    notices: tuple[Notice, ...]
    """The notices about the whole workbook, which go with the first block."""
    options: Options

    @classmethod
    def of(cls, sheet: Sheet, options: Options, *, notices: tuple[Notice, ...]) -> Self:
        """Find the table in a sheet, or in the first rows of one."""
        frame = sheet.frame
        filled = _filled_rows(frame)
        filled = filled.filter(filled >= (options.skip_rows or 0))
        fitting = SAMPLE_BYTES * len(filled) // max(int(frame.estimated_size()), 1)
        rows = max(min((options.sample_rows or DEFAULT_SAMPLE_ROWS) + 1, fitting), _LAYOUT_ROWS)
        height = filled[rows - 1] + 1 if rows + TAIL_ROWS < len(filled) else frame.height
        layout = find_layout(Grid(frame.head(height)), options)
        return cls(layout, height, notices, options)

    def sample(self, sheet: Sheet, *, whole: bool) -> Cells:
        """Return the table's first rows. `whole` says whether `sheet` has all its rows."""
        grid = Grid(sheet.frame)
        meanings = self._meanings(sheet, self.layout.end(grid, grid.empty_rows(), first=True))
        return self._cells(sheet, meanings, 0, self.sample_height, last=whole and self.sample_height == sheet.height)

    def blocks(self, sheet: Sheet) -> Iterator[Block]:
        """Yield the blocks. The last has the table's last rows, where a total may be, and all of any second table."""
        grid = Grid(sheet.frame)
        end = self.layout.end(grid, grid.empty_rows(), first=True)
        tail = _filled_rows(grid.frame[:end]).tail(TAIL_ROWS)
        step = max(_BLOCK_CELLS // max(len(sheet.columns), 1), 1)
        cuts = range(max(step, self.sample_height), tail[0] + 1 if len(tail) else 0, step)
        meanings = self._meanings(sheet, end)
        for start, stop in pairwise([0, *cuts, sheet.height]):
            yield Block(
                partial(self._cells, sheet, meanings, start, stop, last=stop == sheet.height),
                stop / max(sheet.height, 1),
            )

    def _meanings(self, sheet: Sheet, end: int | None) -> Meanings:
        """Return what the table's columns mean beyond their stored values. `end` is the row at which it ends early."""
        fields = {position: self.layout.field(position) for position in self.layout.columns}
        return Meanings.of(sheet, fields, range(self.layout.top, end or sheet.height), self.options)

    def _cells(self, sheet: Sheet, meanings: Meanings, start: int, stop: int, *, last: bool) -> Cells:
        """Return the table's rows between these rows of the sheet."""
        frame = sheet.frame
        earlier = [Grid(frame.head(start))] if start else []
        faults = {
            row - start: replace(_NEGATIVE_DATE, column=self.layout.field(position).header)
            for row, position in sheet.negative_dates.items()
            if start <= row < stop
        }
        cells = self.layout.cells(Grid(frame[start:stop], faults), first=not start, last=last, earlier=earlier.copy)
        rows = cells.row_numbers() + start - 1
        first_row = rows[0] if len(rows) else start
        keys = {field.key for field in cells.columns}
        numbers = {
            self.layout.field(position).key for position, row in sheet.last_fractions.items() if row >= first_row
        }
        # A row of nothing but errors is empty, and may lie past the last value.
        in_block = pl.col("row").is_between(start, 2**62 if last else stop, closed="left")
        marks = sheet.marks.filter(in_block, (pl.col("mark") != HIDDEN) | pl.col("row").is_in(rows.implode()))
        notices = (*(() if start else self.notices), *cells.notices, *self._notices(marks, start))
        return meanings.applied_to(replace(cells, numbers=frozenset(numbers & keys), notices=notices), start)

    def _notices(self, marks: pl.DataFrame, start: int) -> Iterator[Notice]:
        """Yield a notice for each kind of mark in each column."""
        counted = marks.group_by("mark", "column").agg(pl.min("row"), pl.len()).sort("row", "column", "mark")
        for mark, position, row, count in counted.iter_rows():
            column = None if position is None else self.layout.field(position).header
            yield Notice(replace(_NOTICES[mark], row=row - start + 1, column=column), count)


def _filled_rows(frame: pl.DataFrame) -> pl.Series:
    """Return the indexes of the rows that have any value."""
    return frame.select(pl.any_horizontal(False, pl.all().is_not_null())).to_series().arg_true().cast(pl.Int64)
