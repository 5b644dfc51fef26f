"""CREATE TABLE for each engine. Every name and comment is quoted by sqlglot."""

import re
import zlib

from sqlglot import exp

from ingest.contracts.engines import ENGINES
from ingest.names import physical_name
from ingest.problems import Problem, Refusal
from ingest.schema import Column, Schema
from ingest.types import NESTED

_COMMENT_AFTERWARDS = ("postgres", "duckdb")
_INLINE_COMMENT = {"bigquery": " OPTIONS (description = {})"}
_TABLE_COMMENT = _INLINE_COMMENT | {"snowflake": " COMMENT = {}"}
_UNSORTABLE_IN_STARROCKS = ("FLOAT", "DOUBLE", "BINARY", *NESTED)


def names(schema: Schema, engine: str) -> dict[str, str]:
    """Return each column's name in the engine, by physical name. Adding a column never changes earlier ones' names."""
    taken: set[str] = set()
    found = {}
    for column in schema.included:
        name = engine_name(column.name, engine)
        while name.lower() in taken:
            name = _marked(name, engine)
        taken.add(name.lower())
        found[column.name] = name
    return found


def engine_name(name: str, engine: str) -> str:
    """Return a physical name, changed only if the engine would cut it or refuse it."""
    rules = ENGINES[engine]
    if rules.reserved and re.match(rules.reserved, name):
        name = f"column_{name}"
    return _marked(name, engine) if len(name) > rules.longest_name else name


def _marked(name: str, engine: str) -> str:
    mark = f"_{zlib.crc32(name.encode()):08x}"
    return name[: ENGINES[engine].longest_name - len(mark)] + mark


def statements(schema: Schema, table_name: str, engine: str, description: str = "", namespace: str = "") -> list[str]:
    """Return CREATE TABLE, and then any COMMENT statements. `namespace` is the engine's schema or dataset."""
    rules = ENGINES[engine]
    if rules.most_columns and len(schema.included) > rules.most_columns:
        message = f"A {rules.label} table has at most {rules.most_columns:,} columns."
        raise Refusal(Problem("engine-cannot-hold", message, "Leave some columns out."))
    parts = filter(None, (namespace, engine_name(physical_name(table_name), engine)))
    table = ".".join(_identifier(part, engine) for part in parts)
    quoted = {name: _identifier(there, engine) for name, there in names(schema, engine).items()}
    columns = _starrocks_order(schema) if engine == "starrocks" else schema.included
    lines = [_definition(column, quoted[column.name], engine) for column in columns]
    tail = _inline_comment(description, _TABLE_COMMENT, engine)
    if key := ", ".join(quoted[name] for name in schema.primary_key):
        if engine == "starrocks":
            tail = f" PRIMARY KEY ({key}){tail} DISTRIBUTED BY HASH ({key})"
        else:
            lines.append(f"PRIMARY KEY ({key})" + (" NOT ENFORCED" if engine == "bigquery" else ""))
    create = f"CREATE TABLE {table} (\n  " + ",\n  ".join(lines) + f"\n){tail}"
    if engine not in _COMMENT_AFTERWARDS:
        return [create]
    comments = {f"TABLE {table}": description} | {f"COLUMN {table}.{quoted[c.name]}": _comment(c) for c in columns}
    return [create, *(f"COMMENT ON {on} IS {_literal(text, engine)}" for on, text in comments.items() if text)]


def _definition(column: Column, name: str, engine: str) -> str:
    comment = _inline_comment(_comment(column), _INLINE_COMMENT, engine)
    return f"{name} {ENGINES[engine].type_of(column.type)}{'' if column.nullable else ' NOT NULL'}{comment}"


def _comment(column: Column) -> str:
    return column.description or (column.display_name if column.display_name != column.name else "")


def _inline_comment(text: str, forms: dict[str, str], engine: str) -> str:
    if not text or engine in _COMMENT_AFTERWARDS:
        return ""
    return forms.get(engine, " COMMENT {}").format(_literal(text, engine))


def _starrocks_order(schema: Schema) -> tuple[Column, ...]:
    """Return the columns in an order that StarRocks accepts.

    The key must come first. Without one, the first column is the sort key, which not every type can be.
    """
    leading = [column for column in schema.included if column.primary_key]
    for column in leading:
        if column.type.name in ("DECIMAL", *_UNSORTABLE_IN_STARROCKS):
            message = f"StarRocks has no primary key of type {column.type.name}."
            raise Refusal(Problem("engine-cannot-hold", message, "Choose another key or type.", column=column.key))
    leading = leading or [c for c in schema.included if c.type.name not in _UNSORTABLE_IN_STARROCKS][:1]
    return (*leading, *(column for column in schema.included if column not in leading))


def _identifier(name: str, engine: str) -> str:
    return exp.to_identifier(name, quoted=True).sql(engine)


def _literal(text: str, engine: str) -> str:
    # No engine takes NUL, and on one line a comment cannot pass for a command in a client that reads by line.
    text = re.sub(r"[\x00-\x1f\x7f]+", " ", text)
    if engine == "databricks":
        text = text.replace("${", "$ {")  # It substitutes variables even inside quotes.
    return exp.Literal.string(text[: ENGINES[engine].longest_comment]).sql(engine)
