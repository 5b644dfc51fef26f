"""The pages of someone who has an upload link and no account.

The link's secret is exchanged for a cookie at once, so no later address, referrer or stored redirect holds it. The
cookie also tells one sender from another.
"""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from http import HTTPStatus
from typing import Any
from uuid import UUID

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse, RawPostDataException
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe

from ingest import exports
from ingest.exports.bad_rows import stream_bad_rows
from ingest.problems import Problem, Refusal
from scrydon.accounts.tokens import digest
from scrydon.collecting import blank_table, offers, sending, upload_links
from scrydon.collecting.forms import SubmitForm
from scrydon.collecting.models import SentFile, UploadLink
from scrydon.collecting.own_file import OwnFile
from scrydon.forms.stale import require_as_shown
from scrydon.tables.mend_grid import decode_fix, typed_over
from scrydon.tables.views.downloads import attachment
from scrydon.uploads import staging
from scrydon.uploads.views import transfer

FILES_LISTED = 20
MATCH = "column-"
"""Starts the name of the control that chooses the file's column for one that is asked for."""
LINK_CLOSED = Problem("link-closed", "This link no longer works.", "Ask for a new one.")


@dataclass(frozen=True)
class Visitor:
    """One browser that has followed a link."""

    link: UploadLink
    browser: str

    def file(self, sent_id: UUID) -> SentFile:
        """Return one of the files that this browser uploaded. Any other is a 404."""
        return get_object_or_404(self.link.files, browser=self.browser, pk=sent_id)


def _cookie_name(link: UploadLink) -> str:
    return f"scrydon_link_{link.pk}"


def _cookie(request: HttpRequest, link: UploadLink) -> str | None:
    return request.get_signed_cookie(_cookie_name(link), None, salt=link.digest)


def _closed(request: HttpRequest) -> HttpResponse:
    """Answer in the same way for a link that is wrong, revoked or expired, and for a browser that never had it."""
    if request.headers.get("Sec-Fetch-Mode") in ("cors", "same-origin"):
        return JsonResponse({"code": LINK_CLOSED.code, "message": str(LINK_CLOSED)}, status=HTTPStatus.NOT_FOUND)
    return render(request, "collecting/closed.html", status=HTTPStatus.NOT_FOUND)


def for_visitor(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Make a view that needs no account, but a link that still works and that this browser has followed."""

    @login_not_required
    @wraps(view)
    def checked(request: HttpRequest, link_id: int, **arguments: Any) -> HttpResponseBase:
        link = upload_links.numbered(link_id)
        if not (link and (cookie := _cookie(request, link))):
            return _closed(request)
        return view(request, Visitor(link, digest(cookie)), **arguments)

    return checked


@login_not_required
@require_safe
def open_link(request: HttpRequest, upload_secret: str) -> HttpResponse:
    """Let this browser in, and go on to an address without the secret."""
    if not (link := upload_links.find(upload_secret)):
        return _closed(request)
    response = redirect(link)
    response.set_signed_cookie(
        _cookie_name(link),
        _cookie(request, link) or secrets.token_urlsafe(32),
        salt=link.digest,
        max_age=link.expires_at - timezone.now(),
        path="/send/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


@for_visitor
@require_safe
def start(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """Show what is asked for, the place to drop a file, and the files that this browser has uploaded."""
    link = visitor.link
    context = {
        "link": link,
        "columns": blank_table.of_link(link).columns,
        "files": link.files.filter(browser=visitor.browser).exclude(sent_at=None, draft=None)[:FILES_LISTED],
        "largest": sending.FILE_SIZE.value,
    }
    return render(request, "collecting/start.html", context)


@for_visitor
@require_GET
def workbook(request: HttpRequest, visitor: Visitor) -> HttpResponseBase:
    """Send the blank workbook, with the columns that the link asks for."""
    blank = exports.template(blank_table.of_link(visitor.link).columns)
    return attachment([blank], f"{visitor.link.table.name}.xlsx", exports.FORMATS["xlsx"].media_type)


@for_visitor
@require_POST
def announce(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """Take the name and size of a file, and answer with the address to send its bytes to."""
    try:
        sent = sending.start(link=visitor.link, browser=visitor.browser, file=_announced(request))
    except Refusal as refusal:
        return transfer.refused(refusal)
    place = {"url": reverse("collecting:chunk", args=[sent.link_id, sent.pk]), "received": 0, "attempt": 0}
    return JsonResponse({"url": sent.get_absolute_url(), "files": [place]})


def _announced(request: HttpRequest) -> staging.Announced:
    try:
        return msgspec.json.decode(request.body, type=staging.Announced)
    except (msgspec.DecodeError, RawPostDataException):
        raise Refusal(Problem("wrong-announcement", "The request does not name a file.", "Reload the page.")) from None


@for_visitor
@require_http_methods(["PUT"])
def chunk(request: HttpRequest, visitor: Visitor, sent_id: UUID) -> HttpResponse:
    """Add the request's body to the file, at the offset that the address gives."""
    sent = visitor.file(sent_id)
    if sent.sent_at or not (draft := sent.draft):
        return transfer.refused(Refusal(sending.NOT_KEPT))
    had_arrived = draft.arrived
    response = transfer.add_chunk(request, visitor.link.actor, draft.files[0])
    try:
        if not had_arrived and draft.arrived:
            sending.require_small_when_unpacked(sent, draft)
    except Refusal as refusal:
        return transfer.refused(refusal)
    return response


@for_visitor
@require_http_methods(["GET", "POST"])
def own_file(request: HttpRequest, visitor: Visitor, sent_id: UUID) -> HttpResponse:
    """Show a file with its problems, and do what one of its forms asks for."""
    sent = visitor.file(sent_id)
    if request.method == "GET":
        return _file_page(request, sent)
    form = SubmitForm(request.POST) if "send" in request.POST else None
    try:
        if form is None:
            _edit(request, sent)
        elif form.is_valid():
            sending.submit(sent=sent, **form.cleaned_data)
        else:
            return _file_page(request, sent, form)
    except Refusal as refusal:
        return _file_page(request, visitor.file(sent_id), form, refusal.problems)
    return redirect(visitor.link if "discard" in request.POST else sent)


def _edit(request: HttpRequest, sent: SentFile) -> None:
    posted = request.POST
    if "discard" in posted:
        sending.discard(sent=sent)
    elif "answer" in posted:
        sending.answer(sent=sent, token=posted.get("answer", ""))
    elif "forget_answers" in posted:
        sending.forget_answers(sent=sent)
    elif "check_again" in posted:
        sending.check_again(sent=sent)
    elif "undo" in posted:
        sending.undo_fix(sent=sent, fix=decode_fix(posted.get("undo", "")))
    elif "mend" in posted:
        entries = zip(posted.getlist("cell"), posted.getlist("value"), strict=False)
        fixes = [typed_over(decode_fix(cell), value) for cell, value in entries]
        fixes += map(decode_fix, posted.getlist("leave_out"))
        _require_revision_shown(request, sent)
        sending.mend(sent=sent, fixes=fixes, all_alike="all_alike" in posted)
    elif "match" in posted:
        _require_revision_shown(request, sent)
        chosen = {name.removeprefix(MATCH): token for name, token in posted.dict().items() if name.startswith(MATCH)}
        sending.match_columns(sent=sent, tokens={name: token for name, token in chosen.items() if token})
    else:
        raise Refusal(offers.NOT_ON_OFFER)


def _require_revision_shown(request: HttpRequest, sent: SentFile) -> None:
    if sent.draft and not sent.sent_at:
        message = "The file was changed in another tab after this page was shown, so nothing was saved."
        require_as_shown(request.POST, sent.draft.revision, message)


def _file_page(
    request: HttpRequest, sent: SentFile, form: SubmitForm | None = None, refused: Sequence[Problem] = ()
) -> HttpResponse:
    status = HTTPStatus.UNPROCESSABLE_ENTITY if form or refused else HTTPStatus.OK
    context: dict[str, object] = {"link": sent.link, "sent": sent, "refused": refused}
    if not (own := OwnFile.of(sent)):
        return render(request, "collecting/sent.html", context, status=status)
    earlier = {"name": sent.previous.name, "email": sent.previous.email} if sent.previous else {}
    entries = {name: request.POST.get(name, "") for name in SubmitForm.base_fields} | {"revision": own.draft.revision}
    context |= {"own": own, "form": SubmitForm(entries if form else None, initial=entries | earlier)}
    return render(request, "collecting/file.html", context, status=status)


@for_visitor
@require_GET
def bad_rows(request: HttpRequest, visitor: Visitor, sent_id: UUID) -> HttpResponseBase:
    """Send the bad rows of a file that has not been submitted, as CSV."""
    own = OwnFile.of(visitor.file(sent_id))
    if not (own and own.state.check and own.state.all_rows_checked):
        raise Http404
    rows = stream_bad_rows(own.state.check.folder, own.state.findings)
    return attachment(rows, "bad-rows.csv", exports.FORMATS["csv"].media_type)
