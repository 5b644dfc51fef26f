"""The page that lists a table's sources, and forgets one."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST

from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.repeats import submission_key
from scrydon.tables.sources import forget_source, list_sources
from scrydon.tables.views.frame import redirect_after, refusal_as_message, show, team_table
from scrydon.tables.views.jobs import shows_progress


@require_GET
def sources(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show what the table remembers of each kind of file that feeds it."""
    table = team_table(request, table_id)
    found = list_sources(reader=request.user, table=table)
    return show(request, table, "tables/sources.html", tab="history", sources=found)


@require_POST
@shows_progress
def forget(request: TeamRequest, table_id: UUID, source_id: str) -> HttpResponse:
    """Forget a source. Its id changes with what is remembered, so a page that is out of date forgets nothing."""
    table = team_table(request, table_id, Role.ANALYST)
    with refusal_as_message(request):
        change = forget_source(actor=request.user, table=table, source_id=source_id, key=submission_key(request))
        return redirect_after(request, change, "tables:sources", "The source is forgotten. Its rows are still there.")
    return redirect("tables:sources", table.pk)
