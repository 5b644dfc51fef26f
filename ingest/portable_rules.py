"""A column's rules in forms that other systems read alike. What has no such form is None, and is left to Scrydon."""

import math
import re
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import polars as pl

from ingest.column_rules import Rules, read_bound
from ingest.column_types import as_text, parse
from ingest.schema import Column
from ingest.types import INTEGERS, NESTED, NUMBERS, TEXTS, Reading

Bound = Decimal | date | time

_ESCAPE = r"\\[!-/:-;=?@\[-^{-}]"
"""An escaped punctuation mark. `\\<` and `\\>` are left out, since they mean the edges of a word here."""
_PATTERN_PIECE = re.compile(
    rf"(?P<group>\(\?:)|\((?!\?)|\[\^?(?:(?!&&|--|~~)[^\[\]\\]|{_ESCAPE}|\\[dsw])+\]|{_ESCAPE}|\\[dswS]"
    r"|(?:\{(?P<least>[0-9]{1,3})(?:,(?P<most>[0-9]{0,3}))?\}|[*+?])(?![*+?{])|[^\\\[\](){}*+?]|\)"
)
_MOST_REPEATS = 255


def enforced(column: Column) -> Rules:
    """Return the rules that make bad rows. Another system would refuse the rows that the others only warn of."""
    return column.rules.only(*(name for name in column.rules.given() if name not in column.rules.warn))


def allowed_values(column: Column) -> pl.Series | None:
    """Return the allowed values in the column's type."""
    if not column.rules.allowed or column.type.name in (*NESTED, "BINARY"):
        return None
    values = pl.Series(column.rules.allowed, dtype=pl.String)
    typed = values if column.type.name in TEXTS else parse(values, Reading(column.type)).values
    return None if typed.has_nulls() else typed.unique(maintain_order=True)


def allowed_text(column: Column) -> list[str] | None:
    """Return the allowed values as an export spells them."""
    return None if (values := allowed_values(column)) is None else as_text(values).to_list()


def bound(column: Column, name: str) -> Bound | None:
    """Return the column's `min` or `max` as a value of its own type that is still allowed. `today` has none."""
    value: Any = read_bound(getattr(column.rules, name))
    kind = column.type.name
    if isinstance(value, Decimal) and kind in NUMBERS:
        return Decimal((math.ceil if name == "min" else math.floor)(value)) if kind in INTEGERS else value
    if isinstance(value, time) and kind == "TIME":
        return value
    if not isinstance(value, date) or kind not in ("DATE", "DATETIME", "TIMESTAMP"):
        return None
    moment = value if isinstance(value, datetime) else datetime.combine(value, time.min if name == "min" else time.max)
    if kind == "TIMESTAMP":
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return moment.date() if kind == "DATE" else moment


def spell(value: Bound) -> str:
    """Return a bound as text, such as `0.5` or `2024-03-31T23:59:59`."""
    return f"{value:f}" if isinstance(value, Decimal) else value.isoformat()


def common_pattern(column: Column, *, has_unicode_words: bool = False) -> str | None:
    """Return the pattern of a column of text, if it has only what the usual dialects of regular expressions share.

    In most of them `\\w` matches no `é`, so it counts only for one that `has_unicode_words`.
    """
    if not column.rules.pattern or column.type.name not in TEXTS:
        return None
    pieces = list(_PATTERN_PIECE.finditer(column.rules.pattern))
    is_common = "".join(piece[0] for piece in pieces) == column.rules.pattern
    repeats = max((int(piece[name] or 0) for piece in pieces for name in ("least", "most")), default=0)
    has_words = r"\w" in re.findall(r"\\.", column.rules.pattern)
    if not is_common or repeats > _MOST_REPEATS or (has_words and not has_unicode_words):
        return None
    return "".join("(" if piece["group"] else piece[0] for piece in pieces)
