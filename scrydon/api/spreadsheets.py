"""The pages that make and revoke a table's spreadsheet links, and the address that a spreadsheet fetches."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from ingest.problems import Refusal
from scrydon.accounts import links, tokens
from scrydon.accounts.forms import LinkForm, showing_refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Token
from scrydon.api.responses import as_json
from scrydon.forms.repeats import secret_for, when_repeated
from scrydon.tables import spreadsheet_links
from scrydon.tables.models import Table
from scrydon.tables.views import frame


def _show_link_again(request: TeamRequest, table_id: UUID) -> HttpResponse:
    if (secret := tokens.made_with(secret_for(request), request.user)) is None:
        messages.warning(request, "You already made a link with this form, and it has since been revoked.")
    return _page(request, frame.known_table(request, table_id), LinkForm(), secret)


@require_http_methods(["GET", "POST"])
@when_repeated(_show_link_again)
def link_list(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """List a table's spreadsheet links. When the form is sent, make one and show the steps for each program."""
    table, form = frame.known_table(request, table_id), LinkForm(request.POST or None)
    if form.is_valid():  # Shown without a redirect, which would mean keeping the secret somewhere.
        with showing_refusal(form):
            secret = spreadsheet_links.create(
                actor=request.user, table=table, random_part=secret_for(request), **form.cleaned_data
            )
            return _page(request, table, LinkForm(), secret)
    return _page(request, table, form, None)


@require_POST
def revoke_link(request: TeamRequest, token_id: int) -> HttpResponse:
    """Revoke a spreadsheet link, and go back to the page that listed it."""
    link = get_object_or_404(Token, pk=token_id, is_link=True)
    table = spreadsheet_links.table_of(link)
    try:
        spreadsheet_links.revoke(actor=request.user, link=link)
    except PermissionDenied:
        raise Http404 from None
    messages.success(request, "The link is revoked. Spreadsheets keep the rows that they have already fetched.")
    return redirect("api:links", table.pk) if table and "on_table" in request.POST else redirect("accounts:tokens")


@login_not_required
@require_GET
def link_rows(request: HttpRequest, link_secret: str) -> HttpResponseBase:
    """Give the rows of a link's table to whoever has its address."""
    try:
        chunks = spreadsheet_links.read(link_secret)
    except Refusal as refusal:  # At 401 or 403, Power Query would ask for a password, and show no message.
        return as_json({"problems": refusal.problems}, 404)
    return StreamingHttpResponse(chunks, content_type="application/json", headers={"X-Robots-Tag": "noindex"})


def _page(request: TeamRequest, table: Table, form: LinkForm, secret: str | None) -> HttpResponse:
    return frame.show(
        request,
        table,
        "api/links.html",
        refused=bool(form.errors),
        tab="code",
        form=form,
        links=spreadsheet_links.listed(reader=request.user, table=table),
        address=secret and links.absolute("api:link_rows", secret),
    )
