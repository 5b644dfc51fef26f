"""Reading a schema document. A faulty one is refused before any data is read."""

import difflib
from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any, get_type_hints

import msgspec

from ingest import limits
from ingest.column_rules import RULE_FIELDS, RULE_LABELS, as_written
from ingest.documents.document import DeclaredColumn, Document, with_names
from ingest.documents.syntax import load, wrong_document
from ingest.names import name_problem
from ingest.options import SETTINGS, Options, from_typed
from ingest.problems import Refusal, refuse
from ingest.rules import problems_before_reading
from ingest.schema import Edit
from ingest.steps import AnyStep, Step
from ingest.types import ColumnType, Spelling

MOST_STEPS = 50

_EDIT_FIELDS = get_type_hints(Edit) | {"type": str}
_OPTION_FIELDS = get_type_hints(Options)
_SPELLING_KEYS = {each.name for each in fields(Spelling)} & set(_EDIT_FIELDS)
# Besides what is read, a document may hold all that `describe` reports.
_COLUMN_KEYS = {*_EDIT_FIELDS, "header", "key", "spelling", "nulls", "misfits", "remarks", "sensitive"}
_KEYS = {"format", "options", "detected", "steps", "columns", "primary_key", "questions"}
_KEYS |= {"rows", "bad_rows", "skipped", "tables", "totals", "suggestions", "problems", "notices"}

_CHOICES = {name: SETTINGS[name].choices for name in ("date_order", "century", "decimal_mark", "negative_mark")}
_CHOICES["drift"] = ("widen", "reject")
_FOUND_AFRESH = {"date_order": "named", "century": "near"}
_NAMING = ("name", "header", "key", "display_name")
_TAKING_VALUES = ("allowed", "min", "max")
_SWITCH_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def parse(text: str | bytes) -> Document:
    """Return the document that JSON or YAML text holds, or raise a Refusal that names its fault."""
    top = _section(_in_own_terms(load(text)), _KEYS, "The schema")
    entries = top.get("columns", [])
    steps = parse_steps(top["steps"]) if "steps" in top else None
    if not isinstance(entries, list) or (not entries and steps is None):
        raise wrong_document("The schema lists no columns.", "Under `columns`, give each a `name` and a `type`.")
    limits.COLUMNS.enforce(len(entries))
    questions = _converted(top.get("questions", []), list[dict[str, Any]], "questions")
    assumed = {str(question.get("key")): question.get("assumed_type") for question in questions}
    named = with_names([_column(entry, place, assumed) for place, entry in enumerate(entries, 1)])
    columns = [replace(column, edit=replace(column.edit, name=column.name)) for column in named]
    key = _converted(top.get("primary_key", []), tuple[str, ...], "primary_key")
    document = Document(_options(top), _with_key(columns, key), steps)
    draft = document.draft()
    refuse(draft.problems() if columns else ())
    refuse(problem for column in draft.included if column.rules for problem in problems_before_reading(column))
    return document


def _in_own_terms(data: Any) -> Any:
    """Return a data contract or a Table Schema as the data of a schema document, and anything else as it is."""
    if not isinstance(data, dict) or data.keys() <= _KEYS:
        return data
    from ingest.documents import data_contract, table_schema

    return next((each.read(data) for each in (data_contract, table_schema) if each.recognises(data)), data)


def parse_steps(given: Any) -> tuple[Step, ...]:
    """Return the steps that a list of mappings gives, as under a document's `steps`, or raise a Refusal."""
    steps: tuple[Step, ...] = _converted(given, tuple[AnyStep, ...], "steps")
    if len(steps) > MOST_STEPS:
        raise wrong_document(f"There are more than {MOST_STEPS} steps.", "One step can name several columns.")
    return steps


def parse_rules(given: dict[str, Any]) -> Edit:
    """Return the edit that sets these rules, written as in a document's column, or raise a Refusal."""
    return _edit(_section(given, RULE_FIELDS, "The set of rules"))


def _options(top: dict[str, Any]) -> Options:
    """Return the settings that the document gives.

    Settings that were only detected, and not edited since, are left out: the next file may be saved another way.
    """
    given = _section(top.get("options", {}), SETTINGS, "`options`")
    given = ({"format": top["format"]} if "format" in top else {}) | given
    detected = _section(top.get("detected", {}), SETTINGS, "`detected`")
    chosen: dict[str, Any] = {}
    for name, value in given.items():
        if value != detected.get(name):
            setting = _converted(value, _OPTION_FIELDS[name], name)
            chosen[name] = from_typed(setting) if SETTINGS[name].kind == "characters" else setting
    return Options(**chosen)


def _column(entry: Any, place: int, assumed_types: dict[str, Any]) -> DeclaredColumn:
    given = _section(entry, _COLUMN_KEYS, f"Column {place}")
    if not given.get("name") and not given.get("header"):
        raise wrong_document(f"Column {place} has no name.", "Give it a `name`.")
    header: str = _converted(given.get("header", given.get("name")), str, "header")
    key: str = _converted(given.get("key", header), str, "key")
    try:
        edit = _edit(_section(given.get("spelling", {}), _SPELLING_KEYS, "`spelling`") | given)
    except Refusal as refusal:
        raise Refusal(*(replace(problem, column=key, setting=None) for problem in refusal.problems)) from None
    name = edit.name or ""
    if "header" not in given and name_problem(name):
        name = ""  # By hand, people give the header as the name. `with_names` makes a name from it.
    # The type of a column in doubt rests on a guess: enforcing BIGINT would settle what 1,234 means.
    in_doubt = str(edit.type) == assumed_types.get(key)
    return DeclaredColumn(name, header, key, replace(edit, type=None if in_doubt else edit.type))


def _edit(given: dict[str, Any]) -> Edit:
    chosen = {
        name: _converted(as_written(value) if name in _TAKING_VALUES else value, _EDIT_FIELDS[name], name)
        for name, value in given.items()
        if name in _EDIT_FIELDS and value != _FOUND_AFRESH.get(name)
    }
    for name, choices in _CHOICES.items():
        if name in chosen and chosen[name] not in choices:
            raise wrong_document(f"`{name}` must be one of {', '.join(map(repr, choices))}.")
    if not set(chosen.get("warn", ())) <= RULE_LABELS.keys():
        raise wrong_document(f"`warn` lists the rules that only warn, among {', '.join(RULE_LABELS)}.")
    if "type" in chosen:
        chosen["type"] = ColumnType.parse(chosen["type"])
    return Edit(**chosen)


def _with_key(columns: list[DeclaredColumn], primary_key: tuple[str, ...]) -> tuple[DeclaredColumn, ...]:
    wanted = {name.casefold() for name in primary_key}
    labels = [{column.name.casefold(), column.header.casefold()} for column in columns]
    if unknown := wanted.difference(*labels):
        raise wrong_document("The primary key names a column that the schema does not list.", column=min(unknown))
    return tuple(
        replace(column, edit=column.edit | Edit(primary_key=True)) if own & wanted else column
        for column, own in zip(columns, labels, strict=True)
    )


def _section(value: Any, known: Collection[str], subject: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        example = "`columns: [{name: id, type: BIGINT}]`"
        raise wrong_document(f"{subject} must be a set of keys and values.", f"The smallest valid schema is {example}.")
    for key in value:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            fix = f"Did you mean {close[0]!r}?" if close else f"Use {', '.join(sorted(known))}."
            if key.endswith(")"):
                fix = 'Between braces, a type with a comma needs quotes: "DECIMAL(9,2)".'
            raise wrong_document(f"{subject} has an unknown key, {key!r}.", fix)
    return {
        key: item for key, item in value.items() if item is not None and (key in _NAMING or item not in ("null", "~"))
    }


def _converted(value: Any, kind: Any, key: str) -> Any:
    if isinstance(value, str) and kind == bool | None:
        value = _SWITCH_WORDS.get(value.lower(), value)
    if isinstance(value, str) and kind in (tuple[str, ...], tuple[str, ...] | None):
        value = [value]
    try:
        converted = msgspec.convert(value, kind, strict=False)
        msgspec.json.encode(converted)  # An escape can spell half a character, which could not be stored.
    except (msgspec.ValidationError, UnicodeError) as error:
        raise wrong_document(f"The schema's `{key}` is not right: {str(error).lower()}.") from None
    return converted
