"""Taking out of a table's rules the values that a purge of its history erases."""

from dataclasses import replace

from ingest import conditions
from ingest.column_rules import HOLDING_VALUES, Rules, read_bound
from ingest.schema import Column, Schema
from scrydon.governance.levels import higher, is_sensitive
from scrydon.tables.erasing_steps import purged_among
from scrydon.tables.models import Table
from scrydon.tables.records import plain


def purged_rules(table: Table) -> dict[str, Rules]:
    """Return each column's rules, by its key, without the values of sensitive columns that only purged rows have.

    An example is a name on a column's list, once that person's rows are deleted. A list loses the value. Any other
    rule would mean something else with a hole in it, so all of it goes.
    """
    columns = table.schema.included
    sensitive = {c.name.lower(): c.name for c in columns if is_sensitive(higher(c.classification, table.level))}

    def without_purged(column: Column) -> Rules:
        rules = column.rules
        for name in HOLDING_VALUES:
            tested = [column.name.lower(), *(conditions.names_in(rules.condition) if name == "condition" else ())]
            names, quoted = [sensitive[each] for each in tested if each in sensitive], rules.quoted_by(name)
            if name != "allowed":  # “At least 0” says nothing of anyone, even if only a purged row had a 0.
                quoted = {each for each in quoted if read_bound(each) != 0}
            if names and quoted and (purged := purged_among(table, quoted, names)):
                left = tuple(each for each in rules.allowed if each not in purged) if name == "allowed" else ""
                rules = rules.edited(**{name: left})
        return rules

    return {column.key: without_purged(column) for column in columns if column.rules}


def count_removed(table: Table, left: dict[str, Rules]) -> int:
    """Return how many of the table's rules are gone altogether from what `purged_rules` has left."""
    return sum(len(c.rules.given()) - len(left[c.key].given()) for c in table.schema.included if c.key in left)


def erase_from_rules(table: Table, left: dict[str, Rules]) -> None:
    """Give the present schema the rules that are left, and take all that may quote a cell out of earlier schemas'."""
    for version in table.schema_versions.iterator():
        schema = version.schema
        if version.pk == table.current.schema_version_id:
            erased = Schema(tuple(replace(each, rules=left.get(each.key, each.rules)) for each in schema.columns))
        else:
            erased = schema.without_rule_values()
        if erased != schema:
            table.schema_versions.filter(pk=version.pk).update(definition=plain(erased))
    for change in table.changes.only("status", "stored_outcome").iterator():
        if (outcome := change.outcome).without_rule_values() != outcome:
            table.changes.filter(id=change.id).update(
                stored_outcome=change.shortened(plain(outcome.without_rule_values()))
            )
