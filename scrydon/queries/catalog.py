"""The tables that a query can name, and how it names them."""

from dataclasses import dataclass
from difflib import get_close_matches

from django.core.exceptions import PermissionDenied

from ingest.names import name_problem
from ingest.problems import Problem, shorten
from scrydon.accounts.models import Team, User
from scrydon.queries.messages import TableName
from scrydon.queries.places import refusal_at
from scrydon.tables.models import Table
from scrydon.tables.models.table import TableQuerySet
from scrydon.tables.reading import TableView


@dataclass(frozen=True)
class Catalog:
    """The tables that one reader may query. Those of `team` go by their names alone, and others as `team.name`."""

    reader: User | None
    team: Team
    view_as: str = ""

    @property
    def tables(self) -> TableQuerySet:
        """Return all the tables that the reader may open."""
        return Table.objects.visible_to(self.reader).select_related("team")

    def view(self, table: Table) -> TableView:
        """Return the table's current version, through the reader's masks and row filters."""
        return TableView(reader=self.reader, table=table, view_as=self.view_as)

    def open(self, named: TableName, sql: str) -> TableView:
        """Return the table that the query names. A hidden one is refused in the same words as one that is absent."""
        of_team = self.tables.filter(team__slug=named.team.lower() or self.team.slug)
        written = shorten(".".join(filter(None, [named.team, named.name])))
        if name_problem(named.name) or not (table := of_team.named(named.name).first()):
            alike = get_close_matches(named.name, list(of_team.listed().values_list("name", flat=True)), 1)
            fix = f"Did you mean {alike[0]}?" if alike else "Check the name."
            raise refusal_at(Problem("wrong-query", f"There is no table named {written!r}.", fix), sql, named.offset)
        try:
            view = self.view(table)
        except PermissionDenied:
            message = f"You can view {written!r} only as yourself, since you are not an admin of its team."
            raise refusal_at(Problem("not-allowed", message), sql, named.offset) from None
        if not view.columns:
            problem = Problem("wrong-query", f"Every column of {written!r} is withheld from you.", "Ask an owner.")
            raise refusal_at(problem, sql, named.offset)
        return view
