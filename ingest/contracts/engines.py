"""What each SQL engine calls our types, and what it will not take."""

from collections.abc import Mapping
from dataclasses import dataclass

from ingest.types import NESTED, ColumnType


@dataclass(frozen=True, kw_only=True)
class Engine:
    """One SQL engine's names for our types, and its limits."""

    label: str
    types: Mapping[str, str]
    """The engine's type names that differ from ours. `{p}`, `{s}` and `{n}` are precision, scale and length."""
    longest_name: int = 255
    """Every engine but PostgreSQL takes at least this, which is more than our own names have."""
    reserved: str = ""
    """A pattern for the column names that are refused even in quotes."""
    longest_varchar: int = 0
    largest_scale: int = 38
    bytes_per_character: int = 1
    """More than 1 where a VARCHAR's length counts bytes."""
    longest_comment: int | None = None
    most_columns: int | None = None
    no_key: tuple[str, ...] = ()
    """Our names of the types that cannot be in a primary key."""
    constraints: tuple[str, ...] = ()
    """Those of `CHECK`, `UNIQUE` and `FOREIGN KEY` that it has."""
    matches: str = ""
    """Its test of whether `{text}` matches the regular expression `{pattern}`."""
    days_between: str = "({later} - {earlier})"

    def type_of(self, column_type: ColumnType) -> str:
        """Return the engine's type for one of ours, or its type for text if ours is past its limits."""
        name, precision, scale = column_type.name, column_type.precision, column_type.scale
        length = column_type.length * self.bytes_per_character
        if length > self.longest_varchar or scale > self.largest_scale:
            name = "STRING"
        if name == "DECIMAL" and "WIDE DECIMAL" in self.types and (scale > 9 or precision - scale > 29):
            name = "WIDE DECIMAL"
        return (_SIZED | dict(self.types)).get(name, name).format(p=precision, s=scale, n=length)


_SIZED = {"DECIMAL": "DECIMAL({p},{s})", "VARCHAR": "VARCHAR({n})"}
_ALL_CONSTRAINTS = ("CHECK", "UNIQUE", "FOREIGN KEY")

ENGINES = {
    "postgres": Engine(
        label="PostgreSQL",
        types={
            **dict.fromkeys(NESTED, "JSONB"),
            "FLOAT": "REAL",
            "DOUBLE": "DOUBLE PRECISION",
            "DATETIME": "TIMESTAMP",
            "TIMESTAMP": "TIMESTAMPTZ",
            "STRING": "TEXT",
            "BINARY": "BYTEA",
        },
        longest_name=63,
        reserved="(tableoid|xmin|xmax|cmin|cmax|ctid)$",
        longest_varchar=10_485_760,
        most_columns=1600,
        constraints=_ALL_CONSTRAINTS,
        matches="{text} ~ {pattern}",
    ),
    "duckdb": Engine(
        label="DuckDB",
        types={
            **dict.fromkeys(NESTED, "JSON"),
            "DATETIME": "TIMESTAMP",
            "TIMESTAMP": "TIMESTAMPTZ",
            "STRING": "VARCHAR",
            "BINARY": "BLOB",
        },
        constraints=_ALL_CONSTRAINTS,
        matches="regexp_matches({text}, {pattern})",
    ),
    "snowflake": Engine(
        label="Snowflake",
        types={"DATETIME": "TIMESTAMP_NTZ", "TIMESTAMP": "TIMESTAMP_TZ", "JSON": "VARIANT", "STRING": "VARCHAR"},
        reserved="(?i)(constraint|current_(date|time|timestamp|user)|localtime|localtimestamp)$",
        longest_varchar=16_777_216,
        largest_scale=37,
        constraints=_ALL_CONSTRAINTS,
        matches="REGEXP_LIKE({text}, {pattern})",
    ),
    "bigquery": Engine(
        label="BigQuery",
        types={
            **dict.fromkeys(("SMALLINT", "INT", "BIGINT"), "INT64"),
            **dict.fromkeys(("FLOAT", "DOUBLE"), "FLOAT64"),
            **dict.fromkeys(NESTED, "JSON"),
            "BOOLEAN": "BOOL",
            "DECIMAL": "NUMERIC({p},{s})",
            "WIDE DECIMAL": "BIGNUMERIC({p},{s})",
            "VARCHAR": "STRING({n})",
            "BINARY": "BYTES",
        },
        reserved="(?i)_table_|_file_|_partition|_row_timestamp|__root__|_colidentifier|_change_(sequence_number|type|timestamp)",
        longest_varchar=2**31,
        no_key=("TIME", "FLOAT", "DOUBLE", "BINARY", *NESTED),
        constraints=("FOREIGN KEY",),
        longest_comment=1024,
    ),
    "databricks": Engine(
        label="Databricks",
        types={**dict.fromkeys(NESTED, "VARIANT"), "TIME": "STRING", "DATETIME": "TIMESTAMP_NTZ"},
        longest_varchar=2**31 - 1,
        constraints=("CHECK", "FOREIGN KEY"),
        matches="{text} RLIKE {pattern}",
        days_between="DATEDIFF({later}, {earlier})",
    ),
    "starrocks": Engine(
        label="StarRocks",
        types={
            **dict.fromkeys(NESTED, "JSON"),
            "TIME": "VARCHAR(15)",
            "TIMESTAMP": "DATETIME",
            "STRING": "VARCHAR(1048576)",
            "BINARY": "VARBINARY",
        },
        reserved="(?i)(__op|__row)$",
        longest_varchar=1_048_576,
        bytes_per_character=4,
        no_key=("DECIMAL", "FLOAT", "DOUBLE", "BINARY", *NESTED),
        longest_comment=1024,
    ),
}
"""The engines, by sqlglot's name for their dialect."""
