"""Frictionless Table Schema and the Open Data Contract Standard."""

import json
import uuid
from typing import Any

from ingest.names import physical_name
from ingest.schema import Column, Schema
from ingest.types import INTEGERS, NUMBERS

_SHARED_TYPES = {
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys(INTEGERS, "integer"),
    **{name: name.lower() for name in ("BOOLEAN", "DATE", "TIME", "ARRAY", "OBJECT")},
}
FRICTIONLESS_TYPES = _SHARED_TYPES | {"DATETIME": "datetime", "TIMESTAMP": "datetime", "JSON": "any"}
ODCS_TYPES = _SHARED_TYPES | {"DATETIME": "timestamp", "TIMESTAMP": "timestamp"}


def table_schema(schema: Schema) -> str:
    """Return a schema as a Frictionless Table Schema, in JSON."""
    document = {"fields": [_field(column) for column in schema.included], "primaryKey": list(schema.primary_key)}
    return json.dumps(_filled(document), indent=2, ensure_ascii=False) + "\n"


def _field(column: Column) -> dict[str, Any]:
    return _filled(
        {
            "name": column.name,
            "title": column.display_name,
            "description": column.description,
            "type": FRICTIONLESS_TYPES.get(column.type.name, "string"),
            "format": column.type.name == "BINARY" and "binary",
            "constraints": _filled({"required": not column.nullable, "maxLength": column.type.length}),
            "classification": column.classification,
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
    return _filled(
        {
            "name": column.name,
            "businessName": column.display_name,
            "description": column.description,
            "logicalType": ODCS_TYPES.get(column.type.name, "string"),
            "logicalTypeOptions": _filled({"maxLength": column.type.length}),
            "physicalType": str(column.type),
            "required": not column.nullable,
            "primaryKey": column.primary_key,
            "primaryKeyPosition": column.primary_key and primary_key.index(column.name) + 1,
            "classification": column.classification,
        }
    )


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}
