"""What a change of schema may not do to the rows that a filter hides from its author, and what it does to filters."""

from collections.abc import Iterable, Iterator

from ingest.problems import Problem
from ingest.schema import Column, Schema
from scrydon.accounts.models import User
from scrydon.governance.levels import AUDIENCES, is_lower, mask_for
from scrydon.governance.masks import loosens
from scrydon.governance.risks import Classified, Risk
from scrydon.tables.models import Table
from scrydon.tables.row_filters import COMPARED_ALIKE, row_filters_of, sees_some_rows_only

_OF_STORED_ROWS = ("value-would-change", "stored-nulls", "stored-key-repeats")
"""These problems count and quote stored rows."""


def needs_every_row(doing: str) -> Problem:
    """Return the problem of a person who gets only some rows and asks for something such as `restore a version`."""
    message = f"Only someone who sees every row of the table may {doing}."
    return Problem("not-every-row", message, "Ask an owner of the team.")


def schema_problems(actor: User | None, table: Table, after: Classified) -> Iterator[Problem]:
    """Yield a problem for each way in which the next schema would alter, test or open up rows hidden from the actor."""
    if not sees_some_rows_only(actor, table):
        return
    before, new, never_filled = table.classified, after.columns, table.current.snapshot.never_filled
    kept = [(old, new[name]) for name, old in before.columns.items() if name in new]
    added = [column for name, column in new.items() if name not in before.columns]
    asked = {
        "drop a column": len(kept) < len(before.columns),
        "change a column's type": any(_is_retyped(old, now) for old, now in kept if old.name not in never_filled),
        "change its primary key": set(before.schema.primary_key) != set(after.schema.primary_key),
        "make a column required": any(now.nullable < old.nullable for old, now in kept)
        or not all(column.nullable for column in added),
        "lower a level or loosen a mask": is_lower(after.level, before.level)
        or any(_is_opened(old, before.level, now, after.level) for old, now in kept),
    }
    yield from (needs_every_row(doing) for doing, is_asked in asked.items() if is_asked)


def without_stored_rows(problems: Iterable[Problem], reader: User | None, table: Table) -> list[Problem]:
    """Return the problems, with a general one in place of any that may tell the reader of rows hidden from them."""
    is_filtered, general = sees_some_rows_only(reader, table), needs_every_row("make this change")
    return [general if is_filtered and each.code in _OF_STORED_ROWS else each for each in problems]


def risks_to_filters(table: Table, after: Schema) -> Iterator[Risk]:
    """Yield a risk for each row filter that the next schema would leave without a column as it tests it."""
    for each in row_filters_of(table):
        if not each.is_broken and not each.fits(after.included):
            whose = f"The row filter for {each.audience_in_words}"
            reason = f"{whose} loses a column that it tests, so it lets no row through until it is set again."
            yield Risk("filter-broken", reason, facts=(each.role if each.person is None else str(each.person),))


def _is_retyped(old: Column, new: Column) -> bool:
    """Tell whether the type changes, other than by a load's own widening from BIGINT to DOUBLE and the like."""
    is_widened = any({old.type.name, new.type.name} <= set(group) for group in COMPARED_ALIKE)
    return new.type != old.type and ("type" in new.declared or not is_widened)


def _is_opened(old: Column, old_level: str, new: Column, new_level: str) -> bool:
    masks = ((mask_for(old, old_level, role), mask_for(new, new_level, role)) for role in AUDIENCES)
    return is_lower(new.classification, old.classification) or any(loosens(*pair) for pair in masks)
