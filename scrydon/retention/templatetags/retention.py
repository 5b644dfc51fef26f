"""Template tags that show retention on the pages of other apps, which may not import this one."""

from django import template

from scrydon.accounts.models import Team, User
from scrydon.governance import ColumnVisibility
from scrydon.retention.wording import describe_retention
from scrydon.tables.models import Table

register = template.Library()


@register.simple_tag
def retention_in_words(user: User, table: Table) -> str:
    """Say how long the table keeps its rows and versions."""
    return describe_retention(table, ColumnVisibility.of(user, table.team))


@register.simple_tag
def tables_kept_too_long(team: Team) -> list[Table]:
    """Return the team's tables from which the last run could not remove what has expired."""
    return list(team.tables.filter(retention__isnull=False).exclude(retention__stored_problems=[]).only("name", "team"))
