"""The pages on which a table's settings are changed, and on which it is archived or purged."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from ingest.options import SETTINGS
from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.forms.stale import require_as_shown
from scrydon.tables import lifecycle, purging
from scrydon.tables.forms.settings import PurgeForm, SettingsForm
from scrydon.tables.history_cost import history_cost
from scrydon.tables.rules.reports import referrers
from scrydon.tables.views.frame import managed_table, refusal_as_message, show, team_table
from scrydon.tables.views.jobs import shows_progress


def settings(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show and save the table's settings."""
    table = managed_table(request, table_id)
    form = SettingsForm(request.POST or None, table)
    if form.is_valid():
        with form.showing_refusal():
            form.save(request.user)
            messages.success(request, "The table’s settings are saved.")
            return redirect("tables:settings" if lifecycle.may_manage(request.user, table) else "tables:data", table.pk)
    remembered = [SETTINGS[name].label for name in table.remembered_settings]
    context = {"form": form, "remembered": remembered}
    return show(request, table, "tables/settings.html", refused=form.is_bound, tab="settings", **context)


@require_GET
def cost(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Say how much room the history takes. It is fetched apart, since it goes through every version."""
    table = managed_table(request, table_id)
    try:
        return render(request, "tables/history_cost.html", {"cost": history_cost(reader=request.user, table=table)})
    except Refusal as refusal:
        return render(request, "tables/history_cost.html", {"refusal": refusal.problems[0].message})


@require_POST
def forget_options(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Make every remembered reading setting automatic again."""
    table = managed_table(request, table_id)
    with refusal_as_message(request):
        require_as_shown(
            request.POST, table.current.recipes_id, "The reading settings have changed since you saw them."
        )
        lifecycle.forget_options(actor=request.user, table=table)
        messages.success(request, "The reading settings will be detected afresh for the next file.")
    return redirect("tables:settings", table.pk)


@require_POST
def archive(request: TeamRequest, table_id: UUID, undo: bool = False) -> HttpResponse:
    """Archive the table, or with `undo` bring it back."""
    table = managed_table(request, table_id)
    with refusal_as_message(request):
        (lifecycle.unarchive if undo else lifecycle.archive)(actor=request.user, table=table)
    return redirect("tables:data", table.pk)


@shows_progress
def purge(request: TeamRequest, table_id: UUID, whole: bool = False) -> HttpResponse:
    """Ask for confirmation, and then erase the table's history, or with `whole` the table itself."""
    table = team_table(request, table_id, Role.OWNER)
    form = PurgeForm(request.POST or None, table, whole=whole)
    if form.is_valid():
        with form.showing_refusal():
            require_as_shown(request.POST, form.at_stake, "The table has changed since you opened the page.")
            if whole:
                purging.purge_table(actor=request.user, table=table)
            else:
                purging.purge_history(actor=request.user, table=table, erase_drafts=form.erase_drafts)
            messages.success(request, f"The {'table' if whole else 'history of'} {table} is purged.")
            return redirect("tables:list") if whole else redirect("tables:history", table.pk)
    context = {"form": form, "whole": whole, "referrers": referrers(reader=request.user, table=table)}
    return show(request, table, "tables/purge.html", refused=form.is_bound, tab="settings", **context)
