"""The forms for amending a change, deciding a periodic review and filtering the audit log."""

from dataclasses import replace
from typing import Any

from django import forms

from ingest.problems import Problem, Refusal
from ingest.schema import LEVELS, Column, Edit
from ingest.types import ColumnType
from scrydon.forms.stale import EditForm
from scrydon.governance import MASKS
from scrydon.governance.levels import MASKED_ROLES
from scrydon.reviews.log import KINDS, LogFilter
from scrydon.reviews.models import Item, ItemDecision
from scrydon.reviews.texts import LONGEST_TEXT
from scrydon.tables.forms.choices import KIND_CHOICES, NOT_PERSONAL, sized_type
from scrydon.tables.loading.request import OF_ROWS


class ReviewForm(EditForm):
    """The base of the forms in this module."""

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)

    @property
    def problems(self) -> list[Problem]:
        """The form's errors, as problems that name their fields."""
        of_fields = [f"{field.label}: {error}" for field in self for error in field.errors]
        return [Problem("wrong-field", str(message)) for message in (*self.non_field_errors(), *of_fields)]


def _yes_or_no(label: str) -> forms.Field:
    choices = {"True": "Yes", "False": "No"}
    return forms.TypedChoiceField(label=label, choices=choices, coerce="True".__eq__, empty_value=None, required=False)


class AmendForm(ReviewForm):
    """What a reviewer may change about a column."""

    classification = forms.ChoiceField(label="Level", choices=[(level, level) for level in LEVELS])
    kind = forms.ChoiceField(label="Kind of data", choices={"": NOT_PERSONAL} | KIND_CHOICES, required=False)
    display_name = forms.CharField(max_length=LONGEST_TEXT)
    description = forms.CharField(max_length=LONGEST_TEXT, required=False)

    type = forms.CharField(max_length=40, required=False, widget=forms.TextInput({"list": "column-types"}))
    nullable = _yes_or_no("Can be empty")
    primary_key = _yes_or_no("In the primary key")

    field_order = ["classification", *MASKED_ROLES, *OF_ROWS]
    read_together = [("classification", *MASKED_ROLES), OF_ROWS]

    def __init__(self, column: Column, data: Any = None) -> None:
        # As an input of one line gives them back, or an untouched name with a line break would count as changed.
        initial = {name: " ".join(str(getattr(column, name)).split()) for name in self.base_fields} | column.masks
        super().__init__(data, initial=initial, prefix=f"amend-{column.name}")
        choices = [("", "As for its level"), *MASKS.items()]
        for role in MASKED_ROLES:
            self.fields[role] = forms.ChoiceField(label=f"Mask for {role}s", choices=choices, required=False)
        self.order_fields(self.field_order)
        for field in self.fields.values():
            field.widget.attrs["form"] = "decision"

    def clean_type(self) -> ColumnType | None:
        """Return the type that was typed, or None if the box is empty."""
        try:
            return sized_type(text, {}) if (text := self.cleaned_data["type"]) else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    @property
    def edit(self) -> Edit:
        """The edit that the reviewer made.

        It has only what they changed, since a field that is set is then enforced.
        """
        sent = (name for name in self.changed_data if self[name].data is not None)
        edit = Edit(**{name: self.cleaned_data[name] for name in sent if name not in MASKED_ROLES})
        if set(self.changed_data).isdisjoint(MASKED_ROLES):
            return edit
        return replace(edit, masks={role: mask for role in MASKED_ROLES if (mask := self.cleaned_data[role])})


class TableLevelForm(ReviewForm):
    """The level that a reviewer gives the change's table. Changes that cannot alter it have no such control."""

    level = forms.ChoiceField(label="Table’s level", choices=[(level, level) for level in LEVELS], required=False)


class ItemForm(ReviewForm):
    """The decision on one item of the team's review, and the note that explains it."""

    decision = forms.ChoiceField(choices=ItemDecision.choices, required=False)
    note = forms.CharField(max_length=LONGEST_TEXT, required=False)

    read_together = [("decision", "note")]

    def __init__(self, item: Item, data: Any = None) -> None:
        super().__init__(data, initial={"decision": item.decision, "note": item.note})
        self.item = item

    @property
    def stored(self) -> list[object]:
        """What signing off would freeze of this item."""
        return [self.item.pk, self.item.decision, self.item.note]


class SignOffForm(ReviewForm):
    """The form that closes a periodic review."""

    next_due = forms.DateField(label="Next review due", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    note = forms.CharField(
        label="Closing note", required=False, max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 3})
    )


class LogForm(ReviewForm):
    """The filters of the audit log's page."""

    kind = forms.ChoiceField(
        label="What", required=False, choices=[("", "Everything"), *((name, kind[0]) for name, kind in KINDS.items())]
    )
    person = forms.CharField(label="Who", required=False, widget=forms.TextInput({"list": "people", "size": 14}))
    subject = forms.CharField(label="Table, file or member", required=False, widget=forms.SearchInput())
    since = forms.DateField(label="From (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    before = forms.IntegerField(required=False, min_value=0, max_value=2**63 - 1, widget=forms.HiddenInput)

    @property
    def wanted(self) -> LogFilter:
        """The filter that the form describes."""
        return LogFilter(**{name: value for name, value in self.cleaned_data.items() if name != "before"})
