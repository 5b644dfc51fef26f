"""CREATE TABLE for each engine. Every name, comment and value is quoted by sqlglot."""

import re
import zlib
from collections.abc import Collection, Iterator

from ingest import portable_rules
from ingest.column_rules import RULE_LABELS
from ingest.contracts import checks
from ingest.contracts.engines import ENGINES
from ingest.contracts.quoting import identifier, literal, without_controls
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


def script(schema: Schema, table_name: str, engine: str, description: str, keys: Collection[str]) -> str:
    """Return the statements that make a table with its rules. Comments before them name the rules that it lacks.

    A reference becomes a foreign key only if it is among the `keys`, which are whole primary keys such as `plans.code`.
    """
    found = list(_constraints(schema, engine, keys))
    lacking = (f"-- Checked by Scrydon alone: {name}, {RULE_LABELS[rule]}\n" for name, rule, sql in found if not sql)
    constraints = [(name, rule, sql) for name, rule, sql in found if sql]
    later = []
    if engine == "databricks":  # It takes a CHECK only once the table exists.
        table = _table(table_name, engine)
        later = [
            f"ALTER TABLE {table} ADD CONSTRAINT {identifier(f'{name}_{rule}', engine)} {sql}"
            for name, rule, sql in constraints
            if rule in checks.RULES
        ]
        constraints = [(name, rule, sql) for name, rule, sql in constraints if rule not in checks.RULES]
    made = statements(schema, table_name, engine, description, constraints=[sql for _, _, sql in constraints])
    return "".join(lacking) + "".join(f"{statement};\n" for statement in (*made, *later))


def _constraints(schema: Schema, engine: str, keys: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Yield each rule's column, name and constraint. That is empty text if the engine has none for it."""
    quoted, offered = _quoted_names(schema, engine), ENGINES[engine].constraints
    tests = checks.Checks(engine, {column.name.lower(): column for column in schema.included}, quoted)
    for column in schema.included:
        enforced, name = portable_rules.enforced(column), quoted[column.name]
        found = {}
        for rule in (each for each in checks.RULES if getattr(enforced, each) and "CHECK" in offered):
            if test := tests.test(column, rule):
                # Databricks refuses a row for which the test is NULL.
                found[rule] = f"CHECK (COALESCE({test}, TRUE))" if engine == "databricks" else f"CHECK ({test})"
        if enforced.unique and "UNIQUE" in offered:
            found["unique"] = f"UNIQUE ({name})"
        if enforced.references in keys and "FOREIGN KEY" in offered:
            table, other = enforced.referenced
            target = f"{_table(table, engine)} ({identifier(engine_name(other, engine), engine)})"
            found["references"] = f"FOREIGN KEY ({name}) REFERENCES {target}{_not_enforced(engine)}"
        yield from ((column.name, rule, found.get(rule, "")) for rule in column.rules.given())


def statements(
    schema: Schema,
    table_name: str,
    engine: str,
    description: str = "",
    namespace: str = "",
    constraints: Collection[str] = (),
) -> list[str]:
    """Return CREATE TABLE, and then any COMMENT statements. `namespace` is the engine's schema or dataset."""
    rules = ENGINES[engine]
    if rules.most_columns and len(schema.included) > rules.most_columns:
        message = f"A {rules.label} table has at most {rules.most_columns:,} columns."
        raise Refusal(Problem("engine-cannot-hold", message, "Leave some columns out."))
    for column in schema.included:
        if column.primary_key and column.type.name in rules.no_key:
            message = f"{rules.label} has no primary key of type {column.type.name}."
            raise Refusal(Problem("engine-cannot-hold", message, "Choose another key or type.", column=column.key))
    table, quoted = _table(table_name, engine, namespace), _quoted_names(schema, engine)
    columns = _starrocks_order(schema) if engine == "starrocks" else schema.included
    lines = [_definition(column, quoted[column.name], engine) for column in columns]
    tail = _inline_comment(description, _TABLE_COMMENT, engine)
    if key := ", ".join(quoted[name] for name in schema.primary_key):
        if engine == "starrocks":
            tail = f" PRIMARY KEY ({key}){tail} DISTRIBUTED BY HASH ({key})"
        else:
            lines.append(f"PRIMARY KEY ({key}){_not_enforced(engine)}")
    lines += constraints
    create = f"CREATE TABLE {table} (\n  " + ",\n  ".join(lines) + f"\n){tail}"
    if engine not in _COMMENT_AFTERWARDS:
        return [create]
    comments = {f"TABLE {table}": description} | {f"COLUMN {table}.{quoted[c.name]}": _comment(c) for c in columns}
    return [create, *(f"COMMENT ON {on} IS {_literal(text, engine)}" for on, text in comments.items() if text)]


def _table(name: str, engine: str, namespace: str = "") -> str:
    parts = filter(None, (namespace, engine_name(physical_name(name), engine)))
    return ".".join(identifier(part, engine) for part in parts)


def _quoted_names(schema: Schema, engine: str) -> dict[str, str]:
    return {name: identifier(there, engine) for name, there in names(schema, engine).items()}


def _not_enforced(engine: str) -> str:
    return " NOT ENFORCED" if engine == "bigquery" else ""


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
    leading = leading or [c for c in schema.included if c.type.name not in _UNSORTABLE_IN_STARROCKS][:1]
    if not leading:
        message = "A StarRocks table needs a column to sort by, which cannot be FLOAT, DOUBLE, BINARY or JSON."
        raise Refusal(Problem("engine-cannot-hold", message, "Give one column another type, such as DECIMAL."))
    return (*leading, *(column for column in schema.included if column not in leading))


def _literal(text: str, engine: str) -> str:
    return literal(without_controls(text, engine)[: ENGINES[engine].longest_comment], engine)
