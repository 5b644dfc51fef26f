"""Editing a column of a table, and its primary key."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from ingest.column_rules import RULE_LABELS
from ingest.problems import Problem, Refusal, shorten
from ingest.schema import Column, Edit, Edits, Schema
from ingest.types import TYPE_NAMES
from scrydon.governance import higher
from scrydon.governance.levels import MASKED_ROLES
from scrydon.tables.forms.base import LONGEST_TEXT, TableForm, description_field
from scrydon.tables.forms.choices import (
    COLUMN_DRIFT,
    KIND_CHOICES,
    LEVEL_CHOICES,
    NOT_PERSONAL,
    USUAL_SIZES,
    mask_choices,
    sized_type,
)
from scrydon.tables.forms.rules import WARN_FIELDS, entries_of, rule_fields, take_rule_changes

SIZES = {name: size for sizes in USUAL_SIZES.values() for name, size in sizes.items()}
MASK_FIELDS = {f"mask_{role}": role for role in MASKED_ROLES}
QUESTIONS = {
    "decimal_mark": ("Decimal mark of the stored text", {",": "A decimal comma (,)", ".": "A decimal point (.)"}),
    "negative_mark": ("Negative amounts in the stored text", {"DR": "Those marked DR", "CR": "Those marked CR"}),
    "date_order": (
        "Date order of the stored text",
        {"dmy": "Day first (dmy)", "mdy": "Month first (mdy)", "ymd": "Year first (ymd)"},
    ),
    "century": ("Two-digit years of the stored text", {"past": "In the past", "future": "In the future"}),
}
"""What retyping stored text may have to ask: the label and the answers, by the field of Edit that takes them."""


def _size(name: str) -> forms.Field:
    widget = forms.TextInput({"inputmode": "numeric"})
    return forms.IntegerField(required=False, initial=SIZES[name], max_value=999_999_999, widget=widget)


class TypedForm(TableForm):
    """A form with a type and its sizes, which it cleans into a single `type`."""

    type = forms.ChoiceField(choices={name: name for name in TYPE_NAMES}, initial="STRING")
    precision = _size("precision")
    scale = _size("scale")
    length = _size("length")

    def clean(self) -> dict[str, Any]:
        """Combine the chosen type with its sizes, and ignore the sizes of other types."""
        values = self.cleaned_data
        sizes = USUAL_SIZES.get(values.get("type", ""), {})
        for name in SIZES.keys() - sizes:  # Another type's are hidden, and so would be their errors.
            self.errors.pop(name, None)
        if values.keys() >= {"type", *sizes}:
            try:
                values["type"] = sized_type(values["type"], values)
            except Refusal as refusal:
                self.add_problems(list(refusal.problems))
        return values

    @property
    def type_fields(self) -> list[forms.BoundField]:
        """Return the fields for the type and its sizes."""
        return [self[name] for name in ("type", *SIZES)]


class ColumnForm(TypedForm):
    """The form that edits one column. Its type and masks are locked for someone who does not see it in clear."""

    display_name = forms.CharField(max_length=LONGEST_TEXT)
    description = description_field()
    nullable = forms.BooleanField(label="Can be empty", required=False)
    drift = forms.ChoiceField(label="If a later file does not fit", choices=COLUMN_DRIFT, required=False)
    classification = forms.ChoiceField(label="Level", choices=LEVEL_CHOICES)
    kind = forms.ChoiceField(label="Kind of data", choices={"": NOT_PERSONAL} | KIND_CHOICES, required=False)

    settled_by = {"primary_key": "type"}  # As another type, two keys can become one.
    read_together = [("type", *SIZES), ("classification", *MASK_FIELDS)]

    def __init__(self, data: QueryDict | None, column: Column, level: str, *, in_clear: bool) -> None:
        sizes = {name: getattr(column.type, name) for name in USUAL_SIZES.get(column.type.name, ())}
        masks = {name: column.masks.get(role, "") for name, role in MASK_FIELDS.items()}
        shown = sizes | masks | entries_of(column.rules)
        super().__init__(data, initial=vars(column) | shown | {"type": column.type.name})
        self.column = column
        self.fields["display_name"].required = bool(column.display_name)
        for name, role in MASK_FIELDS.items():
            choices = mask_choices(higher(column.classification, level), role)
            self.fields[name] = forms.ChoiceField(label=f"Mask for {role}s", choices=choices, required=False)
        for name, (label, answers) in QUESTIONS.items():
            self.fields[name] = forms.ChoiceField(
                label=label, choices=answers, required=False, widget=forms.RadioSelect
            )
        for name in ("type", *SIZES, *MASK_FIELDS):
            self.fields[name].disabled = not in_clear
        self.fields |= rule_fields(column) if in_clear else {}
        for name in set(column.rules.hidden).intersection(self.fields):
            self.fields[name].disabled = self.fields[f"warn_{name}"].disabled = True

    @property
    def rules(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        """Return the field of each rule, with the one that says whether it only warns."""
        return [(self[name], self[warn]) for warn, name in WARN_FIELDS.items() if name in self.fields]

    @property
    def shows_rules(self) -> bool:
        """Tell whether the rules are unfolded, as they are once the column has any or one is typed."""
        return bool(self.column.rules) or any(field.value() for field, _ in self.rules)

    @property
    def masks(self) -> list[forms.BoundField]:
        """Return the field for each role's mask."""
        return [self[name] for name in MASK_FIELDS]

    @property
    def questions(self) -> list[forms.BoundField]:
        """Return the fields of the questions that saving has raised, whether or not they are answered yet."""
        return [self[name] for name in QUESTIONS if self[name].errors or self[name].value()]

    def add_problems(self, alike: list[Problem]) -> None:
        """Show a question beside the field that answers it, with a value that raised it."""
        if (first := alike[0]).setting in QUESTIONS and first.value:
            self.add_error(first.setting, f"{first.message} One value is “{shorten(first.value)}”. {first.fix}")
        elif first.setting in RULE_LABELS and first.column not in (self.column.name, self.column.key):
            super().add_problems([replace(each, setting=None) for each in alike])  # The rule is another column's.
        else:
            super().add_problems(alike)

    def edits(self) -> Edits:
        """Return an edit of just the fields that the person changed, by the column's physical name."""
        changed = {name: self.cleaned_data[name] for name in self.changed_data if name not in (*SIZES, *QUESTIONS)}
        if USUAL_SIZES.get(self.cleaned_data["type"].name, {}).keys() & self.changed_data:
            changed["type"] = self.cleaned_data["type"]
        if "type" in changed:
            changed |= {name: answer for name in QUESTIONS if (answer := self.cleaned_data[name])}
        if masks := {role: changed.pop(name) for name, role in MASK_FIELDS.items() if name in changed}:
            changed["masks"] = {role: mask for role, mask in (self.column.masks | masks).items() if mask}
        take_rule_changes(changed, self.column.rules)
        return {self.column.name: Edit(**changed)} if changed else {}


class KeyForm(TableForm):
    """The form that sets the whole primary key at once, since one column of a longer key is seldom unique."""

    def __init__(self, data: QueryDict | None, schema: Schema) -> None:
        super().__init__(data, initial={"primary_key": schema.primary_key})
        self.schema = schema
        choices = {column.name: column.name for column in schema.included}
        self.fields["primary_key"] = forms.MultipleChoiceField(choices=choices, required=False)

    def edits(self) -> Edits:
        """Return an edit for each column that joins or leaves the key."""
        chosen = set(self.cleaned_data["primary_key"])
        return {name: Edit(primary_key=name in chosen) for name in sorted(chosen ^ set(self.schema.primary_key))}
