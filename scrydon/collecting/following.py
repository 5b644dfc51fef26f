"""What becomes of a sent file when its change is submitted or decided, its table is purged, or its time is up."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from scrydon.collecting.models import SentFile, UploadLink
from scrydon.jobs import queue
from scrydon.tables.models import Change, Status, Table
from scrydon.uploads import cleaning
from scrydon.uploads.models import Draft

DECISIONS = (Status.APPLIED, Status.RETURNED, Status.REJECTED)
UNSENT_FILES_LAST = timedelta(days=3)
RATE_PERIOD = timedelta(days=1)
"""The files of a link are counted over this time, so even a discarded one is remembered for as long."""


def after_submission(*, change: Change, **signal: object) -> None:
    """Count a sent file as proposed by the link's maker. Under four eyes they could else approve their own file."""
    if change.author and change.author.is_sender:
        change.proposer = UploadLink.objects.get(sender=change.author).made_by
        change.save(update_fields=["proposer"])


def after_decision(*, change: Change, **signal: object) -> None:
    """Pass a reviewer's decision on to the sender. A void change is submitted again, and the sender is not told."""
    if not (change.author and change.author.is_sender):
        return
    from scrydon.collecting import reviewing  # It brings Polars, and this module is loaded with Django.

    for sent in SentFile.objects.undecided().filter(draft__change=change):
        if change.status in DECISIONS:
            close(sent, Status(change.status), change.note)
        elif change.status == Status.VOID:
            queue.enqueue(reviewing.bring_to_review, sent_id=str(sent.pk))


def close(sent: SentFile, outcome: Status, reply: str) -> None:
    """Note a reviewer's decision, and delete the file. The note on an approval is for the team alone."""
    reply = "" if outcome == Status.APPLIED else reply
    SentFile.objects.filter(pk=sent.pk).update(outcome=outcome, reply=reply, is_held=False)
    remove_drafts([sent])


def before_purge(*, table: Table, erase_drafts: bool, **signal: object) -> None:
    """Erase the files that were not submitted, and the notes, which may quote a cell.

    A file that waits for review is a draft like any other, and stays unless the purge erases drafts.
    """
    files = SentFile.objects.filter(link__table=table)
    remove_drafts(files if erase_drafts else files.unsent())
    files.update(note="", reply="")


def sweep() -> None:
    """Delete the files that their senders left, or whose link has expired. Those that wait for review stay."""
    now = timezone.now()
    left = Q(draft__updated_at__lt=now - UNSENT_FILES_LAST) | Q(link__expires_at__lt=now)
    remove_drafts(SentFile.objects.unsent().filter(left))
    SentFile.objects.unsent().filter(draft=None, created_at__lt=now - RATE_PERIOD).delete()
    # Or they would be swept away as abandoned drafts.
    Draft.objects.filter(pk__in=SentFile.objects.undecided().values("draft")).update(updated_at=now)


def remove_drafts(files: Iterable[SentFile]) -> None:
    """Delete what was uploaded as these files, and all that was found in it."""
    for draft in Draft.objects.filter(pk__in=[each.draft_id for each in files if each.draft_id]).only("pk"):
        cleaning.remove(draft)
