"""The page on which a table is published."""

from typing import Any
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_POST

from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.publishing import destinations, publications
from scrydon.publishing.models import LONGEST_NAME
from scrydon.tables.views import frame


class PublishForm(forms.Form):
    """The form that starts a publication, with the masks of a role no higher than the person's own."""

    name = forms.CharField(label="Table name in the destination", max_length=LONGEST_NAME)
    destination = forms.ChoiceField(choices=lambda: [(name, name) for name in destinations.configured()])
    role = forms.TypedChoiceField(label="With the masks of", coerce=lambda value: Role(int(value)))

    def __init__(self, *arguments: Any, highest: int, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.fields["role"].choices = [choice for choice in Role.choices if choice[0] <= highest]  # type: ignore[attr-defined]


@require_http_methods(["GET", "POST"])
def publications_of(request: TeamRequest, table_id: UUID) -> HttpResponse:
    """List a table's publications, and start one when the form is sent."""
    table = frame.team_table(request, table_id, Role.ADMIN)
    highest = table.team.role_of(request.user) or 0
    form = PublishForm(request.POST or None, highest=highest, initial={"name": table.name.lower()})
    if form.is_valid():
        try:
            publications.start(actor=request.user, table=table, **form.cleaned_data)
            return redirect("publishing:table", table.pk)
        except Refusal as refusal:
            form.add_error(refusal.problems[0].setting, str(refusal))
    listed = list(table.publications.select_related("publisher"))
    context = {
        "form": form if destinations.configured() else None,
        "publications": listed,
        "working": any(publication.working for publication in listed),
    }
    return frame.show(request, table, "publishing/table.html", refused=form.is_bound, tab="publish", **context)


@require_POST
def act(request: TeamRequest, table_id: UUID, publication_id: UUID, action: str) -> HttpResponse:
    """Retry or stop a publication, or go on without a copy that is gone."""
    publication = get_object_or_404(frame.team_table(request, table_id, Role.ADMIN).publications, pk=publication_id)
    service = publications.retry if action == "retry" else publications.stop
    if action == "retry" and "copy_is_gone" in request.POST:
        service = publications.forget_copy
    service(actor=request.user, publication=publication)
    return redirect("publishing:table", table_id)
