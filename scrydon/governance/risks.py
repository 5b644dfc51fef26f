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
    """One reason why a change may need review."""

    reason: str
    column: str = ""
    """The physical name that the reason mentions, if any."""
    is_suggested: bool = field(default=False, compare=False)
    """The risk is no more than that a column has the level which Scrydon suggested for it."""

    @property
    def is_routine(self) -> bool:
        """Tell whether this is about a new, protected column, of which a wide file may bring hundreds."""
        return self.reason.startswith("The new column ") and not self.reason.endswith(f" {PUBLIC}.")


UNCHECKED_RULE = Risk("A rule has to be checked against stored values that the author does not see.")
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
        yield Risk(f"The new table is {after.level}.")
    if before and is_lower(after.level, before.level):
        yield Risk(f"The table's level is lowered from {before.level} to {after.level}.")
    for name, column in new.items():
        if before and name in old:
            yield from _loosenings(old[name], before.level, column, after.level)
            if old[name].kind and not column.kind:
                yield Risk(f"The column {name} is no longer recorded as “{label_of(old[name].kind)}”.", name)
            if column.type != old[name].type and name not in widened:
                yield Risk(f"The type of {name} changes from {old[name].type} to {column.type}.", name)
            for rule in column.rules.loosened_from(old[name].rules):
                verb = "loosened" if getattr(column.rules, rule) else "removed"
                yield Risk(f"The rule “{RULE_LABELS[rule]}” of {name} is {verb}.", name)
        else:
            yield from _new_column_risks(column, after.level)
    yield from (Risk(f"The column {name} is dropped.", name) for name in old if name not in new)
    if before and set(before.schema.primary_key) != set(after.schema.primary_key):
        yield Risk("The primary key changes.")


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
        yield Risk(f"The new column {name} is {level}.", name)
    elif is_sensitive(level):
        yield Risk(f"There are new columns, which are {level} as the table is.")
    for role, mask in column.masks.items():
        if loosens(usual := default_mask(level, role), mask):
            yield Risk(
                f"In the column {name}, {role}s will see {SEEN[mask]}. They would usually see {SEEN[usual]}.", name
            )


def _loosenings(old: Column, old_level: str, new: Column, new_level: str) -> Iterator[Risk]:
    name = new.name
    if is_lower(new.classification, old.classification):
        yield Risk(f"The level of {name} is lowered from {old.classification} to {new.classification}.", name)
    for role in MASKED_ROLES:
        was, now = mask_for(old, old_level, role), mask_for(new, new_level, role)
        if old.masks.get(role) != new.masks.get(role) and loosens(was, now):
            yield Risk(f"In the column {name}, {role}s will see {SEEN[now]}. Until now they saw {SEEN[was]}.", name)
