"""A table's versions and those of its schema, and going back to one."""

from uuid import UUID

from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.repeats import submission_key
from scrydon.forms.stale import require_as_shown
from scrydon.tables import reading, undoing
from scrydon.tables.loading.replacing import replaceable_loads
from scrydon.tables.models import Change, Table
from scrydon.tables.views.frame import redirect_after, refusal_as_message, show, team_table
from scrydon.tables.views.jobs import shows_progress

VERSIONS_A_PAGE = 25


@require_GET
def history(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the table's versions, and the changes that wait for review."""
    table = team_table(request, table_id)
    page, entries = _page(request, table, table.current.number, schema_only=False)
    waiting = Change.objects.visible_to(request.user).waiting().filter(table=table).light().select_related("author")
    return show(
        request,
        table,
        "tables/history.html",
        tab="history",
        page=page,
        entries=entries,
        waiting=waiting,
        replaceable=replaceable_loads(table, request.user, [each.version.number for each in entries]),
    )


@require_GET
def schema_versions(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show each version of the table's schema, with what it changed."""
    table = team_table(request, table_id)
    page, entries = _page(request, table, table.current.schema_version.number, schema_only=True)
    return show(request, table, "tables/schema_versions.html", tab="schema", page=page, entries=entries)


@require_POST
@shows_progress
def restore(request: TeamRequest, table_id: UUID, version: int) -> HttpResponse:
    """Restore an earlier version, unless the table has changed since the page was shown."""
    table = team_table(request, table_id, Role.ANALYST)
    with refusal_as_message(request):
        require_as_shown(request.POST, table.current.number, "The table has changed since you opened the page.")
        change = undoing.restore(actor=request.user, table=table, version=version, key=submission_key(request))
        return redirect_after(request, change, "tables:data", f"Version {version} is restored, as a new version.")
    return redirect("tables:history", table.pk)


def _page(
    request: TeamRequest, table: Table, count: int, *, schema_only: bool
) -> "tuple[Page[int], list[reading.HistoryEntry]]":
    page = Paginator(range(count), VERSIONS_A_PAGE).get_page(request.GET.get("page"))
    offset = page.start_index() - 1
    return page, reading.history(
        reader=request.user, table=table, offset=offset, limit=VERSIONS_A_PAGE, schema_only=schema_only
    )
