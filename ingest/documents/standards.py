"""What reading a Frictionless Table Schema and an ODCS contract share. Each becomes the columns of a schema document.

What Scrydon knows of a column and the standard has no place for travels under the name `scrydon`. Where the standard's
own keys say something, they come first, so that an edit to them counts.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TypeVar

import msgspec

from ingest.column_rules import as_written, read_bound
from ingest.documents.syntax import wrong_document
from ingest.names import physical_names
from ingest.problems import Problem, Refusal, counted, shorten
from ingest.schema import LEVELS
from ingest.types import INTEGERS, NUMBERS, TEXTS, ColumnType

OWN_KEY = "scrydon"
REWRITTEN = "exported_as"
"""Under `OWN_KEY`, the rules that had to be put otherwise for the standard. While they stay so, the originals count."""
SHARED_TYPES = {
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(INTEGERS, "integer"),
    **{name: name.lower() for name in ("BOOLEAN", "DATE", "TIME", "ARRAY", "OBJECT")},
}
"""The name that both standards have for each of these types of ours."""
USUAL_TYPES = {name: name.upper() for name in ("boolean", "date", "time", "array", "object", "string")}
USUAL_TYPES |= {"number": "DOUBLE", "integer": "BIGINT"}

_UNKNOWN_LEVEL = "confidential"
_FORMAT_PATTERNS = {
    "email": r"[^@\s]+@[^@\s]+",
    "uri": r"[A-Za-z][A-Za-z0-9+.-]*:\S+",
    "uuid": "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",
}
_TESTS = {
    "exclusiveMinimum": '"{name}" > {value}',
    "exclusiveMaximum": '"{name}" < {value}',
    "minLength": 'length("{name}") >= {value}',
    "maxLength": 'length("{name}") <= {value}',
}
_MOST_PROBLEMS = 20

Shape = TypeVar("Shape")


class Instructions(msgspec.Struct, forbid_unknown_fields=True):
    """What a person can add at the top of a document of either standard."""

    table: str = ""
    """Which of several tables to take."""
    skip_unsupported: bool = False


@dataclass
class ForeignColumn:
    """A column of a schema document, while it is made from one of a standard."""

    label: str
    """Its name in the standard's document."""
    own: dict[str, Any]
    """What the document has under `OWN_KEY`."""
    entry: dict[str, Any] = field(default_factory=dict)
    tests: list[tuple[str, str]] = field(default_factory=list)
    """The constraints that only a condition can hold, each with its value."""
    unsupported: list[str] = field(default_factory=list)

    def take_limits(self, limits: Mapping[str, Any]) -> None:
        """Take the constraints on range and length, which both standards name alike. Any other is unsupported."""
        for key, given in limits.items():
            value = str(as_written(given))
            if key in ("minimum", "maximum"):
                self.entry[key[:3]] = value
            elif key == "maxLength" and self.entry.get("type", "").startswith(TEXTS) and value.isdecimal():
                self.entry["type"] = f"VARCHAR({value})"
            elif key in _TESTS and (limit := read_bound(value)) is not None and self._can_test(key):
                self.tests.append((key, f"{limit:f}" if isinstance(limit, Decimal) else f"'{value}'"))
            else:
                self.unsupported.append(key)

    def _can_test(self, key: str) -> bool:
        return not key.endswith("Length") or self.entry.get("type", "").startswith(TEXTS)

    def take_allowed(self, values: Sequence[Any]) -> None:
        """Take a list of allowed values. An empty cell needs no place in it."""
        empties = (None, "") if self.entry.get("type", "").startswith(TEXTS) else (None, "", "null", "~")
        self.entry["allowed"] = [as_written(each) for each in values if each not in empties]

    def take_format(self, format: str) -> None:
        """Take the format of text as a pattern, or from that of a date whether its day or its month comes first."""
        kind = self.entry.get("type", "")
        if kind in ("DATE", "DATETIME", "TIMESTAMP"):
            if first := re.match(r"(?:fmt:)?(?:(%d|dd?)\W+(?:%m|MM?(?!M))|(?:%m|MM?)\W+(?:%d|d))", format):
                self.entry["date_order"] = "dmy" if first[1] else "mdy"
        elif kind.startswith(TEXTS) and format not in ("", "default", "password"):
            if format in _FORMAT_PATTERNS:
                self.entry.setdefault("pattern", _FORMAT_PATTERNS[format])
            else:
                self.unsupported.append(f"format: {format}")

    def take_level(self, classification: str) -> None:
        """Take a classification. One that Scrydon does not have, such as `PII`, errs on the safe side."""
        if level := classification.lower():
            self.entry["classification"] = level if level in LEVELS else _UNKNOWN_LEVEL

    def take_reference(self, table: str, column: str) -> None:
        """Take a foreign key of this one column."""
        if not table or "references" in self.entry:
            self.unsupported.append("a second foreign key" if table else "a foreign key that names no table")
        else:
            self.entry["references"] = f"{table}.{physical_names([column])[0]}"


def shaped(data: Any, shape: type[Shape], standard: str) -> Shape:
    """Return plain data as the shape that the standard gives it, or raise a Refusal that says where it differs."""
    try:
        return msgspec.convert(data, shape, strict=False)
    except msgspec.ValidationError as error:
        raise wrong_document(f"The {standard} is not right: {error}.") from None


def type_like(own: Any, names: Mapping[str, str], *standard_types: str) -> str | None:
    """Return one of our types, if the standard would write it as one of the given types. `names` says how it does."""
    try:
        parsed = ColumnType.parse(str(own))
    except Refusal:
        return None
    return str(parsed) if not any(standard_types) or names.get(parsed.name, "string") in standard_types else None


def chosen_table(names: Sequence[str], instructions: Instructions, how: str) -> int:
    """Return the place of the table to take. `how` is the text that names one, with `{}` for the instruction."""
    if instructions.table in names or len(names) == 1:
        return names.index(instructions.table) if len(names) > 1 else 0
    if not names:
        raise wrong_document("The document describes no table.")
    message = f"The document describes several tables: {shorten(', '.join(names))}."
    raise wrong_document(message, f"Choose one by adding {how.format('table', 'NAME')} at its top.")


def as_document(
    columns: Sequence[ForeignColumn], unsupported: Sequence[str], instructions: Instructions, how: str
) -> dict[str, Any]:
    """Return the schema document, or raise a Refusal that lists the checks which Scrydon cannot make."""
    faults = [(None, each) for each in unsupported] + [(c.label, each) for c in columns for each in c.unsupported]
    if faults and not instructions.skip_unsupported:
        fix = f"Take these out, or go on without them by adding {how.format('skip_unsupported', 'true')} at the top."
        said = [
            Problem("unsupported-constraint", f"Scrydon has no rule for “{shorten(what)}”.", column=label)
            for label, what in faults[:_MOST_PROBLEMS]
        ]
        message = f"The document asks for {counted(len(faults), 'check')} that Scrydon cannot make."
        raise Refusal(Problem("unsupported-constraint", message, fix), *said)
    given = [str(each.own["name"]) for each in columns if each.own.get("name")]
    derived = iter(physical_names((each.label for each in columns if not each.own.get("name")), taken=given))
    return {"columns": [_entry(each, str(each.own.get("name") or next(derived))) for each in columns]}


def _entry(column: ForeignColumn, name: str) -> dict[str, Any]:
    said = {key: value for key, value in column.entry.items() if value not in (None, "", [])}
    own = dict(column.own)
    rewritten = shaped(own.pop(REWRITTEN, {}), dict, f"`{REWRITTEN}`")
    entry = {"name": name, "header": column.label} | own
    entry |= {key: value for key, value in said.items() if key not in own or value != rewritten.get(key)}
    tests = [_TESTS[key].format(name=name, value=value) for key, value in column.tests]
    if tests:
        entry["condition"] = " and ".join([*tests, *([f"({entry['condition']})"] if "condition" in entry else [])])
    if "warn" in said and isinstance(own.get("warn"), list):
        entry["warn"] = [*own["warn"], *said["warn"]]
    return entry
