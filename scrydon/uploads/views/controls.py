"""What the confirmation page's controls post. Each answer is the page as it then stands."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.core.files.uploadedfile import UploadedFile
from django.forms import Field
from django.http import HttpResponse
from django.views.decorators.http import require_POST

from ingest.options import SELECTIONS
from ingest.problems import Problem, Refusal
from ingest.schema import Edit
from scrydon.accounts.middleware import TeamRequest
from scrydon.governance.levels import MASKED_ROLES
from scrydon.tables import names
from scrydon.tables.forms.declaring import LARGEST_DOCUMENT
from scrydon.tables.forms.rules import WARN_FIELDS, with_warnings
from scrydon.tables.views.jobs import shows_progress
from scrydon.uploads import confirming, editing, forms, tabs
from scrydon.uploads.confirming import ShownDraft
from scrydon.uploads.models import Draft
from scrydon.uploads.page import ConfirmationPage
from scrydon.uploads.page.rules import ColumnRules
from scrydon.uploads.records import Mistake
from scrydon.uploads.state import DraftState
from scrydon.uploads.views.draft import go_to, own_draft, show

Action = Callable[[TeamRequest, Draft], HttpResponse | None]
STALE_EDIT_HEADER = "Draft-Stale-Edit"
"""Why an edit was not saved, and what its tab must say that it has seen in order to save it all the same."""


def control(action: Action) -> Callable[..., HttpResponse]:
    """Make a view of an action on a draft. Unless the action answers, the answer is the page, with any refusal."""

    @require_POST
    @wraps(action)
    def view(request: TeamRequest, draft_id: UUID) -> HttpResponse:
        draft = own_draft(request, draft_id)
        try:
            return action(request, draft) or show(request, draft, refused=())
        except Refusal as refusal:
            return show(request, own_draft(request, draft_id), refusal.problems)
        except tabs.StaleEdit as stale:
            stored = own_draft(request, draft_id)
            response = show(request, stored, refused=())
            response[STALE_EDIT_HEADER] = json.dumps({"message": str(stale), "seen": tabs.seen_mark(stored)})
            return response

    return view


@control
def settings(request: TeamRequest, draft: Draft) -> None:
    """Change how the file is read, or apply an uploaded schema document."""
    if isinstance(schema := request.FILES.get("schema"), UploadedFile):
        if (schema.size or 0) > LARGEST_DOCUMENT:
            raise Refusal(
                Problem("not-a-schema", "This file is too large to be a schema.", "Choose a YAML or JSON one.")
            )
        editing.declare(actor=request.user, draft=draft, text=schema.read())
        return
    try:
        options = forms.cleaned(request.POST.dict(), forms.OPTIONS)
        if draft.load.options.expand and _selects_other_rows(draft, options):
            options.setdefault("expand", ())  # The expanded columns were those of the rows that are no longer read.
        editing.set_options(actor=request.user, draft=draft, options=options)
    except Refusal as refusal:
        _keep_on_page(request, draft, forms.OPTIONS, refusal.problems[0])


@control
def columns(request: TeamRequest, draft: Draft) -> None:
    """Edit the columns that `keys` names."""
    posted, state = request.POST.dict(), DraftState.of(draft)
    keys = ConfirmationPage(state, request.GET).keys(" ".join(request.POST.getlist("keys")))
    if not keys:
        raise Refusal(
            Problem("unknown-column", "The file, as it is now read, has no such column, so the edit was not made.")
        )
    try:
        edit, reset = _edit(posted)
    except Refusal as refusal:
        if len(keys) > 1 or "edit" in posted:
            raise
        _keep_on_page(request, draft, forms.COLUMN, replace(refusal.problems[0], column=keys[0]))
        return
    edits = {key: _keeping_other_masks(state, key, edit, posted) | _warning_edit(state, key, posted) for key in keys}
    editing.edit_columns(actor=request.user, draft=draft, edits=edits, reset=reset)
    if "edit_setting_aside" in posted:
        editing.choose(actor=request.user, draft=draft, choices={"bad_rows": "skip"})


@control
def choices(request: TeamRequest, draft: Draft) -> None:
    """Change what concerns the whole load, such as its table, name or mode, or check the rows again."""
    if "check_again" in request.POST:
        editing.check_again(actor=request.user, draft=draft)
    elif (name := request.POST.get("table")) is not None:
        editing.set_target_table(actor=request.user, draft=draft, table=names.get(draft.team, name) if name else None)
    else:
        editing.choose(actor=request.user, draft=draft, choices=forms.load_choices(request.POST.dict()))


@shows_progress
@control
def confirm(request: TeamRequest, draft: Draft) -> HttpResponse:
    """Load the draft. If only the running check is in the way, answer 202, and the page asks again when it ends."""
    try:
        return go_to(request, confirming.confirm(actor=request.user, draft=draft, shown=_shown(request.POST.dict())))
    except Refusal as refusal:
        if not draft.preview or any(problem.code != "not-checked-yet" for problem in refusal.problems):
            raise
    response = show(request, draft, refused=())
    response.status_code = HTTPStatus.ACCEPTED
    return response


def _shown(posted: Mapping[str, str]) -> ShownDraft:
    """Return what the person was looking at when they pressed the button."""
    return ShownDraft(
        table_version=posted.get("table_version"),
        check=posted.get("check", ""),
        figures=frozenset(posted["figures"].split()) if "figures" in posted else None,
    )


def _edit(posted: Mapping[str, str]) -> tuple[Edit, Sequence[str]]:
    """Return the posted edit, and the names of the fields that go back to automatic."""
    if offered := posted.get("edit") or posted.get("edit_setting_aside"):
        return forms.offered_edit(offered), ()
    if reset := posted.get("reset"):
        return Edit(), [name for name in forms.EDIT_FIELDS if reset in (name, "all")]
    return forms.column_edit(posted)


def _selects_other_rows(draft: Draft, options: Mapping[str, Any]) -> bool:
    """Tell whether these settings read other rows from the file, as another row tag does."""
    in_force = draft.preview.findings.options if draft.preview else draft.load.options
    return any(options[name] != getattr(in_force, name) for name in ("format", *SELECTIONS) if name in options)


def _keeping_other_masks(state: DraftState, key: str, edit: Edit, posted: Mapping[str, str]) -> Edit:
    """Return the edit with the masks of the other roles added, since a control posts only its own role's."""
    if edit.masks is None:
        return edit
    now = next((column.masks for column in state.proposal.schema.columns if column.key == key), {})
    untouched = {role: now[role] for role in MASKED_ROLES if role in now and f"mask_{role}" not in posted}
    return replace(edit, masks=untouched | edit.masks)


def _warning_edit(state: DraftState, key: str, posted: Mapping[str, str]) -> Edit:
    """Return the edit of a switch that makes one rule only warn. It keeps what the column's other rules do."""
    switched = {rule: posted[name] == "true" for name, rule in WARN_FIELDS.items() if name in posted}
    column = next((each for each in state.proposal.schema.columns if each.key == key), None) if switched else None
    return Edit(warn=with_warnings(ColumnRules(state, column).warn, switched)) if column else Edit()


def _keep_on_page(request: TeamRequest, draft: Draft, controls: Mapping[str, Field], problem: Problem) -> None:
    """Store wrong entries with the draft, so that they stay on the page until they are put right."""
    entries = {name: text[: forms.LONGEST_TEXT] for name, text in request.POST.dict().items() if name in controls}
    editing.note_mistake(actor=request.user, draft=draft, mistake=Mistake(entries, problem))
