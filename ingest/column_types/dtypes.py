"""How each type is held in memory and in Parquet."""

import polars as pl

from ingest.types import ColumnType

_DTYPES: dict[str, pl.DataType] = {
    "BOOLEAN": pl.Boolean(),
    "SMALLINT": pl.Int16(),
    "INT": pl.Int32(),
    "BIGINT": pl.Int64(),
    "FLOAT": pl.Float32(),
    "DOUBLE": pl.Float64(),
    "DATE": pl.Date(),
    "DATETIME": pl.Datetime("us"),
    "TIMESTAMP": pl.Datetime("us", "UTC"),
    "BINARY": pl.Binary(),
}


def dtype(column_type: ColumnType) -> pl.DataType:
    """Return the Polars type. Delta lacks TIME and JSON, so they are text: `HH:MM:SS[.ffffff]`, and the JSON itself."""
    if column_type.name == "DECIMAL":
        return pl.Decimal(column_type.precision, column_type.scale)
    return _DTYPES.get(column_type.name, pl.String())
