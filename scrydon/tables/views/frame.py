"""What every page of a table shares: looking the table up, the head with its tabs, and the redirect after a write."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ingest.exports import FORMATS
from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.tables import lifecycle
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.reading import filters_in_force
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.views.jobs import banners

REFUSED = 422
_RELATED = ("team", "responsible", "published__schema_version")


def known_table(request: TeamRequest, table_id: UUID) -> Table:
    """Return a table of one of the person's teams, or a public one. Any other is a 404."""
    return get_object_or_404(Table.objects.visible_to(request.user).select_related(*_RELATED), pk=table_id)


def team_table(request: TeamRequest, table_id: UUID, at_least: Role = Role.VIEWER) -> Table:
    """Return a table of a team in which the person has at least this role. Any other is a 404."""
    return get_object_or_404(Table.objects.with_role(request.user, at_least).select_related(*_RELATED), pk=table_id)


def managed_table(request: TeamRequest, table_id: UUID) -> Table:
    """Return a table whose settings the person may change. Any other is a 404."""
    if not lifecycle.may_manage(request.user, table := team_table(request, table_id)):
        raise Http404
    return table


def show(request: TeamRequest, table: Table, template: str, *, refused: bool = False, **context: Any) -> HttpResponse:
    """Render one of a table's pages, with what the head and its tabs need."""
    role = table.team.role_of(request.user)  # The table's team need not be the one that the person is working in.
    head = {
        "own_rows": RowVisibility.of(request.user, table).count(),
        "own_filters": filters_in_force(reader=request.user, table=table),
        "table": table,
        "role": role,
        "may_write": role and role.can_upload and not table.archived,
        "may_manage": lifecycle.may_manage_as(role, request.user, table),
        "formats": FORMATS,
        "jobs": banners(request, table) if role else [],
    }
    return render(request, template, head | context, status=REFUSED if refused else 200)


def redirect_after(request: TeamRequest, change: Change, page: str, done: str) -> HttpResponse:
    """Redirect to that page of the table if the change was applied, or else to the change's review."""
    if change.status == Status.APPLIED:
        messages.success(request, done)
        return redirect(page, change.table_id)
    return redirect(change)


@contextmanager
def refusal_as_message(request: TeamRequest) -> Iterator[None]:
    """Show a Refusal from the block as a message, for a button or a link that has no form to show it in."""
    try:
        yield
    except Refusal as refusal:
        messages.error(request, str(refusal))
