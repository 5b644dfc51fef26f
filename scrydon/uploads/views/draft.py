"""The confirmation page. What its controls post is in `controls`."""

from collections.abc import Sequence
from http import HTTPStatus
from uuid import UUID, uuid4

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import replace_url

from ingest.problems import Problem, Refusal
from ingest.recipe.sources import InputFiles
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Team
from scrydon.forms.gone import Gone
from scrydon.forms.stale import require_as_shown
from scrydon.tables.models import Change, Status
from scrydon.tables.views import jobs
from scrydon.uploads import confirming, tabs
from scrydon.uploads.access import job_of
from scrydon.uploads.models import Draft
from scrydon.uploads.page import ConfirmationPage
from scrydon.uploads.state import DraftState

BEING_LOADED = "Not discarded: this draft has been confirmed, and is being loaded."
SUBMITTED_SINCE = "Not discarded: after you opened the page, this draft was submitted for review."


def own_draft(request: TeamRequest, draft_id: UUID) -> Draft:
    """Return the person's own draft, or raise Http404. Only a POST saves a change that a crash left unnoted."""
    drafts = Draft.objects.of(request.user).select_related("team", "uploader")
    if (draft := drafts.filter(pk=draft_id).first()) is None:
        raise _why_missing(request, draft_id)
    draft.tab = tabs.Tab.from_headers(request.headers)
    draft.opened = InputFiles(draft.input_files)
    return confirming.recover(draft) if request.method == "POST" else confirming.with_lost_change(draft)


def _why_missing(request: TeamRequest, draft_id: UUID) -> Http404:
    """Return the error for a draft that is not there. Its uploader is told if an erasure deleted it."""
    for team in Team.objects.with_role(request.user):
        for erasure in team.erasures.all():
            if erasure.deleted_draft(draft_id, request.user.username):
                return Gone(
                    f"Your draft was deleted on {erasure.started_at.day} {erasure.started_at:%B %Y}, because its file"
                    " held a person who had to be erased. You can upload the file again, and leave their rows out."
                )
    return Http404()


def go_to(request: TeamRequest, change: Change) -> HttpResponse:
    """Redirect to the table of an applied change, or else to the change's review."""
    url = (change.table if change.table and change.status == Status.APPLIED else change).get_absolute_url()
    return jobs.go_to(request, url)


def show(request: TeamRequest, draft: Draft, refused: Sequence[Problem] | None = None) -> HttpResponse:
    """Answer with the whole page or, to a request from within it, with its parts."""
    if draft.change and draft.landed:
        return go_to(request, draft.change)
    if job := job_of(draft):
        return jobs.go_to(request, job.get_absolute_url())
    state = DraftState.of(draft)
    context = {"page": ConfirmationPage(state, request.GET), "draft": draft, "state": state, "refused": refused}
    context |= {"unseen": tabs.unseen_changes(draft), "seen_mark": tabs.seen_mark(draft), "new_tab": uuid4()}
    if request.htmx.target != "draft":
        return render(request, "uploads/draft.html", context)
    response = render(request, "uploads/draft/parts.html", context)
    changes_view = request.method == "GET" and not (request.htmx.trigger or "").startswith("poll-")
    return replace_url(response, request.get_full_path()) if changes_view else response


@require_GET
@never_cache  # Or Back could show the parts in place of the page.
def confirmation(request: TeamRequest, draft_id: UUID) -> HttpResponse:
    return show(request, own_draft(request, draft_id))


@require_GET
@never_cache
def first_rows(request: TeamRequest, draft_id: UUID) -> HttpResponse:
    """Answer with the rows under the field form, or with 204 if they have not been read yet."""
    state = DraftState.of(own_draft(request, draft_id))
    has_file = state.readable and state.draft.files  # A draft that has just been loaded has none.
    if not has_file or (preview := ConfirmationPage(state, request.GET).first_rows) is None:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return render(request, "uploads/draft/first_rows.html", {"preview": preview})


@require_POST
def discard(request: TeamRequest, draft_id: UUID) -> HttpResponse:
    draft = own_draft(request, draft_id)
    if job := job_of(draft):
        messages.error(request, BEING_LOADED)
        return redirect(job)
    if draft.waiting:
        try:
            require_as_shown(request.POST, draft.waiting_change_id, SUBMITTED_SINCE)
        except Refusal:
            messages.error(request, SUBMITTED_SINCE)
            return redirect(draft)
    confirming.discard(actor=request.user, draft=draft)
    return redirect("uploads:home")
