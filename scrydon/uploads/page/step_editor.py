"""The step that is open on the confirmation page: its form, and the rows at that point."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
from django.http import QueryDict

from ingest.steps import Step
from ingest.steps.fields import StepField, fields_of
from scrydon.uploads.page.spellings import SpellingChoices, spelling_choices
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.state import DraftState
from scrydon.uploads.step_forms import ControlType, control_type
from scrydon.uploads.step_trials import SampleAtStep

EDITOR_PARAMETERS = ("step", "add", "column", "rows")
"""The parts of the page's address that belong to the open step."""
SHOWN_ROWS = 30
SHOWN_COLUMNS = 20


@dataclass(frozen=True)
class ColumnChoice:
    """A column that a step can be given."""

    key: str
    is_chosen: bool
    is_missing: bool
    """The step names it, but it is not among the columns that reach the step."""

    @property
    def json(self) -> str:
        return msgspec.json.encode(self.key).decode()

    @property
    def token(self) -> str:
        return token_of(self.key)


@dataclass(frozen=True)
class StepControl:
    """The control for one field of a step."""

    field: StepField
    type: ControlType
    value: Any
    columns: Sequence[ColumnChoice] = ()

    @property
    def json(self) -> str:
        return msgspec.json.encode(self.value or ()).decode()

    @property
    def text(self) -> str:
        return "\n".join(self.value or ()) if self.type == "lines" else self.value or ""

    @property
    def needs_lines(self) -> bool:
        """Tell whether the entry needs a box of several lines. A box of one line would drop its line ends."""
        return self.type == "lines" or "\n" in self.text

    @property
    def choices(self) -> dict[str, str]:
        return {choice: choice.replace("_", " ").capitalize() for choice in self.field.choices}


@dataclass(frozen=True)
class RowsAtStep:
    """The first rows before or after a step, as text."""

    headers: list[str]
    rows: list[tuple[int, list[str | None]]]
    more_columns: int
    is_after: bool


@dataclass
class StepEditor:
    """A step that is being added or looked at."""

    state: DraftState
    query: QueryDict
    samples: Sequence[SampleAtStep]
    """The sample before the first step and after each. It is empty while a worker has yet to read it."""
    index: int
    kind: type[Step] | None
    """None if the step holds something that is hidden from the person. It then has no form."""
    step: Step | None = None
    token: str = ""
    """Empty for a step that is being added."""

    @property
    def title(self) -> str:
        return self.kind.title if self.kind else ""

    @property
    def tag(self) -> str:
        return str(self.kind.__struct_config__.tag) if self.kind else ""

    @property
    def subject(self) -> str:
        """Return a name for what the form is about, under which the browser keeps the entries until they are saved."""
        return token_of(repr((self.token, self.tag, self.query.get("column"))))

    @property
    def form_id(self) -> str:
        """Return the id of the form. While it stays the same, the page leaves the person's entries as they are."""
        return "step-" + token_of(repr((self.subject, self.incoming_keys)))

    @cached_property
    def incoming_keys(self) -> list[str]:
        """Return the keys of the columns that reach the step. A JSON key may first appear after the sample."""
        keys = list(self.samples[self.index].columns) if self.samples else []
        if not self.token and self.state.readable and not self.state.opening:
            keys += [field.key for field in self.state.findings.fields]
        return list(dict.fromkeys(keys))

    @cached_property
    def controls(self) -> list[StepControl]:
        return [self._control(field) for field in fields_of(self.kind)] if self.kind else []

    @property
    def proposes_spellings(self) -> bool:
        return any(control.type == "groups" for control in self.controls)

    @cached_property
    def spellings(self) -> SpellingChoices | None:
        """Return the spellings of the chosen column, or None while no column that has values is chosen."""
        values = {control.type: control.value for control in self.controls}
        if (key := values["column"]) not in self.incoming_keys:
            return None
        saved = values["groups"] if self.step and key in self.step.needed_columns() else ()
        sample = self.samples[self.index] if self.samples else None
        return spelling_choices(self.state, key, sample, saved, is_last=not self.token)

    @property
    def was_applied(self) -> bool:
        return bool(self.token and self.samples) and not self.samples[self.index + 1].problem

    @cached_property
    def rows(self) -> RowsAtStep | None:
        """Return the first rows after the step or, if it has none or the person asks for them, those before it."""
        if not self.samples:
            return None
        is_after = self.was_applied and self.query.get("rows") != "before"
        before, sample = self.samples[self.index], self.samples[self.index + is_after]
        # Of many columns, those that the step reads or makes are sure to be shown.
        named = {*(self.step.needed_columns() if self.step else ()), self._asked_key}
        by_interest = sorted(sample.columns, key=lambda key: key not in named and key in before.columns)
        shown = set(by_interest[:SHOWN_COLUMNS])
        keys = [key for key in sample.columns if key in shown]
        cells = zip(sample.numbers.head(SHOWN_ROWS), *(sample.text(key, SHOWN_ROWS) for key in keys), strict=True)
        return RowsAtStep(keys, [(number, row) for number, *row in cells], len(sample.columns) - len(keys), is_after)

    @cached_property
    def _asked_key(self) -> str | None:
        """Return the column that the address names, as it does when a step is begun from a column's own row."""
        token = self.query.get("column")
        return next((key for key in self.incoming_keys if token_of(key) == token), None) if token else None

    def _control(self, field: StepField) -> StepControl:
        kind, value = control_type(field), getattr(self.step, field.name, field.default)
        if kind == "column":
            value = self._asked_key or value
            return StepControl(field, kind, value, self._column_choices([value] if value else []))
        if kind == "columns":
            value = value or ([self._asked_key] if self._asked_key else [])
            return StepControl(field, kind, value, self._column_choices(value))
        return StepControl(field, kind, value)

    def _column_choices(self, chosen_keys: Iterable[str]) -> list[ColumnChoice]:
        """Return the columns to choose from, beginning with any that the step names and the rows lack."""
        chosen = dict.fromkeys(chosen_keys)
        incoming = set(self.incoming_keys)
        missing = [ColumnChoice(key, is_chosen=True, is_missing=True) for key in chosen if key not in incoming]
        return [*missing, *(ColumnChoice(key, key in chosen, is_missing=False) for key in self.incoming_keys)]
