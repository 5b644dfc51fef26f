"""Links through which Excel, Power BI and Google Sheets fetch one table's rows, as the link's maker sees them now.

A link's secret is a token that opens nothing else, so it is stored, expires and is revoked as any other token.
"""

from collections.abc import Iterator
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from ingest.exports import typed_rows
from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts import tokens
from scrydon.accounts.models import Role, Token, User
from scrydon.tables.models import Table
from scrydon.tables.reading import TableView

NOT_OPEN = Problem(
    "link-not-open",
    "This link is wrong or revoked, or the person who made it can no longer read its table.",
    "Create a new one on the table’s Use from code tab.",
)


@transaction.atomic
def create(*, actor: User, table: Table, name: str, lifetime: timedelta, random_part: str = "") -> str:
    """Make a link to a table that the actor may read, and return its secret, which is not stored."""
    if not Table.objects.visible_to(actor).filter(pk=table.pk).exists():
        raise PermissionDenied
    secret = tokens.create(
        name=name,
        actor=actor,
        read_only=True,
        table_ids=[table.pk],
        lifetime=lifetime,
        is_link=True,
        random_part=random_part,
    )
    _audit("spreadsheet_link.created", actor, table, actor.tokens.get(digest=tokens.digest(secret)))
    return secret


def listed(*, reader: User, table: Table) -> QuerySet[Token]:
    """Return the reader's own links to the table, newest first. Its team's admins and owners get everyone's."""
    links = Token.objects.filter(is_link=True, table_ids=[str(table.pk)]).select_related("user").order_by("-pk")
    return links if table.team.grants(reader, Role.ADMIN) else links.filter(user=reader)


def table_of(link: Token) -> Table | None:
    """Return the table that a link was made for, or None if that has been purged."""
    return Table.objects.filter(pk__in=link.table_scope or ()).select_related("team").first()


@transaction.atomic
def revoke(*, actor: User, link: Token) -> None:
    """End a link, as its maker and the admins and owners of its table's team may."""
    table = table_of(link)
    if link.user != actor and not (table and table.team.grants(actor, Role.ADMIN)):
        raise PermissionDenied
    if table:
        _audit("spreadsheet_link.revoked", actor, table, link)
    tokens.revoke(token=link, actor=actor)


def read(secret: str) -> Iterator[bytes]:
    """Stream the rows of a link's table, through its maker's masks and row filters. Each fetch is audited."""
    link = tokens.use(secret, is_link=True)
    table = table_of(link) if link else None
    if not (link and table and Table.objects.visible_to(link.user).filter(pk=table.pk).exists()):
        raise Refusal(NOT_OPEN)
    if not (view := TableView(reader=link.user, table=table)).columns:
        raise Refusal(NOT_OPEN)
    return typed_rows.chunks(view.batches(to=f"spreadsheet link {link.pk}"), view.columns)


def _audit(action: str, actor: User, table: Table, link: Token) -> None:
    """Record the link by its number, as its fetches are. Its name was typed by a person, and may quote a cell."""
    audit.record(action=action, actor=actor, team=table.team, subject=table, link=link.pk, made_by=str(link.user))
