"""Receiving a draft's files. They arrive in pieces, and an interrupted upload can go on from any byte."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol
from uuid import UUID

from django.db import transaction
from django.db.models import F, QuerySet, Sum

from ingest import disk, limits
from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.locks import locked
from scrydon.tables.lifecycle import require_not_archived
from scrydon.tables.loading import Load
from scrydon.tables.models import Table
from scrydon.tables.names import free_name
from scrydon.uploads import cleaning, head_start, matching_tables
from scrydon.uploads.access import require_uploader
from scrydon.uploads.checks import ensure_check
from scrydon.uploads.models import LONGEST_FILE_NAME, Draft, StagedFile

STAGED = limits.Limit("SCRYDON_MAX_STAGED_BYTES", 50 * limits.GB, "The total size of your drafts", "bytes")
FILES = limits.Limit("SCRYDON_MAX_FILES", 500, "The number of files", "files")
PIECE_BYTES = 8 * 1024 * 1024
FILE_LOCKS = 1000
"""Files share this many locks, by their ids, so that the lock files stay few."""
LARGEST_NUMBER = 2**63 - 1
ANOTHER_FILE = Problem(
    "another-file",
    "This is not the file that was being uploaded, or it has changed since.",
    "Choose the same file, or discard the draft and begin again.",
)
SENT_ELSEWHERE = Problem("sent-elsewhere", "This upload is going on in another tab.", "Let it finish there.")


class Readable(Protocol):
    """Anything from which bytes can be read, such as a request."""

    def read(self, size: int, /) -> bytes:
        """Return at most `size` bytes, or none at the end."""


class Excerpt:
    """The bytes of a stream from `start` up to `stop`. The others are read and dropped."""

    def __init__(self, stream: Readable, start: int, stop: int) -> None:
        self._stream, self._start, self._stop, self._position = stream, start, stop, 0

    def read(self, size: int, /) -> bytes:
        """Return at most `size` bytes, or none at the end."""
        while piece := self._stream.read(size):
            first, self._position = self._position, self._position + len(piece)
            if wanted := piece[max(self._start - first, 0) : max(self._stop - first, 0)]:
                return wanted
        return b""


@dataclass(frozen=True)
class Announced:
    """A file that is about to be sent."""

    name: str
    size: int
    modified: int = 0

    def __post_init__(self) -> None:
        if self.size < 0 or abs(self.modified) > LARGEST_NUMBER:
            raise Refusal(Problem("wrong-announcement", "A file's size or date is out of range."))

    @property
    def mark(self) -> tuple[str, int, int]:
        """Return the name, size and date by which the file is recognised. A long name keeps its end."""
        name = "".join(filter(str.isprintable, self.name))[-LONGEST_FILE_NAME:].strip() or "file"
        return name, self.size, self.modified


@dataclass(frozen=True)
class Beginning:
    """The checksum of a file's first `length` bytes, as its sender has them."""

    length: int
    crc32: int


def start(
    *, actor: User, team: Team, files: Sequence[Announced], table: Table | None = None, as_usual: bool = False
) -> Draft:
    """Make a draft for a new table, or for more rows in `table`. Several files make one table.

    `as_usual` is for a person, who sees the plan first: table and mode follow the earlier files of the series.
    """
    draft = announce(actor=actor, team=team, files=files, table=table, as_usual=as_usual)
    try:
        for file in draft.files:
            disk.write_at(file.path, 0, b"")
    except Exception:
        draft.delete()  # The sender never learns its address, and begins another when the storage is back.
        raise
    ensure_check(draft)
    return draft


def announce(
    *,
    actor: User,
    team: Team,
    files: Sequence[Announced],
    table: Table | None = None,
    as_usual: bool = False,
    successor_of: Draft | None = None,
) -> Draft:
    """Enter a draft and its files in the catalog, within the limits. Its files have no bytes yet.

    `successor_of` is a loaded draft whose kept file this one takes over, and which therefore does not count twice.
    """
    team = table.team if table else team
    require(team, actor, Role.ANALYST)
    if table:
        require_not_archived(table)
    if not files:
        raise Refusal(Problem("no-file", "No file was given.", "Choose one."))
    FILES.enforce(len(files))
    limits.FILE_SIZE.enforce(max(file.size for file in files))
    marks = [file.mark for file in files]
    first = marks[0][0]
    draft = Draft(team=team, uploader=actor, table=table)
    draft.title = first if len(files) == 1 else f"{first} and {len(files) - 1:,} more"
    draft.load = Load(name=free_name(team, first), file_name=", ".join(name for name, *_ in marks))
    if as_usual and table:
        draft.load = replace(draft.load, mode=matching_tables.usual_mode(table))
    elif as_usual:
        draft.similar_tables = [
            str(each.pk) for each in matching_tables.by_file_name(actor, team, draft.load.file_name)
        ]
    with transaction.atomic():
        User.objects.select_for_update().get(pk=actor.pk)  # Two uploads at once must not both take the last room.
        _make_room(actor, sum(file.size for file in files), successor_of)
        draft.save()
        StagedFile.objects.bulk_create(
            StagedFile(draft=draft, position=position, name=name, size=size, modified=modified)
            for position, (name, size, modified) in enumerate(marks)
        )
        audit.record(action="upload.started", actor=actor, team=team, subject=draft, bytes=draft.size)
    return draft


def _make_room(actor: User, size: int, successor_of: Draft | None) -> None:
    """Raise a Refusal unless the person has room for so many more bytes. Files kept after a load give way."""
    drafts = Draft.objects.filter(uploader=actor).exclude(pk__in=[successor_of.pk] if successor_of else [])

    def total(some: QuerySet[Draft]) -> int:
        staged: int = StagedFile.objects.filter(draft__in=some).aggregate(total=Sum("size", default=0))["total"]
        return staged + size

    STAGED.enforce(total(drafts.unfinished()))
    if total(drafts) > STAGED.value:
        for draft in drafts.loaded_with_file().light():
            cleaning.drop_file(draft)


def start_with(
    *, actor: User, team: Team, name: str, content: bytes, table: Table | None = None, as_usual: bool = False
) -> Draft:
    """Make a draft of one file whose whole content is at hand. The other arguments are those of `start`."""
    draft = start(actor=actor, team=team, files=[Announced(name, len(content))], table=table, as_usual=as_usual)
    receive(actor=actor, file=draft.files[0], offset=0, stream=io.BytesIO(content))
    return draft


def interrupted(*, actor: User, team: Team, files: Sequence[Announced], table: Table | None = None) -> list[Draft]:
    """Return the person's unfinished uploads of files with these names, sizes and dates, the latest first."""
    drafts = Draft.objects.of(actor).filter(team=table.team if table else team, staged__received__lt=F("staged__size"))
    drafts = drafts.filter(table=table) if table else drafts
    return [draft for draft in drafts.light().distinct() if _has_marks_of(draft, files)]


def resume(*, actor: User, draft_id: UUID, files: Sequence[Announced], beginnings: Sequence[Beginning]) -> Draft:
    """Hand an upload over to a new sender, who goes on from `received` with each file's next `attempt`.

    Two files can share name, size and date, and must never be spliced. So the sender shows that its files begin with
    the very bytes that have arrived, and whoever was sending before is no longer heard.
    """
    draft = Draft.objects.of(actor).filter(pk=draft_id).first()
    if not draft or not _has_marks_of(draft, files) or len(beginnings) != len(files):
        raise Refusal(ANOTHER_FILE)
    for file, beginning in zip(draft.files, beginnings, strict=True):
        if beginning.length != file.received:
            raise Refusal(SENT_ELSEWHERE)
        if beginning.crc32 != _crc32_of_received(file):
            raise Refusal(ANOTHER_FILE)
    with transaction.atomic():
        for file in draft.files:
            unchanged = StagedFile.objects.filter(pk=file.pk, received=file.received, attempt=file.attempt)
            file.attempt += 1
            if not unchanged.update(attempt=file.attempt):
                raise Refusal(SENT_ELSEWHERE)
    return draft


def _has_marks_of(draft: Draft, files: Sequence[Announced]) -> bool:
    return [(file.name, file.size, file.modified) for file in draft.files] == [file.mark for file in files]


def _crc32_of_received(file: StagedFile) -> int:
    crc32 = 0
    if file.received:
        with file.path.open("rb") as stored:
            for offset in range(0, file.received, PIECE_BYTES):
                crc32 = zlib.crc32(stored.read(min(PIECE_BYTES, file.received - offset)), crc32)
    return crc32


def receive(*, actor: User, file: StagedFile, offset: int, stream: Readable, attempt: int = 0) -> None:
    """Add all of the stream to the file. `offset` must be `file.received`, which is brought up to date either way."""
    require_uploader(actor, file.draft)
    with disk.refusing_when_full():
        while piece := stream.read(PIECE_BYTES):
            _append(file, offset, piece, attempt)
            offset += len(piece)
            head_start.begin_when_due(file)
    vars(file.draft).pop("files", None)
    with disk.refusing_when_full(), disk.flushing() as flush:  # The check need not wait for the disk.
        flush([file.path] if file.received == file.size else [])
        ensure_check(file.draft)


def _append(file: StagedFile, offset: int, piece: bytes, attempt: int) -> None:
    if offset + len(piece) > file.size:
        raise Refusal(Problem("past-the-end", "More was sent than the file's announced size.", "Upload it again."))
    # Not in a transaction: on SQLite, every other writer would wait for as long as the bucket takes.
    with locked(f"upload-{file.pk.int % FILE_LOCKS}"):
        _require_next(file, offset, attempt)
        try:
            disk.write_at(file.path, offset, piece)
        except FileNotFoundError:
            _require_next(file, offset, attempt)
            raise
        unchanged = StagedFile.objects.filter(pk=file.pk, received=offset, attempt=attempt)
        if not unchanged.update(received=offset + len(piece)):
            _require_next(file, offset, attempt)  # It was discarded or taken over during the write.
        file.received += len(piece)


def _require_next(file: StagedFile, offset: int, attempt: int) -> None:
    """Raise a Refusal unless the file goes on at this offset, with this sender."""
    if not (stored := StagedFile.objects.filter(pk=file.pk).first()):
        cleaning.sweep_draft(file.draft_id)  # A piece may have been written after the draft's files were removed.
        raise Refusal(Problem("draft-discarded", "This draft was discarded.", "Upload the file again."))
    if attempt != stored.attempt:
        raise Refusal(SENT_ELSEWHERE)
    file.received = stored.received
    if offset != file.received:
        raise Refusal(Problem("wrong-offset", f"The file goes on at byte {file.received}.", setting="offset"))
