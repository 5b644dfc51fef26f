"""Loading a draft when the person confirms it, or discarding it. It is refused if it has changed since they saw it."""

from dataclasses import dataclass

from django.db import transaction

from ingest.problems import Problem, Refusal, refuse
from ingest.recipe import Choices
from ingest.schema import NO_EDIT
from scrydon import audit
from scrydon.accounts.models import User
from scrydon.tables import changes, deciding, loading
from scrydon.tables.models import Change
from scrydon.tables.records import digest
from scrydon.uploads import cleaning, tabs
from scrydon.uploads.access import require_no_job, require_uploader
from scrydon.uploads.checks import ensure_check
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState

MARK_LENGTH = 12

EDITED_ELSEWHERE = Problem(
    "draft-changed",
    "This draft was edited elsewhere, perhaps in another tab, so nothing was written.",
    "Look at what was changed, then try again.",
)
TABLE_CHANGED = Problem(
    "draft-changed",
    "The table has changed since this plan was shown, so nothing was written.",
    "Look at the new plan, then try again.",
)
FIGURES_CHANGED = Problem(
    "draft-changed",
    "The draft or its table changed after these figures were shown, so nothing was written.",
    "Look at the new figures, then try again.",
)
FIGURES_NOT_SHOWN = Problem(
    "draft-changed",
    "The rows were still being checked when you pressed the button, so nothing was written.",
    "Look at the new figures, then try again.",
)


@dataclass(frozen=True, kw_only=True)
class ShownDraft:
    """What a person was looking at when they confirmed a draft. A field that is None is not compared."""

    revision: int | None = None
    """The draft's revision, for the API. A page says what it has seen through `tabs`."""
    table_version: str | None = None
    """The table's version, as the function `table_version` gives it."""
    check: str | None = None
    """The id of the finished check, or empty text if there was none."""
    figures: frozenset[str] | None = None
    """The hashes that the function `figures` gave. With these, a later check will do if it has nothing new."""

    def require_current(self, state: DraftState) -> None:
        """Raise a Refusal if the draft cannot be confirmed as it was shown, with the first reason that applies."""
        is_same_check = self.check is None or (state.check is not None and self.check == str(state.check.pk))
        if self.revision not in (None, state.draft.revision) or tabs.unseen_changes(state.draft):
            raise Refusal(EDITED_ELSEWHERE)
        if self._table_has_changed(state):
            raise Refusal(TABLE_CHANGED)
        if self.check and not is_same_check and self.figures is None:
            raise Refusal(FIGURES_CHANGED)
        refuse(state.obstacles)
        if not is_same_check and not figures(state) <= (self.figures or frozenset()):
            raise Refusal(FIGURES_CHANGED if self.check or self.figures else FIGURES_NOT_SHOWN)

    def _table_has_changed(self, state: DraftState) -> bool:
        """Tell whether the table that was shown has a new version or policy. To choose another table is an edit."""
        table, shown = state.draft.table, self.table_version or ""
        return table is not None and shown.startswith(str(table.pk)) and shown != table_version(state)


def table_version(state: DraftState) -> str:
    """Return the id of the draft's table and a hash of all in it that a plan rests on, or empty text for a new one."""
    table = state.draft.table
    return f"{table.pk} {loading.inputs_hash(table, Choices())}" if table else ""


def figures(state: DraftState) -> frozenset[str]:
    """Return a short hash of each result of the finished check that a person must have seen before the rows are loaded.

    One stands for the settings, the counts of rows and the plan. There is another for each column whose type is
    neither the preview's nor the person's own choice.
    """
    load, findings = state.draft.load, state.findings
    plan, drift = state.proposal.plan, state.proposal.drift
    set_aside = findings.bad_rows if load.bad_rows == "skip" else 0
    planned = plan and (plan.mode, plan.inserted, plan.changed, plan.removed)
    results: list[object] = [(load.options, table_version(state), set_aside, planned, drift and drift.key_change)]
    for column in findings.schema.included:
        previewed = state.previewed.get(column.key)
        if not load.edits.get(column.key, NO_EDIT).type and (previewed is None or previewed.type != column.type):
            results.append((column.key, column.type))
    return frozenset(digest(result)[:MARK_LENGTH] for result in results)


def confirm(*, actor: User, draft: Draft, shown: ShownDraft | None = None) -> Change:
    """Load the draft or submit it for review. A second call returns the same change.

    With `shown`, it is refused unless it is still what the person was looking at.
    """
    require_uploader(actor, draft)
    if draft.change and (draft.landed or draft.waiting):
        return draft.change
    key = draft.change_key
    try:
        change = _submit(actor, draft, shown or ShownDraft(), key)
    except Refusal:
        # The first half of a double click may have got there first, and taken the table's name.
        if not (earlier := changes.submitted(actor=actor, team=draft.team, key=key)):
            raise
        change = earlier
    _link(draft, change)
    return change


def with_lost_change(draft: Draft) -> Draft:
    """Return the draft with its change, in case the server died after submitting it and before noting that."""
    draft.change = changes.submitted(actor=draft.uploader, team=draft.team, key=draft.change_key) or draft.change
    return draft


def recover(draft: Draft) -> Draft:
    """Save what `with_lost_change` finds, and return the draft."""
    noted = draft.change_id
    if with_lost_change(draft).change and draft.change and draft.change_id != noted:
        _link(draft, draft.change)
    return draft


def discard(*, actor: User, draft: Draft) -> None:
    """Delete a draft and its files, and withdraw its change from review."""
    require_uploader(actor, draft)
    require_no_job(draft)
    if draft.change and draft.waiting:
        deciding.withdraw(actor=actor, change=draft.change)
    audit.record(action="upload.discarded", actor=actor, team=draft.team, subject=draft)
    cleaning.remove(draft)


@transaction.atomic
def _link(draft: Draft, change: Change) -> None:
    draft.change = change
    Draft.objects.filter(pk=draft.pk).update(change=change)
    if draft.landed:
        cleaning.empty(draft)


def _submit(actor: User, draft: Draft, shown: ShownDraft, key: str) -> Change:
    ensure_check(draft)
    state = DraftState.of(draft)
    shown.require_current(state)
    check = state.check
    assert check is not None  # A draft without a finished check has an obstacle.
    return loading.submit_load(
        actor=actor,
        team=draft.team,
        table=draft.table,
        load=draft.load,
        checked=state.checked,
        folder=check.folder,
        key=key,
        after=draft.change,
    )
