"""Finds the table in a sheet, and cuts it into blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Self

import polars as pl

from ingest.blocks import SAMPLE_BYTES, Block, Cells, Notice
from ingest.formats.excel.meanings import Meanings
from ingest.formats.excel.sheet import ERROR, FOOTNOTE, HIDDEN, UNSAVED, Sheet
from ingest.layout import HEAD_ROWS, DeclaredTable, Grid, GridSource, Layout, Survey, sections_of, survey, view_of
from ingest.layout.kinds import NUMBER, kind_of
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.outline import FileView, Section
from ingest.problems import Problem

_BLOCK_CELLS = 1_000_000

_NOTICES = {
    ERROR: Problem(
        "error-cells",
        "Cells with an error such as #DIV/0! are read as empty.",
        "To load their values, correct the formulas.",
    ),
    UNSAVED: Problem(
        "unsaved-formulas",
        "Formulas with no saved result are read as empty.",
        "Open the workbook in Excel and save it, so that they are calculated.",
    ),
    HIDDEN: Problem(
        "hidden-rows", "Rows that are hidden or filtered out are read too.", "Delete any that you do not want."
    ),
    FOOTNOTE: Problem("footnote-marks", "Superscript footnote marks next to numbers were left out."),
}
_MERGED_DOWN = Problem(
    "merged-labels", "A cell that is merged across several rows was copied into each of them.", setting="keep"
)
_NEGATIVE_DATE = Problem(
    "negative-date",
    "A date before Excel's first date, or a negative time, cannot be read from xls or xlsb.",
    "Save the workbook as xlsx.",
)


@dataclass(frozen=True)
class SheetTable:
    """The table that is read from a sheet, or from the first rows of one."""

    sheet: Sheet
    found: Survey
    is_whole: bool
    options: Options

    @classmethod
    def of(cls, sheet: Sheet, options: Options, declared: Sequence[DeclaredTable], *, is_whole: bool) -> Self:
        """Find the tables in a sheet, and choose one."""
        found = survey(GridSource.of(Grid(sheet.frame), sheet.sums), options, is_whole=is_whole, declared=declared)
        return cls(sheet, found, is_whole, options)

    @cached_property
    def _merged_labels(self) -> pl.DataFrame:
        """Return the row, column and text of each cell that a label above it is merged into.

        An amount is left in its first row, since copies would add to the column's sum.
        """
        layout, columns, end = self.layout, self.sheet.columns, min(self.found.table.found.bottom, self.sheet.height)
        tall = [
            area
            for area in self.sheet.merged
            if layout.top <= area.top < min(area.bottom, end) - 1 and area.left in layout.columns
        ]
        cells = [
            (row, area.left, text)
            for area in (tall if "merged-cells" not in self.options.keep else ())
            if (text := columns[area.left][area.top]) and self._is_label(text, area.left)
            for row in range(area.top + 1, min(area.bottom, end))
        ]
        return pl.DataFrame(cells, {"row": pl.Int64, "column": pl.Int64, "text": pl.String}, orient="row")

    def _is_label(self, text: str, position: int) -> bool:
        """Tell whether a cell says what its rows are about: it is no number, or it stands left of all text."""
        first_text = min(self.layout.text_columns, default=self.layout.columns.start + 1)
        return kind_of(text.strip()) != NUMBER or position < first_text

    def _with_merged_labels(self, cells: Cells, start: int) -> Cells:
        """Return a block in which each row has the labels that are merged down into it."""
        if self._merged_labels.is_empty():
            return cells
        rows = (cells.row_numbers() + (start - 1)).alias("row").to_frame().with_row_index("place")
        columns, notices = dict(cells.columns), list(cells.notices)
        for (position,), some in (
            rows.join(self._merged_labels, "row").sort("column", "row").group_by("column", maintain_order=True)
        ):
            each = self.layout.field(position)
            columns[each] = columns[each].clone().scatter(some["place"], some["text"])
            problem = replace(_MERGED_DOWN, row=some["row"][0] - start + 1, column=each.label)
            notices.append(Notice(problem, some.height, "merged-cells"))
        return replace(cells, columns=columns, notices=tuple(notices))

    @property
    def layout(self) -> Layout:
        """Return the table's header and columns."""
        return self.found.table.layout

    def view(self) -> FileView:
        """Return the sheet's rows with their roles."""
        return view_of(GridSource.of(Grid(self.sheet.frame)), self.found, is_whole=self.is_whole)

    def sections(self) -> tuple[Section, ...]:
        """Return the sections of the sheet's tables."""
        return sections_of(GridSource.of(Grid(self.sheet.frame)), self.found.tables)

    def sample(self) -> Cells:
        """Return the table's first rows."""
        return self._cells(self._meanings(), 0, self._sample_height())

    def blocks(self) -> Iterator[Block]:
        """Yield the blocks, of which the first has at least the sample's rows."""
        height, meanings = self.sheet.height, self._meanings()
        step = max(_BLOCK_CELLS // max(len(self.sheet.columns), 1), 1)
        for start, stop in pairwise([0, *range(max(step, self._sample_height()), height, step), height]):
            yield Block(partial(self._cells, meanings, start, stop), stop / max(height, 1))

    def _sample_height(self) -> int:
        """Return how many of the sheet's rows make the sample."""
        frame = self.sheet.frame
        filled = _filled_rows(frame)
        fitting = SAMPLE_BYTES * len(filled) // max(int(frame.estimated_size()), 1)
        filled = filled.filter(filled >= self.layout.start)
        rows = max(min((self.options.sample_rows or DEFAULT_SAMPLE_ROWS) + 1, fitting), HEAD_ROWS)
        height: int = filled[rows - 1] + 1 if rows < len(filled) else frame.height
        return height

    def _meanings(self) -> Meanings:
        """Return what the table's columns mean beyond their stored values."""
        fields = {position: self.layout.field(position) for position in self.layout.columns}
        rows = range(self.layout.top, min(self.found.table.found.end, self.sheet.height))
        return Meanings.of(self.sheet, fields, rows, self.options)

    def _cells(self, meanings: Meanings, start: int, stop: int) -> Cells:
        """Return the table's rows between these rows of the sheet."""
        sheet, bounds = self.sheet, self.layout.bounds
        last = self.is_whole and stop == sheet.height
        faults = {
            row - start: replace(_NEGATIVE_DATE, column=self.layout.field(position).label)
            for row, position in sheet.negative_dates.items()
            if start <= row < stop and (bounds is None or position in bounds)
        }
        cells = self.found.table.cells(Grid(sheet.frame[start:stop], faults), start)
        cells = self._with_merged_labels(cells, start)
        rows = cells.row_numbers() + start - 1
        first_row = rows[0] if len(rows) else start
        keys = {field.key for field in cells.columns}
        numbers = {
            self.layout.field(position).key for position, row in sheet.last_fractions.items() if row >= first_row
        }
        # A row of nothing but errors is empty, and may lie past the last value.
        in_block = pl.col("row").is_between(start, 2**62 if last else stop, closed="left")
        in_table = pl.col("row") < self.found.table.found.end
        if bounds is not None:
            in_table &= pl.col("column").is_between(bounds.start, bounds.stop, closed="left").fill_null(True)
        marks = sheet.marks.filter(in_block, in_table, (pl.col("mark") != HIDDEN) | pl.col("row").is_in(rows.implode()))
        notices = (*cells.notices, *self._notices(marks, start))
        return meanings.applied_to(replace(cells, numbers=frozenset(numbers & keys), notices=notices), start)

    def _notices(self, marks: pl.DataFrame, start: int) -> Iterator[Notice]:
        """Yield a notice for each kind of mark in each column."""
        counted = marks.group_by("mark", "column").agg(pl.min("row"), pl.len()).sort("row", "column", "mark")
        for mark, position, row, count in counted.iter_rows():
            column = None if position is None else self.layout.field(position).label
            yield Notice(replace(_NOTICES[mark], row=row - start + 1, column=column), count)


def _filled_rows(frame: pl.DataFrame) -> pl.Series:
    """Return the indexes of the rows that have any value."""
    return frame.select(pl.any_horizontal(False, pl.all().is_not_null())).to_series().arg_true().cast(pl.Int64)
