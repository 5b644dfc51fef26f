"""The page on which several changes that confirm suggestions are approved together."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from ingest.problems import counted
from scrydon.accounts.middleware import TeamRequest
from scrydon.reviews import together
from scrydon.tables.reading import ChangeView
from scrydon.tables.views.frame import refusal_as_message


@require_http_methods(["GET", "POST"])
def approve(request: TeamRequest) -> HttpResponse:
    """List the changes that only confirm suggestions, or approve those that were ticked."""
    if request.method == "GET":
        changes = together.confirming_suggestions(request.user)
        reasons = ChangeView.reasons_of(reader=request.user, changes=changes[: together.MOST_TOGETHER])
        context = {"reasons": reasons.items(), "later": len(changes) - len(reasons)}
        return render(request, "reviews/together.html", context)
    with refusal_as_message(request):
        approvals = together.approve_together(actor=request.user, fingerprints=_ticked(request))
        if applied := sum(not each.problems for each in approvals):
            messages.success(request, f"Approved and applied: {counted(applied, 'change')}.")
        for each in (each for each in approvals if each.problems):
            messages.error(request, f"“{each.change}” was not approved. {each.problems[0]}")
        return redirect("reviews:inbox")
    return redirect("reviews:together")


def _ticked(request: TeamRequest) -> dict[UUID, str]:
    """Return the fingerprint that the page showed for each ticked change."""
    try:
        pairs = (value.split(":") for value in request.POST.getlist("change"))
        return {UUID(change_id): fingerprint for change_id, fingerprint in pairs}
    except ValueError:
        raise BadRequest from None
