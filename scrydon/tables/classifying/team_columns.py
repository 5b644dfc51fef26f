"""The columns of all of a team's tables, without those that are withheld from the reader."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from uuid import UUID

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from ingest.schema import Column
from scrydon.accounts.models import Team, User
from scrydon.governance import DENY, ColumnVisibility, higher
from scrydon.tables.models import Table
from scrydon.tables.models.level_rule import comparable
from scrydon.tables.models.table import TableQuerySet


@dataclass(frozen=True)
class TeamColumn:
    """A column, with the table that it is in."""

    table: Table
    column: Column

    @property
    def level(self) -> str:
        """Return the level that is in force, which is the table's if that is higher than the column's own."""
        return higher(self.column.classification, self.table.level)

    def __str__(self) -> str:
        return f"{self.table}.{self.column.name}"


class _Level(msgspec.Struct):
    name: str
    classification: str


class _Levels(msgspec.Struct):
    """The little of a stored schema that a search needs. It is many times quicker to decode than the whole."""

    columns: list[_Level]


def team_tables(reader: User | None, team: Team) -> TableQuerySet:
    """Return the team's tables that the reader may reach, each with its schema at hand."""
    tables = Table.objects.with_role(reader).filter(team=team).select_related("team", "published__schema_version")
    return tables.defer("published__stored_snapshot")


def columns_of(tables: Iterable[Table], visibility: ColumnVisibility) -> list[TeamColumn]:
    """Return the tables' columns that the reader may know of."""
    return [
        TeamColumn(table, column)
        for table in tables
        for column in table.schema.included
        if visibility.mask(column, table.level) != DENY
    ]


def with_disputed_names(tables: QuerySet[Table], levels: Mapping[str, str]) -> set[UUID]:
    """Return the ids of the tables that have any of these comparable names on whose level some table disagrees."""
    stored = tables.annotate(text=Cast("published__schema_version__definition", TextField())).values_list("pk", "text")
    having: dict[str, set[UUID]] = defaultdict(set)
    disputed = set()
    for table_id, text in stored.order_by():
        for column in msgspec.json.decode(text, type=_Levels).columns:
            if (name := comparable(column.name)) in levels:
                having[name].add(table_id)
                if column.classification != levels[name]:
                    disputed.add(name)
    return {table_id for name in disputed for table_id in having[name]}
