"""Keeping a table of many small loads quick to read, by joining its small parts and writing checkpoints.

A compaction is a commit in Delta, but no version: it changes nothing that a person, a review or a check has seen.
"""

from uuid import uuid4

from ingest import store
from ingest.store import checkpoints, compaction, log
from scrydon.jobs.schedule import going_on_after_failure
from scrydon.tables import applying
from scrydon.tables.models import Receipt, Table


def compact_all() -> int:
    """Compact each table that needs it, and return their number. One that fails is logged, and holds up no other."""
    count = 0
    for table_id in Table.objects.values_list("id", flat=True):
        with going_on_after_failure("table", table_id):
            count += sum(map(compact, Table.objects.filter(id=table_id).select_related("team", "published")))
    return count


def compact(table: Table) -> bool:
    """Join the table's small parts and write a checkpoint, as far as either is due. Tell whether parts were joined."""
    if not (_is_due(table) or checkpoints.is_due(table.stored)):
        return False
    with applying.write_lock(table.team, table):
        if log.entry(table.location, table.current.snapshot.version + 1).exists():
            return False  # Another program has written to the table, which the doctor reports.
        if is_joined := _is_due(table):
            _join_parts(table)
        if checkpoints.is_due(table.stored):
            checkpoints.write(table.stored)
    return is_joined


def _is_due(table: Table) -> bool:
    return compaction.is_due(table.current.snapshot, _last_loaded(table))


def _last_loaded(table: Table) -> int:
    """Return how many rows the current version's load added. After a purge, only their own parts tell them apart."""
    receipt = Receipt.objects.filter(version=table.current).exclude(mode="upsert").first()
    return receipt.rows_stored if receipt else 0


def _join_parts(table: Table) -> None:
    table.compaction = uuid4()
    table.save(update_fields=["compaction"])
    try:
        compaction.compact(table.stored, store.Stamp(str(table.compaction)), _last_loaded(table))
    finally:
        applying.settle_compaction(table)
