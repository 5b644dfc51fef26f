"""What the page's controls post, as settings and edits. A post holds only the controls that were changed."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import msgspec
from django import forms

from ingest.column_kinds import COLUMN_KINDS, NO_KIND
from ingest.column_rules import RULE_FIELDS, RULE_LABELS, listed_values
from ingest.column_types.date_patterns import format_pattern
from ingest.column_types.zones import check_zone
from ingest.options import SETTINGS, Setting, from_typed
from ingest.problems import Problem, Refusal
from ingest.schema import DRIFT_CHOICES, LEVELS, Edit
from ingest.types import TEMPORAL
from scrydon.governance import MASKS
from scrydon.governance.levels import MASKED_ROLES
from scrydon.tables.forms.choices import USUAL_SIZES, sized_type
from scrydon.tables.forms.rules import LONGEST_LIST

EDIT_FIELDS = tuple(each.name for each in fields(Edit))
SIZES = ("precision", "scale", "length")
LONGEST_TEXT = 2000
LARGEST_NUMBER = 999_999_999
_TYPED_RULES = ("min", "max", "pattern", "references", "condition")


class Lines(forms.CharField):
    """A text box whose value is its lines that are not blank."""

    def clean(self, value: Any) -> tuple[str, ...]:
        """Return the lines that are not blank."""
        return tuple(line for line in super().clean(value).splitlines() if line.strip())


class Names(Lines):
    """One name, or several on a line each."""


class Characters(forms.CharField):
    """A text box for characters such as a delimiter, in which a tab can be typed as `tab`."""

    def clean(self, value: Any) -> str | None:
        """Return the characters that the entry stands for, or None if it is empty."""
        return from_typed(text) if (text := super().clean(value)) else None


def _text(longest: int = LONGEST_TEXT) -> forms.Field:
    return forms.CharField(required=False, empty_value=None, max_length=longest)


def _number() -> forms.Field:
    return forms.IntegerField(required=False, max_value=LARGEST_NUMBER)


def _switch() -> forms.Field:
    return forms.NullBooleanField()


def _choice(choices: Any) -> forms.Field:
    return forms.TypedChoiceField(choices=[(each, each) for each in choices], required=False, empty_value=None)


def _for_setting(setting: Setting) -> forms.Field:
    return {
        "text": _text(),
        "characters": Characters(required=False, strip=False, max_length=LONGEST_TEXT),
        "number": _number(),
        "switch": _switch(),
        "list": Lines(required=False),
        "names": Names(required=False, strip=False),
    }[setting.kind]


OPTIONS = {name: _for_setting(setting) for name, setting in SETTINGS.items()}
LOAD = {
    "name": forms.CharField(required=False, max_length=LONGEST_TEXT),
    "description": forms.CharField(required=False, max_length=LONGEST_TEXT),
    "level": forms.ChoiceField(choices=[(level, level) for level in LEVELS]),
    "mode": forms.CharField(),
    "set_aside": forms.BooleanField(required=False),
    "again": forms.BooleanField(required=False),
    "skip_existing": forms.BooleanField(required=False),
    "skip_erased": forms.BooleanField(required=False),
    "where": Lines(required=False, max_length=LONGEST_TEXT),
    "replaces": forms.IntegerField(required=False, min_value=1),
    "accept": Lines(required=False),
}
COLUMN = {
    **{name: _switch() for name in ("include", "nullable", "primary_key", "rounding", "percent", "leading_zeros")},
    **{name: _text() for name in ("name", "display_name", "description", "type", "date_format", "zone", "currency")},
    **{name: _number() for name in ("precision", "scale", "length")},
    **{name: _choice(SETTINGS[name].choices) for name in ("date_order", "century", "decimal_mark", "negative_mark")},
    **{name: _text() for name in ("unit", "month_language")},
    **{f"mask_{role}": _choice(MASKS) for role in MASKED_ROLES},
    "classification": _choice(LEVELS),
    "kind": _choice([NO_KIND, *COLUMN_KINDS]),
    "drift": _choice(DRIFT_CHOICES["types"]),
    "null_words": Lines(required=False),
    **{name: forms.CharField(required=False, max_length=LONGEST_TEXT) for name in _TYPED_RULES},
    "allowed": Lines(required=False, max_length=LONGEST_LIST),
    "unique": _switch(),
    "warn": Lines(required=False),
}


def cleaned(entries: Mapping[str, str], controls: Mapping[str, forms.Field]) -> dict[str, Any]:
    """Return the value of each entry that has a control, or raise a Refusal for a wrong one."""
    values = {}
    for name in entries.keys() & controls.keys():
        try:
            values[name] = controls[name].clean(entries[name])
        except forms.ValidationError as error:
            raise Refusal(Problem("wrong-entry", error.messages[0], setting=name)) from None
    return values


def load_choices(entries: Mapping[str, str]) -> dict[str, Any]:
    """Return the posted choices about the load, as fields of `Load`."""
    choices = cleaned(entries, LOAD)
    if "set_aside" in choices:
        choices["bad_rows"] = "skip" if choices.pop("set_aside") else "fail"
    return choices


def column_edit(entries: Mapping[str, str]) -> tuple[Edit, list[str]]:
    """Return the edit that the entries make, and the fields that were emptied and so go back to automatic."""
    entries = _without_stale_sizes(entries)
    values = cleaned(entries, COLUMN)
    sizes: dict[str, int | None] = {name: values.pop(name) for name in SIZES if name in values}
    if values.get("type"):
        values["type"] = column_type = sized_type(values["type"], sizes)
        if column_type.name not in TEMPORAL:
            values |= {"date_format": None, "zone": None}
    if masks := {role: values.pop(f"mask_{role}") for role in MASKED_ROLES if f"mask_{role}" in values}:
        values["masks"] = {role: mask for role, mask in masks.items() if mask}
    _check_format_and_zone(values)
    if "allowed" in values:
        values["allowed"] = listed_values("\n".join(values["allowed"]))
    if not set(values.get("warn", ())) <= RULE_LABELS.keys():
        raise Refusal(Problem("wrong-entry", f"Choose among {', '.join(RULE_LABELS)}.", setting="warn"))
    given = {name: value for name, value in values.items() if value not in (None, ()) and name not in RULE_FIELDS}
    # An emptied box removes the rule, be it the table's. Only a null, from the API, goes back to what the table has.
    given |= {name: values[name] for name in RULE_FIELDS if entries.get(name) is not None}
    return Edit(**given), [name for name in values if name not in given]


def _without_stale_sizes(entries: Mapping[str, str]) -> Mapping[str, str]:
    """Return the entries without the sizes that a newly chosen type lacks. They are from the boxes of the old type."""
    if not (type_name := entries.get("type")):
        return entries
    own_sizes = USUAL_SIZES.get(type_name.strip().upper(), {})
    return {name: text for name, text in entries.items() if name in own_sizes or name not in SIZES}


def _check_format_and_zone(values: Mapping[str, Any]) -> None:
    """Raise a Refusal if a date format or a time zone is given and cannot be understood."""
    if values.get("date_format"):
        format_pattern(values["date_format"])
    if values.get("zone"):
        check_zone(values["zone"])


def offered_edit(text: str) -> Edit:
    """Return the edit that a button carries as JSON."""
    try:
        return msgspec.json.decode(text, type=Edit)
    except msgspec.DecodeError:
        raise Refusal(Problem("wrong-entry", "The change could not be understood.", "Reload the page.")) from None
