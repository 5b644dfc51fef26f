"""Reads JSON records that are arrays, such as `[["id", "city"], [1, "Oslo"]]`, like rows of delimited text."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any

import msgspec
import polars as pl

from ingest import limits
from ingest.blocks import Cells, Reject
from ingest.formats.json import values
from ingest.formats.json.batches import FIRST_ROWS, RecordBatch, batches_of
from ingest.formats.json.document import RecordSource
from ingest.formats.records import block_rows
from ingest.layout import Grid, Layout, find_layout
from ingest.options import Options
from ingest.problems import Problem

_ROWS = msgspec.json.Decoder(list[list[msgspec.Raw]])


@dataclass(frozen=True)
class ArrayRows:
    """Turns batches of arrays into cells, leaving out the header and whatever else the layout skips."""

    records: RecordSource
    most_rows: int
    layout: Layout
    least_rows = FIRST_ROWS

    def cells(self, batch: RecordBatch, number: int, last: bool) -> Cells:
        """Return the table's rows in batch `number`."""
        earlier, following = partial(self._before, number), None if last else partial(Grid, pl.DataFrame())
        return _cells(batch, self.layout, first=not number, last=last, earlier=earlier, following=following)

    def _before(self, number: int) -> Iterator[Grid]:
        """Read the batches before this one again, so that a total row can be checked against them."""
        found = batches_of(
            self.records.runs(self.records.start()), most_rows=self.most_rows, least_rows=self.least_rows
        )
        return (_grid(*_split(batch)) for batch, _ in islice(found, number))


def open_arrays(
    records: RecordSource, sample: RecordBatch, options: Options, *, whole: bool, width: int
) -> tuple[ArrayRows, Cells]:
    """Find the layout in the sample, and return the reader of later batches and the sample's cells."""
    layout = find_layout(_grid(*_split(sample)), options)
    cells = _cells(sample, layout, first=True, last=whole)
    return ArrayRows(records, block_rows(max(width, len(cells.columns))), layout), cells


def _cells(batch: RecordBatch, layout: Layout, **place: Any) -> Cells:
    """Return the table's rows in a batch. `place` says where in the file the batch is."""
    columns, rejects = _split(batch)
    cells = layout.cells(_grid(columns, rejects), **place)
    numbers = {layout.field(place).key for place, column in enumerate(columns) if column.has_numbers}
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
    array = values.on_one_line(batch.array)
    faults: dict[int, Problem] = {}
    try:
        rows = _ROWS.decode(array)
    except msgspec.ValidationError:
        elements = values.elements_of(array)
        fault = Problem("not-an-array", "The record is not an array, as the others are.", "Correct or remove it.")
        faults = {place: fault for place, element in enumerate(elements) if not bytes(element).startswith(b"[")}
        rows = _ROWS.decode(b"[%s]" % b",".join(each for place, each in enumerate(elements) if place not in faults))
    width = max(map(len, rows), default=0) or 1
    limits.COLUMNS.enforce(width)
    batch.require_room(width)
    by_column = zip_longest(*(row or [values.MISSING] for row in rows), fillvalue=values.MISSING)
    cells = values.as_series(values.as_lines(list(chain.from_iterable(by_column))))
    numbers, rejects = batch.without(faults)
    columns = values.as_columns([cells.slice(place * len(rows), len(rows)) for place in range(width)], [array])
    return [column.spread(numbers - 1, batch.span) for column in columns], rejects
