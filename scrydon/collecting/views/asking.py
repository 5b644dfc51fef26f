"""A table's tab for asking for files: its upload links, the files that came through them, and when files are due."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.collecting import expectations, upload_links
from scrydon.collecting.forms import ExpectationForm, LinkForm
from scrydon.collecting.models import SentFile
from scrydon.forms.repeats import secret_for, when_repeated
from scrydon.tables.models import Table
from scrydon.tables.views import frame

FILES_LISTED = 20


def _show_link_again(request: TeamRequest, table_id: UUID) -> HttpResponse:
    table, secret = frame.team_table(request, table_id, Role.ADMIN), secret_for(request)
    if upload_links.find(secret):
        return _page(request, table, address=upload_links.address_with(secret))
    messages.warning(request, "You already made a link with this form, and it no longer works.")
    return _page(request, table)


@require_http_methods(["GET", "POST"])
@when_repeated(_show_link_again)
def of_table(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Show the tab, and make a link when its form is sent."""
    if request.method == "GET":
        return _page(request, frame.managed_table(request, table_id))
    table, form = frame.team_table(request, table_id, Role.ADMIN), LinkForm(request.POST)
    if form.is_valid():
        with form.showing_refusal():
            secret = secret_for(request)
            _, address = upload_links.create(actor=request.user, table=table, secret=secret, **form.cleaned_data)
            return _page(request, table, address=address)  # A redirect would mean keeping the secret somewhere.
    return _page(request, table, link_form=form)


@require_POST
def revoke(request: TeamRequest, table_id: UUID, link_id: int) -> HttpResponse:
    """Revoke one of the table's links."""
    link = get_object_or_404(frame.team_table(request, table_id, Role.ADMIN).upload_links, pk=link_id)
    upload_links.revoke(actor=request.user, link=link)
    messages.success(request, f"The link for {link.name} no longer works.")
    return redirect("collecting:table", table_id)


@require_POST
def expect(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """Save when the table's files are due."""
    table = frame.managed_table(request, table_id)
    expected = expectations.expected_by(table)
    form = ExpectationForm(request.POST, initial=ExpectationForm.initial_for(expected))
    if form.is_valid():
        with form.showing_refusal():
            expectations.expect(actor=request.user, table=table, schedule=form.schedule)
            messages.success(request, "Saved.")
            return redirect("collecting:table", table_id)
    return _page(request, table, expectation_form=form)


def _page(
    request: TeamRequest,
    table: Table,
    address: str = "",
    link_form: LinkForm | None = None,
    expectation_form: ExpectationForm | None = None,
) -> HttpResponse:
    expected, is_admin = expectations.expected_by(table), table.team.grants(request.user, Role.ADMIN)
    initial = ExpectationForm.initial_for(expected)
    files = SentFile.objects.reviewable_by(request.user).filter(link__table=table).select_related("link")
    context = {
        "address": address,
        "link_form": link_form or LinkForm(),
        "links": upload_links.of_table(actor=request.user, table=table) if is_admin else (),
        "files": files.order_by("-sent_at")[:FILES_LISTED],
        "expected": expected,
        "expectation_form": expectation_form or ExpectationForm(initial=initial),
    }
    refused = bool(link_form or expectation_form)
    return frame.show(request, table, "collecting/table.html", refused=refused, tab="collecting", **context)
