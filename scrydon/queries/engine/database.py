"""The two DuckDB databases that a query meets.

It is first planned in one that has empty tables and can open no file. That tells which columns it uses, and is the
second check: a query that can be planned there, and reads nothing but those tables, cannot name a file or a part of the
catalog. It then runs in one where each table is a view of the used columns, and only their parts can be opened.
"""

import glob
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import duckdb
import pyarrow as pa

from scrydon.queries.engine.errors import Stop, wrong
from scrydon.queries.engine.syntax import TABLE_FUNCTIONS, Node, nodes_of
from scrydon.queries.engine.types import sql_type, stored_type
from scrydon.queries.messages import Failed, Source, TableName

_OWN_TEAM = "your team"
"""The schema of the tables that are named without a team. No team's slug has a space."""
_PLANNED_SHARE = 0.75
"""DuckDB plans with this share of the memory. The rest is for Python, and for the rows on their way in and out."""
_SETTINGS: dict[str, str | bool] = {
    "allow_community_extensions": False,
    "allow_persistent_secrets": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",  # Rows that were spilled to disk would be out of a purge's reach.
}
_PRUNING = ("unused_columns", "cte_inlining")
"""Only these optimisers take part in planning. Others would conclude from the tables being empty that none is read."""
_NOT_FINITE = re.compile(r'(?<="value":)-?(NAN|INF)\b')
"""A plan writes such a constant as a bare word, which is not JSON."""


def quoted(name: str) -> str:
    """Return a name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass(frozen=True)
class QueriedTable:
    """A table that the query names, with the Scrydon type of each column that exists for the reader."""

    named: TableName
    types: dict[str, str]

    @property
    def path(self) -> tuple[str, str]:
        """Return its schema and its name in DuckDB."""
        return self.named.team.lower() or _OWN_TEAM, self.named.name.lower()


class Database:
    """A DuckDB database in memory, with no extension to load and nothing to spill to."""

    def __init__(self) -> None:
        self.connection = duckdb.connect(config=dict(_SETTINGS))
        self.connection.execute(
            "SET errors_as_json = true; SET TimeZone = 'UTC'; SET enable_progress_bar = false;"
            f"CREATE SCHEMA {quoted(_OWN_TEAM)}; USE {quoted(_OWN_TEAM)}"
        )

    def close_off(self, memory_bytes: int, files: Sequence[str] = ()) -> None:
        """Take away every file but these, and every address. No setting can be changed afterwards."""
        self.connection.execute(
            f"SET memory_limit = '{int(memory_bytes * _PLANNED_SHARE)} bytes';"
            f"SET allowed_paths = [{', '.join(map(_literal, files))}];"
            "SET enable_external_access = false; SET lock_configuration = true"
        )

    def _create(self, kind: str, table: QueriedTable, definition: str) -> None:
        schema, name = map(quoted, table.path)
        self.connection.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}; CREATE {kind} {schema}.{name} {definition}")


class PlanningDatabase(Database):
    """The database of empty tables, in which a query is parsed and planned."""

    def __init__(self) -> None:
        super().__init__()
        optimisers = [name for (name,) in self.connection.execute("FROM duckdb_optimizers()").fetchall()]
        self.connection.execute(f"SET disabled_optimizers = '{','.join(set(optimisers) - set(_PRUNING))}'")

    def used_columns(self, sql: str, tables: Sequence[QueriedTable]) -> list[list[str]]:
        """Return the columns of each table that the result can depend on. Raise Stop if it reads anything else."""
        for table in tables:
            columns = ", ".join(f"{quoted(name)} {sql_type(kind)}" for name, kind in table.types.items())
            self._create("TABLE", table, f"({columns})")
        used: dict[tuple[str, str], set[int]] = {table.path: set() for table in tables}
        for node, _ in nodes_of(self._plan(sql)):
            if node.get("type") == "LOGICAL_GET" and (function := node["qname"]["path"][-1]) not in TABLE_FUNCTIONS:
                path = tuple(node["function_data"]["qualified_name"]["path"][1:]) if function == "seq_scan" else ()
                if path not in used:
                    raise Stop(Failed("not-allowed", "A query can read only your tables."))
                used[path] |= {column["index"] for column in node["column_indexes"]}
        return [[name for place, name in enumerate(table.types) if place in used[table.path]] for table in tables]

    def _plan(self, sql: str) -> Node:
        planning = "SELECT json_serialize_plan(?, optimize := true, skip_null := true)"
        if not (text := self.connection.execute(planning, [sql]).fetchall()[0][0]):
            raise Stop(Failed("wrong", "The query has a constant of a type that is not available, such as BIT."))
        plan: Node = json.loads(_NOT_FINITE.sub("null", text))
        if plan["error"]:
            raise Stop(wrong(plan, sql))
        return plan


class RunningDatabase(Database):
    """The database of views, in which a query runs."""

    def add(self, table: QueriedTable, used: Sequence[str], source: Source, read: Callable[[int], bytes]) -> None:
        """Make the table's view. A column that the query does not use is NULL in it, and is never read."""
        if source.files and not glob.has_magic(source.files[0]):  # DuckDB would take a folder `[a]` for a pattern.
            rows = _parquet_scan(source.files, {name: table.types[name] for name in used})
        else:
            self.connection.register(stream := " ".join(("rows of", *table.path)), _PartStream(source, read))
            rows = f"temp.main.{quoted(stream)}"
        values = dict.fromkeys(table.types, "NULL") | {name: quoted(name) for name in used}
        columns = (f"{values[name]}::{sql_type(kind)} AS {quoted(name)}" for name, kind in table.types.items())
        self._create("VIEW", table, f"AS SELECT {', '.join(columns)} FROM {rows}")


def _parquet_scan(files: Sequence[str], types: dict[str, str]) -> str:
    """Return the SQL that reads these columns from the files. A part that lacks a column gives NULL for it."""
    columns = ", ".join(
        f"{_literal(name)}: {{name: {_literal(name)}, type: '{stored_type(kind)}', default_value: NULL}}"
        for name, kind in (types or {"no column": "BOOLEAN"}).items()
    )
    paths = ", ".join(map(_literal, files))
    return f"read_parquet([{paths}], schema := MAP {{{columns}}}, hive_partitioning := false)"


class _PartStream:
    """A table whose parts are asked of the site one by one, afresh each time that the query reads it."""

    def __init__(self, source: Source, read: Callable[[int], bytes]) -> None:
        self.schema = pa.ipc.open_stream(source.no_rows).schema
        self._parts, self._read = source.parts, read

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._batches()).__arrow_c_stream__(requested_schema)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        for part in range(self._parts):
            yield from pa.ipc.open_stream(self._read(part))
