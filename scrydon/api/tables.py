"""Reading tables, through the masks of the token's owner."""

from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from ninja import Query, Router
from pydantic import BaseModel, Field

from ingest import documents
from ingest.exports import FORMATS
from scrydon.api.access import PersonalToken, TokenRequest, known_table
from scrydon.api.parameters import Paging, Parameters, SchemaParameters, Text
from scrydon.api.responses import TEXT, Rows, gives, page_of
from scrydon.tables import reading
from scrydon.tables.filters import Filter
from scrydon.tables.models import Table
from scrydon.tables.records import plain
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.views.downloads import attachment

router = Router(tags=["Tables"])
TABLE = "/teams/{slug:team}/tables/{table}"


class TableListParameters(Paging):
    """Which tables to list."""

    search: Text = Field("", description="Part of the name of a table or a column.")


class MatchingRows(Parameters):
    """Which rows of a table to read, and from which version."""

    where: list[str] = Field([], max_length=50, description="Such as city=Oslo, total>=10, name~ann or email is null.")
    version: int | None = Field(None, description="An earlier version, by its number.")
    view_as: str = Field("", description="For admins: a role, or person:NAME, whose masks and row filters to add.")

    @property
    def filters(self) -> tuple[Filter, ...]:
        """Return the tests that a row must pass."""
        return tuple(map(Filter.parse, self.where))

    def view(self, request: TokenRequest, team: str, name: str) -> reading.TableView:
        """Return the caller's view of the version that is asked for."""
        table = known_table(request, team, name)
        return reading.TableView(reader=request.auth, table=table, version=self.version, view_as=self.view_as)


class RowSelection(MatchingRows):
    """Which rows of a table to read, and in which order."""

    sort: str = Field("", description="A column's physical name.")
    descending: bool = False

    @property
    def query(self) -> reading.Query:
        """Return the filters and the order."""
        return reading.Query(self.filters, self.sort, self.descending)


class RowPageParameters(Paging, RowSelection):
    """Which page of which rows to give."""


class FormatParameters(Parameters):
    """The format of an export."""

    format: str = Field("jsonl", description=f"{', '.join(FORMATS)}.")
    raw: bool = Field(False, description="CSV for programs: no apostrophe before text that looks like a formula.")


class ExportParameters(FormatParameters, RowSelection):
    """Which rows to export, and in which format."""


class TeamSummary(BaseModel):
    """One of your teams, with your role in it."""

    team: str = Field(description="The name as it is written in URLs.")
    name: str
    role: str


class TableSummary(BaseModel):
    """A table in a list."""

    id: UUID
    team: str
    name: str
    description: str
    purpose: str
    legal_basis: str
    level: str
    rows: int = Field(description="The number of rows that you may see.")
    is_filtered: bool = Field(description="A row filter applies to you, so the table may have other rows.")
    archived: bool
    loaded_at: datetime | None

    @classmethod
    def of(cls, seen: RowVisibility, **more: Any) -> Self:
        """Describe a table with the rows that one reader gets. `more` holds the fields that a subclass adds."""
        table = seen.table
        figures = {"team": table.team.slug, "rows": seen.count(), "is_filtered": seen.is_filtered}
        own = {name: getattr(table, name) for name in TableSummary.model_fields.keys() - figures}
        return cls.model_validate(own | figures | more)


class TableDetail(TableSummary):
    """A table with the columns that are not withheld from you."""

    version: int
    columns: list[dict[str, Any]] = Field(description="As in a schema document.")
    masks: dict[str, str] = Field(description="The masks that apply to you, by column.")


@router.get("/teams", response=list[TeamSummary], auth=PersonalToken(finds_tables=True))
def list_teams(request: TokenRequest) -> list[TeamSummary]:
    """List your teams, and your role in each. A token for chosen tables gets the teams of those."""
    in_scope = request.auth.memberships.filter(request.auth.in_scope("team__tables")).distinct()
    memberships = in_scope.select_related("team").order_by("team__slug")
    return [TeamSummary(team=it.team.slug, name=it.team.name, role=it.get_role_display().lower()) for it in memberships]


@router.get("/tables", response=list[TableSummary], auth=PersonalToken(finds_tables=True))
def list_tables(request: TokenRequest, given: Query[TableListParameters]) -> list[TableSummary]:
    """List your teams' tables, and other teams' public ones."""
    found = Table.objects.search(request.auth, given.search).listed().select_related("team")
    return [TableSummary.of(RowVisibility.of(request.auth, table)) for table in found[given.part]]


@router.get(TABLE, response=TableDetail)
def get_table(request: TokenRequest, team: str, table: str) -> TableDetail:
    """Get a table, with the columns that are not withheld from you."""
    view = reading.TableView(reader=request.auth, table=known_table(request, team, table))
    return TableDetail.of(
        view.row_visibility, version=view.version.number, masks=view.masks, **documents.describe_schema(view.schema)
    )


@router.get(f"{TABLE}/rows", response=Rows)
def get_rows(request: TokenRequest, team: str, table: str, given: Query[RowPageParameters]) -> HttpResponse:
    """Get a page of rows. Give a version to keep the pages steady while loads go on."""
    view = given.view(request, team, table)
    page = view.page(given.query, offset=given.offset, limit=given.limit)
    return page_of(page.rows, view.columns, page.total)


@router.get(f"{TABLE}/export", openapi_extra=gives(*(each.media_type for each in FORMATS.values())))
def export_table(request: TokenRequest, team: str, table: str, given: Query[ExportParameters]) -> HttpResponseBase:
    """Download all the rows that match, streamed as a file."""
    view = given.view(request, team, table)
    chunks = view.export(given.format, given.query, raw=given.raw)
    return attachment(chunks, f"{view.table.name}.{given.format}", FORMATS[given.format].media_type)


@router.get(f"{TABLE}/schema", openapi_extra=gives(TEXT))
def get_table_schema(request: TokenRequest, team: str, table: str, given: Query[SchemaParameters]) -> HttpResponse:
    """Get the table's schema, written for another system."""
    view = reading.TableView(reader=request.auth, table=known_table(request, team, table))
    return HttpResponse(view.contract(given.target), content_type=TEXT)


@router.get(f"{TABLE}/history", response=list[dict[str, Any]])
def get_history(request: TokenRequest, team: str, table: str, given: Query[Paging]) -> Any:
    """List the table's versions with their receipts, newest first."""
    found = known_table(request, team, table)
    entries = reading.history(reader=request.auth, table=found, offset=given.offset, limit=given.limit)
    return plain([entry.document() for entry in entries])
