"""Taking rows, or the oldest versions, out of a table's history for good, while the rest can still be restored."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

from django.db import transaction
from django.db.models import F

from ingest import store
from ingest.store import foreign, patches
from ingest.store.rewriting import Revise, rewrite
from scrydon.accounts.models import User
from scrydon.tables import folders, purging, signals
from scrydon.tables.models import Change, ChangeKind, Receipt, Status, Table, Version
from scrydon.tables.records import Outcome, plain
from scrydon.tables.versioning import add_version


@dataclass(frozen=True)
class Rewritten:
    """What a rewriting of history took away."""

    rows: int
    """The rows that the current version lost."""
    stored_rows: int
    """The rows that the remaining versions lost. A row that is stored in several parts counts once for each."""
    versions: int
    """The earlier versions that were purged."""


@contextmanager
def rewriting_history(
    table: Table,
    revise: Revise = lambda *_: None,
    *,
    revise_foreign: foreign.ReviseRows | None = lambda rows: rows,
    first_version: int = 1,
    actor: User | None,
    summary: str,
) -> Iterator[Rewritten]:
    """Revise the rows of every version from `first_version` on, and purge the versions before it.

    The caller must hold the table's `write_lock`, and call `purging.finish_one` once it has let go, which removes the
    old files. The block runs in the transaction that switches to the new ones, so what it records is never lost.
    If the current rows change, History gains a line with the `summary`, which must quote no cell. The audit
    entry is the block's to record, since only the caller knows who or what took the rows away.

    Rows that another program wrote are kept for the operator as `revise_foreign` leaves them, or not at all with None.
    """
    purging.mark_begun(table)
    unpurged = table.versions.filter(purged=False)
    dropped = unpurged.filter(number__lt=min(first_version, table.current.number))
    kept = list(unpurged.exclude(pk__in=dropped).only("table", "number", "stored_patch").order_by("number"))
    # Setting a row filter makes no commit, so some versions have no patch.
    old = {kept[0]: patches.between(None, kept[0].uncompacted)} | {v: patch for v in kept[1:] if (patch := v.patch)}
    fresh = folders.of_rows(table.id, table.generation + 1)
    store.destroy(fresh)
    rewritten, lost = rewrite(table.location, list(old.values()), fresh, revise)
    before, after = table.current.uncompacted, patches.applied(None, rewritten)
    theirs = foreign.keep_rows(table.stored, fresh, revise_foreign) if revise_foreign else foreign.KeptRows()
    with transaction.atomic():
        done = Rewritten(before.rows - after.rows, sum(lost.values()), dropped.count())
        purging.note_foreign_commits(table, actor, theirs)
        _purge_versions(table, list(dropped.values_list("pk", flat=True)))
        _count_rows_gone(old, lost)
        if lost:
            table.versions.exclude(profiles={}).update(profiles={})
        _switch(kept, dict(zip(old, rewritten, strict=True)))
        table.versions.filter(pk=table.current.pk).update(stored_snapshot=plain(after))
        Table.objects.filter(id=table.id).update(generation=table.generation + 1, rows=after.rows)
        table.refresh_from_db()
        if lost.keys().isdisjoint(before.parts):
            signals.table_changed.send(Table, table=table)
        else:
            _add_line_to_history(table, actor, summary)
        yield done


def _purge_versions(table: Table, ids: list[int]) -> None:
    """Purge these versions, with the bad rows of their loads and the recipes that no other version has."""
    if ids:
        table.changes.filter(version__in=ids).update(request={})
        table.versions.filter(pk__in=ids).purge()
        table.recipe_versions.exclude(versions__purged=False).delete()


def _switch(versions: list[Version], rewritten: dict[Version, patches.Patch]) -> None:
    """Give the versions their rewritten patches. No compacted part is among those, so none outlasts the old folder."""
    replay = patches.Replay()
    for version in versions:
        if patch := rewritten.get(version):
            replay.apply(patch)
        fields = {"stored_patch": plain(patch or {}), "stored_compactions": [], "rows": replay.rows}
        Version.objects.filter(pk=version.pk).update(**fields)


def _count_rows_gone(old: dict[Version, patches.Patch], lost: dict[store.StoredPart, int]) -> None:
    """Have each receipt count the loaded rows that its version loses."""
    for version in (version for version, patch in old.items() if not lost.keys().isdisjoint(patch.new_parts)):
        for receipt in Receipt.objects.filter(version=version).exclude(mode="upsert"):
            gone = sum(lost.get(part, 0) for part in receipt.added_rows.snapshot.parts)
            Receipt.objects.filter(pk=receipt.pk).update(rows_gone=F("rows_gone") + gone)


def _add_line_to_history(table: Table, actor: User | None, summary: str) -> None:
    """Add a version with the same rows. Whatever was planned on the rows as they were then knows that it is stale."""
    outcome = Outcome(summary=summary, schema=table.schema, level=table.level)
    change = Change.objects.create(
        team=table.team,
        table=table,
        table_name=table.name,
        kind=ChangeKind.DELETE,
        summary=summary,
        key=uuid4().hex,
        author=actor,
        proposer=actor,
        status=Status.APPLYING,
        stored_outcome=plain(outcome),
        diff=[],
        stored_risks=[],
    )
    add_version(change, outcome, table.current.snapshot, is_audited=False)
    table.refresh_from_db()
