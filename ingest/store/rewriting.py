"""Writing a table's versions again, in a fresh folder, without some of their rows."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import polars as pl

from ingest import disk
from ingest.storage import StoragePath
from ingest.store.log import Stamp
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
    folder: StoragePath, versions: Sequence[Snapshot], fresh_folder: StoragePath, revise: Revise
) -> tuple[list[Snapshot], dict[StoredPart, int]]:
    """Commit each version again, oldest first, with its parts revised. The old folder is the caller's to `destroy`.

    Return the new snapshots in the same order, and the number of rows that each revised part has lost.
    """
    latest = {part: snapshot for snapshot in versions for part in snapshot.parts}
    successors: dict[StoredPart, StoredPart | None] = {}
    lost: dict[StoredPart, int] = {}

    def successor(part: StoredPart, writer: Writer) -> StoredPart | None:
        table = StoredTable(folder, latest[part])
        if (rows := revise(table, part)) is None:
            return writer.adopt(StoredTable(folder, replace(table.snapshot, parts=(part,))))[0]
        lost[part] = part.rows - rows.height
        # An earlier version that shares the part may lack columns that the latest has.
        return writer.write(rows.select(disk.scan_parquet([folder / part.file]).collect_schema().names()))

    def commit_again(old: Snapshot, base: Snapshot) -> Snapshot:
        def build(writer: Writer) -> Snapshot:
            successors.update({part: successor(part, writer) for part in old.parts if part not in successors})
            return replace(old, parts=tuple(filter(None, map(successors.get, old.parts))))

        return commit(StoredTable(fresh_folder, base), Stamp(old.change_id), "WRITE", build)

    rewritten = [Snapshot(table_id=str(uuid.uuid4()))]
    for old in versions:
        rewritten.append(commit_again(old, rewritten[-1]))
    return rewritten[1:], lost
