"""Chooses the column type that holds an Arrow array, and converts its values to that type."""

from datetime import date

import polars as pl
import pyarrow as pa

from ingest import types
from ingest.column_types import dtype
from ingest.formats.arrow.cell_text import TICKS_PER_SECOND, text_of, ticks_of
from ingest.formats.arrow.json_text import checked_json, json_of
from ingest.formats.clocks import SECONDS_PER_DAY
from ingest.types import ColumnType

_FIRST_DAY, _LAST_DAY = ((day - date(1970, 1, 1)).days for day in (date.min, date.max))

_PLAIN = {
    pa.bool_(): types.BOOLEAN,
    pa.int8(): types.SMALLINT,
    pa.uint8(): types.SMALLINT,
    pa.int16(): types.SMALLINT,
    pa.uint16(): types.INT,
    pa.int32(): types.INT,
    pa.uint32(): types.BIGINT,
    pa.int64(): types.BIGINT,
    pa.uint64(): types.decimal(20, 0),
    pa.float32(): types.FLOAT,
    pa.float64(): types.DOUBLE,
    pa.binary(): types.BINARY,
    pa.large_binary(): types.BINARY,
    pa.binary_view(): types.BINARY,
}


def type_of(array: pa.Array) -> ColumnType:
    """Return the narrowest type that holds every one of these values exactly."""
    kind = array.type
    if _is_json(array):
        return types.JSON
    if isinstance(array, pa.ExtensionArray):
        return types.STRING
    if pa.types.is_decimal(kind):
        return _decimal_type(kind.precision, kind.scale)
    if pa.types.is_date(kind):
        return types.DATE if _within(ticks_of(array.cast(pa.date32())), _FIRST_DAY, _LAST_DAY) else types.STRING
    if pa.types.is_time(kind):
        return types.TIME if _is_exact(array, 0, 0) else types.STRING
    if pa.types.is_timestamp(kind) and _is_exact(array, _FIRST_DAY, _LAST_DAY):
        return types.TIMESTAMP if kind.tz else types.DATETIME
    return types.BINARY if pa.types.is_fixed_size_binary(kind) else _PLAIN.get(kind, types.STRING)


def values_of(array: pa.Array, column_type: ColumnType) -> pl.Series:
    """Return the values in `column_type`, which must be the array's own type or one that is held as text."""
    if _is_json(array):
        return json_of(array)
    if column_type.name in types.NESTED:
        return checked_json(text_of(array))
    if dtype(column_type) == pl.String:
        return text_of(array)
    if pa.types.is_timestamp(array.type):
        array = array.cast(pa.timestamp("us", array.type.tz and "UTC"))
    elif pa.types.is_decimal(array.type):
        array = array.cast(pa.decimal128(column_type.precision, column_type.scale))
    return pl.Series(array).cast(dtype(column_type))


def _is_json(array: pa.Array) -> bool:
    """Tell whether the values are JSON, or lists, maps or structs that become JSON."""
    return isinstance(array, pa.JsonArray) or pa.types.is_nested(array.type)


def _decimal_type(precision: int, scale: int) -> ColumnType:
    """Return the DECIMAL that holds an Arrow decimal, or STRING if it has too many digits."""
    precision, scale = max(precision, scale, precision - scale), max(scale, 0)
    return types.decimal(precision, scale) if precision <= types.MAX_PRECISION else types.STRING


def _is_exact(array: pa.Array, first_day: int, last_day: int) -> bool:
    """Tell whether every value is a whole number of microseconds, and lies between these days."""
    ticks = ticks_of(array)
    if array.type.unit == "ns" and (ticks % 1000 != 0).any():
        return False
    per_day = TICKS_PER_SECOND[array.type.unit] * SECONDS_PER_DAY
    return _within(ticks, first_day * per_day, (last_day + 1) * per_day - 1)


def _within(numbers: pl.Series, least: int, most: int) -> bool:
    """Tell whether every number lies between these bounds."""
    low, high = numbers.min(), numbers.max()
    return not (isinstance(low, int) and isinstance(high, int)) or least <= low <= high <= most
