"""The files that the catalog relies on. A backup copies them, the doctor looks for them, the sweep spares them."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F, Q, QuerySet

from ingest.storage import StoragePath
from ingest.store import foreign, log
from scrydon.tables import snapshots
from scrydon.tables.models import Change, Status, Table
from scrydon.uploads.models import StagedFile


@dataclass(frozen=True)
class NeededFile:
    """A file that the catalog relies on, and what it is part of, in words."""

    path: StoragePath
    purpose: str
    size: int | None = None
    rows: int | None = None
    """The number of rows. Like `size`, it is known only for a table's parts."""

    @property
    def is_log_entry(self) -> bool:
        """Whether it is in a Delta log. Such files are lost many at a time, when another program prunes the log."""
        return self.path.parent.name == log.FOLDER


def everything() -> Iterator[NeededFile]:
    """Yield the files of every table, change and draft."""
    for table in Table.objects.select_related("team"):
        yield from of_table(table)
    yield from of_changes(Change.objects.filter(table=None))
    yield from of_drafts()


def of_table(table: Table) -> Iterator[NeededFile]:
    """Yield the log entries and parts of a table's versions, and the files of its changes."""
    seen: set[str] = set()
    for version, patch in snapshots.all_patches(table):
        purpose = f"version {version.number} of {table.team.slug}/{table}"
        yield NeededFile(log.entry(table.location, patch.version), purpose)
        for part in patch.new_parts:
            if part.file not in seen:
                seen.add(part.file)
                yield NeededFile(table.location / part.file, purpose, part.size, part.rows)
    for path in foreign.kept_files(table.location):
        yield NeededFile(path, f"the rows that another program wrote to {table.team.slug}/{table}")
    yield from of_changes(table.changes.all())


def of_changes(changes: QuerySet[Change]) -> Iterator[NeededFile]:
    """Yield the files of the changes that wait, and the bad rows of those that were applied.

    An approval that is under way waits again if it is cut short. A purge or a rejection empties `request`.
    """
    waiting = Q(status=Status.WAITING) | (Q(status=Status.APPLYING) & ~Q(fingerprint=""))
    kept = changes.filter(waiting | Q(status=Status.APPLIED)).exclude(request={})
    for change in kept.defer("request", "diff").iterator(chunk_size=20):
        outcome, applied = change.stored_outcome, change.status == Status.APPLIED
        purpose = f"the bad rows of a load into {change.table_name}" if applied else f"a review of {change.table_name}"
        for name in outcome["bad_files"] if applied else outcome["parts"] + outcome["bad_files"]:
            yield NeededFile(change.folder / name, purpose)


def of_drafts() -> Iterator[NeededFile]:
    """Yield the uploaded files of every draft."""
    for file in StagedFile.objects.filter(Q(received__gt=0) | Q(received=F("size"))):
        yield NeededFile(file.path, f"the draft {file.draft_id}")
