"""Which changes to a schema are risky, and who may make them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from ingest.column_kinds import label_of
from ingest.column_rules import RULE_LABELS
from ingest.problems import Problem
from ingest.schema import Column, Schema
from scrydon.governance.levels import (
    INTERNAL,
    MASKED_ROLES,
    PUBLIC,
    default_mask,
    higher,
    is_lower,
    is_sensitive,
    mask_for,
)
from scrydon.governance.masks import DENY, SEEN, loosens
from scrydon.governance.visibility import ColumnVisibility


@dataclass(frozen=True)
class Risk:
    """One reason why a change may need review.

    Two risks are the same if their code, column and facts are. Those are stored, and decide whether a waiting change
    is still what its reviewers were shown, so changing one takes a migration. The reason can be reworded freely.
    """

    code: str
    reason: str = field(compare=False)
    column: str = ""
    """The physical name of the column that the reason mentions, if any."""
    facts: tuple[str, ...] = ()
    """What else the reason says that the request does not fix, such as a role and its masks. It quotes no cell."""
    is_suggested: bool = field(default=False, compare=False)
    """The risk is no more than that a column has the level which Scrydon suggested for it."""

    @property
    def is_routine(self) -> bool:
        """Tell whether this is about a new, protected column, of which a wide file may bring hundreds."""
        return self.code == "new-column" and self.facts != (PUBLIC,)


UNCHECKED_RULE = Risk("unchecked-rule", "A rule has to be checked against stored values that the author does not see.")
"""A change with this risk waits for review under every policy. A refusal would tell its author of those values."""


@dataclass(frozen=True)
class Classified:
    """A schema, with the level of its table."""

    schema: Schema
    level: str = INTERNAL

    @property
    def columns(self) -> dict[str, Column]:
        """Return the included columns by physical name."""
        return {column.name: column for column in self.schema.included}


def schema_risks(before: Classified | None, after: Classified, widened: frozenset[str] = frozenset()) -> Iterator[Risk]:
    """Yield the risks of going from one schema to another.

    `widened` names the columns whose type grew by itself, without loss.
    """
    old, new = before.columns if before else {}, after.columns
    if before is None and after.level != INTERNAL:
        yield Risk("new-table", f"The new table is {after.level}.", facts=(after.level,))
    if before and is_lower(after.level, before.level):
        reason = f"The table's level is lowered from {before.level} to {after.level}."
        yield Risk("table-level-lowered", reason, facts=(before.level, after.level))
    for name, column in new.items():
        if before and name in old:
            yield from _loosenings(old[name], before.level, column, after.level)
            yield from _changed_column_risks(old[name], column, is_widened=name in widened)
        else:
            yield from _new_column_risks(column, after.level)
    for name, column in old.items():
        if name not in new:
            yield Risk("column-dropped", f"The column {column.shown_name} is dropped.", name)
    if before and set(before.schema.primary_key) != set(after.schema.primary_key):
        yield Risk("key-changed", "The primary key changes.")


def reasons_for(risks: Iterable[Risk], withheld: Collection[str]) -> tuple[str, ...]:
    """Return the risks in words, without naming any of the withheld columns."""
    unnamed = "A column that is withheld from you changes."
    return tuple(dict.fromkeys(unnamed if risk.column in withheld else risk.reason for risk in risks))


def permission_problems(visibility: ColumnVisibility, before: Classified, after: Classified) -> list[Problem]:
    """Return the reasons why someone with this visibility may not even ask for the change."""
    return [*authority_problems(visibility, before, after), *_probing_problems(visibility, before, after)]


def authority_problems(visibility: ColumnVisibility, before: Classified, after: Classified) -> Iterator[Problem]:
    """Yield a problem for each column that is masked for the person and that the change would open up.

    Only someone who sees a column in clear may lower its level or choose its masks, or approve that.
    """
    new = after.columns
    lowers_table = is_lower(after.level, before.level)
    for name, old in before.columns.items():
        if name not in new or visibility.in_clear(old, before.level):
            continue
        lowered = is_lower(new[name].classification, old.classification) or (
            lowers_table and is_lower(old.classification, before.level)
        )
        chosen = not new[name].masks.items() <= old.masks.items()
        if lowered or chosen or any(_loosenings(old, before.level, new[name], after.level)):
            message = "Only someone who sees a column unmasked may lower its level or choose its masks."
            yield _not_in_clear(message, visibility, old, before.level)


def _probing_problems(visibility: ColumnVisibility, before: Classified, after: Classified) -> Iterator[Problem]:
    """Yield a problem for each masked column whose values the change would test.

    Whether stored values fit a type, are unique or are never NULL says something about them.
    """
    new, rekeyed = after.columns, set(before.schema.primary_key) != set(after.schema.primary_key)
    for name, old in before.columns.items():
        if name not in new or visibility.in_clear(old, before.level):
            continue
        retyped = new[name].type != old.type and "type" in new[name].declared
        if retyped or new[name].nullable < old.nullable or (rekeyed and new[name].primary_key):
            message = (
                "Only someone who sees a column unmasked may set its type, use it in a new key or make it required."
            )
            yield _not_in_clear(message, visibility, old, before.level)


def _not_in_clear(message: str, visibility: ColumnVisibility, column: Column, level: str) -> Problem:
    name = None if visibility.mask(column, level) == DENY else column.name
    return Problem("not-in-clear", message, "Ask an owner of the team.", column=name)


def _new_column_risks(column: Column, table_level: str) -> Iterator[Risk]:
    name, level = column.name, higher(column.classification, table_level)
    if is_sensitive(column.classification) or level == PUBLIC:
        yield Risk("new-column", f"The new column {column.shown_name} is {level}.", name, (level,))
    elif is_sensitive(level):
        yield Risk("new-columns-as-table", f"There are new columns, which are {level} as the table is.", facts=(level,))
    for role, mask in column.masks.items():
        if loosens(usual := default_mask(level, role), mask):
            reason = f"{_will_see(column, role, mask)} They would usually see {SEEN[usual]}."
            yield Risk("mask-looser-than-usual", reason, name, (role, usual, mask))


def _changed_column_risks(old: Column, new: Column, *, is_widened: bool) -> Iterator[Risk]:
    """Yield the risks to a column's kind, type and rules. They call it what the team has called it until now."""
    if old.kind and not new.kind:
        reason = f"The column {old.shown_name} is no longer recorded as “{label_of(old.kind)}”."
        yield Risk("kind-removed", reason, old.name)
    if new.type != old.type and not is_widened:
        reason = f"The type of {old.shown_name} changes from {old.type} to {new.type}."
        yield Risk("type-changed", reason, old.name, (str(old.type), str(new.type)))
    for rule in new.rules.loosened_from(old.rules):
        code, verb = ("rule-loosened", "loosened") if getattr(new.rules, rule) else ("rule-removed", "removed")
        yield Risk(code, f"The rule “{RULE_LABELS[rule]}” of {old.shown_name} is {verb}.", old.name, (rule,))


def _loosenings(old: Column, old_level: str, new: Column, new_level: str) -> Iterator[Risk]:
    if is_lower(new.classification, old.classification):
        reason = f"The level of {old.shown_name} is lowered from {old.classification} to {new.classification}."
        yield Risk("level-lowered", reason, new.name, (old.classification, new.classification))
    for role in MASKED_ROLES:
        was, now = mask_for(old, old_level, role), mask_for(new, new_level, role)
        if old.masks.get(role) != new.masks.get(role) and loosens(was, now):
            reason = f"{_will_see(old, role, now)} Until now they saw {SEEN[was]}."
            yield Risk("mask-loosened", reason, new.name, (role, was, now))


def _will_see(column: Column, role: str, mask: str) -> str:
    return f"In the column {column.shown_name}, {role}s will see {SEEN[mask]}."
