"""Writes single Arrow values as exact text, also those that no column type holds."""

import struct
from uuid import UUID

import polars as pl
import pyarrow as pa

from ingest.formats.clocks import SECONDS_PER_DAY, clock_text

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

INTERVAL = pa.opaque(pa.binary(12), "interval", "scrydon")
"""Months, days and milliseconds, which Parquet and Avro lay out alike."""


def text_of(array: pa.Array) -> pl.Series:
    """Return each value as text that loses nothing."""
    kind = array.type
    if kind == pa.uuid():
        return _strings([value and str(UUID(bytes=value)) for value in array.storage.to_pylist()])
    if kind == INTERVAL:
        return _strings([value and _interval(value) for value in array.storage.to_pylist()])
    if pa.types.is_decimal(kind):
        return _strings([None if value is None else f"{value:f}" for value in array.to_pylist()])
    if pa.types.is_date(kind):
        return _dates(ticks_of(array.cast(pa.date32())))
    if pa.types.is_timestamp(kind):
        return moments(*_split(array)) + ("Z" if kind.tz else "")
    if pa.types.is_time(kind) or pa.types.is_duration(kind):
        ticks = ticks_of(array)
        if not (ticks < 0).any():
            return clock_text(*_split(array))
        sign = pl.select(pl.when(ticks < 0).then(pl.lit("-")).otherwise(pl.lit(""))).to_series()
        return sign + clock_text(*_split(array, ticks.abs().reinterpret(signed=False)))
    values = pl.Series(array)
    return values.bin.encode("base64") if values.dtype == pl.Binary else values.cast(pl.String)


def ticks_of(array: pa.Array) -> pl.Series:
    """Return the whole numbers behind dates, times and durations."""
    return pl.Series(array.view(pa.int32() if array.type.bit_width == 32 else pa.int64())).cast(pl.Int64)


def moments(seconds: pl.Series, nanoseconds: pl.Series) -> pl.Series:
    """Write seconds since 1970 and their nanoseconds as dates with times, in ISO 8601."""
    return _dates(seconds // SECONDS_PER_DAY) + "T" + clock_text(seconds % SECONDS_PER_DAY, nanoseconds)


def _split(array: pa.Array, ticks: pl.Series | None = None) -> tuple[pl.Series, pl.Series]:
    """Return times as their whole seconds and their remaining nanoseconds."""
    ticks = ticks_of(array) if ticks is None else ticks
    per_second = TICKS_PER_SECOND[array.type.unit]
    return ticks // per_second, ticks % per_second * (10**9 // per_second)


def _dates(days: pl.Series) -> pl.Series:
    """Write days since 1970 as dates."""
    # NumPy's calendar, unlike Polars', has no last year. Each day is spelled once.
    distinct = days.drop_nulls().unique()
    spelled = _strings(distinct.to_numpy().astype("datetime64[D]").astype(str).tolist())
    return days.replace_strict(distinct, spelled, default=None, return_dtype=pl.String)


def _interval(packed: bytes) -> str:
    """Write months, days and milliseconds as an ISO 8601 duration, such as `P1M2DT3S`."""
    months, days, milliseconds = struct.unpack("<III", packed)
    return f"P{months}M{days}DT{milliseconds // 1000}.{milliseconds % 1000:03}".removesuffix(".000") + "S"


def _strings(values: list[str | None]) -> pl.Series:
    """Return the values as a column of text."""
    return pl.Series(values, dtype=pl.String)
