"""The page that says how long a table keeps things, and on which an owner changes that."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.governance import ColumnVisibility
from scrydon.retention.forms import RetentionForm
from scrydon.retention.models import retention_of
from scrydon.retention.policy import PAUSED, Policy
from scrydon.retention.setting import preview_retention, set_retention
from scrydon.retention.wording import describe_retention
from scrydon.tables.rules.reports import referrers
from scrydon.tables.views.frame import show, team_table


@require_http_methods(["GET", "POST"])
def retention(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show a table's retention. An owner previews other settings with a GET, and saves what it showed with a POST."""
    is_saving, actor = request.method == "POST", request.user
    table = team_table(request, table_id, Role.OWNER if is_saving else Role.VIEWER)
    visibility, context = ColumnVisibility.of(actor, table.team), dict[str, object]()
    is_owner = table.team.grants(actor, Role.OWNER)
    entered = request.POST if is_saving else request.GET
    form = RetentionForm(entered if is_owner and "version_days" in entered else None, table)
    if is_saving and form.is_valid():
        with form.showing_refusal():
            set_retention(actor=actor, table=table, policy=form.policy, fingerprint=entered.get("fingerprint", ""))
            messages.success(request, "The retention is saved.")
            return redirect("retention:table", table.pk)
    if form.is_bound and not form.errors.keys() - {"__all__"}:
        with form.showing_refusal():
            if (policy := form.policy) != Policy.of(table):
                context["forecast"] = preview_retention(actor=actor, table=table, policy=policy)
                context["proposed"] = describe_retention(table, visibility, policy)
                context["referrers"] = referrers(reader=actor, table=table) if policy.period else []
    if is_owner and not context and not Policy.of(table).keeps_everything:
        context["forecast"] = preview_retention(actor=actor, table=table)
    context |= {
        "form": form,
        "in_force": describe_retention(table, visibility),
        "enforced_at": retention_of(table).enforced_at,
        "problems": [each for each in retention_of(table).problems if is_owner and each != PAUSED],
    }
    return show(
        request, table, "retention/table.html", refused=is_saving, tab="settings" if is_owner else "history", **context
    )
