"""Reads JSON records that are arrays, such as `[["id", "city"], [1, "Oslo"]]`, like rows of delimited text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

import numpy as np
import polars as pl

from ingest import limits
from ingest.blocks import Cells, Reject
from ingest.formats.json import values
from ingest.formats.json.batches import FIRST_ROWS, RecordBatch, batches_of
from ingest.formats.json.document import RecordSource
from ingest.formats.json.punctuation import Punctuation
from ingest.formats.json.spans import Integers
from ingest.formats.records import block_rows
from ingest.layout import ChosenTable, Grid, GridSource, NeedsSurvey, survey
from ingest.layout.grid import Piece
from ingest.options import Options
from ingest.problems import Problem

_NOT_AN_ARRAY = Problem("not-an-array", "The record is not an array, as the others are.", "Correct or remove it.")


@dataclass(frozen=True)
class ArrayRows:
    """Turns batches of arrays into cells, leaving out the header and whatever else the layout skips."""

    records: RecordSource
    most_rows: int
    table: ChosenTable
    starts: tuple[int, ...] | None
    """The index of each batch's first row, if the whole file has been surveyed."""
    is_plain: bool
    least_rows = FIRST_ROWS

    def cells(self, batch: RecordBatch, number: int, last: bool) -> Cells:
        """Return the table's rows in batch `number`, or raise NeedsSurvey."""
        if self.starts is not None:
            return _cells(batch, self.table, partial(self.table.cells, start=self.starts[number]))
        if not self.is_plain:
            raise NeedsSurvey
        following = None if last else partial(Grid, pl.DataFrame())
        return _cells(batch, self.table, partial(self.table.plain_cells, first=not number, following=following))


def open_arrays(
    records: RecordSource, sample: RecordBatch, options: Options, *, whole: bool, width: int, surveyed: bool
) -> tuple[ArrayRows, Cells]:
    """Find the table, and return the reader of later batches and the sample's cells."""
    grid = _grid(*_split(sample))
    most_rows = block_rows(max(width, grid.frame.width))

    def batches() -> Iterator[RecordBatch]:
        found = batches_of(records.runs(records.start()), most_rows=most_rows, least_rows=FIRST_ROWS)
        return (batch for batch, _ in found)

    def pieces() -> Iterator[Piece]:
        return (partial(_piece, _grid(*_split(batch))) for batch in batches())

    source = GridSource(pieces) if surveyed and not whole else GridSource.of(grid)
    found = survey(source, options, is_whole=whole or surveyed)
    starts = tuple(accumulate((batch.span for batch in batches()), initial=0)) if whole or surveyed else None
    cells = _cells(sample, found.table, partial(found.table.cells, start=0))
    return ArrayRows(records, most_rows, found.table, starts, found.is_plain), cells


def _piece(grid: Grid, width: int) -> Grid:
    """Return the grid with at least so many columns, since a batch has only those that its own arrays fill."""
    missing = range(grid.frame.width, width)
    return replace(grid, frame=grid.frame.with_columns(pl.lit(None, pl.String).alias(str(place)) for place in missing))


def _cells(batch: RecordBatch, table: ChosenTable, cut: Callable[[Grid], Cells]) -> Cells:
    """Return the rows that `cut` takes from a batch."""
    columns, rejects = _split(batch)
    cells = cut(_piece(_grid(columns, rejects), table.layout.width))
    numbers = {table.layout.field(place).key for place, column in enumerate(columns) if column.has_numbers}
    return replace(cells, numbers=frozenset(numbers & {field.key for field in cells.columns}))


def _grid(columns: list[values.JsonColumn], rejects: tuple[Reject, ...]) -> Grid:
    """Return the columns and the rejected records as a grid, which is what a layout reads."""
    frame = pl.DataFrame({str(place): column.text for place, column in enumerate(columns)})
    texts = {reject.row - 1: reject.text for reject in rejects}
    return Grid(
        frame, faults={reject.row - 1: reject.problem for reject in rejects}, text=lambda index: texts.get(index, "")
    )


def _split(batch: RecordBatch) -> tuple[list[values.JsonColumn], tuple[Reject, ...]]:
    """Return a column for each position in the arrays, and the records that are rejected."""
    punctuation = Punctuation.of(batch.array, depth=2)
    if faults := dict.fromkeys(punctuation.elements_without("["), _NOT_AN_ARRAY):
        punctuation = Punctuation.of(values.array_without(batch.array, faults), depth=2)
    # Besides the commas between its items, an array has two brackets and is followed by a divider.
    limits.COLUMNS.enforce(int(np.diff(punctuation.dividers).max(initial=0)) - 2)
    before = _before_items(punctuation)
    counts = punctuation.count_by_element(before)
    width = int(counts.max(initial=1))
    batch.require_room(width)
    numbers, rejects = batch.without(faults)
    firsts = (np.cumsum(counts) - counts).astype(np.uint32)
    rows = [np.flatnonzero(counts > position).astype(np.uint32) for position in range(width)]
    by_position = np.concatenate([firsts[own] + position for position, own in enumerate(rows)])
    columns = values.as_columns(punctuation, before, by_position, list(accumulate(map(len, rows), initial=0)))
    places = numbers.to_numpy() - 1
    return [
        column.spread(pl.Series(places[own]), batch.span) for column, own in zip(columns, rows, strict=True)
    ], rejects


def _before_items(punctuation: Punctuation) -> Integers:
    """Return the index of the mark before each item of the inner arrays."""
    has_item = punctuation.marks != ord("]")
    has_item[punctuation.dividers] = False
    openings = punctuation.dividers[:-1] + 1
    short = openings[punctuation.marks[openings + 1] == ord("]")]
    insides = punctuation.text_after(short).cast(pl.String)
    has_item[short] = (insides.str.strip_chars() != "").to_numpy()
    return np.flatnonzero(has_item)
