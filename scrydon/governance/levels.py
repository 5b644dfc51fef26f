"""What a classification means for each role. `level` is always the table's; a column's is the higher of the two."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

from ingest.problems import Problem
from ingest.schema import LEVELS, Column, Schema
from scrydon.governance.masks import CLEAR, DENY, MASKS, REDACT, stricter

PUBLIC, INTERNAL, CONFIDENTIAL, RESTRICTED = LEVELS

MASKED_ROLES = ("viewer", "analyst", "admin")
"""These roles can be given a mask. Owners cannot, or a column could end up with nobody who may lower it."""
OWNER = "owner"
OUTSIDER = "outsider"
"""This stands for the role of someone who is not in the team."""
AUDIENCES = (OUTSIDER, *MASKED_ROLES, OWNER)


@cache
def higher(*levels: str) -> str:
    """Return the strictest of the levels."""
    return max(levels, key=LEVELS.index)


def is_lower(level: str, than: str) -> bool:
    """Tell whether the first level is less strict than the second."""
    return LEVELS.index(level) < LEVELS.index(than)


def is_sensitive(level: str) -> bool:
    """Tell whether the level is confidential or restricted."""
    return is_lower(INTERNAL, level)


@cache
def default_mask(level: str, role: str) -> str:
    """Return the mask that a role gets at this level, unless the column has one of its own."""
    if role == OUTSIDER:
        return CLEAR if level == PUBLIC else DENY
    if role == OWNER or not is_sensitive(level):
        return CLEAR
    if level == RESTRICTED:
        return DENY
    return CLEAR if role == "admin" else REDACT


def mask_for(column: Column, level: str, role: str) -> str:
    """Return the mask through which a role sees the column, in a table of this level."""
    default = default_mask(higher(column.classification, level), role)
    if role == OUTSIDER:
        return default if set(column.masks.values()) <= {CLEAR} else DENY
    return default if role == OWNER else column.masks.get(role, default)


def has_uneven_masks(columns: Iterable[Column], level: str) -> bool:
    """Tell whether some role sees less of one column than of another, so that a value in the wrong one could leak."""
    return len({tuple(mask_for(column, level, role) for role in AUDIENCES) for column in columns}) > 1


def under(column: Column, level: str) -> Column:
    """Return the column with its table's level folded in, so that it can be judged by itself."""
    return replace(column, classification=level) if is_lower(column.classification, level) else column


def as_strict_as(column: Column, *others: Column | None) -> Column:
    """Return the column with a level and masks that show no role more than any of the others does."""
    for other in others:
        if other and (other.classification, other.masks) != (column.classification, column.masks):
            level = higher(column.classification, other.classification)
            masks = {r: stricter(mask_for(column, PUBLIC, r), mask_for(other, PUBLIC, r)) for r in MASKED_ROLES}
            chosen = {role: mask for role, mask in masks.items() if mask != default_mask(level, role)}
            column = replace(column, classification=level, masks=chosen)
    return column


def after_raising(old: Column, old_level: str, new: Column, new_level: str) -> Column:
    """Return the new column without any earlier mask that would keep it open now that its level is raised."""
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
    """Yield a problem for a table level, mask or role that does not exist."""
    if level not in LEVELS:
        yield Problem("wrong-field", f"The table's level is one of {', '.join(LEVELS)}.", setting="level")
    for column in schema.included:
        if not (column.masks.keys() <= set(MASKED_ROLES) and set(column.masks.values()) <= MASKS.keys()):
            message = f"A mask is one of {', '.join(MASKS)}, for one of the roles {', '.join(MASKED_ROLES)}."
            yield Problem("wrong-field", message, column=column.key, setting="masks")
