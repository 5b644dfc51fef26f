"""SQL over the tables that the token may read."""

from typing import Literal
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from ninja import Router
from pydantic import Field

from ingest.exports import FORMATS
from scrydon.api.access import PersonalToken, TokenRequest, own_team
from scrydon.api.parameters import StrictModel, Text
from scrydon.api.responses import gives
from scrydon.queries import cancelling
from scrydon.queries.running import run_query
from scrydon.tables.views.downloads import attachment

router = Router(tags=["SQL"], auth=PersonalToken(only_reads=True, finds_tables=True))


class QueryRequest(StrictModel):
    """A query, and the format of its result. It is a request's body, since addresses are logged."""

    sql: str = Field(description="One SELECT, in DuckDB's dialect. Another team's table is written team.table.")
    format: Literal["jsonl", "csv", "xlsx", "parquet"] = "jsonl"
    raw: bool = Field(False, description="CSV for programs: no apostrophe before text that looks like a formula.")
    view_as: Text = Field(
        "", description="For admins: apply the masks and row filters of that role, or of person:NAME."
    )
    id: UUID | None = Field(None, description="A new random UUID, if you may want to cancel the query.")


@router.post("/teams/{slug:team}/query", openapi_extra=gives(*(each.media_type for each in FORMATS.values())))
def query(request: TokenRequest, team: str, given: QueryRequest) -> HttpResponseBase:
    """Run one read-only query, and download its result as a file.

    The header Scrydon-Notice says so if a row filter or a mask kept part of a table from the query.
    """
    result = run_query(
        reader=request.auth,
        team=own_team(request, team),
        sql=given.sql,
        view_as=given.view_as,
        to=given.format,
        is_cancelled=cancelling.watcher(request.auth, given.id),
    )
    chunks = result.export(given.format, raw=given.raw)
    response = attachment(chunks, f"query.{given.format}", FORMATS[given.format].media_type)
    if result.notices:
        response["Scrydon-Notice"] = " ".join(result.notices)
    return response


@router.delete("/queries/{query_id}", response={204: None})
def cancel_query(request: TokenRequest, query_id: UUID) -> HttpResponse:
    """Cancel the query that you sent with this id."""
    cancelling.cancel(actor=request.auth, query_id=query_id)
    return HttpResponse(status=204)
