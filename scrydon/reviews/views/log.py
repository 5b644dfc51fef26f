"""The audit log's page."""

from django.http import HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET

from ingest.exports import FORMATS
from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.accounts.teams import require
from scrydon.reviews.forms import LogForm
from scrydon.reviews.log import OPERATOR, SCRYDON, Log
from scrydon.tables.views.downloads import attachment

PAGE_SIZE = 100


@require_GET
def entries(request: TeamRequest) -> HttpResponseBase:
    """Show a page of the filtered audit log, or download all of it in the format that is asked for."""
    team, form = request.team, LogForm(request.GET)
    require(team, request.user, Role.ADMIN)
    context: dict[str, object] = {"form": form, "people": [*team.members(), OPERATOR, SCRYDON]}
    if form.is_valid():
        log = Log(reader=request.user, team=team, wanted=form.wanted)
        if format := request.GET.get("format"):
            try:
                return attachment(log.export(format), f"{team.slug}-audit-log.{format}", FORMATS[format].media_type)
            except Refusal as refusal:
                context["problems"] = refusal.problems
        lines = log.page(before=form.cleaned_data["before"], limit=PAGE_SIZE + 1)
        context |= {"lines": lines[:PAGE_SIZE], "older": lines[PAGE_SIZE - 1].id if lines[PAGE_SIZE:] else None}
    return render(request, "reviews/log.html", context)
