"""Makes a Reader out of batches of Arrow arrays."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import polars as pl
import pyarrow as pa

from ingest import limits, types
from ingest.blocks import BLOCK_BYTES, Block, Cells, Field, Notice, Reader, Restart, fields_for
from ingest.formats.arrow.json_text import unwrapped
from ingest.formats.arrow.values import type_of, values_of
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Problem, Refusal

_ANY_TEXT = types.TEXTS + types.NESTED
_BLOCK_SIZE_FACTOR = 2.4
"""Typed values need no parsing, so a block can be larger than one of text for the same memory and time."""
_LEAST_ROW_BYTES = 16


@dataclass(frozen=True)
class ArrowBatch:
    """The rows of one block, and the share of the file that ends with them."""

    read: Callable[[], Sequence[pa.Array]]
    """It returns an array for each column, and can be pickled."""
    progress: float


ArrowBatches = Callable[[], Iterator[ArrowBatch]]


def open_batches(columns: pa.Schema, sample: Sequence[pa.Array], batches: ArrowBatches, options: Options) -> Reader:
    """Return a reader of these batches, which include the sample's rows.

    `columns` gives the names and nullability, and the arrays give the types.
    """
    if not columns:
        raise Refusal(Problem("no-columns", "The file declares no columns.", "Export it again with at least one."))
    sample = [unwrapped(array[: options.sample_rows or DEFAULT_SAMPLE_ROWS]) for array in sample]
    headers = fields_for(name.strip() for name in columns.names)
    fields = [
        replace(field, type=_column_type(column, array), nullable=column.nullable)
        for field, column, array in zip(headers, columns, sample, strict=True)
    ]
    return _reader(fields, sample, batches, options)


def reader_of(table: pa.Table, options: Options | None = None) -> Reader:
    """Return the reader of a table in memory, such as one made from a DataFrame."""
    rows = rows_per_block(table.nbytes / max(len(table), 1))
    options = options or Options()
    return open_batches(table.schema, _slice(table, 0, rows), partial(_slices, table, rows), options)


def rows_per_block(row_bytes: float) -> int:
    """Return how many rows of this size make a block."""
    return max(1, int(_BLOCK_SIZE_FACTOR * BLOCK_BYTES / max(row_bytes, _LEAST_ROW_BYTES)))


def _column_type(column: pa.Field, array: pa.Array) -> types.ColumnType:
    """Return the type for a column. Scrydon's own exports state which type a column of text had."""
    own, stated = type_of(array), (column.metadata or {}).get(b"scrydon.type")
    if stated and own in (types.STRING, types.JSON):
        with suppress(Refusal):
            if (parsed := types.ColumnType.parse(stated.decode(errors="replace"))).name in _ANY_TEXT:
                return parsed
    return own


def _holds(field: Field, array: pa.Array) -> bool:
    """Tell whether the field's type holds every value of the array exactly."""
    return field.type is None or field.type.name in _ANY_TEXT or field.type == type_of(array)


def _slices(table: pa.Table, rows: int) -> Iterator[ArrowBatch]:
    """Yield a table in batches of `rows`."""
    for start in range(0, len(table), rows):
        yield ArrowBatch(partial(list, _slice(table, start, rows)), min(1, (start + rows) / len(table)))


def _slice(table: pa.Table, start: int, rows: int) -> list[pa.Array]:
    """Return an array for each column, with `rows` rows from `start` on."""
    return [column.combine_chunks() for column in table.slice(start, rows).columns]


def _reader(fields: list[Field], sample: Sequence[pa.Array], batches: ArrowBatches, options: Options) -> Reader:
    """Return the reader that gives the columns these fields' types."""
    reopen = partial(_reader, sample=sample, batches=batches, options=options)
    blocks = partial(_blocks, fields, sample, batches, reopen)
    return Reader(options=options, sample=_cells(fields, partial(list, sample), reopen), blocks=blocks)


def _blocks(
    fields: list[Field], sample: Sequence[pa.Array], batches: ArrowBatches, reopen: Callable[[list[Field]], Reader]
) -> Iterator[Block]:
    """Yield a block for each batch, or one empty block if the file has no rows."""
    for batch in batches() if len(sample[0]) else [ArrowBatch(partial(list, sample), 1)]:
        yield Block(partial(_cells, fields, batch.read, reopen), batch.progress)


def _cells(
    fields: list[Field], read: Callable[[], Sequence[pa.Array]], reopen: Callable[[list[Field]], Reader]
) -> Cells:
    """Return the cells of a batch.

    It restarts with a column as text if a value, such as a date in the year 10000, does not fit its type.
    """
    arrays = dict(zip(fields, map(unwrapped, read()), strict=True))
    held = [field if _holds(field, array) else replace(field, type=types.STRING) for field, array in arrays.items()]
    if held != fields:
        raise Restart(reopen(held))
    height = len(arrays[fields[0]])
    columns = {field: _values(field, array) for field, array in arrays.items()}
    notices = [
        _kept_as_text(field, len(array) - array.null_count)
        for field, array in arrays.items()
        if field.type == types.STRING and (pa.types.is_temporal(array.type) or pa.types.is_decimal(array.type))
    ]
    return Cells(columns=columns, height=height, span=height, notices=tuple(notices))


def _values(field: Field, array: pa.Array) -> pl.Series:
    """Return an array's values in the field's type, or raise a Refusal if they are damaged or too large."""
    try:
        array.validate(full=not pa.types.is_temporal(array.type))  # Polars takes text and digits on trust.
        values = values_of(array, field.type or types.STRING)
    except (pa.ArrowInvalid, msgspec.DecodeError, RecursionError):
        message = "The file is damaged: a value is not of the type that the file declares for it."
        raise Refusal(Problem("damaged-value", message, "Export the file again.", column=field.label)) from None
    if values.dtype in (pl.String, pl.Binary) and array.nbytes > limits.CELL_SIZE.value:
        limits.CELL_SIZE.enforce(values.cast(pl.Binary).bin.size().fill_null(0).top_k(1).item())
    return values


def _kept_as_text(field: Field, count: int) -> Notice:
    """Return the notice that a column's values fit no type, and were kept as text."""
    message = (
        "Kept as text, because no column type can hold durations, nanoseconds, years outside 1 to 9999 or "
        "numbers of more than 38 digits."
    )
    return Notice(Problem("kept-as-text", message, column=field.label), count)
