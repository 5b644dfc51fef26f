"""The inbox, and the page on which a change is reviewed."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from ingest.problems import Problem, Refusal, refuse
from ingest.schema import LEVELS, Edits
from ingest.types import TYPE_NAMES
from scrydon.accounts.middleware import TeamRequest
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.forms import stale
from scrydon.forms.repeats import when_repeated
from scrydon.governance.levels import MASKED_ROLES
from scrydon.reviews import comments, inbox, texts, together
from scrydon.reviews.diff import Diff, Rank
from scrydon.reviews.forms import AmendForm, TableLevelForm
from scrydon.reviews.paging import paged
from scrydon.tables import deciding, rounds
from scrydon.tables.amendment_effects import AmendmentEffect
from scrydon.tables.figures import written_changes
from scrydon.tables.forms.choices import sized_type
from scrydon.tables.models import Change, Status
from scrydon.tables.reading import ChangeView
from scrydon.tables.views.jobs import shows_progress
from scrydon.uploads.models import Draft

LISTS = {"waiting": inbox.waiting_for, "mine": inbox.submitted_by, "decided": inbox.decided}
PAGE_SIZE = 50
SHOWN_PROBLEMS = 5
TYPES_TO_OFFER = [sized_type(name, {}) for name in TYPE_NAMES]
UNSENT = "comment-"
"""Starts the name of a thread's box. A decision takes the boxes with it, so that nothing typed is lost."""
AMENDING = ("amend", "approve", "request_changes")
"""These take the amending controls with them: a level that the page shows is the level that is approved."""


@require_GET
def listing(request: TeamRequest) -> HttpResponse:
    """List the changes that wait for the person, that they submitted, or that have been decided."""
    tab = request.GET.get("tab", "waiting" if request.role.can_administer else "mine")
    if tab not in LISTS:
        raise Http404
    changes = paged(request, LISTS[tab](request.user).light().select_related("author", "team"), PAGE_SIZE)
    reasons = ChangeView.reasons_of(reader=request.user, changes=list(changes.page))
    confirming = len(together.confirming_suggestions(request.user)) if tab == "waiting" else 0
    context = {"tab": tab, "changes": changes, "reasons": reasons.items(), "confirming": confirming}
    return render(request, "reviews/inbox.html", context)


@require_GET
def review(request: TeamRequest, change_id: UUID) -> HttpResponse:
    """Show a change for review, or while it is being approved, the progress of that."""
    change = _change(request, change_id)
    return redirect(job) if (job := deciding.approval_under_way(change)) else _page(request, change)


@require_POST
@shows_progress
def decide(request: TeamRequest, change_id: UUID) -> HttpResponse:
    """Post the page's comments and amendments, and then carry out the decision of the button that was pressed."""
    change, actor, decision = _change(request, change_id), request.user, request.POST.get("decision")
    unsent = _comment_boxes(request)
    try:
        _post_comments(request, change, unsent)
        note = texts.checked(request.POST.get("note", ""), "note")
        fingerprint = request.POST.get("fingerprint", "")
        edits, level = _amendments(request, change) if decision in AMENDING else ({}, None)
        if (edits or level) and (effect := _unseen_effect(request, change, fingerprint, edits, level)):
            return _page(request, _change(request, change_id), unsent=unsent, effect=effect)
        if edits or level:
            deciding.amend(actor=actor, change=change, fingerprint=fingerprint, edits=edits, level=level)
            fingerprint = change.fingerprint
        if decision == "amend" or (decision in ("request_changes", "reject") and change.status == Status.WAITING):
            require(change.team, actor, Role.ADMIN)
            deciding.require_waiting(change, fingerprint or change.fingerprint)
        if decision == "amend":
            if note:
                comments.add(actor=actor, change=change, text=note)
            amended = "The change is amended, and" if edits or level else "Nothing was altered. The change"
            messages.success(request, f"{amended} still waits for a decision.")
            query, place = request.GET.urlencode(), f"#column-{next(iter(edits))}" if edits else ""
            return redirect(f"{change.get_absolute_url()}?{query}{place}")
        _carry_out(decision, actor, change, fingerprint, note)
    except Refusal as refusal:
        return _page(request, _change(request, change_id), refusal.problems, unsent)
    return redirect("reviews:change", change.pk)


def _carry_out(decision: str | None, actor: User, change: Change, fingerprint: str, note: str) -> None:
    if decision == "approve":
        deciding.approve(actor=actor, change=change, fingerprint=fingerprint, note=note)
    elif decision == "request_changes":
        deciding.request_changes(actor=actor, change=change, note=note)
    elif decision == "reject":
        deciding.reject(actor=actor, change=change, note=note)
    elif decision == "withdraw":
        deciding.withdraw(actor=actor, change=change)
    else:
        raise BadRequest


def _unseen_effect(
    request: TeamRequest, change: Change, fingerprint: str, edits: Edits, level: str | None
) -> AmendmentEffect | None:
    """Return the amendment's effect if it bears on rows or cannot be undone, unless the page has shown just that."""
    effect = deciding.amend(
        actor=request.user, change=change, fingerprint=fingerprint, edits=edits, level=level, dry_run=True
    )
    return effect if effect.needs_a_look and request.POST.get("effect") != stale.fingerprint(effect) else None


def _show_thread(request: TeamRequest, change_id: UUID) -> HttpResponse:
    return _thread_page(request, _change(request, change_id), request.GET.get("column", comments.WHOLE))


@require_http_methods(["GET", "POST"])
@when_repeated(_show_thread)
def thread(request: TeamRequest, change_id: UUID) -> HttpResponse:
    """Show one column's comments and controls, or add a comment.

    They are fetched when asked for, since a change can have thousands of columns.
    """
    change, name = _change(request, change_id), request.GET.get("column", comments.WHOLE)
    if request.method == "POST":
        text = request.POST.get(UNSENT + name, "")
        try:
            comments.add(actor=request.user, change=change, column=name, text=text)
        except Refusal as refusal:
            return _thread_page(request, change, name, text, refusal.problems)
    return _thread_page(request, change, name)


def _thread_page(
    request: TeamRequest, change: Change, name: str, text: str = "", problems: Sequence[Problem] = ()
) -> HttpResponse:
    diff = Diff(ChangeView(reader=request.user, change=change))
    line = diff.lines.get(name)
    if name and line is None:
        raise Http404
    amends = diff.amendable and change.team.grants(request.user, Role.ADMIN)
    context = {
        "change": change,
        "name": name,
        "label": line.label if line else "",
        "comments": diff.threads.get(name),
        "writing": change.status in comments.OPEN,
        "text": text,
        "problems": problems,
        "form": AmendForm(line.column) if amends and line and line.column else None,
    }
    return render(request, "reviews/change/thread.html", context, status=422 if problems else 200)


def _change(request: TeamRequest, change_id: UUID) -> Change:
    changes = Change.objects.visible_to(request.user).select_related("team", "author", "decided_by", "table")
    return get_object_or_404(changes, pk=change_id)


def _comment_boxes(request: TeamRequest) -> dict[str, str]:
    """Return what was typed into the threads' boxes, by column."""
    boxes = {name: text for name, text in request.POST.dict().items() if name.startswith(UNSENT) and text.strip()}
    return {name.removeprefix(UNSENT): text for name, text in boxes.items()}


def _post_comments(request: TeamRequest, change: Change, unsent: dict[str, str]) -> None:
    """Add each comment to its thread, and take it out of `unsent`. After a refusal, the rest are still there."""
    for column in list(unsent):
        comments.add(actor=request.user, change=change, column=column, text=unsent[column])
        del unsent[column]


def _amend_forms(request: TeamRequest, change: Change) -> tuple[dict[str, AmendForm], TableLevelForm]:
    """Return the validated forms of the columns whose controls were open on the page, and that of the table's level."""
    opened = request.POST.getlist("column")
    columns = ChangeView(reader=request.user, change=change).proposed if opened else ()
    forms = {column.name: AmendForm(column, request.POST) for column in columns if column.name in opened}
    level = TableLevelForm(request.POST if "level" in request.POST else None, initial={"level": change.outcome.level})
    for form in (*forms.values(), level):
        form.full_clean()
    return forms, level


def _amendments(request: TeamRequest, change: Change) -> tuple[Edits, str | None]:
    """Return the columns' edits and the table's level, as far as the reviewer changed the page's controls."""
    forms, level = _amend_forms(request, change)
    if forms.keys() != set(request.POST.getlist("column")):
        raise Http404
    refuse([problem for form in (*forms.values(), level) for problem in form.problems])
    edits = {name: form.edit for name, form in forms.items() if form.edit.given()}
    return edits, (level.changes.get("level") or None) if level.is_bound else None


def _entries(request: TeamRequest, change: Change, unsent: dict[str, str]) -> dict[str, object]:
    """Return what a refused reviewer had typed: for the controls if the change still waits, and otherwise as text."""
    forms, level = _amend_forms(request, change)
    listed = {f"Comment on {column or 'the whole change'}": text for column, text in unsent.items()}
    if change.status == Status.WAITING:
        return {"amend_forms": forms, "level_form": level, "unsent": listed}
    for name, form in {**forms, "The table": level}.items():
        if form.is_bound:
            listed |= {f"{name}: {form[field].label}": form[field].value() for field in form.changed_data}
    note = request.POST.get("note", "")
    if change.status in comments.OPEN:
        return {"amend_forms": {}, "unsent": listed, "note_as_comment": note}
    return {"amend_forms": {}, "unsent": listed | ({"Note": note} if note else {})}


def _column_list(request: TeamRequest, diff: Diff, view: ChangeView) -> dict[str, object]:
    """Return the page of columns that the request asks for, with sample rows as `view` shows them."""
    wanted = request.GET.get("find", "").strip()
    lines = [line for line in diff.lines.values() if line.matches(wanted)]
    if not wanted and "all" not in request.GET:
        lines = [line for line in lines if line.rank != Rank.SAME]
    columns = paged(request, lines, PAGE_SIZE, anchor="#columns", path=diff.change.get_absolute_url())
    sampled = diff.sampled(view, list(columns.page))
    return {
        "columns": columns,
        "wanted": wanted,
        "unchanged": 0 if wanted else len(diff.lines) - len(lines),
        "sampled": sampled,
        "rows": list(zip(*([(line.look, value) for value in line.values] for line in sampled), strict=True)),
    }


def _page(
    request: TeamRequest,
    change: Change,
    refused: Sequence[Problem] = (),
    unsent: dict[str, str] | None = None,
    effect: AmendmentEffect | None = None,
) -> HttpResponse:
    if change.status == Status.WAITING:
        deciding.show_as_void_if_outdated(change)
    waits, reviewer = change.status == Status.WAITING, change.team.grants(request.user, Role.ADMIN)
    view_as = request.GET.get("view_as", "") if reviewer else ""
    if view_as not in ("", *MASKED_ROLES):
        raise Http404
    own = Diff(ChangeView(reader=request.user, change=change))
    seen = ChangeView(reader=request.user, change=change, view_as=view_as) if view_as else own.view
    context: dict[str, object] = {
        "change": change,
        "diff": own,
        "waits": waits,
        "reviewer": reviewer,
        "writing": change.status in comments.OPEN,
        "refused": refused,
        "obstacles": list(dict.fromkeys(deciding.obstacles(request.user, change))) if waits and reviewer else (),
        "plan": (plan := own.view.plan()),
        "changed_cells": written_changes(change.outcome.schema.included, plan.sample) if plan else (),
        "drift": own.view.drift(),
        "bad_rows": seen.problems(limit=SHOWN_PROBLEMS) if own.has_bad_rows else (),
        "restored": own.outcome.restored and change.table and change.table.versions.get(number=own.outcome.restored),
        "rounds": rounds.earlier(change),
        "draft": Draft.objects.of(request.user).unfinished().filter(change=change).only("pk").first(),
        "next": None if waits else inbox.waiting_for(request.user).exclude(pk=change.pk).light().first(),
        "view_as": view_as,
        "roles": MASKED_ROLES,
        "levels": LEVELS,
        "types": TYPES_TO_OFFER,
        "effect": effect,
        "effect_shown": stale.fingerprint(effect),
    }
    context |= _column_list(request, own, seen) | _entries(request, change, unsent or {})
    return render(request, "reviews/change.html", context, status=422 if refused or effect else 200)
