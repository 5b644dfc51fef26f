"""What a classification means for each role. `level` is always the table's; a column's is the higher of the two."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from ingest.problems import Problem
from ingest.schema import LEVELS, Column, Schema
from scrydon.governance.masks import CLEAR, DENY, MASKS, REDACT, stricter

PUBLIC, INTERNAL, CONFIDENTIAL, RESTRICTED = LEVELS

MASKED_ROLES = ("viewer", "analyst", "admin")
"""Owners have no mask, or a column could end up with nobody who may lower it."""
OWNER = "owner"
OUTSIDER = "outsider"
"""Someone of another team."""
AUDIENCES = (OUTSIDER, *MASKED_ROLES, OWNER)


@cache
def higher(*levels: str) -> str:
    return max(levels, key=LEVELS.index)


def is_lower(level: str, than: str) -> bool:
    return LEVELS.index(level) < LEVELS.index(than)


def is_sensitive(level: str) -> bool:
    return is_lower(INTERNAL, level)


@cache
def default_mask(level: str, role: str) -> str:
    if role == OUTSIDER:
        return CLEAR if level == PUBLIC else DENY
    if role == OWNER or not is_sensitive(level):
        return CLEAR
    if level == RESTRICTED:
        return DENY
    return CLEAR if role == "admin" else REDACT


def mask_for(column: Column, level: str, role: str) -> str:
    default = default_mask(higher(column.classification, level), role)
    if role == OUTSIDER:
        return default if set(column.masks.values()) <= {CLEAR} else DENY
    return default if role == OWNER else column.masks.get(role, default)


def has_uneven_masks(columns: Iterable[Column], level: str) -> bool:
    """Tell whether some role sees less of one column than of another, so that a value in the wrong one could leak."""
    return len({tuple(mask_for(column, level, role) for role in AUDIENCES) for column in columns}) > 1


def under(column: Column, level: str) -> Column:
    """The column with its table's level folded in, so that it can be judged by itself."""
    return replace(column, classification=level) if is_lower(column.classification, level) else column


def as_strict_as(column: Column, *others: Column | None) -> Column:
    """The column, showing no role more than any of the others does."""
    for other in others:
        if other and (other.classification, other.masks) != (column.classification, column.masks):
            level = higher(column.classification, other.classification)
            masks = {r: stricter(mask_for(column, PUBLIC, r), mask_for(other, PUBLIC, r)) for r in MASKED_ROLES}
            chosen = {role: mask for role, mask in masks.items() if mask != default_mask(level, role)}
            column = replace(column, classification=level, masks=chosen)
    return column


def after_raising(old: Column, old_level: str, new: Column, new_level: str) -> Column:
    """A mask chosen for a lower level must not keep the column open once its level is raised."""
    level = higher(new.classification, new_level)
    if not is_lower(higher(old.classification, old_level), level):
        return new
    kept = {
        role: mask
        for role, mask in new.masks.items()
        if mask != old.masks.get(role) or stricter(mask, default_mask(level, role)) == mask
    }
    return replace(new, masks=kept)


def protection_problems(schema: Schema, level: str) -> Iterator[Problem]:
    if level not in LEVELS:
        yield Problem("wrong-field", f"The table's level is one of {', '.join(LEVELS)}.", setting="level")
    for column in schema.included:
        if not (column.masks.keys() <= set(MASKED_ROLES) and set(column.masks.values()) <= MASKS.keys()):
            message = f"A mask is one of {', '.join(MASKS)}, for one of the roles {', '.join(MASKED_ROLES)}."
            yield Problem("wrong-field", message, column=column.key, setting="masks")
