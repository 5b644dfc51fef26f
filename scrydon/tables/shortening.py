"""Keeping an applied change's records without what its version has too, such as the schema of a thousand columns.

A column that is like the version's keeps its key and the fields that differ. It is known by its lack of a header. Both
functions take a request or an outcome as plain data, in either form. Stored records rely on what they are compared
with here, so that must never change.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

_Columns: TypeAlias = dict[str, dict[str, Any]]
_Convert: TypeAlias = Callable[[dict[str, Any], dict[str, Any]], dict[str, Any]]

_SETTINGS = (
    ("load", "options"),
    ("checked", "choices", "options"),
    ("checked", "recipe", "read"),
    ("checked", "recipe", "defaults"),
    ("checked", "recipe", "detected"),
    ("checked", "findings", "options"),
    ("delivery", "options"),
)
"""Where the records have reading settings, of which those that are not given need not be kept."""
_FIGURES = ("checked", "findings", "columns")
_BLANK_FIGURES = {"nulls": 0, "misfits": 0, "values": [], "remarks": [], "made_from": None, "reading": None}


def shortened(record: Any, schema: Any, recipes: Any) -> Any:
    """Return the record without what the version's schema and recipes say, and without settings that are not given."""
    for path in _SETTINGS:
        record = _edited(record, path, lambda all_: {name: it for name, it in all_.items() if it not in (None, [])})
    return _converted(record, schema, recipes, _without, _without_column)


def in_full(record: Any, schema: Any, recipes: Any) -> Any:
    """Return the record with all of its columns' fields."""
    return _converted(record, schema, recipes, lambda own, like: like | own, _with_column)


def _converted(record: Any, schema: Any, recipes: Any, figures: _Convert, column: _Convert) -> Any:
    of_table = _by_key(schema["columns"])
    specs = recipes[0]["columns"] if recipes else []
    of_source = _by_key([_with_reading(each, of_table.get(each["table_key"])) for each in specs])

    def columns(like: _Columns) -> Callable[[Any], Any]:
        return lambda own: [column(each, like[each["key"]]) if each["key"] in like else each for each in own]

    def all_figures(own: _Columns) -> _Columns:
        like = {key: _BLANK_FIGURES | {"sampled_type": each["type"]} for key, each in of_table.items()}
        return {key: figures(each, like[key]) if key in like else each for key, each in own.items()}

    record = _edited(record, ("schema", "columns"), columns(of_table))
    record = _edited(record, ("checked", "findings", "schema", "columns"), columns(of_table))
    record = _edited(record, ("checked", "recipe", "columns"), columns(of_source))
    return _edited(record, _FIGURES, all_figures)


def _with_reading(spec: dict[str, Any], column: dict[str, Any] | None) -> dict[str, Any]:
    """Return a recipe's column as a load usually has it, which is read as the table's column was last shown."""
    if column is None:
        return spec
    reading = {"type": column["type"], "spelling": column["spelling"], "pattern": "", "unless": "", "is_empty": False}
    return spec | {"learned": {"reading": reading, "may_widen": True, "is_empty": False, "is_own_mark": True}}


def _without(own: dict[str, Any], like: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in own.items() if name not in like or like[name] != value}


def _without_column(own: dict[str, Any], like: dict[str, Any]) -> dict[str, Any]:
    is_like = own.get("header") == like["header"] and like.keys() <= own.keys()
    return {"key": own["key"]} | _without(own, like) if is_like else own


def _with_column(own: dict[str, Any], like: dict[str, Any]) -> dict[str, Any]:
    return own if "header" in own else like | own


def _by_key(columns: list[dict[str, Any]]) -> _Columns:
    return {each["key"]: each for each in columns}


def _edited(record: Any, path: tuple[str, ...], edit: Callable[[Any], Any]) -> Any:
    """Return a copy of the record in which what is at the path is edited, or the record itself if nothing is."""
    if not path:
        return edit(record)
    inner = record.get(path[0])
    return record | {path[0]: _edited(inner, path[1:], edit)} if inner else record
