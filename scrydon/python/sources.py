"""The kinds of file that feed a table."""

from typing import TYPE_CHECKING

from scrydon.python.session import in_catalog

if TYPE_CHECKING:
    from scrydon.tables.sources import Source


@in_catalog
def list_sources(table: str, *, team: str | None = None) -> "list[Source]":
    """Return what the table remembers of each kind of file that feeds it, the most recently used first."""
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import names, sources

    return sources.list_sources(reader=None, table=names.get(operator_team(team), table))


@in_catalog
def forget_source(table: str, source_id: str, *, team: str | None = None) -> None:
    """Forget a source's mapping, settings and steps. Its rows stay."""
    from scrydon.accounts.teams import operator_team
    from scrydon.tables import names, sources

    sources.forget_source(actor=None, table=names.get(operator_team(team), table), source_id=source_id)
