"""Files under the tables' folder that a crash left and nothing needs. Drafts and purges sweep up their own."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

import msgspec

from ingest import store
from ingest.problems import Refusal
from ingest.storage import StoragePath
from scrydon.accounts.models import Team
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.tables import applying, folders
from scrydon.tables.models import Change, Status, Table
from scrydon.upkeep import needs


def sweep() -> int:
    """Remove what crashes have left, and return the number of files and folders removed."""
    removed = 0
    for table in Table.objects.select_related("team"):
        # A table may have been purged meanwhile, and one whose log is damaged is left as it is.
        with (
            going_on_after_failure("table", table.pk),
            suppress(Refusal, msgspec.DecodeError),
            applying.write_lock(table.team, table),
        ):
            removed += _remove(_of_table(table))
    # One that holds a Delta table is never removed: it may be the catalog that is the wrong one.
    return removed + _remove(folder for folder in unclaimed_folders() if not holds_a_table(folder))


def unclaimed_folders() -> list[StoragePath]:
    """Return the folders that belong to no table, and to no change that may still become one."""
    listed = _within(folders.of_tables())
    for team in Team.objects.all():
        with applying.write_lock(team, None):
            pass  # Whoever was filling one of these folders has by now told the catalog.
    # Changes first: one that is approved in between is then found among the tables.
    claimed = [*Change.objects.filter(table=None, status__in=[Status.WAITING, Status.APPLYING]).values_list("id")]
    names = {str(each) for (each,) in [*claimed, *Table.objects.values_list("id")]}
    return [folder for folder in listed if folder.name not in names]


def holds_a_table(folder: StoragePath) -> bool:
    """Tell whether a folder holds more than the files of changes."""
    return any(path.name != folders.CHANGES for path in _within(folder))


def _of_table(table: Table) -> Iterator[StoragePath]:
    """Yield the leftovers in a table's folder.

    The log and the catalog must both disown a part, so that damage to one of them costs no rows.
    """
    needed = {need.path for need in needs.of_table(table)}
    orphans = store.orphans(table.location, table.current.snapshot, idle=True)
    yield from (path for path in orphans if path not in needed)
    kept = table.changes.filter(status__in=[Status.WAITING, Status.APPLIED]).values_list("id", flat=True)
    names = set(map(str, kept))
    for folder in _within(folders.of_table(table.id) / folders.CHANGES):
        yield from (path for path in _within(folder) if path not in needed) if folder.name in names else [folder]


def _remove(paths: Iterable[StoragePath]) -> int:
    doomed = list(paths)
    for path in doomed:
        store.destroy(path)
    return len(doomed)


def _within(folder: StoragePath) -> list[StoragePath]:
    try:
        return list(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
