"""The places where an upload begins."""

import re
from uuid import UUID

from django.contrib import messages
from django.db.models import F, Sum
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.tables.loading.replacing import replaceable_loads
from scrydon.tables.models import Change, Table
from scrydon.uploads import staging
from scrydon.uploads.models import Draft
from scrydon.uploads.samples import SAMPLES

LISTED = 8


@require_GET
def home(request: TeamRequest) -> HttpResponse:
    """Show the place to drop a file, with the person's drafts, the reviews that wait for them and recent tables."""
    drafts = Draft.objects.of(request.user).unfinished().filter(team=request.team).select_related("table", "change")
    tables = Table.objects.with_role(request.user).listed().filter(team=request.team)
    reviews = Change.objects.decidable_by(request.user).filter(team=request.team).select_related("author")
    context = {
        "drafts": drafts.light()
        .annotate(bytes=Sum("staged__size"), here=Sum("staged__received"))
        .order_by("-updated_at"),
        "reviews": reviews.light().order_by("created_at")[:LISTED],
        "tables": tables.order_by(F("loaded_at").desc(nulls_last=True))[:LISTED],
        "samples": SAMPLES,
    }
    return render(request, "uploads/home.html", context)


@require_GET
def more(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the place to drop a file for an existing table, or to replace one of its loads."""
    table = get_object_or_404(Table.objects.writable_by(request.user), pk=table_id)
    version = request.GET.get("replaces", "")
    loads = replaceable_loads(table, request.user, [int(version)] if re.fullmatch("[0-9]{1,9}", version) else [])
    replaced = next((receipt for number, receipt in loads.items() if str(number) == version), None)
    if version and not replaced:
        raise Http404
    return render(request, "uploads/more.html", {"table": table, "replaced": replaced})


@require_POST
def sample(request: TeamRequest) -> HttpResponse:
    """Begin a draft with one of the made-up sample files."""
    if (name := request.POST.get("sample", "")) not in SAMPLES:
        raise Http404
    try:
        content = SAMPLES[name].content()
        draft = staging.start_with(actor=request.user, team=request.team, name=name, content=content, as_usual=True)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("uploads:home")
    return redirect(draft)
