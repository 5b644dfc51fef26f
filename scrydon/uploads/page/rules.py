"""The rules of one column in the Fields tab. They stay folded away until the person asks for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ingest.column_rules import NO_RULES
from ingest.schema import NO_EDIT, Column, Edit
from scrydon.tables.forms.rules import LABELS, entries_of, hint_for, rules_offered, with_warnings
from scrydon.tables.rules.reports import ListedRule, rules_of
from scrydon.uploads import rules
from scrydon.uploads.page.tokens import EditButton
from scrydon.uploads.state import DraftState

if TYPE_CHECKING:
    from ingest.rules.proposing import ProposedRule


@dataclass(frozen=True)
class RuleControl:
    """The box for one rule, and the switch beside it."""

    name: str
    label: str
    hint: str
    value: Any
    warns: bool
    is_hidden: bool


@dataclass
class ColumnRules:
    """The rules that a column of the file will be held to."""

    state: DraftState
    of: Column
    is_asked_for: bool = False

    @cached_property
    def column(self) -> Column:
        """The column with its table's rules, under the person's own."""
        return next((each for each in rules.with_rules_in_force(self.state) if each.key == self.of.key), self.of)

    @cached_property
    def is_masked(self) -> bool:
        """Whether the table's column is masked for the uploader, who then cannot change its rules."""
        return self.column.name in rules.locked_columns(self.state)

    @property
    def is_open(self) -> bool:
        return self.is_asked_for and not self.is_masked

    @property
    def listed(self) -> list[ListedRule]:
        return rules_of(self.column)

    @property
    def warn(self) -> tuple[str, ...]:
        """The rules that are set to only warn, which a person may choose before they have typed the rule."""
        chosen = self.state.draft.load.edits.get(self.of.key, NO_EDIT).warn
        return self.column.rules.warn if chosen is None else chosen

    @property
    def controls(self) -> list[RuleControl]:
        column, entries = self.column, entries_of(self.column.rules)
        for mistake in self.state.mistakes:
            entries |= mistake.entries if mistake.problem.column == column.key else {}
        return [
            RuleControl(
                name,
                LABELS[name],
                hint_for(name, column),
                entries[name],
                name in self.warn,
                name in column.rules.hidden,
            )
            for name in rules_offered(column, column.rules)
        ]

    def warning_edit(self, rule: str, *, warns: bool) -> Edit:
        """Return the edit that makes one rule only warn, or make bad rows."""
        return Edit(warn=with_warnings(self.warn, {rule: warns}))

    @property
    def proposals(self) -> "list[tuple[ProposedRule, list[EditButton]]] | None":
        """The proposed rules with their buttons, or None until every row has been checked and profiled."""
        if (found := rules.proposed_rules(self.state, [self.of.key])) is None:
            return None
        labels = {False: "Add", True: "Add as a warning"}
        return [
            (
                each,
                [
                    EditButton(label, _setting(each) | self.warning_edit(each.rule, warns=warns))
                    for warns, label in labels.items()
                ],
            )
            for each in found
        ]


def _setting(proposed: "ProposedRule") -> Edit:
    fields: dict[str, Any] = {proposed.rule: proposed.value}
    return Edit(**fields)


def rules_in_words(edit: Edit) -> str:
    """Describe the rules that a person has set in this draft, which would otherwise be out of sight."""
    own = edit.ruled(NO_RULES)
    return " · ".join(own.in_words(name) + (" (warns)" if name in own.warn else "") for name in own.given())
