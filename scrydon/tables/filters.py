"""Conditions on rows, as people type them. They hold values, so they never go into the audit log."""

import operator
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from itertools import takewhile
from typing import Self

import polars as pl

from ingest import column_types
from ingest.problems import Problem, Refusal
from ingest.schema import Column
from ingest.types import DATE, DATETIME, NESTED, NUMBERS, STRING, TEXTS, TIMESTAMP, Reading, Spelling
from scrydon.tables import figures

OPERATORS = {
    "eq": "is",
    "ne": "is not",
    "lt": "is less than",
    "le": "is at most",
    "gt": "is more than",
    "ge": "is at least",
    "contains": "contains",
    "null": "is NULL",
    "filled": "is not NULL",
}
EXACT = "exact"
"""A test that links use for a value which cannot be typed: see `Filter.for_value`."""
_LONGEST_IN_ADDRESS, _SHOWN_OF_EXACT = 200, 40
_SIGNS = {"==": "eq", "=": "eq", "!=": "ne", "<>": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt", "~": "contains"}
_COMPARISONS: dict[str, Callable[[pl.Expr, pl.Expr], pl.Expr]] = {
    "eq": operator.eq,
    "ne": pl.Expr.ne_missing,  # To a person, an empty cell is not "Paris".
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
_NULL_TESTS = {"eq": "null", "ne": "filled"}
"""What "is" and "is not" mean when NULL follows them."""
_DAY_ALONE = Reading(DATE, Spelling(times=False))


@dataclass(frozen=True)
class Filter:
    """A test that a row's value in one column must pass, such as `total>=10`."""

    column: str
    """The column's physical name."""
    operator: str
    value: str = ""
    """The value to compare with, written as an export writes it."""

    def __str__(self) -> str:
        """Put the filter into words. Text that would pass for a test for NULL is in quotes."""
        if self.operator == EXACT:
            start, _, checksum = self.value.rpartition("…")
            return f'{self.column} is "{start}{"" if checksum == _checksum(start) else "…"}"'
        value = f'"{self.value}"' if "null" in self.value.lower().split() else self.value
        return f"{self.column} {OPERATORS[self.operator]} {value}".strip()

    def as_typed(self) -> str:
        """Return the text from which `parse` makes this filter."""
        if self.operator in _NULL_TESTS.values():
            return f"{self.column} {OPERATORS[self.operator].lower()}"
        sign = next(sign for sign, test in _SIGNS.items() if test == self.operator and sign != "==")
        is_plain = re.fullmatch(r"\w([\w .:-]*\w)?", self.value) and not _is_null_word(self.value)
        return self.column + sign + (self.value if is_plain else f'"{self.value}"')

    @classmethod
    def from_form(cls, column: str, test: str, typed: str) -> Self:
        """Make the filter that a page's three fields ask for. NULL is what the grid shows, and "NULL" is text."""
        if test in _NULL_TESTS.values():
            return cls(column, test)
        if test in _NULL_TESTS and _is_null_word(typed):
            return cls(column, _NULL_TESTS[test])
        return cls(column, test, _unquoted(typed) if _is_null_word(_unquoted(typed)) else typed)

    @classmethod
    def for_value(cls, column: str, text: str | None) -> Self:
        """Make the filter that finds exactly one value, and that survives being put into an address and a form.

        A value that is empty, long, has a line break or reads as NULL is named by its start and its checksum.
        """
        if text is None:
            return cls(column, "null")
        is_typable = 0 < len(text) <= _LONGEST_IN_ADDRESS and text.isprintable() and text != "NaN"
        if is_typable and cls.from_form(column, "eq", text) == (plain := cls(column, "eq", text)):
            return plain
        return cls(column, EXACT, f"{''.join(takewhile(str.isprintable, text[:_SHOWN_OF_EXACT]))}…{_checksum(text)}")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a filter from text such as `city=Oslo` or `email is null`, or raise a Refusal."""
        if found := re.fullmatch(r"\s*(\w+)\s+is\s+(not\s+)?null\s*", text, re.IGNORECASE):
            return cls(found[1], "filled" if found[2] else "null")
        # The sign is taken whole: the end of one that is mistyped must not pass for the start of the value.
        found = re.fullmatch(r"(\w+)\s*([=!<>~]++)\s*(.+)", text.strip(), re.DOTALL)
        if found and found[2] in _SIGNS:
            column, test, value = found[1], _SIGNS[found[2]], found[3]
            if test in _NULL_TESTS and _is_null_word(value):  # A script sees no rows first, so nothing is guessed.
                fix = f"For empty cells, write {column} {OPERATORS[test]} null. For the text, put it in quotes."
                raise Refusal(
                    Problem("wrong-filter", "NULL can mean two things here.", fix, value=text, setting="where")
                )
            return cls(column, test, _unquoted(value))
        fix = "Write it like city=Oslo, total>=10, name~ann or email is null. A value may be in quotes."
        raise Refusal(Problem("wrong-filter", "This filter cannot be read.", fix, value=text, setting="where"))


def predicate(filters: Sequence[Filter], columns: Sequence[Column]) -> pl.Expr:
    """Return an expression that is true for the rows that pass every filter."""
    return pl.all_horizontal(pl.lit(True), *(_condition(each, column_named(each.column, columns)) for each in filters))


def column_named(name: str, columns: Sequence[Column]) -> Column:
    """Return the column with this name, ignoring case, or raise a Refusal.

    Callers leave withheld columns out, so that those are refused in the same words as ones that do not exist.
    """
    for column in columns:
        if column.name.lower() == name.lower():
            return column
    raise Refusal(Problem("unknown-column", "The table has no such column.", "Check its name.", column=name))


def _is_null_word(text: str) -> bool:
    return text.strip().lower() == "null"


def _unquoted(text: str) -> str:
    quoted = re.fullmatch(r"""(['"])(.*)\1""", text, re.DOTALL)
    return quoted[2] if quoted else text


def _condition(wanted: Filter, column: Column) -> pl.Expr:
    values = pl.col(column.name)
    if wanted.operator in _COMPARISONS:
        if column.type in (DATETIME, TIMESTAMP) and (day := _day(wanted.value)):
            # A day stands for all of its moments. A TIMESTAMP's day is that in UTC, as the grid shows it.
            return _COMPARISONS[wanted.operator](values.dt.date(), pl.lit(day))
        return _COMPARISONS[wanted.operator](values, _typed(wanted.value, column))
    if wanted.operator == "contains":
        text = values.map_batches(column_types.as_text, pl.String, is_elementwise=True)
        found = text.str.to_lowercase().str.contains(wanted.value.lower(), literal=True)
        if column.type.name in NUMBERS:  # The grid shows 91000.0 as 91,000.00, which has to find it too.
            with suppress(Refusal):
                found |= values == _typed(wanted.value, column)
        return found
    if wanted.operator == EXACT:
        return values.map_batches(lambda batch: _is_exactly(batch, wanted.value), pl.Boolean, is_elementwise=True)
    if wanted.operator in ("null", "filled"):
        return values.is_null() if wanted.operator == "null" else values.is_not_null()
    raise Refusal(
        Problem(
            "unknown-operator", f"{wanted.operator!r} is not a way to compare values.", f"Use {', '.join(OPERATORS)}."
        )
    )


def _checksum(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def _is_exactly(values: pl.Series, start_and_checksum: str) -> pl.Series:
    start, _, checksum = start_and_checksum.rpartition("…")
    text = column_types.as_text(values)
    if checksum == _checksum(start):
        return text == start
    candidates = text.filter(text.str.starts_with(start)).unique()
    return text.is_in([each for each in candidates if _checksum(each) == checksum])


def _day(text: str) -> date | None:
    """Return the day that the text names, unless it has a time too or is no date."""
    day: date | None = column_types.parse(pl.Series([text]), _DAY_ALONE).values.item()
    return day


def _typed(text: str, column: Column) -> pl.Expr:
    kind = STRING if column.type.name in TEXTS + NESTED else column.type
    plain = figures.without_marks(column, text) if kind.name in NUMBERS else text
    value = column_types.parse(pl.Series([plain or None], dtype=pl.String), Reading(kind)).values
    if value.null_count():
        fix = "Write it as the table shows it. To find empty cells, test for NULL."
        raise Refusal(
            Problem("wrong-filter-value", f"This value is not a valid {kind}.", fix, column=column.name, value=text)
        )
    return pl.lit(value.item(), value.dtype)
