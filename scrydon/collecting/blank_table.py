"""All that a sender may know of a table: its columns' names and types, and the rules that give nothing away.

A sender's file is checked against this, and never against the table. So no message, count or delay on their page can
depend on a stored row, or on what the table remembers of other files.
"""

from dataclasses import replace

from ingest import conditions
from ingest.column_rules import Rules
from ingest.schema import Column, Schema
from ingest.types import Spelling
from scrydon.accounts.models import Role
from scrydon.collecting.models import UploadLink
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import higher, is_sensitive
from scrydon.governance.masks import CLEAR
from scrydon.tables.models import Table

_MEANING = ("currency", "unit", "percent", "leading_zeros", "zone", "rounding")
"""The parts of a spelling that say what a column's values mean, whoever writes them."""


def of_link(link: UploadLink) -> Schema:
    """Return the columns that the link asks for. They are those that its maker may know of."""
    table = link.table
    withheld = _withheld(table, Role(link.actor.sender_role or Role.ADMIN))
    guarded = {column.name.lower() for column in table.schema.included if _is_guarded(table, column)}
    asked_for = (column for column in table.schema.included if column.name not in withheld)
    return Schema(tuple(replace(_blank(table, each), rules=_open_rules(each, guarded)) for each in asked_for))


def lacks_required_column(table: Table, role: Role) -> bool:
    """Tell whether a link that someone in this role makes would not ask for a column that every row must fill."""
    withheld = _withheld(table, role)
    return any(_is_required(table, column) for column in table.schema.included if column.name in withheld)


def _withheld(table: Table, role: Role) -> set[str]:
    return ColumnVisibility.as_role(role.slug).withheld(table.schema.included, table.level)


def _is_required(table: Table, column: Column) -> bool:
    return column.primary_key or not (column.nullable or table.drift_policy.may_widen(column, "nullable"))


def _is_guarded(table: Table, column: Column) -> bool:
    """Tell whether the column is sensitive, or masked for anyone."""
    return is_sensitive(higher(column.classification, table.level)) or not set(column.masks.values()) <= {CLEAR}


def _open_rules(column: Column, guarded: set[str]) -> Rules:
    """Return the rules that a sender's file is held to at once. The others are applied for the reviewer alone.

    A rule of a `guarded` column would tell of its values, if only by refusing others. A reference would tell of
    another table's.
    """
    rules = column.rules
    if column.name.lower() in guarded:
        return Rules().edited(unique=rules.unique, warn=rules.warn)
    is_open = not rules.condition or guarded.isdisjoint(conditions.names_in(rules.condition))
    return rules.only("allowed", "min", "max", "pattern", "unique", *(["condition"] if is_open else []))


def _blank(table: Table, column: Column) -> Column:
    """Return a column as a sender may know it. Each field is named here, so that a new one is withheld by default.

    The header, the date order and the decimal mark are not among them, since they come from other people's files.
    """
    return Column(
        key=column.name,
        header=column.display_name,
        name=column.name,
        display_name=column.display_name,
        type=column.type,
        spelling=Spelling(decimal_mark="", **{name: getattr(column.spelling, name) for name in _MEANING}),
        nullable=not _is_required(table, column),
        primary_key=column.primary_key,
        drift="widen" if table.drift_policy.may_widen(column, "type") else "reject",
        declared=frozenset({"nullable"}),
    )
