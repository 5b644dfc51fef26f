"""Finding the table that a column refers to, and the columns that refer to a table."""

from collections.abc import Iterable
from dataclasses import replace

from ingest.column_rules import Rules
from ingest.schema import Column, Schema
from scrydon.accounts.models import Team
from scrydon.tables import names
from scrydon.tables.models import Table

OWN_TABLE = "self"
"""This stands for the id in a reference to the column's own table, which has none until it is made."""


def referenced_table(team: Team, rules: Rules) -> Table | None:
    """Return the other table that a reference means, or None if there is no such table, or none any more."""
    if not rules.referenced_table:
        return names.find(team, rules.referenced[0])
    return None if rules.referenced_table == OWN_TABLE else team.tables.filter(pk=rules.referenced_table).first()


def referenced_column(rules: Rules, schema: Schema) -> Column | None:
    """Return the column that a reference means, given the schema of its table."""
    return next((c for c in schema.included if c.name.lower() == rules.referenced[1].lower()), None)


def with_tables_found(schema: Schema, team: Team, own_name: str) -> Schema:
    """Return the schema with each new reference tied to the table that has that name now, if one does."""

    def tied(column: Column) -> Column:
        rules = column.rules
        if not rules.references or rules.referenced_table:
            return column
        if rules.referenced[0].lower() == own_name.lower():
            return replace(column, rules=rules.edited(referenced_table=OWN_TABLE))
        table = referenced_table(team, rules)
        return replace(column, rules=rules.edited(referenced_table=str(table.pk))) if table else column

    return Schema(tuple(map(tied, schema.columns))) if any(c.rules.references for c in schema.columns) else schema


def keys_referred_to(team: Team, schema: Schema) -> set[str]:
    """Return those of the schema's references, such as `plans.code`, that are to the whole of a primary key."""
    found = set()
    for rules in (column.rules for column in schema.included if column.rules.references):
        table = referenced_table(team, rules)
        target = table.schema if table else schema if rules.referenced_table == OWN_TABLE else None
        if target and target.primary_key == (rules.referenced[1],):
            found.add(rules.references)
    return found


def referring_to(table: Table) -> list[tuple[Table, Column]]:
    """Return the columns of other tables that refer to this one, each with its table."""
    others = table.team.tables.filter(published__schema_version__definition__contains=str(table.pk))
    return [
        (other, column)
        for other in others
        for column in other.schema.included
        if column.rules.referenced_table == str(table.pk)
    ]


def versions_referred_to(team: Team, rules: Iterable[Rules]) -> tuple[int | None, ...]:
    """Return the id of each referenced table's current version. While they stay, a check against them holds."""
    tables = (referenced_table(team, each) for each in rules if each.references)
    return tuple(table.published_id if table else None for table in tables)
