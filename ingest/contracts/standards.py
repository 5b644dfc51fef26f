"""Writing a Frictionless Table Schema and a contract in the Open Data Contract Standard.

Whatever a standard has no place for goes under the name `scrydon`, so that `ingest.documents` can read all of it back.
"""

import json
import re
import uuid
from collections import Counter
from decimal import Decimal
from typing import Any

from ingest import portable_rules
from ingest.column_rules import as_written
from ingest.documents import describe_schema
from ingest.documents.data_contract import TYPES as ODCS_TYPES
from ingest.documents.standards import OWN_KEY, REWRITTEN
from ingest.documents.table_schema import TYPES as FRICTIONLESS_TYPES
from ingest.names import physical_name
from ingest.schema import Column, Schema
from ingest.types import INTEGERS

_IN_BOTH = ("nullable", "classification", "primary_key", "description")
_BOUNDS = {"min": "minimum", "max": "maximum"}
_ODCS_REFERENCE = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*\.\w+")


def table_schema(schema: Schema) -> str:
    """Return a schema as a Frictionless Table Schema, in JSON. Its fields are named as in a CSV export's header."""
    headers = Counter(column.display_name for column in schema.included)
    names = {
        column.name: column.display_name if column.display_name and headers[column.display_name] == 1 else column.name
        for column in schema.included
    }
    references = {names[column.name]: portable_rules.enforced(column).referenced for column in schema.included}
    document = {
        "fields": [_field(column, names[column.name]) for column in schema.included],
        "primaryKey": [names[name] for name in schema.primary_key],
        "foreignKeys": [
            {"fields": [name], "reference": {"resource": table, "fields": [column]}}
            for name, (table, column) in references.items()
            if table
        ],
    }
    return json.dumps(_filled(document), indent=2, ensure_ascii=False) + "\n"


def _field(column: Column, name: str) -> dict[str, Any]:
    rules = _standard_rules(column, has_unicode_words=True)
    keys = _BOUNDS | {"allowed": "enum", "pattern": "pattern", "unique": "unique"}
    constraints = _filled({"required": not column.nullable, "maxLength": column.type.length})
    own = _rest(column, rules, name) | {"type": str(column.type)}
    return _filled(
        {
            "name": name,
            "description": column.description,
            "type": FRICTIONLESS_TYPES.get(column.type.name, "string"),
            "format": column.type.name == "BINARY" and "binary",
            "constraints": constraints | {key: rules[rule] for rule, key in keys.items() if rule in rules},
            "classification": column.classification,
            OWN_KEY: own,
        }
    )


def data_contract(schema: Schema, table_name: str, description: str) -> dict[str, Any]:
    """Return a schema as plain data that follows the Open Data Contract Standard."""
    table = {
        "name": table_name,
        "physicalName": physical_name(table_name),
        "logicalType": "object",
        "physicalType": "table",
        "description": description,
        "properties": [_property(column, schema.primary_key) for column in schema.included],
    }
    return {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"scrydon:{table_name}")),
        "name": table_name,
        "version": "1.0.0",
        "status": "draft",
        "schema": [_filled(table)],
    }


def _property(column: Column, primary_key: tuple[str, ...]) -> dict[str, Any]:
    rules, logical = _standard_rules(column), ODCS_TYPES.get(column.type.name, "string")
    if not _ODCS_REFERENCE.fullmatch(rules.get("references", "")):
        rules.pop("references", None)
    if logical in ("number", "integer"):  # Here a bound must be a number, and some have too many digits for one.
        rules = {rule: value for rule, value in rules.items() if rule not in _BOUNDS or not isinstance(value, str)}
    options = _filled({"maxLength": column.type.length, "pattern": "pattern" in rules and f"^{rules['pattern']}$"})
    options |= {key: rules[rule] for rule, key in _BOUNDS.items() if rule in rules}
    options |= {"timezone": column.type.name == "TIMESTAMP"} if logical == "timestamp" else {}
    listed = {"metric": "invalidValues", "arguments": {"validValues": rules.get("allowed")}, "mustBe": 0}
    in_words = (
        {"type": "text", "description": column.rules.in_words(rule), "severity": _severity(column, rule)}
        for rule in column.rules.given()
        if rule not in rules
    )
    own = _rest(column, rules, column.name, "type", "display_name")
    return _filled(
        {
            "name": column.name,
            "businessName": column.display_name,
            "description": column.description,
            "logicalType": logical,
            "logicalTypeOptions": options,
            "physicalType": str(column.type),
            "required": not column.nullable,
            "unique": rules.get("unique"),
            "primaryKey": column.primary_key,
            "primaryKeyPosition": column.primary_key and primary_key.index(column.name) + 1,
            "classification": column.classification,
            "relationships": "references" in rules and [{"type": "foreignKey", "to": rules["references"]}],
            "quality": [*[listed] * ("allowed" in rules), *in_words],
            "customProperties": own and [{"property": OWN_KEY, "value": own}],
        }
    )


def _severity(column: Column, rule: str) -> str:
    return "warning" if rule in column.rules.warn else "error"


def _standard_rules(column: Column, *, has_unicode_words: bool = False) -> dict[str, Any]:
    """Return by name the rules that both standards can hold, with their values as JSON has them."""
    allowed = portable_rules.allowed_text(column)
    bounds = {name: portable_rules.bound(column, name) for name in _BOUNDS}
    pattern = portable_rules.common_pattern(column, has_unicode_words=has_unicode_words)
    found = {
        "allowed": allowed and [_as_json(each, column) for each in allowed],
        **{name: _as_json(portable_rules.spell(it), column) for name, it in bounds.items() if it is not None},
        "pattern": f"({pattern})" if pattern and "|" in pattern else pattern,  # It will stand between ^ and $.
        "unique": column.rules.unique,
        "references": column.rules.references,
    }
    return {name: found[name] for name in portable_rules.enforced(column).given() if found.get(name) is not None}


def _as_json(text: str, column: Column) -> Any:
    """Return a value as a number or a boolean if it is one that JSON keeps exactly, and otherwise as its text."""
    if column.type.name in INTEGERS:
        return int(text)
    if column.type.name == "BOOLEAN":
        return text == "true"
    if column.type.name not in ("FLOAT", "DOUBLE", "DECIMAL") or not (number := Decimal(text)).is_finite():
        return text
    if Decimal(repr(float(number))) != number:
        return text
    return int(number) if "." not in text else float(number)


def _rest(column: Column, rules: dict[str, Any], label: str, *said: str) -> dict[str, Any]:
    """Return what a schema document says of a column beyond the standard's `rules`, its `label` and `said`."""
    (described,) = describe_schema(Schema((column,)))["columns"]
    rewritten = {
        name: as_written(value) for name, value in rules.items() if as_written(value) != as_written(described[name])
    }
    covered = {*_IN_BOTH, *said, *rules.keys() - rewritten.keys()}
    covered |= {key for key in ("name", "header") if described[key] == label}
    return {key: value for key, value in described.items() if key not in covered} | _filled({REWRITTEN: rewritten})


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}
