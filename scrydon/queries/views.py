"""The SQL page: an editor, the tables beside it, and the result."""

import time
from contextlib import suppress
from uuid import UUID

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from ingest.exports import FORMATS
from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.queries import cancelling, grid, processes
from scrydon.queries.catalog import Catalog
from scrydon.queries.places import RefusalAtPlace
from scrydon.queries.running import run_query
from scrydon.queries.writing import name_in_sql, table_in_sql
from scrydon.tables.forms.choices import AUDIENCE_LABELS
from scrydon.tables.views.downloads import attachment
from scrydon.tables.views.frame import REFUSED
from scrydon.tables.views.grid import ColumnHeading


@require_GET
def editor(request: TeamRequest) -> HttpResponse:
    """Show the editor. With `?table=`, it begins with a query of that table."""
    tables = sorted(Catalog(request.user, request.team).tables.listed(), key=lambda each: each.team != request.team)
    listed = [(table, table_in_sql(table, request.team)) for table in tables]
    chosen = next((name for table, name in listed if str(table.pk) == request.GET.get("table")), None)
    context = {
        "tables": listed,
        "opened": chosen or (listed[0][1] if len(listed) == 1 else None),
        "sql": f"SELECT *\nFROM {chosen}\nLIMIT 100" if chosen else "",
        "formats": FORMATS,
        "roles": {role: label for role, label in AUDIENCE_LABELS.items() if role not in ("owner", request.role.slug)},
    }
    processes.start_spare()  # It gets ready while the person types.
    return render(request, "queries/editor.html", context)


@require_GET
def columns(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """List the columns that a query can use of one table."""
    catalog = Catalog(request.user, request.team)
    view = catalog.view(get_object_or_404(catalog.tables, pk=table_id))
    listed = [(ColumnHeading(column, view.masks[column.name]), name_in_sql(column.name)) for column in view.columns]
    return render(request, "queries/columns.html", {"columns": listed})


@require_POST
def run(request: TeamRequest) -> HttpResponseBase:
    """Run the query, and answer with its first rows or, if a format is given, with all of them as a file."""
    format, started = request.POST.get("format", ""), time.monotonic()
    if format and format not in FORMATS:
        raise Http404
    try:
        result = run_query(
            reader=request.user,
            team=request.team,
            sql=request.POST.get("sql", "").replace("\r\n", "\n"),  # A form sends each line end as two characters.
            view_as=request.POST.get("view_as", ""),
            to=format,
            most_rows=None if format else grid.SHOWN_ROWS + 1,
            is_cancelled=cancelling.watcher(request.user, _query_id(request)),
        )
        if format:
            return attachment(result.export(format), f"query.{format}", FORMATS[format].media_type)
    except Refusal as refusal:
        place = refusal.place if isinstance(refusal, RefusalAtPlace) else None
        return render(request, "queries/refusal.html", {"problems": refusal.problems, "place": place}, status=REFUSED)
    context = {"shown": grid.ResultGrid.of(result), "seconds": time.monotonic() - started}
    return render(request, "queries/result.html", context | {"notices": result.notices})


@require_POST
def cancel(request: TeamRequest) -> HttpResponse:
    """Stop one of the person's own queries."""
    if query_id := _query_id(request):
        cancelling.cancel(actor=request.user, query_id=query_id)
    return HttpResponse(status=204)


def _query_id(request: TeamRequest) -> UUID | None:
    with suppress(ValueError):
        return UUID(request.POST.get("id", ""))
    return None
