"""The pages of Governance about kinds and levels: the record of processing, conflicts, rules and suggested kinds."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from ingest.exports import FORMATS
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role
from scrydon.accounts.teams import require
from scrydon.forms.stale import require_as_shown
from scrydon.reviews.paging import paged
from scrydon.reviews.processing import ProcessingRecord
from scrydon.tables.classifying import conflicts, level_rules, stored_kinds
from scrydon.tables.classifying.team_columns import team_tables
from scrydon.tables.forms.base import TableForm
from scrydon.tables.forms.choices import KIND_CHOICES
from scrydon.tables.views.downloads import attachment
from scrydon.tables.views.frame import refusal_as_message

HOLDINGS, CONFLICTS, TABLES_WEIGHED = 50, 25, 25


class LevelRuleForm(TableForm):
    """The form that adds a rule about levels."""

    kind = forms.ChoiceField(label="Columns of the kind", choices={"": "Choose a kind"} | KIND_CHOICES, required=False)
    name = forms.CharField(
        label="Or columns named",
        required=False,
        max_length=level_rules.LONGEST_NAME,
        widget=forms.TextInput({"placeholder": "postcode, or *_notes"}),
    )
    level = forms.ChoiceField(label="Are at least", choices={each: each for each in level_rules.RULE_LEVELS})


@require_GET
def data(request: TeamRequest) -> HttpResponse:
    """Show the team's data by kind, with its tables, readers and retention."""
    record, kind = ProcessingRecord(reader=request.user, team=request.team), request.GET.get("kind", "")
    chosen = [each for each in record.holdings if each.kind == kind]
    holdings = paged(request, chosen or record.holdings, HOLDINGS, team=request.team.slug)
    context = {"record": record, "kind": kind if chosen else "", "holdings": holdings}
    return render(request, "reviews/kinds/data.html", context | {"entries": list(map(record.entry, holdings.page))})


@require_GET
def workbook(request: TeamRequest) -> HttpResponseBase:
    """Download the record of processing as an Excel workbook."""
    book = ProcessingRecord(reader=request.user, team=request.team).workbook()
    name = f"{request.team.slug}-record-of-processing-{timezone.localdate()}.xlsx"
    return attachment([book], name, FORMATS["xlsx"].media_type)


def suggested(request: TeamRequest) -> HttpResponse:
    """Suggest kinds for the stored columns of a page of tables, and accept those that are ticked."""
    require(request.team, request.user, Role.ADMIN)
    tables = team_tables(request.user, request.team).listed()
    page = paged(request, tables, TABLES_WEIGHED, team=request.team.slug)
    found = [each for table in page.page for each in stored_kinds.suggested_kinds(reader=request.user, table=table)]
    if request.method != "POST":
        return render(request, "reviews/kinds/suggested.html", {"tables": page, "suggested": found})
    ticked = set(request.POST.getlist("accept"))
    accepted = [each for each in found if each.id in ticked]
    _report(request, stored_kinds.accept(actor=request.user, suggested=accepted))
    if len(accepted) < len(ticked):
        messages.error(request, "Some of the columns have changed since you opened the page, and were left alone.")
    return redirect(f"{_address(request, 'suggested_kinds')}&page={page.page.number}")


def levels(request: TeamRequest) -> HttpResponse:
    """Show the conflicts of level and the team's rules, and add a rule."""
    team, form = request.team, LevelRuleForm(request.POST or None)
    rules = level_rules.listed(reader=request.user, team=team)
    if form.is_valid():
        with form.showing_refusal():
            rule = level_rules.add(actor=request.user, team=team, **form.cleaned_data)
            messages.success(request, f"From the next upload on, {rule}.")
            return redirect(_address(request, "levels"))
    found = paged(request, conflicts.in_team(reader=request.user, team=team), CONFLICTS, team=team.slug)
    context = {"form": form, "rules": rules, "conflicts": found}
    return render(request, "reviews/kinds/levels.html", context, status=422 if form.is_bound else 200)


@require_POST
def apply_to_all(request: TeamRequest) -> HttpResponse:
    """Raise the columns of one conflict, unless they are no longer those that the page showed."""
    with refusal_as_message(request):
        conflict = conflicts.find(reader=request.user, team=request.team, conflict_id=request.POST.get("conflict", ""))
        require_as_shown(request.POST, conflict.at_stake, "These columns have changed since you opened the page.")
        _report(request, conflicts.apply_to_all(actor=request.user, conflict=conflict))
    return redirect(_address(request, "levels"))


@require_POST
def remove_rule(request: TeamRequest) -> HttpResponse:
    """Remove one of the team's rules about levels."""
    rule = request.POST.get("rule", "")[:18]
    level_rules.remove(actor=request.user, team=request.team, rule_id=int(rule) if rule.isdecimal() else 0)
    messages.success(request, "The rule is removed. Columns keep the levels that they have.")
    return redirect(_address(request, "levels"))


def _report(request: TeamRequest, edited: conflicts.EditedTables) -> None:
    messages.success(request, str(edited))
    for refused in edited.refused:
        messages.error(request, refused)


def _address(request: TeamRequest, page: str) -> str:
    return f"{reverse(f'reviews:{page}')}?team={request.team.slug}"
