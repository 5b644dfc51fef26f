"""A table's own settings, and the confirmation of a purge."""

from django import forms
from django.http import QueryDict

from scrydon.accounts.models import NewColumns, Role, TypeDrift, User
from scrydon.tables import lifecycle, purging
from scrydon.tables.forms.base import TableForm, description_field
from scrydon.tables.models import Table
from scrydon.tables.models.table import LegalBasis


class SettingsForm(TableForm):
    """The form for a table's name, description, purpose, person responsible and drift policy."""

    name = forms.CharField(help_text="Scripts and scheduled loads that use the old name will have to use the new one.")
    description = description_field()
    purpose = description_field(help_text="Why this data is kept. It goes into the team’s record of processing.")
    legal_basis = forms.ChoiceField(choices=[("", "Not stated"), *LegalBasis.choices], required=False)

    settled_by = {"table": "name"}

    def __init__(self, data: QueryDict | None, table: Table) -> None:
        super().__init__(data, initial=vars(table) | {"responsible": table.responsible_id})
        self.table, team = table, table.team
        self.fields["responsible"] = forms.ModelChoiceField(
            team.members(Role.ANALYST),
            label="Person responsible",
            required=False,
            empty_label=None if table.responsible and team.grants(table.responsible, Role.ANALYST) else "Nobody",
            help_text="They and the team’s admins can change these settings.",
        )
        self.fields["new_columns"] = _policy(
            "If a later file has new columns", dict(NewColumns.choices), team.new_columns
        )
        self.fields["type_drift"] = _policy(
            "If a later file does not fit a type", dict(TypeDrift.choices), team.type_drift
        )
        self.fields["stops_unusual"] = forms.BooleanField(
            label="Stop unusual files",
            required=False,
            help_text=(
                "A file that is unlike the earlier ones is loaded only after its uploader confirms that it is right."
            ),
        )

    def save(self, actor: User) -> None:
        """Call the service for each setting that the person changed."""
        table, changed = self.table, self.changes
        if "name" in changed:  # First, since it is the one that may well be refused.
            lifecycle.rename(actor=actor, table=table, name=changed["name"])
        if "description" in changed:
            lifecycle.describe(actor=actor, table=table, description=changed["description"])
        if stated := {name: changed[name] for name in ("purpose", "legal_basis") if name in changed}:
            lifecycle.set_purpose(actor=actor, table=table, **stated)
        policies = {name: changed.get(name, getattr(table, name)) for name in ("new_columns", "type_drift")}
        if changed.keys() & policies:
            lifecycle.set_drift_policy(actor=actor, table=table, **policies)
        if "stops_unusual" in changed:
            lifecycle.set_stops_unusual(actor=actor, table=table, stops=changed["stops_unusual"])
        if changed.get("responsible"):  # Last, since it can end the actor's right to do the rest.
            lifecycle.hand_over(actor=actor, table=table, to=changed["responsible"])


def _policy(label: str, choices: dict[str, object], of_team: str) -> forms.ChoiceField:
    usual = {"": f"As for the team: {str(choices[of_team]).lower()}"}
    return forms.ChoiceField(label=label, choices=usual | choices, required=False)


class PurgeForm(TableForm):
    """The form in which a person confirms a purge by typing the table's name."""

    name = forms.CharField(label="To confirm, type the table’s name", widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, data: QueryDict | None, table: Table, *, whole: bool) -> None:
        super().__init__(data)
        self.table, self.drafts = table, purging.describe_drafts(table)
        self.foreign_rows = purging.describe_foreign_rows(table) if whole else ""
        if self.drafts and not whole:
            self.fields["erase_drafts"] = forms.BooleanField(label="Erase the drafts too", required=False)
            self.order_fields(["erase_drafts"])

    @property
    def at_stake(self) -> list[object]:
        """Return what the page says will be erased: the versions up to this one, and these drafts."""
        return [self.table.current.number, self.drafts]

    @property
    def erase_drafts(self) -> bool:
        """Tell whether the person asked to erase the table's drafts too."""
        return bool(self.cleaned_data.get("erase_drafts"))

    def clean_name(self) -> None:
        """Require the table's exact name."""
        if self.cleaned_data["name"] != self.table.name:
            raise forms.ValidationError(f"Nothing was purged. The table’s name is {self.table}.")
