"""Converting to and from a pandas DataFrame, in types that change no value."""

import warnings
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec
import pandas as pd
import polars as pl
import pyarrow as pa

from ingest.problems import Problem, Refusal
from ingest.schema import Column

_NULLABLE = {
    pa.bool_(): pd.BooleanDtype(),
    pa.int16(): pd.Int16Dtype(),
    pa.int32(): pd.Int32Dtype(),
    pa.int64(): pd.Int64Dtype(),
}


def to_pandas(rows: pl.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    """Return typed rows as a DataFrame whose dtypes hold every value exactly."""
    times = [column.name for column in columns if column.type.name == "TIME"]
    table = rows.with_columns(pl.col(times).str.to_time("%H:%M:%S%.f")).to_arrow(compat_level=pl.CompatLevel.oldest())
    frame: pd.DataFrame = table.to_pandas(types_mapper=_dtype)
    return frame


def _dtype(kind: pa.DataType) -> Any:
    """Return the pandas dtype for an Arrow type, or None for text, floats and datetimes, which pandas keeps exactly."""
    lacking = (pa.types.is_decimal, pa.types.is_date, pa.types.is_time, pa.types.is_large_binary)
    return pd.ArrowDtype(kind) if any(test(kind) for test in lacking) else _NULLABLE.get(kind)


def to_arrow(frame: pd.DataFrame) -> pa.Table:
    """Return a DataFrame as an Arrow table. Its index becomes the first columns, unless it only numbers the rows."""
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"Give a path or a pandas DataFrame, not a {type(frame).__name__}.")
    columns = [(_header(label), values) for label, values in (*_index_columns(frame), *frame.items())]
    return pa.table([_array(*column) for column in columns], names=[header for header, _ in columns])


def _index_columns(frame: pd.DataFrame) -> list[tuple[object, "pd.Series[Any]"]]:
    index = frame.index
    if index.name is None and pd.api.types.is_integer_dtype(index):
        if len(index) and not index.equals(pd.RangeIndex(len(index))):
            message = "The DataFrame's index was left out, because it has no name and looks like row numbers."
            warnings.warn(f"{message} Keep it with rename_axis('name'), or reset_index(drop=True).", stacklevel=2)
        return []
    levels = [index.get_level_values(level).to_series(index=index) for level in range(index.nlevels)]
    return [
        ("index" if name is None else name, values)
        for name, values in zip(index.names, levels, strict=True)
        if not (name in frame.columns and values.equals(frame[name]))
    ]


def _header(label: object) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)


def _array(header: str, values: "pd.Series[Any]") -> pa.Array:
    if values.dtype == "float64" and len(values) and values.isna().all():  # As pandas reads any empty column.
        return pa.nulls(len(values))
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    if isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype):
        values = values.astype("string")
    # Left to itself, Arrow cuts the time off a datetime among dates, and gives every dict the keys of all the others.
    kinds = set(map(_kind, values.dropna())) if values.dtype == object else set()
    try:
        if kinds == {"nested"}:
            texts = values.map(lambda value: msgspec.json.encode(value).decode(), na_action="ignore")
            return pa.array(texts, pa.string(), from_pandas=True).cast(pa.json_())
        if kinds == {"Interval"}:
            return pa.array(values.astype("string"))
        if len(kinds) <= 1:
            return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        pass
    message = "This column mixes different kinds of values, or holds a kind that Scrydon cannot store."
    raise Refusal(Problem("unfit-dataframe-column", message, "Convert it first, as with astype(str).", column=header))


def _kind(value: object) -> str:
    if isinstance(value, datetime):
        return "instant" if value.tzinfo else "datetime"
    if isinstance(value, dict | list):
        return "nested"
    return "number" if pd.api.types.is_integer(value) or pd.api.types.is_float(value) else type(value).__name__
