"""A table's rows: the grid, one row in full, and deleting those that match."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_GET

from ingest import column_types
from ingest.problems import Problem, Refusal, counted
from ingest.schema import Column
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.repeats import submission_key
from scrydon.tables import correcting, undoing
from scrydon.tables.filters import OPERATORS, Filter
from scrydon.tables.forms.base import DeletionForm
from scrydon.tables.forms.choices import AUDIENCE_LABELS
from scrydon.tables.models import Receipt, Table
from scrydon.tables.reading import Query, TableView, filters_in_force, shown_row_filters
from scrydon.tables.row_filters import PERSON
from scrydon.tables.views.address import WHICH_ROWS, Address
from scrydon.tables.views.frame import known_table, redirect_after, show, team_table
from scrydon.tables.views.grid import ColumnHeading, RowGrid
from scrydon.tables.views.jobs import shows_progress
from scrydon.tables.views.totals import TotalsPlaceholder

ROWS_A_PAGE = 50
ROWS_SHOWN_BEFORE_DELETING = 10
JUST_NOW = timedelta(minutes=5)


@dataclass
class DataPage:
    """As much of a page of rows as could be read. After a refusal, the filters are still there to be taken off."""

    chips: tuple[tuple[Filter, str], ...] = ()
    view: TableView | None = None
    columns: "Page[Column] | None" = None
    rows: "Page[int] | None" = None
    grid: RowGrid | None = None
    problems: tuple[Problem, ...] = ()


@require_GET
def data(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show a page of the table's rows."""
    table, address = known_table(request, table_id), Address(request.GET)
    sheet = _data_page(request, table, address, ROWS_A_PAGE)
    context = {"sheet": sheet, "receipt": _fresh_receipt(request, table)} | toolbar(request, sheet.view)
    if sheet.view and sheet.columns and sheet.rows:
        context["totals"] = TotalsPlaceholder.of(address, sheet.view, list(sheet.columns))
    return show(request, table, "tables/data.html", refused=bool(sheet.problems), tab="data", **context)


@require_GET
def row(request: TeamRequest, table_id: UUID, number: int) -> HttpResponse:
    """Show every value of one row in full. `number` is its place under the address's filters and order."""
    table, address = known_table(request, table_id), Address(request.GET)
    try:
        view = address.view(request.user, table)
        found = view.page(address.query, offset=number - 1, limit=1)
    except Refusal:
        raise Http404 from None
    if not (view.columns and 1 <= number <= found.total):
        raise Http404
    cells = [
        (ColumnHeading(column, view.masks[column.name]), column_types.as_text(found.rows[column.name]).item())
        for column in view.columns
    ]
    context: dict[str, Any] = {"cells": cells, "number": number, "total": found.total}
    if view.version == table.current and table.team.grants(request.user, Role.ANALYST) and not table.archived:
        context["correctable"] = view.in_clear & {each.name for each in correcting.correctable(request.user, table)}
        context["stored_number"] = view.row_number(address.query, number)
    return show(request, table, "tables/row.html", tab="data", **context)


@shows_progress
def delete_rows(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the rows that the filters match, and delete them when the person confirms."""
    table, address = team_table(request, table_id, Role.ANALYST), Address(request.GET)
    if request.GET.get("version") or request.GET.get("role"):  # The rows shown have to be those that would go.
        raise Http404
    form = DeletionForm(request.POST or None)
    if form.is_valid():
        with form.showing_refusal():
            count, version = form.cleaned_data["count"], form.cleaned_data["shown_version"]
            change = undoing.delete_rows(
                actor=request.user,
                table=table,
                filters=address.filters,
                count=count,
                version=version,
                key=submission_key(request),
            )
            return redirect_after(
                request, change, "tables:data", f"Deleted {counted(count, 'row')}. History can undo this."
            )
    sheet = _data_page(request, table, address, ROWS_SHOWN_BEFORE_DELETING)
    refused = form.is_bound or bool(sheet.problems)
    return show(request, table, "tables/delete_rows.html", refused=refused, tab="data", sheet=sheet, form=form)


def toolbar(request: TeamRequest, view: TableView | None) -> dict[str, Any]:
    """Return what the toolbar above the rows, or above a summary of them, needs to be drawn."""
    if view is None:
        return {}
    same_rows = Address(request.GET).keeping(*WHICH_ROWS).urlencode()
    return {"tests": OPERATORS, "roles": AUDIENCE_LABELS, "same_rows": same_rows} | _viewing_as(request, view.table)


def _data_page(request: TeamRequest, table: Table, address: Address, length: int) -> DataPage:
    sheet = DataPage()
    try:
        sheet.chips = tuple((each, address.without(each)) for each in address.filters)
        sheet.view = address.view(request.user, table)
        sheet.columns = address.columns(sheet.view.columns)
        if sheet.columns:
            number = address.number("page") or 1
            sheet.rows, sheet.grid = _page(sheet.view, address.query, list(sheet.columns), number, length)
    except Refusal as refusal:
        sheet.problems = refusal.problems
    return sheet


def _page(
    view: TableView, query: Query, columns: list[Column], number: int, length: int
) -> "tuple[Page[int], RowGrid]":
    names = None if len(columns) == len(view.columns) else [column.name for column in columns]
    found = view.page(query, offset=(number - 1) * length, limit=length, names=names)
    page = Paginator(range(found.total), length).get_page(number)
    if page.number != number:  # Past the end.
        return _page(view, query, columns, page.number, length)
    return page, RowGrid.of(columns, found.rows, view.masks, page.start_index())


def _viewing_as(request: TeamRequest, table: Table) -> dict[str, object]:
    """Return the people with a filter of their own, whom one can view as, and the filters of whoever is viewed as."""
    view_as = request.GET.get("role", "")
    return {
        "filtered_people": [each for each in shown_row_filters(reader=request.user, table=table) if each.is_personal],
        "viewed_person": view_as.removeprefix(PERSON) if view_as.startswith(PERSON) else "",
        "viewed_filters": filters_in_force(reader=request.user, table=table, view_as=view_as) if view_as else [],
    }


def _fresh_receipt(request: TeamRequest, table: Table) -> Receipt | None:
    """Return the receipt of the load that the person has just made, until they start to browse."""
    if request.GET or table.current.created_at < timezone.now() - JUST_NOW:
        return None
    return Receipt.objects.filter(version=table.current, change__author=request.user).first()
