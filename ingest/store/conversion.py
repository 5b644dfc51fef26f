"""Converting stored rows to the columns and types of another schema."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from ingest import column_types
from ingest.schema import Column, Schema
from ingest.store.snapshot import Snapshot, StoredPart
from ingest.store.table import StoredTable
from ingest.types import DOUBLE, INTEGERS, TEXTS, ColumnType, Reading, Spelling

_OWN_SPELLING = Spelling(decimal_mark=".", exponent=True)


def retyped(snapshot: Snapshot, schema: Schema) -> list[Column]:
    """Return the schema's columns that are stored with another type."""
    types = snapshot.types
    return [column for column in schema.included if types.get(column.name, column.type) != column.type]


def needs_rewriting(snapshot: Snapshot, schema: Schema) -> bool:
    """Tell whether the schema drops or retypes a stored column, so that the parts must be written again.

    Delta finds columns by name, so a dropped one must leave the parts, or a later namesake would revive it.
    """
    return not snapshot.types.items() <= {column.name: column.type for column in schema.included}.items()


def conformed(table: StoredTable, schema: Schema, parts: Sequence[StoredPart] | None = None) -> pl.LazyFrame:
    """Return the stored rows in the schema's columns and types.

    A value that its new type cannot hold comes out as NULL, so check first.
    """
    types = table.snapshot.types
    return (
        table.rows(parts)
        .with_columns(_expression(column, types.get(column.name)) for column in schema.included)
        .select(column.name for column in schema.included)
    )


def _expression(column: Column, stored: ColumnType | None) -> pl.Expr:
    dtype = column_types.dtype(column.type)
    if stored is None:
        return pl.lit(None, dtype).alias(column.name)
    if stored == column.type:
        return pl.col(column.name)
    return pl.col(column.name).map_batches(partial(convert, stored=stored, column=column), dtype, is_elementwise=True)


def convert(values: pl.Series, stored: ColumnType, column: Column) -> pl.Series:
    """Return values of the `stored` type in the column's type, with NULL for any that it cannot hold."""
    if stored.name in INTEGERS and column.type == DOUBLE and not _has_long(values.cast(pl.Int64)):
        return values.cast(pl.Float64)  # The usual widening, which needs no text.
    # Stored text is as the file wrote it; all else is spelled plainly, whatever the file did.
    spelling = replace(column.spelling, rounding=False) if stored.name in TEXTS else _OWN_SPELLING
    cells = values if column.type.name in TEXTS else column_types.as_text(values)
    return column_types.parse(cells, Reading(column.type, spelling)).values.alias(values.name)


def _has_long(whole: pl.Series) -> bool:
    """Tell whether any whole number has more than the 15 digits that a double always holds."""
    return ((whole >= 10**15) | (whole <= -(10**15))).any()


def would_change(values: pl.Series, stored: ColumnType, column: Column) -> pl.Series:
    """Tell for each value whether converting it to the column's type would change or lose it."""
    converted = convert(values, stored, column)
    if values.dtype.is_float() and converted.dtype.is_float():
        # The parser lets a number with an exponent lose digits.
        return values.ne_missing(column_types.as_text(converted).cast(values.dtype))
    lost = values.is_not_null() & converted.is_null()
    if stored.name in TEXTS:
        chosen = [word.strip().lower() for word in column.spelling.null_words]
        return lost & ~values.str.strip_chars().str.to_lowercase().is_in(chosen)
    return lost
