"""A draft ends as a change to a table, or is discarded."""

from django.db import transaction

from ingest.problems import Refusal
from scrydon import audit
from scrydon.accounts.models import User
from scrydon.tables import changes, deciding, loading
from scrydon.tables.models import Change
from scrydon.uploads import cleaning
from scrydon.uploads.access import require_uploader
from scrydon.uploads.models import Draft
from scrydon.uploads.shown import Shown
from scrydon.uploads.standing import Standing


def confirm(*, actor: User, draft: Draft, shown: Shown | None = None) -> Change:
    """Loads the draft or submits it for review; a second call gives the same change.

    With `shown`, it is refused unless it is still what the person was looking at.
    """
    require_uploader(actor, draft)
    if draft.change and (draft.landed or draft.waiting):
        return draft.change
    key = _key(draft)
    try:
        change = _submit(actor, draft, shown or Shown(), key)
    except Refusal:
        # The first half of a double click may have got there first, and taken the table's name.
        if not (earlier := changes.submitted(actor=actor, team=draft.team, key=key)):
            raise
        change = earlier
    _link(draft, change)
    return change


def recover(draft: Draft) -> Draft:
    """The server may have died after the draft was submitted, and before the draft itself was told."""
    if change := changes.submitted(actor=draft.uploader, team=draft.team, key=_key(draft)):
        _link(draft, change)
    return draft


def discard(*, actor: User, draft: Draft) -> None:
    require_uploader(actor, draft)
    if draft.change and draft.waiting:
        deciding.withdraw(actor=actor, change=draft.change)
    audit.record(action="upload.discarded", actor=actor, team=draft.team, subject=draft)
    cleaning.remove(draft)


def _key(draft: Draft) -> str:
    return f"draft {draft.pk}, revision {draft.revision}, after {draft.change_id}"


@transaction.atomic
def _link(draft: Draft, change: Change) -> None:
    draft.change = change
    Draft.objects.filter(pk=draft.pk).update(change=change)
    if draft.landed:
        cleaning.empty(draft)


def _submit(actor: User, draft: Draft, shown: Shown, key: str) -> Change:
    standing = Standing.of(draft)
    shown.require_current(standing)
    check = standing.check
    assert check is not None  # A draft without a finished check has an obstacle.
    return loading.submit_load(
        actor=actor,
        team=draft.team,
        table=draft.table,
        load=draft.load,
        checked=standing.checked,
        folder=check.folder,
        key=key,
        after=draft.change,
    )
