"""A table's rules, from a script or a notebook."""

from typing import TYPE_CHECKING, Any

from scrydon.python.session import in_catalog

if TYPE_CHECKING:
    from ingest.rules.proposing import ProposedRule
    from scrydon.tables.models import Table
    from scrydon.tables.rules.reports import ListedRule


@in_catalog
def list_rules(table: str, *, team: str | None = None) -> "list[ListedRule]":
    """Return the table's rules. Each one that only warns has the number of stored rows that break it."""
    from scrydon.tables.rules import reports

    return reports.listed_rules(reader=None, table=_table(table, team))


@in_catalog
def propose_rules(table: str, *columns: str, team: str | None = None) -> "list[ProposedRule]":
    """Return rules that these columns could have, or else the first 50, with their effect on the stored rows."""
    from scrydon.tables.filters import column_named
    from scrydon.tables.rules import reports

    found = _table(table, team)
    names = [column_named(name, found.schema.included).name for name in columns]
    return reports.proposed_rules(reader=None, table=found, names=names)


@in_catalog
def set_rules(table: str, column: str, *, team: str | None = None, **rules: Any) -> None:
    """Set a column's rules, after checking the stored rows. They are written as in a schema document."""
    from ingest.documents.parsing import parse_rules
    from scrydon.tables.schemas import edit_schema

    edit_schema(actor=None, table=_table(table, team), edits={column: parse_rules(rules)})


def _table(name: str, team: str | None) -> "Table":
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import names

    return names.get(operator_team(team), name)
