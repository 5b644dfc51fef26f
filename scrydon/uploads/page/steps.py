"""The steps on the confirmation page: each as a sentence with its effect, and those that are suggested."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
from django.http import QueryDict

from ingest.blocks import StepEffect
from ingest.problems import Problem, counted
from ingest.step_suggestions import StepSuggestion
from ingest.steps import Step
from ingest.steps.fields import fields_of
from scrydon.tables.reading.steps import WOULD_REVEAL, ShownStep, shown_whole
from scrydon.uploads import previews, step_lists, step_trials
from scrydon.uploads.borrowed_steps import hidden_from_uploader
from scrydon.uploads.page.step_editor import StepEditor
from scrydon.uploads.state import DraftState
from scrydon.uploads.step_forms import KINDS
from scrydon.uploads.step_suggestions import suggestions_for
from scrydon.uploads.step_trials import SampleAtStep

_HIDDEN_PROBLEM = Problem("wrong-step", "This step cannot be applied to the file.", "Remove it, or ask an owner.")


@dataclass(frozen=True)
class StepRow:
    """One step in the list."""

    token: str
    shown: ShownStep
    effect: str
    """Empty while it is not known."""
    problem: Problem | None
    is_remembered: bool
    previous: str
    """The token of the step before it, if there is one. `following` is that of the step after it."""
    following: str

    @property
    def reason(self) -> str:
        """Return the problem's message without the step's sentence, which stands just above it."""
        return self.problem.message.removesuffix(f" The step is: {self.shown.sentence}") if self.problem else ""

    @property
    def answers(self) -> dict[str, str]:
        """Return what each button that settles the step's question posts, by its label."""
        offered = self.shown.step.answers(self.problem) if self.shown.step and self.problem else {}
        return {label: f"{self.token} {msgspec.json.encode([step]).decode()}" for label, step in offered.items()}


@dataclass(frozen=True)
class OfferedSuggestion:
    """A suggestion that the person has not put off."""

    token: str
    suggestion: StepSuggestion

    @property
    def steps_json(self) -> str:
        return msgspec.json.encode(self.suggestion.steps).decode()


@dataclass
class StepsPanel:
    """The steps of a draft. The address names the open one in `step` or `add`, and what is put off in `not_now`."""

    state: DraftState
    query: QueryDict

    kinds = {tag: kind.title for tag, kind in KINDS.items()}
    kinds_for_a_column = {
        tag: kind.title for tag, kind in KINDS.items() if any(f.name in ("column", "columns") for f in fields_of(kind))
    }

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        draft = self.state.draft
        return step_trials.steps_of(draft) if draft.files and (draft.preview or draft.problems) else ()

    @property
    def token(self) -> str:
        return step_lists.token_of_list(self.steps)

    @cached_property
    def rows(self) -> list[StepRow]:
        """Return the list of steps, through the masks of the person at the page."""
        if not self.steps:
            return []
        hidden = hidden_from_uploader(self.state.draft)
        tokens = ["", *step_lists.tokens_of(self.steps), ""]
        rows = []
        for index, step in enumerate(self.steps):
            problem = self._problem_of(index)
            row = StepRow(
                token=tokens[index + 1],
                shown=hidden.get(step) or shown_whole(step),
                effect=self._effect_of(index),
                problem=_HIDDEN_PROBLEM if step in hidden and problem not in (None, WOULD_REVEAL) else problem,
                is_remembered=step in self._remembered,
                previous=tokens[index],
                following=tokens[index + 2],
            )
            rows.append(row)
        return rows

    @property
    def is_in_view(self) -> bool:
        """Tell whether the page has a list of steps."""
        return bool(self.rows or self.editor or self.may_restore)

    @property
    def menu_place(self) -> str:
        """Say where the menu that adds a step is. For a tidy file it keeps out of sight, among the settings."""
        if self.is_in_view or not self.state.readable:
            return "steps"
        return "head" if self.suggestions else "settings"

    @property
    def stops_the_reading(self) -> bool:
        """Tell whether it is a step that makes the file unreadable. The list then says why."""
        return bool(self.state.draft.problems) and self.needs_mending

    @property
    def needs_mending(self) -> bool:
        """Tell whether any step cannot be applied."""
        return any(row.problem for row in self.rows)

    @property
    def may_restore(self) -> bool:
        """Tell whether the table remembers steps, and the person has made others of them."""
        draft = self.state.draft
        if draft.load.steps is None or not self._remembered or not draft.table:
            return False
        return all(recipe.steps != self.steps for recipe in draft.table.recipes if recipe.steps)

    @cached_property
    def editor(self) -> StepEditor | None:
        """Return the step that the person has chosen or is adding, if any."""
        tokens = [row.token for row in self.rows]
        if (token := self.query.get("step")) in tokens:
            index = tokens.index(token)
            step = self.rows[index].shown.step
            kind = type(step) if step else None
            return StepEditor(self.state, self.query, self._samples, index, kind, step, token)
        if (kind := KINDS.get(self.query.get("add", ""))) and (self.state.readable or self.steps):
            return StepEditor(self.state, self.query, self._samples, len(self.steps), kind)
        return None

    @cached_property
    def suggestions(self) -> list[OfferedSuggestion]:
        """Return the suggestions that have not been put off. There are none while a step is open or needs mending."""
        if self.editor or self.needs_mending:
            return []
        put_off = self.query.get("not_now", "").split()
        found = (OfferedSuggestion(step_lists.token_of_list(s.steps), s) for s in suggestions_for(self.state.draft))
        return [each for each in found if each.token not in put_off]

    @property
    def not_now(self) -> str:
        """Return what the address holds under `not_now` once the suggestions on the page are put off too."""
        return " ".join([*self.query.get("not_now", "").split(), *(each.token for each in self.suggestions)])

    @cached_property
    def _remembered(self) -> set[Step]:
        table = self.state.draft.table
        return {step for recipe in table.recipes for step in recipe.steps} if table else set()

    @cached_property
    def _samples(self) -> list[SampleAtStep]:
        """Return the sample before the first step and after each, or nothing while a worker has yet to read it."""
        draft = self.state.draft
        if previews.is_due(draft):
            return []
        if previews.needs_worker(draft):
            return step_trials.kept(draft)
        return step_trials.try_steps(draft, previews.files_of(draft))

    @cached_property
    def _effects(self) -> Sequence[StepEffect]:
        """Return what each step did, or nothing if the latest result is of other steps."""
        if not self.state.readable or self.state.latest.recipe.steps != self.steps:
            return ()
        return self.state.latest.findings.effects[-len(self.steps) :]

    def _effect_of(self, index: int) -> str:
        if index >= len(self._effects):
            return ""
        words = effect_in_words(self._effects[index])
        return words if self.state.latest.findings.complete else f"{words} in the first rows"

    def _problem_of(self, index: int) -> Problem | None:
        """Return why a step cannot be applied, whether that shows in the sample or only further down the file."""
        state = self.state
        if state.draft.problems:
            return self._samples[index + 1].problem if self._samples else None
        if index < len(self._effects) and (problem := self._effects[index].problem):
            return problem
        found_later = state.check.problems if state.check else ()
        return next((each for each in found_later if each.message.endswith(self.steps[index].describe())), None)


def effect_in_words(effect: StepEffect) -> str:
    """Return what a step did, such as "412 cells changed" or "12 rows became 36"."""
    if effect.rows_after != effect.rows_before:
        return f"{counted(effect.rows_before, 'row')} became {effect.rows_after:,}"
    if effect.changed_cells:
        return f"{counted(effect.changed_cells, 'cell')} changed"
    return f"Still {counted(effect.rows_after, 'row')}"
