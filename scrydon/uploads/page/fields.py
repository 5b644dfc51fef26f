"""A row of the Fields tab: a column's controls, and all that is known about its values."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.html import format_html_join

from ingest.findings import ColumnFindings, Remark
from ingest.problems import Problem, counted
from ingest.profiles import Profile
from ingest.schema import LEVELS, NO_EDIT, Column, Edit
from ingest.sensitivity import Suggestion
from ingest.types import NESTED, TEMPORAL, TYPE_NAMES
from scrydon.forms.stale import fingerprint
from scrydon.governance.levels import INTERNAL, higher, is_lower
from scrydon.tables import rounds
from scrydon.tables.classifying import conflicts
from scrydon.tables.figures import written_profile
from scrydon.uploads.page.details import ColumnDetails, choices_in_words
from scrydon.uploads.page.rules import ColumnRules, rules_in_words
from scrydon.uploads.page.tokens import EditButton, token_of
from scrydon.uploads.state import DraftState

KEYS_OFFERED = 2
NO_KEYS = ("FLOAT", "DOUBLE", "BOOLEAN", "BINARY", *NESTED)
SHOWN_ELSEWHERE = ("open-question",)
FORMAT_HINTS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass
class FieldRow:
    """One column of the file, as the Fields tab shows it."""

    state: DraftState
    column: Column
    problems: list[Problem]
    asked: bool
    """Whether there is an open question about this column."""
    is_new: bool
    """Whether the table that the file is going into lacks this column."""
    query: QueryDict
    may_be_key: bool = False
    level_set_by: str = ""
    """The reviewer who amended the column to its present level, if one did."""
    all_conflicts: Callable[[], Mapping[str, conflicts.Conflict]] = dict
    """This function returns the conflicts of all the file's columns, which are looked for once and only if asked."""

    type_names = TYPE_NAMES

    @cached_property
    def token(self) -> str:
        return token_of(self.column.key)

    @property
    def edit(self) -> Edit:
        return self.state.edits.get(self.column.key, NO_EDIT)

    @cached_property
    def entries(self) -> dict[str, object]:
        """Return what each control shows. A wrong entry is shown as it was typed."""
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
        """Return the names of the controls whose entries are wrong."""
        return {problem.setting for problem in self.problems}

    @property
    def has_format_box(self) -> bool:
        """Tell whether to show the date format. One that does not fit makes the column text, but must stay in sight."""
        return self.entries["type"] in TEMPORAL or bool(self.edit.date_format) or "date_format" in self.wrong

    @property
    def format_misfits(self) -> bool:
        """Tell whether the column is no date or time although the person gave it a date format."""
        has_format = bool(self.edit.date_format) and not self.edit.type and self.column.include
        return has_format and not self.unchecked and self.column.type.name not in TEMPORAL

    @property
    def name_is_fixed(self) -> bool:
        """Tell whether the physical name is that of an existing table's column, and so cannot be edited."""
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
        """Return the link that opens or closes the details."""
        return "?" + urlencode(self.query.dict() | {"open": "" if self.is_open else self.token})

    @property
    def details(self) -> ColumnDetails:
        return ColumnDetails(self.state, self.column)

    @cached_property
    def rules(self) -> ColumnRules:
        return ColumnRules(self.state, self.column, self.query.get("rules") == self.token)

    @cached_property
    def chosen_rules(self) -> str:
        """Return the rules that the person has given the column, unless its open details show them."""
        is_shown = self.column.include and self.edit is not NO_EDIT and not self.is_open
        return rules_in_words(self.edit) if is_shown else ""

    @property
    def unchecked(self) -> bool:
        """Tell whether the column has an edit whose effect on the rows is not known yet."""
        return self.column.key in self.state.unchecked

    @cached_property
    def found(self) -> ColumnFindings:
        return self.state.findings.columns.get(self.column.key, ColumnFindings())

    @cached_property
    def remarks(self) -> list[tuple[Remark, list[EditButton]]]:
        """Return the remarks that do not merely repeat the person's own choice, each with its buttons."""
        if self.unchecked or not self.column.include:
            return []
        news = (each for each in self.found.remarks if each.message.lower().rstrip(".") not in self.chosen.values())
        return [(each, [EditButton(o.label, o.edit, o.sets_aside) for o in each.offers]) for each in news]

    @property
    def fit(self) -> str:
        """Return the share of values that fit the type. It is rounded down, so that only a perfect fit is 100%."""
        rows = self.state.findings.rows + self.state.findings.bad_rows
        return f"{math.floor(1000 * (1 - self.found.misfits / max(rows, 1))) / 10:g}%"

    @cached_property
    def profile(self) -> Profile | None:
        check = self.state.check
        found = check.profiles.get(self.column.key) if check and self.column.include else None
        return written_profile(self.column, found) if found else None

    @property
    def _is_as_found(self) -> bool:
        """Tell whether every row has been checked against the column as it now is."""
        return self.state.latest.findings.complete and not self.unchecked

    @property
    def _as_sampled(self) -> Column | None:
        """Return the column as the sample alone gives it under the person's edits, or None if the sample lacks it."""
        previewed, sampled_type = self.state.previewed.get(self.column.key), self.found.sampled_type
        return self.edit.apply(replace(previewed, type=sampled_type or previewed.type)) if previewed else None

    @property
    def is_retyped(self) -> bool:
        """Tell whether rows beyond the preview have changed the column's type."""
        return self._is_as_found and (self._as_sampled or self.column).type != self.column.type

    @cached_property
    def change_since_preview(self) -> str:
        """Say what the whole file showed about the column that the sample did not."""
        column = self.column
        if not self._is_as_found:
            return ""
        if (before := self._as_sampled) is None:
            return "Not in the preview: this column first appears further down the file."
        if self.is_retyped:
            return f"Changed from {before.type} to {column.type}: later rows have values that the preview did not."
        if column.nullable and not before.nullable and self.found.nulls:
            return f"Now nullable: the rows after the preview have {counted(self.found.nulls, 'empty cell')}."
        return ""

    @cached_property
    def chosen(self) -> dict[str, str]:
        return choices_in_words(self.edit) if self.column.include else {}

    @property
    def suggestion(self) -> Suggestion | None:
        return self.state.proposal.suggestions.get(self.column.key)

    @property
    def dismissed(self) -> bool:
        """Tell whether the column has a lower classification than the suggested one."""
        return self.suggestion is not None and is_lower(self.column.classification, self.suggestion.level)

    @property
    def level_without_suggestion(self) -> str:
        """Return the level that dismissing the suggestion gives. A table's column goes back to its saved level."""
        table = self.state.draft.table
        saved = table.classified.columns.get(self.column.name) if table else None
        return saved.classification if saved else INTERNAL

    @property
    def conflict(self) -> conflicts.Conflict | None:
        """Return how the column's level differs from that of its namesakes in the team's other tables, if it does."""
        return self.all_conflicts().get(self.column.key)

    @property
    def is_below_namesakes(self) -> bool:
        level = self.state.draft.level
        return self.conflict is not None and is_lower(higher(self.column.classification, level), self.conflict.level)

    @property
    def edit_to_match(self) -> Edit:
        """Return the edit that gives the column the level of its namesakes, and their kind if it has none."""
        assert self.conflict is not None
        has_own_kind = self.column.kind or self.edit.kind is not None
        return Edit(classification=self.conflict.level, kind=None if has_own_kind else self.conflict.kind or None)

    @property
    def button_to_match(self) -> EditButton:
        return EditButton(f"Make it {self.edit_to_match.classification}", self.edit_to_match)

    @property
    def shown_conflict(self) -> str:
        """Return the fingerprint of what *Apply to all* would change."""
        return fingerprint(self.conflict and self.conflict.at_stake)

    @property
    def expansion(self) -> str:
        """Return the value of the `expand` setting that also splits this column, or empty text if none does."""
        options = self.state.findings.options
        holds_objects = self.column.type.name in ("JSON", "OBJECT") and any(v[:1] == "{" for v in self.found.values)
        can_expand = options.format in ("json", "xml") and holds_objects and self.column.key not in options.expand
        return "\n".join([*options.expand, self.column.key]) if can_expand else ""

    @property
    def has_notes(self) -> bool:
        notes = (
            self.problems,
            self.is_new,
            self.change_since_preview,
            self.remarks,
            self.chosen,
            self.chosen_rules,
            self.suggestion,
            self.conflict,
            self.expansion,
        )
        return any(notes) or self.format_misfits

    @cached_property
    def needs_attention(self) -> bool:
        doubtful = any(remark.needs_attention for remark in self.found.remarks) or self.format_misfits
        flagged = self.asked or self.found.misfits or doubtful or self.change_since_preview or self.suggestion
        return bool(self.problems or self.conflict or (flagged and self.column.include))


@lru_cache
def _options(choices: tuple[str, ...], chosen: str) -> str:
    """Return the HTML of a list's options. In a template's loop they would take as long as the rest of the page."""
    return format_html_join("", "<option{}>{}</option>", ((" selected" * (each == chosen), each) for each in choices))


def _conflicts_of(state: DraftState) -> dict[str, conflicts.Conflict]:
    draft, columns = state.draft, state.proposal.schema.included
    return conflicts.with_upload(
        reader=draft.uploader, team=draft.team, table=draft.table, columns=columns, level=draft.level
    )


def field_rows(state: DraftState, query: QueryDict) -> list[FieldRow]:
    """Return a row for each column. While there is no primary key, the first unique columns are offered as one."""
    problems = defaultdict(list)
    for problem in state.obstacles:
        if problem.code not in SHOWN_ELSEWHERE:
            problems[problem.column].append(problem)
    asked = {question.key for question in state.findings.questions}
    drift, schema = state.proposal.drift, state.proposal.schema
    new = {pair.key for pair in drift.new} if drift else set()
    fields = [FieldRow(state, c, problems[c.key], c.key in asked, c.key in new, query) for c in schema.columns]
    reviewers = rounds.levels_set_by_reviewers(state.draft.change, schema)
    all_conflicts = cache(partial(_conflicts_of, state))
    for field in fields:
        field.all_conflicts = all_conflicts
        field.level_set_by = reviewers.get(field.column.name, "")
    if not schema.primary_key and not drift:
        unique = [f for f in fields if f.profile and f.profile.unique and f.column.type.name not in NO_KEYS]
        for field in unique[:KEYS_OFFERED]:
            field.may_be_key = True
    return fields
