"""Holds one sheet in memory, as a column of text for each position."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from itertools import islice

import polars as pl
from python_calamine import CalamineSheet, CellError

from ingest import limits
from ingest.formats.excel.cell_text import places_of, texts_of
from ingest.formats.excel.format_labels import FormatLabel
from ingest.formats.serial_dates import EPOCH_1900
from ingest.layout.grid import SumFormula
from ingest.outline import CellRange

_CHUNK_CELLS = 200_000

ERROR, UNSAVED, HIDDEN, FOOTNOTE = "error", "unsaved", "hidden", "footnote"
LABELLED = pl.Schema({"row": pl.Int64(), "column": pl.Int64(), "label": pl.Int64()})
REWRITTEN = pl.Schema({"row": pl.Int64(), "column": pl.Int64(), "text": pl.String()})
MARKS = pl.Schema({"row": pl.Int64(), "column": pl.Int64(), "mark": pl.String()})


@dataclass
class Sheet:
    """A sheet's cells as text, with what was noticed about them. Rows and columns count from 0, at A1."""

    columns: list[pl.Series] = field(default_factory=list)
    marks: pl.DataFrame = field(default_factory=MARKS.to_frame)
    """The cells and rows that deserve a notice."""
    last_fractions: dict[int, int] = field(default_factory=dict)
    """By column, the last row whose number cell needs a decimal point."""
    times: dict[int, list[int]] = field(default_factory=dict)
    """By column, the rows that calamine gives as a time of day. Only xls and xlsb need them all."""
    negative_dates: dict[int, int] = field(default_factory=dict)
    """By row, the column of a date or time below zero that could not be read."""
    with_numbers: set[int] = field(default_factory=set)
    """The columns that have a number cell."""
    with_dates: set[int] = field(default_factory=set)
    """The columns that have a date cell."""
    epoch: datetime = EPOCH_1900
    """The day from which the workbook counts the serial numbers of its dates."""
    labels: list[FormatLabel] = field(default_factory=list)
    labelled: pl.DataFrame = field(default_factory=LABELLED.to_frame)
    """The number cells whose format shows a label, each with that label's index in `labels`."""
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[CellRange] = field(default_factory=list)
    """The merged ranges. Only the first cell of each has its value."""
    sums: list[SumFormula] = field(default_factory=list)
    """The formulas that add up their own column."""

    @property
    def height(self) -> int:
        """Return the number of rows."""
        return len(self.columns[0]) if self.columns else 0

    @property
    def frame(self) -> pl.DataFrame:
        """Return the cells as a frame, whose columns are named by their positions."""
        return pl.DataFrame({str(position): column for position, column in enumerate(self.columns)})

    def take_in(self, position: int, rows: Sequence[int], values: Sequence[object]) -> pl.Series:
        """Note what calamine's values for these rows of a column show, and return their text."""
        kinds = set(map(type, values))
        texts = texts_of(values, kinds)
        if float in kinds and (last := _last_fraction(values, texts)) is not None:
            self.last_fractions[position] = max(rows[last], self.last_fractions.get(position, 0))
        if kinds & {int, float}:
            self.with_numbers.add(position)
        if kinds & {date, datetime}:
            self.with_dates.add(position)
        if time in kinds:
            self.times.setdefault(position, []).extend(rows[place] for place in places_of(time, values))
        if CellError in kinds:
            errors = pl.Series([rows[place] for place in places_of(CellError, values)])
            self.mark(ERROR, pl.select(row=errors, column=position))
        return texts

    def enforce_cell_size(self) -> None:
        """Raise a Refusal if a cell is past the limit."""
        limits.CELL_SIZE.enforce(self.frame.select(pl.max_horizontal(0, pl.all().str.len_bytes().max())).item())

    def overwrite(self, cells: pl.DataFrame) -> None:
        """Put each cell's `text` into the sheet at its row and column."""
        for (position,), some in cells.group_by("column"):
            self.columns[position] = self.columns[position].clone().scatter(some["row"], some["text"])

    def set_labels(self, cells: Iterable[tuple[int, int, FormatLabel]]) -> None:
        """Note the row and column of each number cell whose format shows a label, with that label."""
        indexes: dict[FormatLabel, int] = {}
        rows = [(row, column, indexes.setdefault(label, len(indexes))) for row, column, label in cells]
        self.labels, self.labelled = list(indexes), pl.DataFrame(rows, LABELLED, orient="row")

    def mark(self, mark: str, places: pl.DataFrame) -> None:
        """Note that the cells or rows at these places deserve a notice."""
        marked = places.select("row", "column", mark=pl.lit(mark)).cast(MARKS)
        self.marks = pl.concat([self.marks, marked]) if len(places) else self.marks


def sheet_of(source: CalamineSheet) -> Sheet:
    """Convert calamine's sheet to text."""
    sheet = Sheet()
    if source.start is None:
        return sheet
    left = source.start[1]
    pieces: list[list[pl.Series]] = [[] for _ in range(source.width)]
    height = 0
    for columns in _chunks(source):
        for position, (values, texts) in enumerate(zip(columns, pieces, strict=True), left):
            texts.append(sheet.take_in(position, range(height, height + len(values)), values))
        height += len(columns[0])
    margin = pl.repeat(None, height, dtype=pl.String, eager=True)
    sheet.columns = [margin] * left
    for texts in pieces:
        sheet.columns.append(pl.concat(texts, rechunk=True))
        texts.clear()  # Otherwise the whole sheet would be held twice.
    sheet.enforce_cell_size()
    return sheet


def _last_fraction(values: Sequence[object], texts: pl.Series) -> int | None:
    """Return the place of the last number with a fraction.

    A whole number says nothing of the decimal mark, since 89 may stand among text cells such as `6,45`.
    """
    places = texts.str.contains("[.e]").arg_true().reverse()
    return next((place for place in places if type(values[place]) is float), None)


def _chunks(source: CalamineSheet) -> Iterator[list[tuple[object, ...]]]:
    """Yield the columns of some rows at a time, so that few cells are Python objects at once.

    The rows start at row 1, and the columns at the first one used.
    """
    rows = source.iter_rows(preserve_errors=True, empty_as_none=True)
    while chunk := list(islice(rows, max(_CHUNK_CELLS // source.width, 500))):
        yield list(zip(*chunk, strict=True))
