"""Writing a table's versions again, in a fresh folder, without some of their rows."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import polars as pl

from ingest import disk
from ingest.storage import StoragePath
from ingest.store import patches
from ingest.store.log import Stamp
from ingest.store.patches import Patch
from ingest.store.snapshot import Snapshot, StoredPart
from ingest.store.table import StoredTable
from ingest.store.transaction import Writer, commit

Revise: TypeAlias = Callable[[StoredTable, StoredPart], pl.DataFrame | None]
"""A function that returns the rows which remain of a part, or None to keep it as it is.

It is called once for each part, with the latest version that has the part.
"""


def without_rows(test: Callable[[Snapshot], pl.Expr]) -> Revise:
    """Return the revision that removes the rows which pass a test. Each version has its own columns to test."""

    def revise(table: StoredTable, part: StoredPart) -> pl.DataFrame | None:
        rows, goes = table.rows([part]), test(table.snapshot)
        return rows.remove(goes).collect() if rows.filter(goes).select(pl.len()).collect().item() else None

    return revise


def rewrite(
    folder: StoragePath, versions: Sequence[Patch], fresh_folder: StoragePath, revise: Revise
) -> tuple[list[Patch], dict[StoredPart, int]]:
    """Commit each version again, oldest first, with its parts revised. The old folder is the caller's to `destroy`.

    The first patch must hold everything. Return the new patches in the same order,
    and the number of rows that each revised part has lost.
    """
    latest = patches.last_holders(patches.snapshots(versions))
    successors: dict[StoredPart, StoredPart | None] = {}
    lost: dict[StoredPart, int] = {}

    def successor(part: StoredPart, writer: Writer) -> StoredPart | None:
        table = StoredTable(folder, latest[part])
        if (rows := revise(table, part)) is None:
            return writer.adopt(StoredTable(folder, replace(table.snapshot, parts=(part,))))[0]
        lost[part] = part.rows - rows.height
        # An earlier version that shares the part may lack columns that the latest has.
        return writer.write(rows.select(disk.scan_parquet([folder / part.file]).collect_schema().names()))

    def commit_again(old: Snapshot, before: Snapshot, base: Snapshot) -> Snapshot:
        def build(writer: Writer) -> Snapshot:
            done, rest = (base.parts, old.parts_not_in(before)) if old.extends(before) else ((), old.parts)
            successors.update({part: successor(part, writer) for part in rest if part not in successors})
            return replace(old, parts=done + tuple(filter(None, map(successors.get, rest))))

        return commit(StoredTable(fresh_folder, base), Stamp(old.change_id), "WRITE", build)

    before = base = Snapshot(table_id=str(uuid.uuid4()))
    rewritten: list[Patch] = []
    for old in patches.snapshots(versions):
        new = commit_again(old, before, base)
        rewritten.append(patches.between(base if rewritten else None, new))
        before, base = old, new
    return rewritten, lost
