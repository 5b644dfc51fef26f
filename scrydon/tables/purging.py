"""Erasing a table or its history for good. A marker file outlives a crash, so that every purge gets finished."""

from uuid import UUID, uuid4

from django.conf import settings
from django.db import connection, transaction

from ingest import store
from ingest.problems import Problem, Refusal, counted
from ingest.storage import StoragePath
from ingest.store import foreign, patches
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.tables import deciding, erasing_steps, folders, scratch, signals
from scrydon.tables.applying import write_lock
from scrydon.tables.jobs import handing_over, orders, workload
from scrydon.tables.locks import table_lock
from scrydon.tables.models import Status, Table, Version
from scrydon.tables.records import digest, plain
from scrydon.tables.rules import erasing


def purge_history(
    *, actor: User | None, table: Table, erase_drafts: bool = False, shown_version: int | None = None
) -> None:
    """Erase earlier versions and bad rows. Today's rows, the receipts and the list of versions remain.

    A draft is somebody's unfinished work and no part of the history, so it stays unless `erase_drafts` is set.
    With `shown_version`, nothing is erased if the table has a later version.
    """
    require(table.team, actor, Role.OWNER)
    if actor and handing_over.is_in_request():
        _purge_as_job(actor, table, whole=False, erase_drafts=erase_drafts)
        return
    with write_lock(table.team, table):
        _begin(table, shown_version, "The table’s history was purged while it waited.")
        values = erasing_steps.purged_values(table)
        rules = erasing.purged_rules(table)
        fresh = folders.of_rows(table.id, table.generation + 1)
        store.destroy(fresh)
        snapshot = store.purge(table.stored, fresh, store.Stamp(str(uuid4())))
        kept = foreign.keep_rows(table.stored, fresh)
        with transaction.atomic():
            note_foreign_commits(table, actor, kept)
            erasing_steps.erase_from_steps(table, values)
            details = {"removed_rules": count} if (count := erasing.count_removed(table, rules)) else {}
            _announce("table.history_purged", actor, table, whole=False, erase_drafts=erase_drafts, **details)
            table.changes.update(request={})
            _forget_values_in_outcomes(table)
            erasing.erase_from_rules(table, rules)
            table.versions.exclude(id=table.current.id).purge()
            table.recipe_versions.exclude(versions=table.current).delete()
            Version.objects.filter(id=table.current.id).update(
                stored_snapshot=plain(snapshot),
                stored_patch=plain(patches.between(None, snapshot)),
                stored_compactions=[],
            )
            table.generation += 1
            table.save(update_fields=["generation"])
            signals.table_changed.send(Table, table=Table.objects.get(id=table.id))
    finish_one(table.id)


def purge_table(*, actor: User | None, table: Table, shown_version: int | None = None) -> None:
    """Erase the table, with its history, its changes and its drafts, unless it has a version after `shown_version`."""
    require(table.team, actor, Role.OWNER)
    if actor and handing_over.is_in_request():
        _purge_as_job(actor, table, whole=True, erase_drafts=True)
        return
    table_id = table.id
    with write_lock(table.team, table):
        _begin(table, shown_version, "The table was purged while it waited.")
        with transaction.atomic():
            _announce("table.purged", actor, table, whole=True, erase_drafts=True)
            table.delete()
    finish_one(table_id)


def describe_drafts(table: Table) -> str:
    """Say whose uploads are on their way into the table, as in `2 drafts, by ann, bo`. Empty if there are none."""
    drafts = table.team.drafts.filter(table=table).exclude(change__status=Status.APPLIED)
    uploaders = list(drafts.values_list("uploader__username", flat=True))
    return f"{counted(len(uploaders), 'draft')}, by {', '.join(sorted(set(uploaders)))}" if uploaders else ""


def describe_foreign_rows(table: Table) -> str:
    """Warn that a purge of the whole table erases rows that nobody sees in it. Empty if there are none."""
    if not foreign.has_foreign_rows(table.stored):
        return ""
    return "Rows that another program wrote to this table are erased too, unless the operator reclaims them first."


def finish() -> None:
    """Finish every purge that was begun. One that fails is logged, and holds up no other."""
    for table_id in unfinished():
        with going_on_after_failure("purge of table", table_id):
            finish_one(table_id)


def finish_one(table_id: UUID) -> None:
    """Remove the files, and the traces in the catalog's own file, of a table's purge, if one was begun."""
    marker = _markers() / str(table_id)
    with table_lock(table_id):
        if marker.exists():
            for path in _leftovers(table_id):
                store.destroy(path)
            scratch.sweep()
            if scrub_catalog():
                marker.unlink(missing_ok=True)


def unfinished() -> list[UUID]:
    """Return the ids of the tables whose purge was begun and has not been finished."""
    return [UUID(marker.name) for marker in _markers().iterdir()] if _markers().exists() else []


def note_foreign_commits(table: Table, actor: User | None, kept: foreign.KeptRows) -> None:
    """Record in the audit log what another program's commits did, as the table leaves the folder that has them."""
    if (commits := store.foreign_commits(table.stored)) or kept.lost_files:
        audit.record(
            action="table.foreign_commits_dropped",
            actor=actor,
            team=table.team,
            subject=table,
            operations=list(dict.fromkeys(each.operation for each in commits)),
            new_files=sum(len(each.new_files) for each in commits),
            kept_rows=kept.rows,
            lost_files=kept.lost_files,
        )


def mark_begun(table: Table) -> None:
    """Leave the marker by which `finish` knows, also after a crash, that the table has old files to remove."""
    _markers().mkdir(exist_ok=True)
    (_markers() / str(table.id)).touch()


def _purge_as_job(actor: User, table: Table, *, whole: bool, erase_drafts: bool) -> None:
    """Have a worker purge. Even for a small table that can take long, since SQLite writes the whole catalog again."""
    order = orders.Purge(
        table_id=table.id,
        whole=whole,
        erase_drafts=erase_drafts,
        shown_version=table.current.number,
        generation=table.generation,
    )
    title = f"Purge of the {'table' if whole else 'history of'} {table}"
    key, size = digest(actor.pk, order), workload.of_table(table)
    handing_over.run(order, actor=actor, team=table.team, table=table, key=key, title=title, size=size)


def _begin(table: Table, shown_version: int | None, note_to_authors: str) -> None:
    if shown_version not in (None, table.current.number):
        message = "The table was changed while the purge waited for its turn, so nothing was purged."
        raise Refusal(Problem("table-changed", message, "Look at it again, and repeat this if you still want it."))
    mark_begun(table)
    for change in table.changes.waiting():
        deciding.close(change, Status.VOID, None, note_to_authors)


def _forget_values_in_outcomes(table: Table) -> None:
    """Take the recipes and row filters out of the outcomes of the table's changes, since they may quote cells."""
    for change in table.changes.only("stored_outcome").iterator():
        if held := [name for name in ("recipes", "row_filters") if change.stored_outcome.get(name)]:
            table.changes.filter(id=change.id).update(stored_outcome=change.stored_outcome | dict.fromkeys(held))


def _announce(
    action: str, actor: User | None, table: Table, *, whole: bool, erase_drafts: bool, **details: int
) -> None:
    table.jobs.update(form={}, stored_problems=[])
    change_ids = list(table.changes.values_list("id", flat=True))
    signals.table_purged.send(Table, table=table, change_ids=change_ids, whole=whole, erase_drafts=erase_drafts)
    audit.record(action=action, actor=actor, team=table.team, subject=table, **details)


def _leftovers(table_id: UUID) -> list[StoragePath]:
    if (table := Table.objects.filter(id=table_id).first()) is None:
        return [folders.of_table(table_id)]
    generations = [
        folders.of_rows(table_id, each) for each in range(1, table.generation + 2) if each != table.generation
    ]
    emptied = table.changes.filter(request={}).values_list("id", flat=True)
    return [*generations, *(folders.of_change(table_id, change_id) for change_id in emptied)]


def scrub_catalog() -> bool:
    """Clear deleted data out of SQLite's free pages and write-ahead log. Return False if that has to wait."""
    if connection.vendor != "sqlite":
        return True
    if connection.in_atomic_block:
        return False
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _markers() -> StoragePath:
    root: StoragePath = settings.STORAGE_ROOT
    return root / "purges"
