"""The way back for a table that another program has written to, or whose log it has pruned.

All that the program left is copied out first. The table's own versions are then committed again in a fresh folder.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from django.conf import settings

from ingest import disk, store
from ingest.problems import Problem, Refusal, counted, refuse
from ingest.storage import StoragePath
from ingest.store import foreign, log
from scrydon import audit
from scrydon.tables import applying, purging
from scrydon.tables.lost_parts import require_all_parts
from scrydon.tables.models import Table
from scrydon.tables.rewriting import rewriting_history


@dataclass(frozen=True)
class Reclaimed:
    """A table that takes changes again, and where the other program's work was saved."""

    table: Table
    copy: Path
    """The whole Delta table as the other program left it."""
    new_files: list[Path]
    """The files in the copy with the rows that the other program added or changed."""


def problems_of(table: Table) -> Iterator[Problem]:
    """Yield a problem that says what another program has done to the table, if it has done anything."""
    if commits := store.foreign_commits(table.stored):
        operations = ", ".join(dict.fromkeys(each.operation for each in commits))
        message = (
            f"{table.team.slug}/{table} has {counted(len(commits), 'commit')} by another program ({operations}), in"
            f" {table.location}. Scrydon shows the rows as they were before, and cannot change them."
        )
        fix = "Stop that program. Then run `scrydon doctor --reclaim FOLDER`, which saves its work in that folder."
        yield Problem("foreign-commit", message, fix)


def kept_rows_problems(table: Table) -> Iterator[Problem]:
    """Yield a problem if a purge, an erasure or a retention run has kept another program's rows for the operator."""
    if kept := foreign.kept_files(table.location):
        message = (
            f"{table.team.slug}/{table} does not show the rows that another program wrote to it. They are kept in"
            f" {counted(len(kept), 'file')}, in {kept[0].parent}."
        )
        yield Problem(
            "foreign-rows", message, "Run `scrydon doctor --reclaim FOLDER`, which moves them to that folder."
        )


def lost_entries_problems(table: Table) -> Iterator[Problem]:
    """Yield one problem for all the entries that the table's log has lost."""
    if lost := _lost_entries(table):
        message = (
            f"{log.entry(table.location, min(lost))} is missing. The log of {table.team.slug}/{table} has lost"
            f" {len(lost):,} of its entries in all, as when another program prunes it."
        )
        fix = "Run `scrydon doctor --reclaim FOLDER`, which writes the log again from the catalog."
        yield Problem("file-missing", message, fix)


def _lost_entries(table: Table) -> set[int]:
    return set(range(table.current.snapshot.version + 1)) - log.versions(table.location)


def reclaim_all(folder: Path) -> Iterator[Reclaimed]:
    """Reclaim each table that another program has written to, or whose log has lost entries.

    Any refusals are raised once the others are done.
    """
    root = settings.STORAGE_ROOT
    if isinstance(root, Path) and folder.resolve().is_relative_to(root.resolve()):
        raise Refusal(Problem("backup-in-storage", f"{folder} lies within the storage.", "Choose another place."))
    problems: list[Problem] = []
    for table in Table.objects.select_related("team"):
        try:
            if store.foreign_commits(table.stored) or foreign.kept_files(table.location) or _lost_entries(table):
                yield _reclaim(table, folder)
        except Refusal as refusal:
            problems += refusal.problems
    refuse(problems)


def _reclaim(table: Table, folder: Path) -> Reclaimed:
    with applying.write_lock(table.team, table):
        # After a VACUUM, the other program's files may have the only rows.
        require_all_parts(table, "A table was left as it is")
        before, commits = table.stored, store.foreign_commits(table.stored)
        kept = [f"{foreign.KEPT_FOLDER}/{path.name}" for path in foreign.kept_files(before.folder)]
        copy = folder / f"{table.team.slug}-{table.name}-{uuid4().hex[:8]}"
        with disk.refusing_when_full():
            copy.mkdir(mode=0o700, parents=True)
            _copy(before.folder, copy)
            disk.flush([folder])
        with rewriting_history(table, revise_foreign=None, actor=None, summary=""):
            if store.foreign_commits(before) != commits:
                message = f"The other program is still writing to {table}, so the table was left as it is."
                raise Refusal(Problem("foreign-commit", message, "Stop that program, and try again."))
            audit.record(action="table.reclaimed", actor=None, team=table.team, subject=table)
    purging.finish_one(table.id)
    return Reclaimed(
        table, copy, [copy / name for name in (*kept, *(name for each in commits for name in each.new_files))]
    )


def _copy(original: StoragePath, target: Path) -> None:
    for path in original.iterdir():
        if path.is_dir():
            (target / path.name).mkdir()
            _copy(path, target / path.name)
        else:
            disk.share(path, target / path.name)
    disk.flush([*target.iterdir(), target])
