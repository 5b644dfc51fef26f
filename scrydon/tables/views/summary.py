"""The Summarise page: a count, sum or mean for each group of rows, as a chart and a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET

from ingest.problems import Refusal
from ingest.schema import Column
from ingest.summaries import PERIODS, Group, Grouping, Measure, Summary
from ingest.summaries.groups import DATED
from ingest.types import NUMBERS
from scrydon.accounts.middleware import TeamRequest
from scrydon.tables import charts, figures
from scrydon.tables.reading import summaries
from scrydon.tables.views.address import FILTER_PARTS, WHICH_ROWS, Address
from scrydon.tables.views.data import DataPage, toolbar
from scrydon.tables.views.downloads import attachment, export_media_type
from scrydon.tables.views.frame import known_table, refusal_as_message, show

GROUPS_A_PAGE = 25


@dataclass(frozen=True)
class GroupLine:
    """A group as the table shows it."""

    keys: list[tuple[str, bool]]
    """Each key in words, and whether it is NULL."""
    rows: int
    value: str | None
    address: str
    """That of the group's rows."""


@require_GET
def summary(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the summary that the address asks for, under the choices that make another."""
    table, address = known_table(request, table_id), Address(request.GET)
    selection = DataPage()
    context: dict[str, Any] = {}
    try:
        selection.chips = tuple((each, address.without(each)) for each in address.filters)
        selection.view = view = address.view(request.user, table)
        query = _query(address)
        context |= _choices(view.columns) | {"by": query.by, "measure": query.measure}
        if query.by:
            found = summaries.summary(view, query)
            context |= {"by": [each.name for each in found.groupings], "measure": found.measure.name}
            context |= _shown(found, address, reverse("tables:data", args=[table.pk]))
    except Refusal as refusal:
        selection.problems = refusal.problems
    context |= {"selection": selection, "kinds": charts.KINDS} | toolbar(request, selection.view)
    return show(request, table, "tables/summary.html", refused=bool(selection.problems), tab="data", **context)


@require_GET
def export(request: TeamRequest, table_id: UUID, format: str) -> HttpResponseBase:
    """Download every group of the summary that the address asks for, in one of the export formats."""
    table, address = known_table(request, table_id), Address(request.GET)
    media_type = export_media_type(format)
    with refusal_as_message(request):
        view = address.view(request.user, table)
        chunks = summaries.export_summary(view, _query(address), format)
        return attachment(chunks, f"{table.name}-summary.{format}", media_type)
    return redirect("tables:summary", table.pk)


def _query(address: Address) -> summaries.SummaryQuery:
    given = address.given
    by = tuple(filter(None, given.getlist("by")))
    return summaries.SummaryQuery(by, given.get("measure") or "count", given.get("order", ""), address.filters)


def _choices(columns: Sequence[Column]) -> dict[str, Any]:
    """Return what can be grouped by, and what can be worked out."""
    groupings = [
        Grouping(each, period) for each in columns for period in (PERIODS if each.type.name in DATED else [""])
    ]
    numbers = [column for column in columns if column.type.name in NUMBERS]
    return {"groupings": groupings, "measures": [Measure(kind, each) for kind in ("sum", "mean") for each in numbers]}


def _shown(found: Summary, address: Address, grid: str) -> dict[str, Any]:
    """Return the page of groups that the address asks for, with the chart."""
    pages = Paginator(range(len(found)), GROUPS_A_PAGE).get_page(address.number("page"))
    page = found.page((pages.number - 1) * GROUPS_A_PAGE, GROUPS_A_PAGE)
    groups, overall = page.groups(), found.overall()
    *values, overall_value = figures.written_values(found.measure, [each.value for each in (*groups, overall)])
    link = partial(_rows_address, grid, address, found.groupings)
    lines = [
        GroupLine(_keys(found, group), group.rows, value, link(group))
        for group, value in zip(groups, values, strict=True)
    ]
    kind = chosen if (chosen := address.given.get("chart", "")) in charts.KINDS else charts.usual_kind(found)
    return {
        "summary": found,
        "pages": pages,
        "lines": lines,
        "overall": GroupLine([], overall.rows, overall_value, ""),
        "kind": kind,
        "chart": charts.chart_of(found, page, kind, link),
    }


def _keys(found: Summary, group: Group) -> list[tuple[str, bool]]:
    return [
        (figures.written_key(each, key), key is None) for each, key in zip(found.groupings, group.keys, strict=True)
    ]


def _rows_address(grid: str, address: Address, groupings: Sequence[Grouping], group: Group) -> str:
    """Return the address of the grid that holds exactly the group's rows."""
    asked = address.keeping(*WHICH_ROWS)
    for each in summaries.filters_of_group(groupings, group.keys):
        for name, text in zip(FILTER_PARTS, (each.column, each.operator, each.value), strict=True):
            asked.appendlist(name, text)
    return f"{grid}?{asked.urlencode()}"
