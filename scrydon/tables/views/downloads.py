"""Files that leave a table. They are named after it, since a table's name is safe in a header and on any disk."""

from collections.abc import Iterable
from uuid import UUID

from django.http import Http404, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET

from ingest import exports
from ingest.contracts import TARGETS
from scrydon.accounts.middleware import TeamRequest
from scrydon.tables.reading import ChangeView, TableView
from scrydon.tables.row_filters import open_changes
from scrydon.tables.views.address import Address
from scrydon.tables.views.frame import known_table, refusal_as_message, team_table


def attachment(chunks: Iterable[bytes], file_name: str, media_type: str) -> StreamingHttpResponse:
    """Return a response that streams the chunks as a file to save."""
    headers = {"Content-Disposition": content_disposition_header(True, file_name)}
    return StreamingHttpResponse(chunks, content_type=media_type, headers=headers)


def export_media_type(format: str) -> str:
    """Return the media type of the export format that an address names, or raise Http404 if there is no such format."""
    if format not in exports.FORMATS:
        raise Http404
    return exports.FORMATS[format].media_type


@require_GET
def export(request: TeamRequest, table_id: UUID, format: str) -> HttpResponseBase:
    """Download the rows that the address asks for, in one of the export formats."""
    table, address = known_table(request, table_id), Address(request.GET)
    media_type = export_media_type(format)
    with refusal_as_message(request):
        view = address.view(request.user, table)
        version = "" if view.version == table.current else f"-version-{view.version.number}"
        name = f"{table.name}{version}{'-filtered' if address.filters else ''}.{format}"
        return attachment(view.export(format, address.query), name, media_type)
    return redirect("tables:data", table.pk)


@require_GET
def template(request: TeamRequest, table_id: UUID) -> HttpResponseBase:
    """Download an empty workbook with the table's columns, to fill in and upload."""
    table = known_table(request, table_id)
    with refusal_as_message(request):
        workbook = exports.template(TableView(reader=request.user, table=table).schema.included)
        return attachment([workbook], f"{table.name}-template.xlsx", exports.FORMATS["xlsx"].media_type)
    return redirect("tables:data", table.pk)


@require_GET
def contract(request: TeamRequest, table_id: UUID, target: str) -> HttpResponseBase:
    """Download the schema, written for another system."""
    table = known_table(request, table_id)
    if target not in TARGETS:
        raise Http404
    with refusal_as_message(request):
        text = TableView(reader=request.user, table=table).contract(target)
        return attachment([text.encode()], f"{table.name}.{TARGETS[target].extension}", "text/plain; charset=utf-8")
    return redirect("tables:schema", table.pk)


@require_GET
def bad_rows(request: TeamRequest, table_id: UUID, version: int) -> HttpResponseBase:
    """Download the rows that a version's load set aside, as CSV."""
    table = team_table(request, table_id)
    changes = open_changes(request.user, table)
    change = get_object_or_404(changes, version__number=version, receipt__bad_rows__gt=0)
    with refusal_as_message(request):
        rows = ChangeView(reader=request.user, change=change).bad_rows()
        return attachment(rows, f"{table.name}-version-{version}-bad-rows.csv", exports.FORMATS["csv"].media_type)
    return redirect("tables:history", table.pk)
