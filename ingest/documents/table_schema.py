"""Reading a Frictionless Table Schema, alone or within a resource or a package."""

from typing import Any

import msgspec

from ingest.documents.standards import (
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

TYPES = SHARED_TYPES | {"DATETIME": "datetime", "TIMESTAMP": "datetime", "JSON": "any"}
"""The standard's name for each of our types that is not written as a string."""

_STANDARD = "Table Schema"
_HOW = '`"scrydon": {{"{}": "{}"}}`'
_OURS = USUAL_TYPES | {"datetime": "TIMESTAMP", "year": "INT", "geojson": "JSON", "any": ""}
_TRUE_WORDS, _FALSE_WORDS = {"true", "yes", "1", "y", "t"}, {"false", "no", "0", "n", "f"}

Names = str | list[str]
Words = list[str | dict[str, Any]]


class _Field(msgspec.Struct, rename="camel"):
    name: str
    title: str = ""
    description: str = ""
    type: str = "string"
    format: str = ""
    constraints: dict[str, Any] = {}
    categories: list[Any] = []
    missing_values: Words | None = None
    true_values: list[str] = []
    false_values: list[str] = []
    decimal_char: str = ""
    classification: str = ""
    scrydon: dict[str, Any] = {}


class _Constraints(msgspec.Struct):
    required: bool = False
    unique: bool = False
    pattern: str = ""
    enum: list[Any] = []


class _Reference(msgspec.Struct):
    fields: Names
    resource: str = ""


class _ForeignKey(msgspec.Struct):
    fields: Names
    reference: _Reference


class _Schema(msgspec.Struct, rename="camel"):
    fields: list[_Field]
    missing_values: Words = []
    primary_key: Names = []
    unique_keys: list[list[str]] = []
    foreign_keys: list[_ForeignKey] = []


class _Resource(msgspec.Struct):
    name: str = ""
    schema: Any = None


class _Top(msgspec.Struct):
    resources: list[_Resource] | None = None
    scrydon: Instructions = msgspec.field(default_factory=Instructions)


def recognises(data: dict[str, Any]) -> bool:
    """Tell whether a document is a Table Schema, or a resource or a package that holds one."""
    return "columns" not in data and ("fields" in data or "resources" in data or isinstance(data.get("schema"), dict))


def read(data: dict[str, Any]) -> dict[str, Any]:
    """Return a Table Schema as the plain data of a schema document, or raise a Refusal."""
    top, described = shaped(data, _Top, _STANDARD), data.get("schema", data)
    if top.resources is not None:
        tables = [each for each in top.resources if each.schema is not None]
        described = tables[chosen_table([each.name for each in tables], top.scrydon, _HOW)].schema
    if isinstance(described, str):
        raise wrong_document("The Table Schema is in another file, which Scrydon does not fetch.", "Give that file.")
    schema = shaped(described, _Schema, _STANDARD)
    columns = [_column(each, schema) for each in schema.fields]
    return as_document(columns, _take_keys(schema, columns), top.scrydon, _HOW)


def _take_keys(schema: _Schema, columns: list[ForeignColumn]) -> list[str]:
    """Give the columns the schema's keys, and return those that Scrydon has no rule for."""
    by_name, unsupported = {column.label: column for column in columns}, []

    def named(name: str) -> ForeignColumn:
        if name not in by_name:
            raise wrong_document("A key of the Table Schema names a field that it does not list.", column=name)
        return by_name[name]

    for name in _listed(schema.primary_key):
        named(name).entry |= {"primary_key": True, "nullable": False}
    for names in schema.unique_keys:
        if len(names) == 1:
            named(names[0]).entry["unique"] = True
        elif set(names) != set(_listed(schema.primary_key)):
            unsupported.append(f"uniqueKeys: {', '.join(names)}")
    for key in schema.foreign_keys:
        names, others = _listed(key.fields), _listed(key.reference.fields)
        if len(names) == len(others) == 1:
            named(names[0]).take_reference(key.reference.resource, others[0])
        else:
            unsupported.append(f"foreignKeys: {', '.join(names)}")
    return unsupported


def _column(field: _Field, schema: _Schema) -> ForeignColumn:
    column, constraints = ForeignColumn(field.name, dict(field.scrydon)), field.constraints
    simple, own_type = (
        shaped(constraints, _Constraints, _STANDARD),
        type_like(column.own.pop("type", ""), TYPES, field.type),
    )
    is_binary = (field.type, field.format) == ("string", "binary")
    if field.type not in _OURS:
        column.unsupported.append(f"type: {field.type}")
    kind = own_type or ("BINARY" if is_binary else _OURS.get(field.type, "STRING"))
    missing = _values(schema.missing_values if field.missing_values is None else field.missing_values)
    column.entry = {
        "type": kind,
        "display_name": field.title,
        "description": field.description,
        "nullable": not simple.required,
        "unique": simple.unique or None,
        "decimal_mark": field.decimal_char,
        "null_words": [each for each in missing if each],
        "zone": "UTC" if kind == "TIMESTAMP" and not own_type else None,
    }
    if simple.pattern:
        column.entry["pattern"] = simple.pattern
    column.take_allowed(simple.enum or _values(field.categories))
    column.take_limits({key: value for key, value in constraints.items() if key not in _Constraints.__struct_fields__})
    column.take_format(field.format)
    column.take_level(field.classification)
    for key, words, usual in (
        ("trueValues", field.true_values, _TRUE_WORDS),
        ("falseValues", field.false_values, _FALSE_WORDS),
    ):
        column.unsupported += [f"{key}: {word}" for word in words if word.lower() not in usual]
    return column


def _values(listed: list[Any]) -> list[Any]:
    """Return the values of a list in which each may come with a label."""
    return [each.get("value") if isinstance(each, dict) else each for each in listed]


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else names
