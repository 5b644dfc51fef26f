"""The form in which an owner says how long a table keeps things."""

from django import forms
from django.http import QueryDict

from scrydon.retention.periods import MOST
from scrydon.retention.policy import Policy, date_columns
from scrydon.tables.forms.base import TableForm
from scrydon.tables.models import Table


class RetentionForm(TableForm):
    """The form for a table's retention. A field that is left empty sets no limit."""

    count = forms.IntegerField(label="Keep rows for", required=False, min_value=1)
    unit = forms.ChoiceField(choices=[(unit, unit) for unit in reversed(MOST)], required=False)
    date_column = forms.ChoiceField(label="After the date in", required=False)
    version_days = forms.IntegerField(
        label="Days to keep earlier versions",
        required=False,
        min_value=1,
        help_text="Counted from when a newer version takes their place. After that they cannot be restored.",
    )

    settled_by = {"rows_for": "count"}

    def __init__(self, data: QueryDict | None, table: Table) -> None:
        policy = Policy.of(table)
        super().__init__(data, initial=vars(policy) | (vars(policy.period) if policy.period else {}))
        self.columns = [(column.name, column.display_name) for column in date_columns(table)]
        self.fields["date_column"].choices = self.columns  # type: ignore[attr-defined]

    @property
    def policy(self) -> Policy:
        """Return the policy that the form describes, or raise a Refusal."""
        given = self.cleaned_data
        if not given["count"]:
            return Policy(version_days=given["version_days"])
        return Policy.parse(f"{given['count']} {given['unit']}", given["date_column"], given["version_days"])
