"""Checking a long file while it arrives.

The draft's own check begins once the file is whole, and builds on this one as it does on the check before an edit.
Nothing depends on a head start, so it is given up whenever it would be in the way.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ingest import disk
from ingest.input_file import InputFile
from ingest.problems import Refusal
from ingest.recipe.sources import InputFiles
from scrydon.jobs import queue, schedule
from scrydon.tables import loading
from scrydon.uploads import cleaning, previews
from scrydon.uploads.models import Draft, StagedFile, head_start_folder

SECONDS_BEFORE_ARRIVAL = 20
"""A head start begins when the rest of the file is expected within this time."""
MOST_SECONDS_WAITING = 40
"""It holds a worker, which therefore waits no longer than this for bytes, in all."""
SECONDS_BETWEEN_LOOKS = 0.03


class GivenUp(Exception):
    """The head start is of no use any more, or keeps a worker from other work."""


def begin_when_due(file: StagedFile) -> None:
    """Queue a head start for a long file that will soon have arrived, unless its draft has had one."""
    draft, folder = file.draft, head_start_folder(file.draft_id)
    if not (isinstance(folder, Path) and file.size > queue.LARGEST_QUICK_JOB and file.received < file.size):
        return
    if folder.exists() or len(draft.files) > 1 or not draft.preview:
        return
    with suppress(FileExistsError, FileNotFoundError):  # Another request was first, or the draft has been discarded.
        seconds_so_far = time.time() - Path(str(file.path)).parent.stat().st_mtime
        if seconds_so_far * (file.size - file.received) <= SECONDS_BEFORE_ARRIVAL * file.received:
            folder.parent.mkdir(exist_ok=True)
            folder.mkdir()
            queue.enqueue(run, size=file.size, retry_after=(), draft_id=str(draft.pk))


def run(*, draft_id: str) -> None:
    """Run a head start's job. If it fails, the draft's own check meets the same fault and reports it."""
    draft = Draft.objects.filter(pk=draft_id).first()
    if draft is None or draft.arrived or previews.needs_worker(draft):
        return
    upload, folder = _Upload(draft), head_start_folder(draft.pk)
    files = InputFiles([InputFile(upload.file.path, upload.file.name, arrival=upload)])
    try:
        sha256 = loading.check_ahead(
            files=files, table=draft.table, load=draft.load, folder=folder, progress=lambda share: upload.look()
        )
        upload.look()
        Draft.objects.filter(pk=draft.pk, staged__in=upload.unchanged).update(sha256=sha256)
    except (GivenUp, Refusal, OSError):
        with suppress(OSError):  # The empty folder stays, to show that the draft has had its head start.
            for path in list(folder.iterdir()):
                disk.remove(path)
    cleaning.sweep_draft(draft.pk)


class _Upload:
    """Follows the one file of a draft as it arrives."""

    def __init__(self, draft: Draft) -> None:
        self._draft, self.file = draft, draft.files[0]
        self.size, self._received = self.file.size, self.file.received
        self.unchanged = StagedFile.objects.filter(pk=self.file.pk, size=self.size)
        self._seconds_waited = 0.0

    def wait_beyond(self, position: int) -> int:
        """Wait until more than so many bytes have arrived, and return how many have."""
        while self._received <= position:
            self.look()
            if self._received > position:
                break
            can_wait: list[Callable[..., object]] = [run, *schedule.chores()]  # Some chore is due every minute.
            if self._seconds_waited > MOST_SECONDS_WAITING or queue.is_large_job_waiting(other_than=can_wait):
                raise GivenUp
            _pause()
            self._seconds_waited += SECONDS_BETWEEN_LOOKS
        return self._received

    def look(self) -> None:
        """Note how many bytes have arrived. Give up if the draft is gone, or is now read in another way."""
        found = self.unchanged.values_list("received", "draft__revision").first()
        if found is None:
            raise GivenUp
        self._received, revision = found
        if revision != self._draft.revision:
            edited = Draft.objects.filter(pk=self._draft.pk).first()
            if edited is None or _how_read(edited) != _how_read(self._draft):
                raise GivenUp
            self._draft = edited


def _pause() -> None:
    """Leave the sender time to send more."""
    time.sleep(SECONDS_BETWEEN_LOOKS)


def _how_read(draft: Draft) -> object:
    """Return all that decides a draft's cells. The edits of its columns are not among that."""
    return draft.table_id, replace(draft.load.choices, edits={})
