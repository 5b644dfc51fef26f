"""The views that receive a file in pieces from static/uploads/chunks.js."""

from dataclasses import dataclass
from uuid import UUID

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse, RawPostDataException
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Team, User
from scrydon.tables.models import Table
from scrydon.uploads import editing, staging
from scrydon.uploads.models import Draft, StagedFile

STATUSES = {"too-many-files": 429, "wrong-offset": 409, "past-a-limit": 413, "length-required": 411, "disk-full": 507}


@dataclass(frozen=True)
class Announcement:
    """What the browser says before it sends any bytes: which files, and where they are going."""

    files: list[staging.Announced]
    team: int
    """This is the team that the page showed, even if another tab has switched teams since."""
    table: UUID | None = None
    replaces: int | None = None
    """This is the version of the table's load that the files replace, if they do."""
    draft: UUID | None = None
    """This names the draft to resume, if there is one."""
    beginnings: tuple[staging.Beginning, ...] = ()
    """To resume, the browser gives a checksum of as much of each file as has arrived."""


@require_POST
def interrupted(request: TeamRequest) -> HttpResponse:
    """List the drafts that the announced files may belong to, and how much of each file has arrived."""
    try:
        wanted = _announcement(request)
    except Refusal as refusal:
        return refused(refusal)
    if wanted.draft:
        drafts = list(Draft.objects.of(request.user).light().filter(pk=wanted.draft))
    else:
        team, table = _destination(request, wanted)
        drafts = staging.interrupted(actor=request.user, team=team, files=wanted.files, table=table)
    listed = [{"draft": draft.pk, "received": [file.received for file in draft.files]} for draft in drafts]
    return JsonResponse({"drafts": listed})


@require_POST
def start(request: TeamRequest) -> HttpResponse:
    """Begin or resume a draft, and answer with the address to send each file to."""
    try:
        draft = _draft_for(request, _announcement(request))
    except Refusal as refusal:
        return refused(refusal)
    places = [
        {"url": reverse("uploads:chunk", args=[file.pk]), "received": file.received, "attempt": file.attempt}
        for file in draft.files
    ]
    return JsonResponse({"url": draft.get_absolute_url(), "files": places})


@require_http_methods(["PUT"])
def chunk(request: TeamRequest, file_id: UUID) -> HttpResponse:
    """Add the request's body to a file, at the offset that the address gives."""
    file = get_object_or_404(StagedFile, draft__in=Draft.objects.of(request.user), pk=file_id)
    return add_chunk(request, request.user, file)


def add_chunk(request: HttpRequest, actor: User, file: StagedFile) -> HttpResponse:
    """Add the request's body to a file that has been looked up, and answer with how much of it has arrived.

    With `skip`, the body is the whole file. It is taken from that byte on, and its last byte is left to another chunk.
    """
    offset, attempt = _whole_number(request.GET.get("offset", "")), _whole_number(request.GET.get("attempt", "0"))
    stream: staging.Readable = request
    if "skip" in request.GET:
        offset = _whole_number(request.GET.get("skip", ""))
        stream = staging.Excerpt(request, offset, file.size - 1)
    try:
        if not request.META.get("CONTENT_LENGTH"):  # Django would hand on an empty body.
            raise Refusal(Problem("length-required", "The request has no Content-Length.", "Send one."))
        staging.receive(actor=actor, file=file, offset=offset, stream=stream, attempt=attempt)
    except Refusal as refusal:
        return refused(refusal, received=file.received)
    return JsonResponse({"received": file.received})


def _whole_number(text: str) -> int:
    """Return the number that the text spells. Any other text gives -1, which matches no offset or attempt."""
    return int(text) if text.isdecimal() and len(text) < 20 else -1


def _announcement(request: TeamRequest) -> Announcement:
    try:
        return msgspec.json.decode(request.body, type=Announcement, strict=False)
    except (msgspec.DecodeError, RawPostDataException):  # Middleware has already read a body that is a form.
        raise Refusal(Problem("wrong-announcement", "The list of files cannot be read.", "Reload the page.")) from None


def _destination(request: TeamRequest, wanted: Announcement) -> tuple[Team, Table | None]:
    """Return the announced team and table, or raise Http404 if the person may not use them."""
    team = get_object_or_404(Team.objects.with_role(request.user), pk=wanted.team)
    table = get_object_or_404(Table.objects.writable_by(request.user), pk=wanted.table) if wanted.table else None
    return team, table


def _draft_for(request: TeamRequest, wanted: Announcement) -> Draft:
    if wanted.draft:
        return staging.resume(
            actor=request.user, draft_id=wanted.draft, files=wanted.files, beginnings=wanted.beginnings
        )
    team, table = _destination(request, wanted)
    draft = staging.start(actor=request.user, team=team, files=wanted.files, table=table, as_usual=True)
    if table and wanted.replaces:
        editing.choose(actor=request.user, draft=draft, choices={"mode": "replace", "replaces": wanted.replaces})
    return draft


def refused(refusal: Refusal, **more: int) -> JsonResponse:
    """Return a refusal as JSON, with the HTTP status that suits its code."""
    code = refusal.problems[0].code
    return JsonResponse({"code": code, "message": str(refusal), **more}, status=STATUSES.get(code, 422))
