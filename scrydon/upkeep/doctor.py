"""Comparing the catalog with the storage. Like any write, it first settles the changes that a crash cut short."""

from collections.abc import Iterable, Iterator

import msgspec
import polars as pl
from django.db import connection

from ingest import disk, outages
from ingest.problems import Problem, Refusal
from ingest.store import log, patches
from scrydon.jobs import storage
from scrydon.tables import applying, folders, purging, snapshots
from scrydon.tables.models import Change, Table
from scrydon.upkeep import leftovers, needs, reclaiming

RESTORE = "Put it back from a backup."
CATALOG_DAMAGED = Problem("catalog-damaged", "The catalog's file is damaged.", "Restore a backup.")


def examine(*, deep: bool = False) -> Iterator[Problem]:
    """Yield all that is missing or damaged.

    With `deep`, every stored value is read; without, only each part's footer.
    """
    yield from _catalog()
    storage.require_own()
    for table_id in purging.unfinished():
        try:
            purging.finish_one(table_id)
        except OSError as error:
            message = f"Purged files in {folders.of_table(table_id)} cannot be removed: {error.strerror}."
            yield Problem("purge-unfinished", message, "Let Scrydon's user delete all that is in that folder.")
    for table in Table.objects.select_related("team"):
        try:
            with applying.write_lock(table.team, table):
                yield from _log(table)
                yield from reclaiming.kept_rows_problems(table)
                yield from reclaiming.lost_entries_problems(table)
                yield from _files((need for need in needs.of_table(table) if not need.is_log_entry), deep)
        except (Refusal, msgspec.DecodeError) as error:
            if Table.objects.filter(id=table.id).exists():
                cause = error.problems[0].message if isinstance(error, Refusal) else "An entry is damaged."
                yield Problem("log-unreadable", f"The log in {table.location} cannot be used. {cause}", RESTORE)
    for folder in filter(leftovers.holds_a_table, leftovers.unclaimed_folders()):
        fix = "Check DATABASE_URL and SCRYDON_HOME. If they are right, move the folder away."
        yield Problem("unknown-table", f"{folder} holds a table that the catalog does not know.", fix)
    # No lock covers these, so a file counts as lost only if it is still needed after it was missed.
    missed = {need for need in _unlocked_needs() if not need.path.exists()}
    yield from _files((need for need in _unlocked_needs() if need in missed), deep)


def _unlocked_needs() -> list[needs.NeededFile]:
    return [*needs.of_changes(Change.objects.filter(table=None)), *needs.of_drafts()]


def _catalog() -> Iterator[Problem]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if cursor.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                yield CATALOG_DAMAGED


def _log(table: Table) -> Iterator[Problem]:
    for number in dict.fromkeys(_differing_versions(table)):
        message = f"Catalog and log disagree about version {number} of {table}, in {table.location}."
        yield Problem("log-differs", message, "Restore a backup.")
    if foreign := list(reclaiming.problems_of(table)):
        yield from foreign
    elif log.read(table.location, table.current.snapshot.version + 1):
        message = f"The log in {table.location} has later versions of {table} than the catalog."
        yield Problem("log-ahead", message, "Catalog and storage are of different times. Restore both from one backup.")


def _differing_versions(table: Table) -> Iterator[int]:
    """Yield the numbers of the versions whose patches give other snapshots in the log than in the catalog."""
    replay, number = patches.Replay(), 0
    try:
        for version, patch in snapshots.all_patches(table):
            number, entry = version.number, log.read(table.location, patch.version)
            # One of the two may name parts that the other only keeps.
            logged = patches.applied(replay.snapshot, [entry.patch]) if entry and entry.patch != patch else None
            replay.apply(patch)
            if replay.rows != version.rows or (logged and logged != replay.snapshot):
                yield number
    except patches.PatchMisfit:
        yield number
        return
    if replay.snapshot != table.current.snapshot:
        yield table.current.number


def _files(needed: Iterable[needs.NeededFile], deep: bool) -> Iterator[Problem]:
    for need in needed:
        if not need.path.exists():
            yield Problem("file-missing", f"{need.path} is missing. It is part of {need.purpose}.", RESTORE)
        elif need.rows is not None and not _is_sound(need, deep):
            yield Problem("file-damaged", f"{need.path} is damaged. It is part of {need.purpose}.", RESTORE)


def _is_sound(part: needs.NeededFile, deep: bool) -> bool:
    if part.path.stat().st_size != part.size:
        return False
    try:
        rows = disk.scan_parquet([part.path])
        return part.rows == (rows.collect().height if deep else rows.select(pl.len()).collect().item())
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        if outages.problem_of(error):
            raise
        return False
