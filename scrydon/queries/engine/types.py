"""Scrydon's types in DuckDB, and DuckDB's types as those of a result."""

from dataclasses import dataclass

from duckdb.sqltypes import DuckDBPyType

_IN_DUCKDB = {
    **dict.fromkeys(("JSON", "ARRAY", "OBJECT"), "JSON"),
    "DATETIME": "TIMESTAMP",
    "TIMESTAMP": "TIMESTAMPTZ",
    "STRING": "VARCHAR",
    "BINARY": "BLOB",
}
_IN_RESULT = {
    "boolean": "BOOLEAN",
    **dict.fromkeys(("tinyint", "utinyint", "smallint"), "SMALLINT"),
    **dict.fromkeys(("usmallint", "integer"), "INT"),
    **dict.fromkeys(("uinteger", "bigint"), "BIGINT"),
    "float": "FLOAT",
    "double": "DOUBLE",
    "date": "DATE",
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms"), "DATETIME"),
    "timestamp with time zone": "TIMESTAMP",
    "blob": "BINARY",
}
_WIDE_INTEGERS = ("ubigint", "hugeint")
_NESTED = {"list": "ARRAY", "array": "ARRAY", "struct": "OBJECT", "map": "OBJECT", "tuple": "JSON", "variant": "JSON"}
_TIME_AS_TEXT = (
    "CASE WHEN hour({0}) = 24 THEN error('The result has the time 24:00:00. Cast it to VARCHAR.') "
    "ELSE replace(strftime(DATE '2000-01-01' + {0}, '%H:%M:%S.%f'), '.000000', '') END"
)


def sql_type(kind: str) -> str:
    """Return the type that a column of this Scrydon type has in a query."""
    return "VARCHAR" if kind.startswith("VARCHAR") else _IN_DUCKDB.get(kind, kind)


def stored_type(kind: str) -> str:
    """Return DuckDB's name for the type in which such a column is stored. Times and JSON are stored as text."""
    return "VARCHAR" if sql_type(kind) in ("TIME", "JSON") else sql_type(kind)


@dataclass(frozen=True)
class Conversion:
    """How a column of the result gets one of Scrydon's types."""

    kind: str
    sql: str
    is_wide_integer: bool = False


def conversion_of(column: str, duckdb_type: DuckDBPyType) -> Conversion:
    """Return the conversion that changes no value. What has no counterpart, such as an INTERVAL, becomes text."""
    name = duckdb_type.id
    if str(duckdb_type) == "JSON":
        return Conversion("JSON", f"{column}::VARCHAR")
    if name in _NESTED:
        return Conversion(_NESTED[name], f"to_json({column})::VARCHAR")
    if name in _WIDE_INTEGERS:
        return Conversion("DECIMAL(38,0)", f"{column}::DECIMAL(38,0)", is_wide_integer=True)
    if name == "time":
        return Conversion("TIME", _TIME_AS_TEXT.format(column))
    kind = str(duckdb_type) if name == "decimal" else _IN_RESULT.get(name, "STRING")
    return Conversion(kind, f"{column}::{sql_type(kind)}")
