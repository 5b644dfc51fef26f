"""The first check of a query, on the tree that DuckDB's own parser makes of it.

Only what is listed here is let through, so a function that a later DuckDB adds is refused until it has been looked at.
"""

import json
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from scrydon.queries.engine.errors import Stop, offset_in, wrong
from scrydon.queries.messages import Failed, TableName

Node = dict[str, Any]

FUNCTIONS = frozenset(Path(__file__).with_name("functions.txt").read_text().split())
"""These compute on their arguments alone. None looks at a setting, the catalog, statistics or another query's text."""
TABLE_FUNCTIONS = ("generate_series", "json_each", "json_tree", "range", "unnest")
_READING_NODES = ("SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE")

_NOT_A_SELECT = "Only a query that reads is allowed."
_BEGIN_WITH_SELECT = "Write one SELECT. A PIVOT needs its values listed, as in ON year IN (2025, 2026)."


def tables_in(connection: DuckDBPyConnection, sql: str) -> list[TableName]:
    """Return the tables that a query names, each once. Raise Stop unless it is one SELECT of only what is allowed."""
    parsed = json.loads(connection.execute("SELECT json_serialize_sql(?, skip_null := true)", [sql]).fetchall()[0][0])
    if parsed["error"] and parsed["error_type"] == "not implemented":
        raise Stop(Failed("not-allowed", _NOT_A_SELECT, _BEGIN_WITH_SELECT))
    if parsed["error"]:
        raise Stop(wrong(parsed, sql))
    if not parsed["statements"]:
        raise Stop(Failed("wrong", "The query is empty.", "Write one SELECT."))
    if len(parsed["statements"]) > 1:
        raise Stop(Failed("not-allowed", "There are several statements.", "Run one query at a time."))
    tables: dict[tuple[str, str], TableName] = {}
    for node, ctes in nodes_of(parsed["statements"]):
        position = node.get("query_location")
        if refusal := _refusal_of(node):
            raise Stop(Failed(*refusal, offset_in(sql, position)))
        if node.get("type") == "BASE_TABLE":
            *qualifiers, name = node["qualified_name"]["path"]
            if qualifiers or name.lower() not in ctes:
                team = ".".join(qualifiers)
                tables.setdefault((team.lower(), name.lower()), TableName(team, name, offset_in(sql, position)))
    return list(tables.values())


def nodes_of(tree: object) -> Iterator[tuple[Node, frozenset[str]]]:
    """Yield every object in a tree of JSON, with the names of the CTEs that can be used at its place."""
    waiting = [(tree, frozenset[str]())]
    while waiting:
        item, ctes = waiting.pop()
        if isinstance(item, list):
            waiting += [(each, ctes) for each in reversed(item)]
        elif isinstance(item, dict):
            yield item, ctes
            for cte in item.get("cte_map", {}).get("map", []):
                # A CTE's own query sees only the earlier ones: in `WITH t AS (FROM t)`, the inner one is a table.
                waiting.append((cte["value"], ctes))
                ctes |= {cte["key"].lower()}
            if item.get("type") == "RECURSIVE_CTE_NODE":
                waiting.append((item["right"], ctes | {item["cte_name"].lower()}))
                item = item | {"right": None}
            waiting += [(value, ctes) for key, value in reversed(item.items()) if key != "cte_map"]


def _refusal_of(node: Node) -> tuple[str, str, str] | None:
    """Return the kind, the message and the fix if this part of a query is not allowed."""
    kind = node.get("type")
    if isinstance(kind, str) and kind.endswith("_NODE") and kind not in _READING_NODES:
        return "not-allowed", _NOT_A_SELECT, "Write one SELECT."
    if kind == "SHOW_REF" and "query" not in node:
        return "not-allowed", "SHOW is not available.", "DESCRIBE a table to get its columns."
    if node.get("class") == "PARAMETER":
        return "wrong", "A query cannot have parameters.", "Write the value in its place."
    if kind == "TABLE_FUNCTION" and (name := node["function"]["function_name"].lower()) not in TABLE_FUNCTIONS:
        fix = f"Use your tables, or one of {', '.join(TABLE_FUNCTIONS)}."
        return "not-allowed", f"A query cannot read from {name}().", fix
    if "function_name" in node and (name := node["function_name"].lower()) not in FUNCTIONS:
        alike = get_close_matches(name, FUNCTIONS, 1, cutoff=0.75)
        fix = f"Did you mean {alike[0]}?" if alike else "Check the name."
        return "wrong", f"There is no function named {name!r} that a query may use.", fix
    return None
