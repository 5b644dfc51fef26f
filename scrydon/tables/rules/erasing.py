"""Taking out of a table's rules the values that a purge of its history erases."""

from dataclasses import replace

from ingest.schema import Column, Schema
from scrydon.governance.levels import higher, is_sensitive
from scrydon.tables.erasing_steps import purged_among
from scrydon.tables.models import Table
from scrydon.tables.records import plain


def purged_values(table: Table) -> set[str]:
    """Return the allowed values of sensitive columns that earlier versions have as a cell, and the present rows lack.

    An example is a name on a column's list, once that person's rows are deleted.
    """
    listed = {
        value for column in table.schema.included if _is_sensitive(column, table) for value in column.rules.allowed
    }
    return purged_among(table, listed) if listed else set()


def erase_from_rules(table: Table, values: set[str]) -> None:
    """Take these values off the present lists, and all that may quote a cell out of every earlier schema's rules."""

    def without_values(column: Column) -> Column:
        if not _is_sensitive(column, table) or values.isdisjoint(column.rules.allowed):
            return column
        kept = tuple(value for value in column.rules.allowed if value not in values)
        return replace(column, rules=column.rules.edited(allowed=kept))

    for version in table.schema_versions.iterator():
        schema, is_current = version.schema, version.pk == table.current.schema_version_id
        left = Schema(tuple(map(without_values, schema.columns))) if is_current else schema.without_rule_values()
        if left != schema:
            table.schema_versions.filter(pk=version.pk).update(definition=plain(left))
    for change in table.changes.only("stored_outcome").iterator():
        if (outcome := change.outcome).without_rule_values() != outcome:
            table.changes.filter(id=change.id).update(stored_outcome=plain(outcome.without_rule_values()))


def _is_sensitive(column: Column, table: Table) -> bool:
    return bool(column.rules.allowed) and is_sensitive(higher(column.classification, table.level))
