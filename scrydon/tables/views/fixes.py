"""The pages for single cells of a table: a version's fixes, mending its bad rows, and correcting a stored cell."""

from dataclasses import replace
from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_GET, require_http_methods

from ingest.bad_cells import BadRow
from ingest.column_types import as_text
from ingest.exports.bad_rows import cell_columns
from ingest.fixes import Fix, RowId
from ingest.problems import Problem, Refusal, counted
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.repeats import submission_key
from scrydon.forms.stale import require_as_shown
from scrydon.tables import correcting, mending
from scrydon.tables.mend_grid import MendGrid, decode_fix, typed_over
from scrydon.tables.models import Receipt, Table
from scrydon.tables.reading import ChangeView, TableView
from scrydon.tables.row_filters import open_changes
from scrydon.tables.views.frame import redirect_after, show, team_table
from scrydon.tables.views.jobs import shows_progress

FIXES_A_PAGE = 200
BAD_ROWS_A_PAGE = 25
CELLS_THAT_TELL_A_ROW = 5


@require_GET
def fixes(request: TeamRequest, table_id: UUID, version: int) -> HttpResponse:
    """List the fixes that made a version."""
    table = team_table(request, table_id)
    change = get_object_or_404(open_changes(request.user, table), version__number=version)
    page = Paginator(ChangeView(reader=request.user, change=change).fixes, FIXES_A_PAGE).get_page(
        request.GET.get("page")
    )
    return show(request, table, "tables/fixes.html", tab="history", change=change, page=page)


@require_http_methods(["GET", "POST"])
def mend(request: TeamRequest, table_id: UUID, version: int) -> HttpResponse:
    """Show the rows that a version's load set aside, and load those that the person has typed over."""
    table = team_table(request, table_id, Role.ANALYST)
    loads = open_changes(request.user, table).select_related("team", "version__receipt")
    load = get_object_or_404(loads, version__number=version, version__receipt__bad_rows__gt=0)
    receipt = load.version.receipt
    receipt.change, receipt.version.table = load, table  # Each would otherwise be fetched again.
    context: dict[str, object] = {"tab": "history", "receipt": receipt, "all_alike": "all_alike" in request.POST}
    typed: list[Fix] = []
    problems: tuple[Problem, ...] = ()
    try:
        if request.method == "POST":
            entries = zip(request.POST.getlist("cell"), request.POST.getlist("value"), strict=False)
            typed = [typed_over(decode_fix(cell), value) for cell, value in entries]
            change = mending.mend_set_aside(
                actor=request.user,
                receipt=receipt,
                fixes=typed,
                all_alike="all_alike" in request.POST,
                key=submission_key(request),
            )
            rows = counted(change.outcome.delivery.rows_loaded if change.outcome.delivery else 0, "mended row")
            return redirect_after(request, change, "tables:history", f"Loaded {rows}.")
    except Refusal as refusal:
        problems = refusal.problems
    try:
        context |= _bad_rows_page(request, receipt, typed)
    except Refusal as refusal:
        problems = refusal.problems
    return show(request, table, "tables/mend.html", refused=bool(problems), problems=problems, **context)


def _bad_rows_page(request: TeamRequest, receipt: Receipt, typed: list[Fix]) -> dict[str, object]:
    """Return a page of the rows that are still set aside, with what the person has typed into them."""
    view = ChangeView(reader=request.user, change=receipt.change)
    set_aside = view.set_aside()
    remaining = range(set_aside.count())
    page = Paginator(remaining, BAD_ROWS_A_PAGE).get_page(request.GET.get("page"))
    rows = view.quoted(set_aside.page((page.number - 1) * BAD_ROWS_A_PAGE, BAD_ROWS_A_PAGE))
    rows = [_with_entries(row, [fix for fix in typed if fix.at == row.at and row.has(fix)]) for row in rows]
    return {"page": page, "grid": MendGrid.of(rows, cell_columns(set_aside.findings), applied=typed)}


def _with_entries(row: BadRow, typed: list[Fix]) -> BadRow:
    """Return the row with what its boxes held, and still with its faults."""
    if typed and row.line_format:
        return replace(row, text=typed[0].new)
    return replace(row, cells=row.cells | {fix.key: fix.new for fix in typed})


@require_http_methods(["GET", "POST"])
@shows_progress
def correct(request: TeamRequest, table_id: UUID, version: int, number: int, name: str) -> HttpResponse:
    """Show one cell of the row with this number in this version, and correct it."""
    table = team_table(request, table_id, Role.ANALYST)
    cells = _stored_cells(request, table, version, number, name)
    old = cells[name]
    typed, problems = request.POST.get("value", old or ""), tuple[Problem, ...]()
    if request.method == "POST":
        try:
            require_as_shown(request.POST, old, "The cell has changed since you opened the page.")
            new = typed_over(Fix(RowId(number), name, old), typed).new
            correction = correcting.Correction(version, number, name, old, new)
            change = correcting.correct_cell(
                actor=request.user, table=table, correction=correction, key=submission_key(request)
            )
            return redirect_after(request, change, "tables:data", "The cell is corrected. History can undo this.")
        except Refusal as refusal:
            problems = refusal.problems
    context = {"column": table.classified.columns[name], "number": number, "cells": cells, "old": old, "typed": typed}
    context["is_multiline"] = any(mark in f"{old}{typed}" for mark in "\r\n")
    return show(request, table, "tables/correct.html", refused=bool(problems), tab="data", problems=problems, **context)


def _stored_cells(request: TeamRequest, table: Table, version: int, number: int, name: str) -> dict[str, str | None]:
    """Return the row's first cells and the named one, as text. One that cannot be corrected is a 404."""
    try:
        view = TableView(reader=request.user, table=table, version=version)
    except Refusal:
        raise Http404 from None
    is_clear = name in view.in_clear and name in {each.name for each in correcting.correctable(request.user, table)}
    if not (is_clear and 1 <= number <= view.total):
        raise Http404
    row = view.page(offset=number - 1, limit=1).rows
    return {each: as_text(row[each]).item() for each in (*row.columns[:CELLS_THAT_TELL_A_ROW], name)}
