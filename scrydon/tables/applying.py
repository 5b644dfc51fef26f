"""Applying a change takes two commits, Delta's and then the catalog's. A crash between them is repaired here."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

from django.db import OperationalError, transaction

from ingest import disk, outages, store
from ingest.problems import Problem, Refusal
from ingest.storage import StoragePath
from scrydon.accounts.models import Team
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.locks import locked
from scrydon.tables import folders
from scrydon.tables.effects import Effect
from scrydon.tables.locks import reference_locks, table_lock
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.records import Outcome
from scrydon.tables.versioning import add_compaction, add_version


@contextmanager
def write_lock(team: Team, table: Table | None) -> Iterator[None]:
    """Hold the lock for writing to a table, or with None for making one of the team's new tables.

    On entry, what a crash interrupted is settled, and the team and the table are fetched again.
    """
    with _lock_of(team, table):
        for change in Change.objects.filter(team=team, table=table, status=Status.APPLYING):
            _settle(change)  # Its process would still hold the lock, were it alive.
        _refresh_both(team, table)
        if table and table.compaction:
            settle_compaction(table)
        yield
        if table and table.pk:  # Unless it was purged.
            _refresh(table)


@contextmanager
def holding_off_writers(team: Team, table: Table | None) -> Iterator[None]:
    """Hold the same lock as `write_lock`, for a reader who needs the table to stay as it is. Nothing is repaired."""
    with _lock_of(team, table):
        _refresh_both(team, table)
        yield


def repair() -> None:
    """Finish or undo what crashes left half done. Each write does the same for its own table first."""
    for change in Change.objects.light().filter(status=Status.APPLYING):
        with going_on_after_failure("change", change.pk), write_lock(change.team, change.table):
            pass
    for table in Table.objects.exclude(compaction=None):
        with going_on_after_failure("table", table.pk), write_lock(table.team, table):
            pass


def settle_compaction(table: Table) -> None:
    """Finish or undo the table's compaction, according to whether Delta's log has its commit."""
    commit = store.settle(table.location, table.current.snapshot, str(table.compaction))
    landed = commit.snapshot if commit and commit.stamp.change_id == str(table.compaction) else None
    if not landed:
        _remove_orphans(table.location, table.current.snapshot)
    with transaction.atomic():
        if landed:
            add_compaction(table.current, landed)
        Table.objects.filter(id=table.id).update(compaction=None)
    _refresh(table)


def apply(change: Change, effect: Effect, check_folder: StoragePath | None = None) -> None:
    """Commit a change to Delta, and then add its version to the catalog. A load's rows are in `check_folder`."""
    with reference_locks(effect.referenced_tables):
        if effect.referenced_tables:
            _settle_other_tables(change)
        _commit_and_publish(change, effect, check_folder)


def _settle_other_tables(change: Change) -> None:
    """Settle what crashes left in the team's other tables, since references are checked against published rows."""
    others = Change.objects.filter(team=change.team, status=Status.APPLYING).exclude(table=change.table)
    for other in others.light():
        with (
            going_on_after_failure("change", other.pk),
            suppress(TimeoutError),  # Its process is alive.
            _lock_of(other.team, other.table, wait=False),
        ):
            for interrupted in others.filter(pk=other.pk):
                _settle(interrupted)


def _commit_and_publish(change: Change, effect: Effect, check_folder: StoragePath | None) -> None:
    change.status = Status.APPLYING
    change.save()
    try:
        if check_folder:
            keep_files(change, check_folder, effect.outcome.bad_files)
        snapshot = effect.commit(_location(change), store.Stamp(str(change.id)))
    except Exception:
        _settle(Change.objects.get(id=change.id))
        raise
    try:
        add_version(change, effect.outcome, snapshot)
    except OperationalError as error:
        cause = "the disk is full" if outages.is_disk_full(error) else "it is unavailable"
        message = f"The change is stored, but the catalog cannot show it yet, because {cause}."
        fix = "Do not repeat it. Once that is fixed, the worker or `scrydon doctor` finishes it."
        raise Refusal(Problem("not-published-yet", message, fix)) from error
    _drop_good_rows(change, effect.outcome)


def keep_files(change: Change, check_folder: StoragePath, names: Sequence[str]) -> None:
    """Link the named files of a check into the change's own folder, so that they outlast the check."""
    with disk.refusing_when_full():
        change.folder.mkdir(parents=True)
        for name in names:
            disk.share(check_folder / name, change.folder / name)


def discard_files(change: Change) -> None:
    """Remove the files of a change that will not be applied."""
    store.destroy(change.folder if change.table_id else folders.of_table(change.id))


def _settle(change: Change) -> None:
    """Finish or undo an interrupted change, according to whether Delta's log has its commit.

    While the storage cannot be read, the change stays as it is.
    """
    location, published = _location(change), change.table.current.snapshot if change.table else None
    commit = store.settle(location, published, str(change.id))
    if commit and commit.stamp.change_id == str(change.id):
        add_version(change, change.outcome, commit.snapshot)
        _drop_good_rows(change, change.outcome)
        return
    _remove_orphans(location, published)
    if change.fingerprint:
        Change.objects.filter(id=change.id).update(status=Status.WAITING, decided_by=None, note="")
    else:
        discard_files(change)
        change.delete()  # Which frees its key for another try.


def _remove_orphans(location: StoragePath, published: store.Snapshot | None) -> None:
    for orphan in store.orphans(location, published, idle=True):
        store.destroy(orphan)


def _drop_good_rows(change: Change, outcome: Outcome) -> None:
    """Remove the copies of the good rows that a change kept while it waited, since the table has them now."""
    # By listing, since an amendment that was cut off may have left converted copies which the outcome does not name.
    for path in (
        list(change.folder.iterdir()) if change.fingerprint and outcome.parts and change.folder.exists() else ()
    ):
        if path.name not in outcome.bad_files:
            path.unlink(missing_ok=True)


def _location(change: Change) -> StoragePath:
    return change.table.location if change.table else folders.of_rows(change.id, 1)


def _lock_of(team: Team, table: Table | None, *, wait: bool = True) -> AbstractContextManager[None]:
    return table_lock(table.id, wait=wait) if table else locked(f"team-{team.pk}", wait=wait)


def _refresh_both(team: Team, table: Table | None) -> None:
    team.refresh_from_db()
    if table:
        _refresh(table)


def _refresh(table: Table) -> None:
    try:
        table.refresh_from_db()
    except Table.DoesNotExist:
        raise Refusal(Problem("table-gone", f"The table {table} has been purged.")) from None
