"""The query around a person's query, which gives its columns the names and types that a table could have."""

import re
from collections.abc import Sequence

import duckdb

from scrydon.queries.engine.errors import Stop
from scrydon.queries.engine.types import conversion_of
from scrydon.queries.messages import Failed, ResultColumns, Start

_PATTERN = re.compile(r"\*|\^.*\$", re.DOTALL)
"""Polars takes such a name for a choice of several columns."""


def converted(planning: duckdb.DuckDBPyConnection, start: Start) -> tuple[ResultColumns, str, int]:
    """Return the result's columns, a query that gives them in those types, and the position of the person's in it."""
    result = planning.sql(start.sql)
    if pattern := next(filter(_PATTERN.fullmatch, result.columns), None):
        raise Stop(
            Failed("wrong", f"A column of the result cannot be named {pattern!r}.", "Give it another name with AS.")
        )
    conversions = [conversion_of(f"#{number}", kind) for number, kind in enumerate(result.types, 1)]
    by_name = dict(zip(_made_unique(result.columns), conversions, strict=True))
    described = ResultColumns(
        {name: each.kind for name, each in by_name.items()},
        [name for name, each in by_name.items() if each.is_wide_integer],
    )
    before = f"SELECT {', '.join(each.sql for each in conversions)} FROM ("
    after = "\n)" if start.most_rows is None else f"\n) LIMIT {start.most_rows}"
    return described, before + _without_semicolons(start.sql) + after, len(before)


def _without_semicolons(sql: str) -> str:
    """Return the query with spaces for the semicolons around it, so that it can stand in brackets."""
    text = bytearray(sql.encode())
    for position, _ in duckdb.tokenize(sql):
        if text[position : position + 1] == b";":
            text[position] = ord(" ")
    return text.decode()


def _made_unique(names: Sequence[str]) -> list[str]:
    """Return the names with a number after each repeat, as `id`, `id_2`."""
    taken, unique = {name.lower() for name in names}, dict[str, str]()
    for name in names:
        free, number = name, 1
        while free.lower() in unique or (number > 1 and free.lower() in taken):
            number += 1
            free = f"{name}_{number}"
        unique[free.lower()] = free
    return list(unique.values())
