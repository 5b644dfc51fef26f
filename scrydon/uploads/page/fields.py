"""A row of the Fields tab: a column's controls, and all that is known about its values."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.html import format_html_join

from ingest.findings import ColumnFindings, Remark
from ingest.problems import Problem, counted
from ingest.profiles import Profile
from ingest.schema import LEVELS, NO_EDIT, Column, Edit
from ingest.sensitivity import Suggestion
from ingest.types import NESTED, TEMPORAL, TYPE_NAMES
from scrydon.governance.levels import INTERNAL, is_lower
from scrydon.uploads.page.details import Details, choices_in_words
from scrydon.uploads.page.tokens import Button, token_of
from scrydon.uploads.state import DraftState

KEYS_OFFERED = 2
NO_KEYS = ("FLOAT", "DOUBLE", "BOOLEAN", "BINARY", *NESTED)
SHOWN_ELSEWHERE = ("open-question",)
FORMAT_HINTS = {"dmy": "day first", "mdy": "month first"}


@dataclass
class Field:
    state: DraftState
    column: Column
    problems: list[Problem]
    asked: bool
    is_new: bool
    """To the table that the file is going into."""
    query: QueryDict
    may_be_key: bool = False

    type_names = TYPE_NAMES

    @cached_property
    def token(self) -> str:
        return token_of(self.column.key)

    @property
    def edit(self) -> Edit:
        return self.state.draft.load.edits.get(self.column.key, NO_EDIT)

    @cached_property
    def entries(self) -> dict[str, object]:
        """What the controls show: a wrong entry as it was typed."""
        column = self.column
        entries: dict[str, object] = vars(column.type) | vars(column.spelling) | vars(column)
        entries["type"] = column.type.name
        entries["date_format"] = self.edit.date_format or column.spelling.date_format
        for mistake in self.state.mistakes:
            if mistake.problem.column == column.key:
                entries |= mistake.entries
        return entries

    @cached_property
    def wrong(self) -> set[str | None]:
        return {problem.setting for problem in self.problems}

    @property
    def has_format_box(self) -> bool:
        """A format that does not fit turns the column into text, and must stay in sight to be corrected."""
        return self.entries["type"] in TEMPORAL or bool(self.edit.date_format) or "date_format" in self.wrong

    @property
    def format_misfits(self) -> bool:
        """Whether the column is no date or time although the person gave it a date format."""
        has_format = bool(self.edit.date_format) and not self.edit.type and self.column.include
        return has_format and not self.unchecked and self.column.type.name not in TEMPORAL

    @property
    def name_is_fixed(self) -> bool:
        return self.state.draft.table is not None and not self.is_new

    @property
    def format_hint(self) -> str:
        return FORMAT_HINTS.get("" if self.asked else self.column.spelling.date_order, "any format")

    @property
    def type_options(self) -> str:
        return _options(TYPE_NAMES, self.entries["type"])

    @property
    def level_options(self) -> str:
        return _options(LEVELS, self.column.classification)

    @property
    def is_open(self) -> bool:
        return self.query.get("open") == self.token

    @property
    def toggle(self) -> str:
        """The link that opens or closes the details."""
        return "?" + urlencode(self.query.dict() | {"open": "" if self.is_open else self.token})

    @property
    def details(self) -> Details:
        return Details(self.state, self.column)

    @property
    def unchecked(self) -> bool:
        return self.column.key in self.state.unchecked

    @cached_property
    def found(self) -> ColumnFindings:
        return self.state.findings.columns.get(self.column.key, ColumnFindings())

    @cached_property
    def remarks(self) -> list[tuple[Remark, list[Button]]]:
        if self.unchecked or not self.column.include:
            return []
        news = (each for each in self.found.remarks if each.message.lower().rstrip(".") not in self.chosen.values())
        return [(each, [Button(o.label, o.edit, o.sets_aside) for o in each.offers]) for each in news]

    @property
    def fit(self) -> str:
        """Rounded down, so that only a perfect fit is 100%."""
        rows = self.state.findings.rows + self.state.findings.bad_rows
        return f"{math.floor(1000 * (1 - self.found.misfits / max(rows, 1))) / 10:g}%"

    @cached_property
    def profile(self) -> Profile | None:
        check = self.state.check
        return check.profiles.get(self.column.key) if check and self.column.include else None

    @property
    def _is_as_found(self) -> bool:
        return self.state.latest.findings.complete and not self.unchecked

    @property
    def _as_sampled(self) -> Column | None:
        """The column as the sample alone gives it, under the person's edits. None if the sample lacks it."""
        previewed, sampled_type = self.state.previewed.get(self.column.key), self.found.sampled_type
        return self.edit.apply(replace(previewed, type=sampled_type or previewed.type)) if previewed else None

    @property
    def is_retyped(self) -> bool:
        """By rows that the preview did not have."""
        return self._is_as_found and (self._as_sampled or self.column).type != self.column.type

    @cached_property
    def surprise(self) -> str:
        """What the whole file showed that the sample did not."""
        column = self.column
        if not self._is_as_found:
            return ""
        if (before := self._as_sampled) is None:
            return "Not in the preview: this column first appears further down the file."
        if self.is_retyped:
            return f"Changed from {before.type} to {column.type}: later rows have values that the preview did not."
        if column.nullable and not before.nullable:
            return f"Now nullable: later rows have {counted(self.found.nulls, 'empty value')}."
        return ""

    @cached_property
    def chosen(self) -> dict[str, str]:
        return choices_in_words(self.edit) if self.column.include else {}

    @property
    def suggestion(self) -> Suggestion | None:
        return self.state.proposal.suggestions.get(self.column.key)

    @property
    def dismissed(self) -> bool:
        return self.suggestion is not None and is_lower(self.column.classification, self.suggestion.level)

    @property
    def level_without_suggestion(self) -> str:
        """The level that dismissing the suggestion gives: the one that the column has in the table, if it is there."""
        table = self.state.draft.table
        saved = table.classified.columns.get(self.column.name) if table else None
        return saved.classification if saved else INTERNAL

    @property
    def expansion(self) -> str:
        """The value of the `expand` setting that splits this column too."""
        options = self.state.findings.options
        holds_objects = self.column.type.name in ("JSON", "OBJECT") and any(v[:1] == "{" for v in self.found.values)
        can_expand = options.format in ("json", "xml") and holds_objects and self.column.key not in options.expand
        return "\n".join([*options.expand, self.column.key]) if can_expand else ""

    @property
    def has_notes(self) -> bool:
        notes = (self.problems, self.is_new, self.surprise, self.remarks, self.chosen, self.suggestion, self.expansion)
        return any(notes) or self.format_misfits

    @cached_property
    def needs_attention(self) -> bool:
        doubtful = any(remark.needs_attention for remark in self.found.remarks) or self.format_misfits
        flagged = self.asked or self.found.misfits or doubtful or self.surprise or self.suggestion
        return bool(self.problems or (flagged and self.column.include))


@lru_cache
def _options(choices: tuple[str, ...], chosen: str) -> str:
    """In a template's loop, these would take as long as all the rest of the page."""
    return format_html_join("", "<option{}>{}</option>", ((" selected" * (each == chosen), each) for each in choices))


def fields_of(state: DraftState, query: QueryDict) -> list[Field]:
    problems = defaultdict(list)
    for problem in state.obstacles:
        if problem.code not in SHOWN_ELSEWHERE:
            problems[problem.column].append(problem)
    asked = {question.key for question in state.findings.questions}
    drift, schema = state.proposal.drift, state.proposal.schema
    new = {pair.key for pair in drift.new} if drift else set()
    fields = [Field(state, c, problems[c.key], c.key in asked, c.key in new, query) for c in schema.columns]
    if not schema.primary_key and not drift:
        unique = [f for f in fields if f.profile and f.profile.unique and f.column.type.name not in NO_KEYS]
        for field in unique[:KEYS_OFFERED]:
            field.may_be_key = True
    return fields
