"""Totals and summaries of a table's rows, through the masks of the token's owner."""

from decimal import Decimal

from django.http import HttpResponse, HttpResponseBase
from ninja import Query, Router
from pydantic import BaseModel, Field

from ingest.exports import FORMATS
from scrydon.api.access import TokenRequest
from scrydon.api.parameters import Paging
from scrydon.api.responses import Rows, gives, page_of
from scrydon.api.tables import TABLE, FormatParameters, MatchingRows
from scrydon.tables.reading import summaries
from scrydon.tables.views.downloads import attachment

router = Router(tags=["Tables"])


class TotalsParameters(MatchingRows):
    """Which rows and columns to add up."""

    column: list[str] = Field([], description="A physical name. With none, every column.")


class SummarySelection(MatchingRows):
    """Which rows to group, by what, and what to work out for each group."""

    by: list[str] = Field(description="One or two physical names. Follow that of a date with :day, :month or :year.")
    measure: str = Field("count", description="count, sum:COLUMN or mean:COLUMN.")
    order: str = Field("", description="groups, largest or smallest. By default, largest for one column of text.")

    @property
    def query(self) -> summaries.SummaryQuery:
        """Return the summary that is asked for."""
        return summaries.SummaryQuery(tuple(self.by), self.measure, self.order, self.filters)


class SummaryPageParameters(Paging, SummarySelection):
    """Which page of which groups to give."""


class SummaryExportParameters(FormatParameters, SummarySelection):
    """Which groups to export, and in which format."""


class ColumnTotals(BaseModel):
    """What one column comes to. Figures are text, so that no digit is lost, and null where there is none."""

    sum: str | None
    mean: str | None = Field(description="Counting only the cells that are not empty.")
    least: str | None
    greatest: str | None
    empty: int


class TableTotals(BaseModel):
    """The totals of the rows that match."""

    version: int
    rows: int
    columns: dict[str, ColumnTotals] = Field(description="By physical name. A column that is masked for you has none.")


@router.get(f"{TABLE}/totals", response=TableTotals)
def get_totals(request: TokenRequest, team: str, table: str, given: Query[TotalsParameters]) -> TableTotals:
    """Get each column's sum, mean, least and greatest value, and the number of its empty cells."""
    view = given.view(request, team, table)
    columns = {
        name: ColumnTotals(sum=_text(it.sum), mean=_text(it.mean), least=it.least, greatest=it.greatest, empty=it.empty)
        for name, it in summaries.totals(view, given.filters, given.column or None).items()
    }
    return TableTotals(version=view.version.number, rows=view.count(given.filters), columns=columns)


@router.get(f"{TABLE}/summary", response=Rows)
def get_summary(request: TokenRequest, team: str, table: str, given: Query[SummaryPageParameters]) -> HttpResponse:
    """Get a page of groups, each as a row with its count and its sum or mean."""
    found = summaries.summary(given.view(request, team, table), given.query)
    return page_of(found.table(given.offset, given.limit), found.columns, len(found))


@router.get(f"{TABLE}/summary/export", openapi_extra=gives(*(each.media_type for each in FORMATS.values())))
def export_summary(
    request: TokenRequest, team: str, table: str, given: Query[SummaryExportParameters]
) -> HttpResponseBase:
    """Download every group, streamed as a file."""
    view = given.view(request, team, table)
    chunks = summaries.export_summary(view, given.query, given.format, raw=given.raw)
    return attachment(chunks, f"{view.table.name}-summary.{given.format}", FORMATS[given.format].media_type)


def _text(number: Decimal | None) -> str | None:
    return None if number is None else f"{number:f}"
