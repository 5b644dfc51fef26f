"""A blank table's columns in words that a sender, who has never seen Scrydon, understands."""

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


def describe(column: Column) -> str:
    """Say what a column's cells must hold, such as `A whole number, in every row`."""
    said = [_KINDS.get(column.type.name, "Text")]
    said += [f"at most {column.type.length:,} characters"] if column.type.length else []
    spelling = column.spelling
    said += [f"in {unit}" for unit in (spelling.currency, spelling.unit, spelling.percent and "per cent") if unit]
    said += [] if column.nullable else ["in every row"]
    said += ["identifies the row"] if column.primary_key else []
    said += [column.rules.in_words(name) for name in column.rules.given()]
    return ", ".join(said)
