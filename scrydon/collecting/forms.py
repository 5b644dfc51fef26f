"""The forms for making a link, expecting a file, and submitting a file."""

from typing import Any
from zoneinfo import available_timezones

from django import forms

from scrydon.collecting import upload_links
from scrydon.collecting.expectations import ExpectedFile
from scrydon.collecting.models import LONGEST_NAME, Mode
from scrydon.collecting.schedule import LAST_OF_MONTH, WEEKDAYS, Period, Schedule
from scrydon.tables.forms.base import TableForm, description_field


class LinkForm(TableForm):
    """The form that makes an upload link."""

    name = forms.CharField(label="Whom it is for", max_length=LONGEST_NAME)
    mode = forms.ChoiceField(label="Once a file is approved", choices=Mode.choices, initial=Mode.APPEND)
    days = forms.IntegerField(
        label="Days until it expires", min_value=1, max_value=upload_links.MOST_DAYS, initial=upload_links.USUAL_DAYS
    )
    message = description_field(label="Message to the sender (optional)")


def _due_days() -> list[tuple[str, Any]]:
    weekly = [(f"week {day}", f"Every week, by {name}") for day, name in enumerate(WEEKDAYS, 1)]
    monthly = [(f"month {day}", f"Every month, by day {day}") for day in range(1, LAST_OF_MONTH)]
    last = (f"month {LAST_OF_MONTH}", "Every month, by its last day")
    return [("", "No file is expected"), ("Weekly", weekly), ("Monthly", [*monthly, last])]


class ExpectationForm(TableForm):
    """The form that says when a table's files are due."""

    due = forms.ChoiceField(label="A file is due", choices=_due_days, required=False)
    zone = forms.ChoiceField(
        label="Time zone", choices=lambda: [(each, each) for each in sorted(available_timezones())]
    )

    @staticmethod
    def initial_for(expected: ExpectedFile | None) -> dict[str, str]:
        """Return the entries that stand for what a table expects."""
        schedule = expected.expectation.schedule if expected else None
        return {"due": f"{schedule.every} {schedule.day}", "zone": schedule.zone} if schedule else {"zone": "UTC"}

    @property
    def schedule(self) -> Schedule | None:
        """Return the schedule that was chosen, or None if no file is expected."""
        every, _, day = self.cleaned_data["due"].partition(" ")
        return Schedule(Period(every), int(day), self.cleaned_data["zone"]) if every else None


class SubmitForm(forms.Form):
    """The form in which a sender says who they are, and submits their file."""

    revision = forms.IntegerField(widget=forms.HiddenInput)
    name = forms.CharField(label="Your name", max_length=LONGEST_NAME, widget=forms.TextInput({"autocomplete": "name"}))
    email = forms.EmailField(label="Your email address (optional)", max_length=254, required=False)
    note = description_field(label="Note to the reviewer (optional)")

    def clean_name(self) -> str:
        """Return the name on one line, without characters that would reorder or hide the text around it."""
        if name := "".join(filter(str.isprintable, " ".join(self.cleaned_data["name"].split()))):
            return name
        raise forms.ValidationError("Type your name.")
