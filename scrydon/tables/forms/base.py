"""What the forms that write to a table share, and the small forms for a deletion and a table's level."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import QueryDict

from ingest.problems import Problem, Refusal, grouped, in_one_sentence, shorten
from scrydon.forms.stale import EditForm
from scrydon.tables.forms.choices import LEVEL_CHOICES

LONGEST_TEXT = 2000


def description_field(**options: Any) -> forms.CharField:
    """Return an optional field for a few lines of description."""
    return forms.CharField(required=False, max_length=LONGEST_TEXT, widget=forms.Textarea({"rows": 2}), **options)


class TableForm(EditForm):
    """A form that calls a service, and shows each problem of a refusal beside the field that settles it."""

    data: QueryDict
    settled_by: dict[str, str] = {}
    """The field for each `Problem.setting` that is not named like one."""

    @contextmanager
    def showing_refusal(self) -> Iterator[None]:
        """Turn a Refusal from the block into errors on the form."""
        try:
            yield
        except Refusal as refusal:
            for alike in grouped(refusal.problems):
                self.add_problems(alike)

    def add_problems(self, alike: list[Problem]) -> None:
        """Add one error for problems that differ only in their row, and list the rows as examples."""
        first = alike[0]
        field = self.settled_by.get(first.setting or "", first.setting)
        if field not in self.fields:
            self.add_error(None, in_one_sentence(alike))
            return
        examples = ", ".join(_example(problem) for problem in alike if problem.row is not None)
        self.add_error(field, " ".join(filter(None, (first.message, examples and f"See {examples}.", first.fix))))


def _example(problem: Problem) -> str:
    return f"row {problem.row:,}" + ("" if problem.value is None else f" (“{shorten(problem.value)}”)")


class DeletionForm(TableForm):
    """The number of rows and the version that a person was shown before they chose to delete."""

    count = forms.IntegerField(min_value=0, max_value=2**63 - 1)
    shown_version = forms.IntegerField(min_value=1)


class LevelForm(TableForm):
    """The form that sets a table's own level."""

    level = forms.ChoiceField(label="Level of the table", choices=LEVEL_CHOICES)
