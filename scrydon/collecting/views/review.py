"""The page on which a reviewer settles what stands between a sent file and its table."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.collecting import reviewing
from scrydon.collecting.held_file import HeldFile
from scrydon.collecting.models import SentFile
from scrydon.forms.stale import require_as_shown
from scrydon.tables.models import Status

DECISIONS = {"send_back": Status.RETURNED, "reject": Status.REJECTED}
CHOSEN_SINCE = "Another choice was made about this file after you opened the page, so nothing was changed."


@require_http_methods(["GET", "POST"])
def sent_file(request: TeamRequest, sent_id: UUID) -> HttpResponse:
    """Show a submitted file, and take a way on, send the file back or reject it."""
    sent, posted = get_object_or_404(SentFile.objects.reviewable_by(request.user), pk=sent_id), request.POST
    refused: tuple[Problem, ...] = ()
    if request.method == "POST":
        try:
            require_as_shown(posted, sent.draft and sent.draft.revision, CHOSEN_SINCE)
            if outcome := DECISIONS.get(posted.get("decision", "")):
                reviewing.turn_down(actor=request.user, sent=sent, outcome=outcome, note=posted.get("note", ""))
            else:
                reviewing.choose(actor=request.user, sent=sent, token=posted.get("answer", ""))
            return redirect("collecting:review", sent.pk)
        except Refusal as refusal:
            refused = refusal.problems
            sent.refresh_from_db()
    held = HeldFile(sent, sent.draft, request.user) if sent.draft and not sent.outcome else None
    if held and not held.is_checking:
        held.note_read()
    context = {"sent": sent, "held": held, "refused": refused}
    return render(request, "collecting/review.html", context, status=422 if refused else 200)
