"""What a sender does with a file: upload it, say how it is to be read, mend it, and submit it.

Their draft has no table until they have submitted it, and from then on they never see it again.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from django.db import transaction
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from ingest.fixes import Fix
from ingest.formats.unpacking import unpack
from ingest.limits import Limit
from ingest.options import Options
from ingest.problems import Problem, Refusal, counted, refuse
from ingest.schema import Edit
from scrydon import audit
from scrydon.collecting import blank_table, following, offers, reviewing
from scrydon.collecting.models import SentFile, UploadLink
from scrydon.collecting.own_file import OwnFile
from scrydon.jobs import queue
from scrydon.uploads import editing, fixing, staging
from scrydon.uploads.models import Draft
from scrydon.uploads.page.fixes import FixList
from scrydon.uploads.page.tokens import token_of

FILE_SIZE = Limit("SCRYDON_MAX_LINK_FILE_BYTES", 100 * 1024**2, "A file that is sent through a link", "bytes")
FILES_A_DAY = Limit("SCRYDON_MAX_LINK_FILES_A_DAY", 20, "A link's use in one day", "files")
MOST_EDITS = 200
"""Each edit may have every row checked again."""
UNPACKED_TIMES = 10
"""A compressed file may unpack to so many times the limit on its size."""
FIRST_SETTINGS = Options(short_rows="bad")
"""Filled up unseen, a short row could put a sensitive value into a column that is not masked."""
NOT_KEPT = Problem("draft-discarded", "This file has been sent or discarded, so nothing was changed.")


def start(*, link: UploadLink, browser: str, file: staging.Announced) -> SentFile:
    """Make room for a file that is about to arrive, or raise a Refusal if the link does not take it."""
    if not file.size:
        raise Refusal(Problem("no-file", "This file is empty.", "Choose another."))
    if file.size > FILE_SIZE.value:
        raise Refusal(_too_large(f"This file has {filesizeformat(file.size)}", FILE_SIZE.value))
    with transaction.atomic():
        UploadLink.objects.select_for_update().get(pk=link.pk)  # Two uploads at once must not both take the last turn.
        if link.files.filter(created_at__gt=timezone.now() - following.RATE_PERIOD).count() >= FILES_A_DAY.value:
            message = f"This link takes at most {counted(FILES_A_DAY.value, 'file')} in 24 hours."
            raise Refusal(Problem("too-many-files", message, "Try again tomorrow, or ask for another link."))
        sent = link.files.create(browser=browser, file_name=file.mark[0])
    sent.draft = draft = staging.start(actor=link.actor, team=link.table.team, files=[file])
    draft.load = replace(draft.load, blank_table=blank_table.of_link(link), options=FIRST_SETTINGS)
    with transaction.atomic():
        draft.save(update_fields=["load_json"])
        sent.save(update_fields=["draft"])
    return sent


def require_small_when_unpacked(sent: SentFile, draft: Draft) -> None:
    """Delete a file that has arrived and raise a Refusal, if it is compressed and holds too much."""
    most, size = FILE_SIZE.value * UNPACKED_TIMES, 0
    with suppress(Refusal), unpack(draft.input_files[0]).open() as stream:  # Its page says why it cannot be read.
        stream.skip(most + 1)
        size = stream.tell()
    if size > most:
        following.remove_drafts([sent])
        raise Refusal(_too_large("Unpacked, this file is too large", most))


def _too_large(fact: str, most: int) -> Problem:
    message = f"{fact}, and the link takes at most {filesizeformat(most)}."
    return Problem("past-a-limit", message, "Split it into several files.")


def answer(*, sent: SentFile, token: str) -> None:
    """Answer a question, or choose a sheet, with the button that has this token."""
    with _editing(sent) as own:
        offers.take(own.draft, own.offers, token)


def forget_answers(*, sent: SentFile) -> None:
    """Take back every answer, so that the questions are asked again. The sheet and the matched columns stay."""
    with _editing(sent) as own, editing.revising(sent.link.actor, draft := own.draft, ["answers"]):
        edits = {key: Edit(name=edit.name, include=edit.include) for key, edit in draft.load.edits.items()}
        options = replace(FIRST_SETTINGS, sheet=draft.load.options.sheet)
        draft.load = replace(draft.load, options=options, edits={k: edit for k, edit in edits.items() if edit.given()})


def match_columns(*, sent: SentFile, tokens: Mapping[str, str]) -> None:
    """Say which of the file's columns holds each column that is asked for. `tokens` names them, by physical name."""
    with _editing(sent) as own:
        keys = own.column_choices
        if not (tokens.keys() <= {each.name for each in own.wanted.columns} and set(tokens.values()) <= keys.keys()):
            raise Refusal(offers.NOT_ON_OFFER)
        names = {keys[token]: name for name, token in tokens.items()}
        if len(names) < len(tokens):
            message = "One of your file's columns is chosen twice."
            raise Refusal(Problem("wrong-mapping", message, "Choose each at most once."))
        edits = {c.key: Edit(name=names[c.key]) if c.key in names else Edit(include=False) for c in own.columns}
        editing.edit_columns(actor=sent.link.actor, draft=own.draft, edits=edits, reset=("name", "include"))


def mend(*, sent: SentFile, fixes: Sequence[Fix], all_alike: bool) -> None:
    """Type over faulty cells, and leave rows out."""
    with _editing(sent) as own:
        fixing.add_fixes(actor=sent.link.actor, draft=own.draft, fixes=fixes, all_alike=all_alike)


def undo_fix(*, sent: SentFile, fix: Fix) -> None:
    """Take back a fix, and those that do the same to other cells."""
    with _editing(sent) as own:
        fixing.remove_fixes(actor=sent.link.actor, draft=own.draft, fixes=FixList.same_as(fix, own.draft))


def check_again(*, sent: SentFile) -> None:
    """Repeat a check that failed through no fault of the file."""
    with _editing(sent) as own:
        editing.choose(actor=sent.link.actor, draft=own.draft, choices={})  # It counts among the edits.
        editing.check_again(actor=sent.link.actor, draft=own.draft)


def discard(*, sent: SentFile) -> None:
    """Delete a file that has not been submitted."""
    with _holding(sent) as draft:
        audit.record(action="upload.discarded", actor=sent.link.actor, team=draft.team, subject=draft)
        following.remove_drafts([sent])


def submit(*, sent: SentFile, revision: int, name: str, email: str, note: str) -> None:
    """Hand the file to the team, as it was at this revision. Only a worker then compares it with the table."""
    with _holding(sent) as draft, transaction.atomic():
        if draft.revision != revision:
            message = "The file was changed in another tab after this page was shown, so it was not sent."
            raise Refusal(Problem("draft-changed", message, "Look at it again, then send it."))
        own = OwnFile(draft)
        refuse(own.obstacles)
        sent.sent_at, sent.name, sent.email, sent.note = timezone.now(), name, email, note
        sent.left_out_columns = len(own.unmatched)
        sent.matched = {each.wanted.name: token_of(each.key) for each in own.matches if each.key}
        sent.save()
        draft.load = replace(draft.load, edits=own.settled_edits())
        draft.save(update_fields=["load_json", "updated_at"])
        link = sent.link
        details = {"link": str(link), "file_name": sent.file_name}
        audit.record(action="link.file_sent", actor=link.actor, team=draft.team, subject=link.table, **details)
        queue.enqueue(reviewing.bring_to_review, sent_id=str(sent.pk))


@contextmanager
def _holding(sent: SentFile) -> Iterator[Draft]:
    """Give the draft of a file that has not been submitted, and keep other requests from submitting it meanwhile."""
    with reviewing.lock(sent):
        sent.refresh_from_db()
        if sent.sent_at or not sent.draft:
            raise Refusal(NOT_KEPT)
        yield sent.draft


@contextmanager
def _editing(sent: SentFile) -> Iterator[OwnFile]:
    with _holding(sent) as draft:
        if draft.revision >= MOST_EDITS:
            message = f"This file has been changed here {MOST_EDITS} times, which is the limit."
            raise Refusal(Problem("past-a-limit", message, "Mend the file itself, and upload it again."))
        yield OwnFile(draft)
