"""Reading a contract in the Open Data Contract Standard, version 3."""

import re
from typing import Any

import msgspec

from ingest.documents.standards import (
    OWN_KEY,
    SHARED_TYPES,
    USUAL_TYPES,
    ForeignColumn,
    Instructions,
    as_document,
    chosen_table,
    shaped,
    type_like,
)
from ingest.documents.syntax import wrong_document

TYPES = SHARED_TYPES | {"DATETIME": "timestamp", "TIMESTAMP": "timestamp"}
"""The standard's name for each of our types that is not written as a string."""

_STANDARD = "data contract"
_HOW = "`customProperties: [{{property: scrydon, value: {{{}: {}}}}}]`"
_OURS = USUAL_TYPES | {"timestamp": "DATETIME", "map": "OBJECT", "vector": "ARRAY"}
_SYNONYMS = {r"^(numeric|number)\s*\(": "DECIMAL(", r"^timestamp_?l?tz$": "TIMESTAMP", r"^timestamp_?ntz$": "DATETIME"}
_NOT_LIMITS = ("pattern", "format", "timezone", "defaultTimezone")
_WARNING = ("info", "warn", "warning")


class _Custom(msgspec.Struct):
    property: str = ""
    value: Any = None


class _Quality(msgspec.Struct, rename="camel"):
    type: str = "library"
    metric: str = ""
    rule: str = ""
    name: str = ""
    severity: str = ""
    arguments: dict[str, Any] = {}
    valid_values: list[Any] = []
    must_be: Any = None

    @property
    def label(self) -> str:
        return f"quality: {self.metric or self.rule or self.name or self.type}"


class _Relationship(msgspec.Struct):
    to: str | list[str]
    source: str | list[str] = msgspec.field(default="", name="from")


class _Element(msgspec.Struct, rename="camel"):
    """A table, or one of its columns."""

    name: str
    physical_name: str = ""
    business_name: str = ""
    description: str = ""
    logical_type: str = ""
    physical_type: str = ""
    logical_type_options: dict[str, Any] = {}
    required: bool = False
    unique: bool = False
    primary_key: bool = False
    classification: str = ""
    enum: list[Any] = []
    quality: list[_Quality] = []
    relationships: list[_Relationship] = []
    properties: list["_Element"] = []
    custom_properties: list[_Custom] = []


class _Contract(msgspec.Struct, rename="camel"):
    schema: list[_Element] = []
    custom_properties: list[_Custom] = []


def recognises(data: dict[str, Any]) -> bool:
    """Tell whether a document is a data contract."""
    return data.get("kind") == "DataContract"


def read(data: dict[str, Any]) -> dict[str, Any]:
    """Return a data contract's table as the plain data of a schema document, or raise a Refusal."""
    if not str(data.get("apiVersion", "v3")).startswith("v3"):
        raise wrong_document("Scrydon reads version 3 of the Open Data Contract Standard, and this is another.")
    contract = shaped(data, _Contract, _STANDARD)
    instructions = shaped(_own(contract.custom_properties), Instructions, _STANDARD)
    table = contract.schema[chosen_table([each.name for each in contract.schema], instructions, _HOW)]
    columns = [_column(each) for each in table.properties]
    unsupported = [each.label for each in table.quality if each.type != "text"]
    for relationship in table.relationships:
        source = _table_and_column(relationship.source)[1]
        found = (column for column, each in zip(columns, table.properties, strict=True) if each.name == source)
        if column := next(found, None):
            column.take_reference(*_table_and_column(relationship.to))
        else:
            unsupported.append(f"relationships: {relationship.source}")
    return as_document(columns, unsupported, instructions, _HOW)


def _own(properties: list[_Custom]) -> dict[str, Any]:
    return shaped(next((each.value for each in properties if each.property == OWN_KEY), {}), dict, _STANDARD)


def _column(given: _Element) -> ForeignColumn:
    column = ForeignColumn(given.physical_name or given.name, dict(_own(given.custom_properties)))
    options, kind = given.logical_type_options, _type(given)
    column.entry = {
        "type": kind,
        "display_name": given.business_name,
        "description": given.description,
        "nullable": not (given.required or given.primary_key),
        "primary_key": given.primary_key or None,
        "unique": given.unique or None,
        "zone": options.get("defaultTimezone") if kind == "TIMESTAMP" else None,
    }
    if "pattern" in options:
        column.entry["pattern"] = _whole(str(options["pattern"]))
    column.take_allowed([each.get("value") if isinstance(each, dict) else each for each in given.enum])
    column.take_limits({key: value for key, value in options.items() if key not in _NOT_LIMITS})
    column.take_format(str(options.get("format", "")))
    column.take_level(given.classification)
    for check in given.quality:
        if check.type != "text" and not _take_quality(column, check):
            column.unsupported.append(check.label)
    for relationship in given.relationships:
        column.take_reference(*_table_and_column(relationship.to))
    column.unsupported += [f"the nested property {each.name}" for each in given.properties]
    return column


def _type(given: _Element) -> str:
    """Return the physical type if it is one of ours and suits the logical one, or else the usual one for that."""
    physical, logical = given.physical_type.lower(), given.logical_type
    has_zone = str(given.logical_type_options.get("timezone", "")).lower()
    if logical == "timestamp" and has_zone in ("true", "false"):
        return "TIMESTAMP" if has_zone == "true" else "DATETIME"
    for spelling, ours in _SYNONYMS.items():
        physical = re.sub(spelling, ours, physical)
    alike = (logical, "timestamp") if logical == "date" else (logical,)  # Version 3.0 calls a timestamp a date.
    return type_like(physical, TYPES, *alike) or _OURS.get(logical, "")


def _take_quality(column: ForeignColumn, check: _Quality) -> bool:
    """Take a check that no value may fail as a rule. Return False if it is any other."""
    values, pattern = check.arguments.get("validValues", check.valid_values), check.arguments.get("pattern")
    metric, warns = check.metric or check.rule, check.severity.lower() in _WARNING
    if check.type != "library" or (str(check.must_be) != "0" and metric != "validValues"):
        return False
    if metric == "nullValues" and not warns:
        column.entry["nullable"] = False
        return True
    if metric in ("invalidValues", "validValues") and values and isinstance(values, list) and not pattern:
        rule = "allowed"
        column.take_allowed(values)
    elif metric == "invalidValues" and pattern and not values and "pattern" not in column.entry:
        rule, column.entry["pattern"] = "pattern", _whole(str(pattern))
    elif metric == "duplicateValues":
        rule, column.entry["unique"] = "unique", True
    else:
        return False
    column.entry["warn"] = column.entry.get("warn", []) + [rule] * warns
    return True


def _whole(pattern: str) -> str:
    """Return a pattern that may match anywhere in a value as one for the whole value."""
    anchored = re.fullmatch(r"\^(.*[^\\])\$", pattern)
    return anchored[1] if anchored else f".*({pattern}).*"


def _table_and_column(reference: str | list[str]) -> tuple[str, str]:
    """Return the names in a reference such as `plans.code`. Of any other kind, return two empty ones."""
    listed = [reference] if isinstance(reference, str) else reference
    found = re.fullmatch(r"([\w-]+)\.([\w-]+)", listed[0]) if len(listed) == 1 else None
    return (found[1], found[2]) if found else ("", "")
