"""A table's columns: what they hold, editing them, and their spelling in other systems."""

from typing import Any
from uuid import UUID

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from ingest.contracts import TARGETS
from ingest.problems import Refusal
from ingest.profiles import Profile
from ingest.schema import Column, Edit, Edits
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.repeats import submission_key
from scrydon.forms.stale import require_as_shown
from scrydon.governance import CLEAR, higher
from scrydon.tables import schemas
from scrydon.tables.figures import written_profile
from scrydon.tables.forms.columns import ColumnForm, KeyForm
from scrydon.tables.models import Table
from scrydon.tables.reading import TableView
from scrydon.tables.rules.reports import rules_of
from scrydon.tables.views.address import Address
from scrydon.tables.views.frame import known_table, redirect_after, refusal_as_message, show, team_table
from scrydon.tables.views.grid import ColumnHeading
from scrydon.tables.views.jobs import entries_of, refuse_again, shows_progress


@require_GET
def columns(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the table's columns."""
    view = _view(request, known_table(request, table_id))
    page = Address(request.GET).columns(view.schema.included)
    listed = [(ColumnHeading(c, view.masks[c.name]), higher(c.classification, view.table.level)) for c in page]
    return show(request, view.table, "tables/schema.html", tab="schema", view=view, columns=page, listed=listed)


@require_GET
def profiles(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Give the profiles of a page of columns. They are fetched apart, since the first one reads every row."""
    view = _view(request, known_table(request, table_id))
    names = [column.name for column in Address(request.GET).columns(view.schema.included)]
    return render(request, "tables/profiles.html", {"profiles": _written_profiles(view, names).items()})


@require_GET
def profile(request: TeamRequest, table_id: UUID, name: str) -> HttpResponse:
    """Give the full profile of one column."""
    view = _view(request, known_table(request, table_id))
    if (found := _written_profiles(view, [name]).get(name)) is None:
        raise Http404
    return render(request, "tables/profile.html", {"profile": found})


def _written_profiles(view: TableView, names: list[str]) -> dict[str, Profile]:
    columns = {column.name: column for column in view.schema.included}
    return {name: written_profile(columns[name], found) for name, found in view.profiles(names).items()}


@shows_progress
def column(request: TeamRequest, table_id: UUID, name: str) -> HttpResponse:
    """Show one column, and save an analyst's edits of it."""
    table = team_table(request, table_id, Role.ANALYST) if request.POST else known_table(request, table_id)
    view = _view(request, table)
    shown = ColumnHeading(_named(view, name), view.masks[name])
    form = ColumnForm(entries_of(request), shown.column, table.level, in_clear=shown.mask == CLEAR)
    if form.is_valid():
        with form.showing_refusal():
            return _edit(request, table, form.edits(), f"The column {shown.column.shown_name} is saved.")
    context = {"heading": shown, "column": shown.column, "form": form, "listed": rules_of(shown.column)}
    return show(request, table, "tables/column.html", refused=form.is_bound, tab="schema", **context)


@require_POST
@shows_progress
def drop_column(request: TeamRequest, table_id: UUID, name: str) -> HttpResponse:
    """Drop a column, unless the schema has changed since the page was shown."""
    table = team_table(request, table_id, Role.ANALYST)
    with refusal_as_message(request):
        require_as_shown(request.POST, table.current.schema_version_id, "The schema has changed since you opened it.")
        shown = {column.name: column.shown_name for column in _view(request, table).schema.included}
        done = f"The column {shown.get(name, name)} is dropped. History can undo this."
        return _edit(request, table, {name: Edit(include=False)}, done)
    return redirect("tables:schema", table.pk)


@shows_progress
def key(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show and take the form that sets the primary key."""
    table = team_table(request, table_id, Role.ANALYST)
    form = KeyForm(entries_of(request), _view(request, table).schema)
    if form.is_valid():
        with form.showing_refusal():
            return _edit(request, table, form.edits(), "The primary key is saved.")
    return show(request, table, "tables/key.html", refused=form.is_bound, tab="schema", form=form)


@require_GET
def contract(request: TeamRequest, table_id: UUID, target: str) -> HttpResponse:
    """Show the schema, written for another system."""
    table = known_table(request, table_id)
    if target not in TARGETS:
        raise Http404
    context: dict[str, Any] = {"target": target, "targets": TARGETS}
    try:
        context["text"] = _view(request, table).contract(target)
    except Refusal as refusal:
        context["problems"] = refusal.problems
    return show(request, table, "tables/contract.html", tab="schema", **context)


def _view(request: TeamRequest, table: Table) -> TableView:
    return TableView(reader=request.user, table=table)


def _named(view: TableView, name: str) -> Column:
    if found := next((each for each in view.schema.included if each.name == name), None):
        return found
    raise Http404


def _edit(request: TeamRequest, table: Table, edits: Edits, done: str) -> HttpResponse:
    refuse_again(request)
    if not edits:
        return redirect("tables:schema", table.pk)
    change = schemas.edit_schema(actor=request.user, table=table, edits=edits, key=submission_key(request))
    return redirect_after(request, change, "tables:schema", done)
