"""The fields in which a column's rules are edited, and the form that takes a proposed one."""

from typing import Any

import msgspec
from django import forms
from django.http import QueryDict

from ingest.column_rules import RULE_LABELS, Rules, as_typed_list, listed_values
from ingest.schema import Column, Edit, Edits
from ingest.types import NUMBERS, TEMPORAL
from scrydon.tables.forms.base import LONGEST_TEXT, TableForm

LONGEST_LIST = 250_000
LABELS = {name: label.capitalize() for name, label in RULE_LABELS.items()}
WARN_FIELDS = {f"warn_{name}": name for name in RULE_LABELS}
_HINTS = {
    "allowed": "One on each line, or as S, M, L",
    "pattern": "A regular expression, such as C-[0-9]+",
    "references": "A table and its column, such as plans.code",
    "condition": "A test of the row, such as end >= start",
}
_BOUND_HINTS = {"TIME": "Such as 17:00"} | dict.fromkeys(set(TEMPORAL) - {"TIME"}, "Such as 2024-03-31, or today")


def hint_for(rule: str, column: Column) -> str:
    """Return the example that the empty box of a rule shows."""
    return _BOUND_HINTS.get(column.type.name, "A number") if rule in ("min", "max") else _HINTS.get(rule, "")


def rules_offered(column: Column, rules: Rules) -> list[str]:
    """Return the names of the rules that suit the column's type, or that it has all the same."""
    has_order = column.type.name in (*NUMBERS, *TEMPORAL)
    unusual = ("pattern",) if has_order else ("min", "max")
    return [name for name in RULE_LABELS if name not in unusual or getattr(rules, name)]


def entries_of(rules: Rules) -> dict[str, Any]:
    """Return what each rule's controls show."""
    values = {name: getattr(rules, name) for name in RULE_LABELS} | {"allowed": as_typed_list(rules.allowed)}
    return values | {field: name in rules.warn for field, name in WARN_FIELDS.items()}


def rule_fields(column: Column) -> dict[str, forms.Field]:
    """Return a field for each rule that the column is offered, and one for whether that rule only warns."""
    fields: dict[str, forms.Field] = {}
    for name in rules_offered(column, column.rules):
        attributes = {"placeholder": hint_for(name, column), "autocomplete": "off", "spellcheck": "false"}
        options: dict[str, Any] = {"label": LABELS[name], "required": False}
        if name == "unique":
            fields[name] = forms.BooleanField(**options)
        elif name == "allowed":
            widget = forms.Textarea(attributes | {"rows": 2})
            fields[name] = forms.CharField(max_length=LONGEST_LIST, widget=widget, **options)
        else:
            fields[name] = forms.CharField(max_length=LONGEST_TEXT, widget=forms.TextInput(attributes), **options)
        fields[f"warn_{name}"] = forms.BooleanField(label=f"{LABELS[name]} only warns", required=False)
    return fields


def take_rule_changes(changed: dict[str, Any], rules: Rules) -> None:
    """Turn the changed values of `rule_fields` into fields of `Edit`, in place."""
    if "allowed" in changed:
        changed["allowed"] = listed_values(changed["allowed"])
    if warns := {name: changed.pop(field) for field, name in WARN_FIELDS.items() if field in changed}:
        changed["warn"] = with_warnings(rules.warn, warns)


def with_warnings(warn: tuple[str, ...], changes: dict[str, bool]) -> tuple[str, ...]:
    """Return the names of the rules that only warn, once each of these rules has been set to warn or not."""
    return tuple(name for name in RULE_LABELS if changes.get(name, name in warn))


class ProposedRuleForm(TableForm):
    """The button that adds one proposed rule to a column."""

    column = forms.CharField()
    rule = forms.ChoiceField(choices=LABELS)
    value = forms.CharField(max_length=LONGEST_LIST)
    warn = forms.BooleanField(required=False)

    def __init__(self, data: QueryDict, columns: dict[str, Column]) -> None:
        super().__init__(data)
        self.columns = columns

    def clean(self) -> dict[str, Any]:
        """Read the value, which is JSON, as the field of an edit."""
        values = self.cleaned_data
        if not self.errors:
            try:
                values["edit"] = msgspec.convert({values["rule"]: msgspec.json.decode(values["value"])}, Edit)
            except msgspec.DecodeError:
                raise forms.ValidationError("This is not a rule.") from None
        return values

    def edits(self) -> Edits:
        """Return the edit that adds the rule, by the column's physical name."""
        values = self.cleaned_data
        before = column.rules.warn if (column := self.columns.get(values["column"])) else ()
        return {values["column"]: values["edit"] | Edit(warn=with_warnings(before, {values["rule"]: values["warn"]}))}
