"""The list of a table's rules, and the rules that are proposed for it."""

from uuid import UUID

import msgspec
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.repeats import submission_key
from scrydon.forms.stale import require_as_shown
from scrydon.tables import schemas
from scrydon.tables.forms.rules import ProposedRuleForm
from scrydon.tables.reading import TableView
from scrydon.tables.rules import reports
from scrydon.tables.views.frame import known_table, redirect_after, refusal_as_message, show, team_table
from scrydon.tables.views.jobs import shows_progress


@require_GET
def rules(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the table's rules, and the columns of other tables that refer to it."""
    table = known_table(request, table_id)
    listed = reports.listed_rules(reader=request.user, table=table)
    referrers = reports.referrers(reader=request.user, table=table)
    return show(request, table, "tables/rules.html", tab="schema", listed=listed, referrers=referrers)


@require_GET
def proposals(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Give the proposed rules. They are fetched apart, since each is tried on every row."""
    table = team_table(request, table_id, Role.ANALYST)
    names = request.GET.getlist("column")
    found = reports.proposed_rules(reader=request.user, table=table, names=names)
    context = {
        "table": table,
        "proposals": [(each, msgspec.json.encode(each.value).decode()) for each in found],
        "is_for_one_column": bool(names),
        "is_cut_short": len(TableView(reader=request.user, table=table).in_clear) > reports.MOST_COLUMNS_PROPOSED_FOR,
    }
    return render(request, "tables/rule_proposals.html", context)


@require_POST
@shows_progress
def add_rule(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Add a proposed rule, unless the schema has changed since it was proposed."""
    table = team_table(request, table_id, Role.ANALYST)
    form = ProposedRuleForm(request.POST, table.classified.columns)
    with refusal_as_message(request):
        require_as_shown(request.POST, table.current.schema_version_id, "The schema has changed since you opened it.")
        if form.is_valid():
            edits, key = form.edits(), submission_key(request)
            change = schemas.edit_schema(actor=request.user, table=table, edits=edits, key=key)
            return redirect_after(request, change, "tables:rules", "The rule is added.")
        messages.error(request, "That was not one of the proposed rules, so nothing was added.")
    return redirect("tables:rules", table.pk)
