"""Bringing a sent file to review. It is checked again, now against the table, and submitted as a change.

If stored rows are in its way, as when the table has some of its keys, it is held until a reviewer chooses a way on.
The sender is told nothing of that.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts import links, mail
from scrydon.accounts.models import Role, User
from scrydon.collecting import following, offers
from scrydon.collecting.held_file import HeldFile
from scrydon.collecting.models import SentFile
from scrydon.jobs import queue
from scrydon.locks import locked
from scrydon.reviews import texts
from scrydon.tables import deciding
from scrydon.tables.models import Status
from scrydon.tables.row_filters import sees_some_rows_only
from scrydon.uploads import checks, confirming, editing
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState

LOOK_AGAIN_AFTER = timedelta(seconds=1)
DECIDED = Problem("not-waiting", "This file is no longer waiting for review, so nothing was changed.")


def lock(sent: SentFile) -> AbstractContextManager[object]:
    """Return the lock under which a sent file is changed. Files share 256 of them, which keeps lock files few."""
    return locked(f"sent-file-{sent.pk.hex[:2]}")


def bring_to_review(*, sent_id: str) -> None:
    """Run the job that takes a sent file one step on: to its table, to a change that waits, or to being held."""
    if not (sent := SentFile.objects.undecided().filter(pk=sent_id).first()):
        return
    with lock(sent):
        if not (draft := Draft.objects.filter(pk=sent.draft_id or sent.pk).first()):
            return
        if draft.table is None:
            _hand_over(sent, draft)
        elif not confirming.recover(draft).waiting:
            _submit_or_hold(sent, draft)


def _hand_over(sent: SentFile, draft: Draft) -> None:
    """Give the draft the link's table, against which it is then checked."""
    with editing.revising(draft.uploader, draft, ["table"]):
        draft.table, draft.load = sent.link.table, replace(draft.load, mode=sent.link.mode)
    queue.enqueue(bring_to_review, sent_id=str(sent.pk))


def _submit_or_hold(sent: SentFile, draft: Draft) -> None:
    if draft.change and draft.change.status in following.DECISIONS:  # It was decided before it could be noted here.
        following.close(sent, Status(draft.change.status), draft.change.note)
        return
    checks.ensure_check(draft)
    if (state := DraftState.of(draft)).working and not state.all_rows_checked:
        queue.enqueue(bring_to_review, not_before=timezone.now() + LOOK_AGAIN_AFTER, sent_id=str(sent.pk))
        return
    try:
        change = confirming.confirm(actor=draft.uploader, draft=draft)
    except Refusal:  # The reviewer's page finds the reasons in the draft.
        _hold(sent)
    else:
        SentFile.objects.filter(pk=sent.pk).update(change=change, is_held=False)


@transaction.atomic
def _hold(sent: SentFile) -> None:
    """List the file among those that wait for a choice, and email the reviewers unless it is there already."""
    if SentFile.objects.filter(pk=sent.pk, is_held=False).update(is_held=True):
        table = sent.link.table
        mail.send(
            to=[each.email for each in table.team.members(Role.ADMIN) if not sees_some_rows_only(each, table)],
            subject=f"Please review {table}",
            body=f"{sent.link} sent a file for {table} in {table.team}. It cannot be loaded as it is, and waits for"
            f" a reviewer's choice.\n\n{links.absolute('collecting:review', sent.pk)}\n",
        )


def choose(*, actor: User, sent: SentFile, token: str) -> None:
    """Take the way on that has this token. The file is checked again, and still needs approval."""
    with _deciding(actor, sent) as draft:
        held = HeldFile(sent, draft, actor)
        offers.take(draft, held.offers, token)
        editing.check_again(actor=draft.uploader, draft=draft)
        ways_on = {each.token: each.label for each in (*held.ways_on, *held.other_ways)}
        _record("link.file_edited", actor, sent, chose=ways_on.get(token, "An answer"))  # An answer quotes a cell.
        SentFile.objects.filter(pk=sent.pk).update(is_held=True)  # This reviewer knows of it.
        queue.enqueue(bring_to_review, sent_id=str(sent.pk))


def turn_down(*, actor: User, sent: SentFile, outcome: Status, note: str) -> None:
    """Send the file back or reject it. The sender reads the note."""
    note = texts.checked(note, "note")
    with _deciding(actor, sent) as draft:
        if draft.change and draft.waiting:
            decide = deciding.reject if outcome == Status.REJECTED else deciding.request_changes
            decide(actor=actor, change=draft.change, note=note)
            return
        with transaction.atomic():
            _record(f"link.file_{outcome}", actor, sent)
            following.close(sent, outcome, note)


@contextmanager
def _deciding(actor: User, sent: SentFile) -> Iterator[Draft]:
    if not SentFile.objects.reviewable_by(actor).filter(pk=sent.pk).exists():
        raise PermissionDenied("This needs the admin role in the team.")
    with lock(sent):
        sent.refresh_from_db()
        if sent.outcome or not sent.draft:
            raise Refusal(DECIDED)
        yield sent.draft


def _record(action: str, actor: User, sent: SentFile, **details: str) -> None:
    link, details["file_name"] = sent.link, sent.file_name
    audit.record(action=action, actor=actor, team=link.table.team, subject=link.table, link=str(link), **details)
