"""Making an emptied table in PostgreSQL follow a schema."""

from collections.abc import Iterator
from typing import Any

import psycopg
from psycopg.sql import SQL, Composed, Identifier

from ingest.contracts.sql import statements
from ingest.schema import Schema

_Shape = tuple[dict[str, tuple[str, bool]], dict[str, str]]
"""Each column's type and whether it is required, and the primary key's definition, by name."""

_MODEL = Identifier("pg_temp", "model")
_COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod), attnotnull FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
_KEY = "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = %s::regclass AND contype = 'p'"


def alterations(connection: psycopg.Connection[Any], table: Identifier, schema: Schema) -> Iterator[Composed]:
    """Yield the statements that give a table this schema."""
    (old, old_key), (new, new_key) = _shape(connection, table), _shape_of_schema(connection, schema)

    def alter(action: str, name: str = "", words: str = "") -> Composed:
        return SQL("ALTER TABLE {table} " + action).format(table=table, name=Identifier(name), words=SQL(words))

    rekeyed = list(old_key.values()) != list(new_key.values())
    yield from (alter("DROP CONSTRAINT {name}", name) for name in old_key if rekeyed)
    yield from (alter("DROP COLUMN {name}", name) for name in old if name not in new)
    for name, (kind, required) in new.items():
        old_kind, was_required = old.get(name, (None, False))
        if old_kind != kind:
            action = "ALTER COLUMN {name} TYPE {words} USING NULL" if old_kind else "ADD COLUMN {name} {words}"
            yield alter(action, name, kind)
        if required != was_required:
            yield alter("ALTER COLUMN {name} {words} NOT NULL", name, "SET" if required else "DROP")
    yield from (alter("ADD {words}", words=definition) for definition in new_key.values() if rekeyed)


def is_retyped(connection: psycopg.Connection[Any], table: Identifier, schema: Schema) -> bool:
    """Tell whether this schema gives any of a table's columns another type."""
    (old, _), (new, _) = _shape(connection, table), _shape_of_schema(connection, schema)
    return any(old[name][0] != new[name][0] for name in old.keys() & new.keys())


def _shape_of_schema(connection: psycopg.Connection[Any], schema: Schema) -> _Shape:
    """Return the shape of a temporary table with this schema, so that it is in the server's own words."""
    connection.execute(statements(schema, "model", "postgres", namespace="pg_temp")[0].encode())
    shape = _shape(connection, _MODEL)
    connection.execute(SQL("DROP TABLE {}").format(_MODEL))
    return shape


def _shape(connection: psycopg.Connection[Any], table: Identifier) -> _Shape:
    columns, key = (connection.execute(query, [table.as_string()]).fetchall() for query in (_COLUMNS, _KEY))
    return {name: (kind, required) for name, kind, required in columns}, dict(key)
