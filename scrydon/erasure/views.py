"""The pages on which an owner finds and erases a person. Values travel only in the bodies of requests."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role, Team
from scrydon.accounts.teams import require
from scrydon.erasure import erasing, exporting, finding
from scrydon.erasure.finding import Found
from scrydon.erasure.models import Erasure
from scrydon.erasure.search import Search
from scrydon.tables.views.downloads import attachment

SHOWN_ROWS = 5
_NOT_CONFIRMED = Problem("not-confirmed", "Nothing was erased.", "Tick the box to confirm that it cannot be undone.")


@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def page(request: TeamRequest) -> HttpResponse:
    """Show the search box and the earlier erasures, and after a search all that would go."""
    require(request.team, request.user, Role.OWNER)
    return _results(request) if request.method == "POST" else _show(request, None, ())


@sensitive_post_parameters()
@require_POST
def export(request: TeamRequest) -> HttpResponseBase:
    """Download what the search finds."""
    require(request.team, request.user, Role.OWNER)
    format = request.POST.get("format", "xlsx")
    try:
        content = exporting.export(actor=request.user, team=request.team, search=_search(request.POST), format=format)
    except Refusal as refusal:
        return _results(request, refusal.problems)
    return attachment([content], f"personal-data.{format}", exporting.MEDIA_TYPES[format])


@sensitive_post_parameters()
@require_POST
def erase(request: TeamRequest) -> HttpResponse:
    """Start erasing what the page showed, and go to the certificate."""
    require(request.team, request.user, Role.OWNER)
    posted = request.POST
    if not (posted.get("confirmed") and posted.get("fingerprint")):
        return _results(request, (_NOT_CONFIRMED,))
    try:
        erasure = erasing.erase(
            actor=request.user,
            team=request.team,
            search=_search(posted),
            shown=posted["fingerprint"],
            many="many" in posted,
            reference=posted.get("reference", ""),
        )
    except Refusal as refusal:
        return _results(request, refusal.problems)
    return redirect(erasure)


@require_GET
def certificate(request: TeamRequest, erasure_id: UUID) -> HttpResponse:
    """Show how far an erasure has come, and once it has finished its certificate."""
    return render(request, "erasure/certificate.html", {"erasure": _own_erasure(request, erasure_id)})


@require_POST
def lift_block(request: TeamRequest, erasure_id: UUID) -> HttpResponse:
    """Let files bring the erased person in again."""
    erasure = _own_erasure(request, erasure_id)
    try:
        erasing.lift_block(actor=request.user, erasure=erasure)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, "The block is lifted. Files with this person can be loaded again.")
    return redirect(erasure)


def _own_erasure(request: TeamRequest, erasure_id: UUID) -> Erasure:
    return get_object_or_404(Erasure, pk=erasure_id, team__in=Team.objects.with_role(request.user, Role.OWNER))


def _typed_columns(posted: QueryDict) -> list[str]:
    return [name for name in posted.get("columns", "").replace(",", " ").split() if name]


def _search(posted: QueryDict) -> Search:
    values = posted.get("values", "").splitlines()
    return Search.of(values, _typed_columns(posted), keeps_mentions=bool(posted.get("keep_mentions")))


def _results(request: TeamRequest, problems: tuple[Problem, ...] = ()) -> HttpResponse:
    try:
        found = finding.find(actor=request.user, team=request.team, search=_search(request.POST))
    except Refusal as refusal:
        return _show(request, None, refusal.problems)
    return _show(request, found, tuple(each for each in problems if each not in found.doubts), refused=bool(problems))


def _show(
    request: TeamRequest, found: Found | None, problems: tuple[Problem, ...], *, refused: bool = False
) -> HttpResponse:
    rows = found.rows if found else {}
    samples = {
        place: {"names": each.columns, "rows": each.head(SHOWN_ROWS).rows(), "has_more": each.height > SHOWN_ROWS}
        for place, each in rows.items()
    }
    context = {
        "found": found,
        "problems": problems,
        "typed": request.POST,
        "typed_values": request.POST.get("values", ""),
        "places": [(place, samples.get(place)) for place in found.places] if found else [],
        "erasures": request.team.erasures.select_related("actor"),
    }
    return render(request, "erasure/page.html", context, status=422 if problems or refused else 200)
