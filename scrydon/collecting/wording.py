"""A blank table's columns, and what is wrong with a cell, in words for a sender who has never seen Scrydon."""

from collections.abc import Sequence

from ingest.problems import Problem
from ingest.rule_wording import rule_in_words
from ingest.rules import rule_broken
from ingest.schema import Column
from ingest.types import INTEGERS, NUMBERS

_KINDS = {
    **dict.fromkeys(NUMBERS, "A number"),
    **dict.fromkeys(INTEGERS, "A whole number"),
    "BOOLEAN": "Yes or no",
    "DATE": "A date",
    "TIME": "A time of day",
    "DATETIME": "A date and time",
    "TIMESTAMP": "A date and time, with its zone",
    "JSON": "JSON",
    "ARRAY": "A JSON list",
    "OBJECT": "A JSON object",
    "BINARY": "Bytes",
}
_RULES = {
    "allowed": "It must be one of {}, written exactly so and with no space around it.",
    "min": "It must be at least {}.",
    "max": "It must be at most {}.",
}
_WRITTEN_OUT = {"pattern": "It must be {}.", "condition": "In each row, this must be true: {}."}
_FAULTS = {
    "not-a-number": "It must be a number, written like the others in its column and without too many digits.",
    "not-a-whole-number": "It must be a whole number, written like the others in its column and not too large.",
    "not-a-date": "It must be {kind}, written like the others in its column.",
    "missing-value": "It must be filled in.",
}


def describe(column: Column, columns: Sequence[Column] = ()) -> str:
    """Say what a column's cells must hold, such as `A whole number, in every row`. Rules may name other `columns`."""
    said = [_KINDS.get(column.type.name, "Text")]
    said += [f"at most {column.type.length:,} characters"] if column.type.length else []
    spelling = column.spelling
    said += [f"in {unit}" for unit in (spelling.currency, spelling.unit, spelling.percent and "per cent") if unit]
    said += [] if column.nullable else ["in every row"]
    said += ["identifies the row"] if column.primary_key else []
    said += [rule_in_words(column, name, columns) for name in column.rules.given()]
    return ", ".join(said)


def explain(problem: Problem, column: Column, columns: Sequence[Column]) -> str:
    """Say what a faulty cell must hold instead. The column is the blank table's, whose rules a sender may know."""
    if (rule := rule_broken(problem.code)) in _RULES and rule in column.rules.given():
        return _RULES[rule].format(column.rules.value_in_words(rule))
    if rule in _WRITTEN_OUT and rule in column.rules.given():
        return _WRITTEN_OUT[rule].format(rule_in_words(column, rule, columns))
    if problem.code in _FAULTS:
        return _FAULTS[problem.code].format(kind=_KINDS.get(column.type.name, "Text").lower())
    return problem.message
