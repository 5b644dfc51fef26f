"""How any change lands: new parts first, then one log entry, or else nothing."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import polars as pl

from ingest import disk
from ingest.splicing import Pieces
from ingest.storage import StoragePath
from ingest.store import log
from ingest.store.snapshot import Snapshot, StoredPart
from ingest.store.table import StoredTable


@dataclass(frozen=True)
class Writer:
    """Adds files to a table's folder. Their names begin with the version that they are meant for."""

    folder: StoragePath
    version: int
    paths: list[StoragePath]
    flush: Callable[[Iterable[StoragePath]], None]

    def write(self, rows: pl.DataFrame) -> StoredPart | None:
        """Write rows as a new part and return it, or return None if there are no rows."""
        if rows.is_empty():
            return None
        path = self._new_path()
        size = disk.write_parquet(rows, path)
        self.flush([path])
        return StoredPart(path.name, rows.height, size)

    def write_pieces(self, pieces: Pieces, rows: int) -> StoredPart:
        """Write a Parquet file that has so many rows as a new part, and return it."""
        path = self._new_path()
        with path.open("wb") as file:
            file.writelines(pieces)
        self.flush([path])
        return StoredPart(path.name, rows, sum(map(len, pieces)))

    def adopt(self, other: StoredTable) -> tuple[StoredPart, ...]:
        """Link or copy another table's parts into this folder as they are, and return them under their new names."""
        paths = {part: self._new_path() for part in other.snapshot.parts}
        for part, path in paths.items():
            disk.share(other.folder / part.file, path)
        self.flush(paths.values())
        return tuple(replace(part, file=path.name) for part, path in paths.items())

    def _new_path(self) -> StoragePath:
        path = self.folder / f"{self.version}-{uuid.uuid4().hex}.parquet"
        self.paths.append(path)
        return path


def commit(table: StoredTable, stamp: log.Stamp, operation: str, build: Callable[[Writer], Snapshot]) -> Snapshot:
    """Publish what `build` makes as the next version. A change that has already landed gives its first result."""
    folder, base = table.folder, table.snapshot
    if base.change_id == stamp.change_id:
        return base
    if base.version >= 0 and not log.entry(folder, base.version).exists():
        # Another program has pruned its log, or its history was purged.
        raise log.foreign_commit() if log.first_foreign(folder, base.version) else log.table_changed()
    version = base.version + 1
    written: list[StoragePath] = []
    try:
        if not log.entry(folder, version).exists():
            _attempt(table, stamp, operation, build, written)
    finally:
        # The log alone says who won, also when an error came after the entry was written.
        landed = log.settle(folder, base, stamp.change_id)
        kept = {part.file for part in landed.snapshot.parts} if landed and written else set()
        for path in written:
            if path.name not in kept:
                disk.remove(path)
    if not landed or landed.stamp.change_id != stamp.change_id:
        raise log.foreign_commit() if log.is_foreign(folder, version) else log.table_changed()
    return landed.snapshot


def _attempt(
    table: StoredTable,
    stamp: log.Stamp,
    operation: str,
    build: Callable[[Writer], Snapshot],
    written: list[StoragePath],
) -> None:
    folder, base = table.folder, table.snapshot
    version = base.version + 1
    with disk.refusing_when_full():
        (folder / log.FOLDER).mkdir(parents=True, exist_ok=True)
        with disk.flushing() as flush:
            built = build(Writer(folder, version, written, flush))
        built = built if operation == "MERGE" else replace(built, changed_rows=0)
        built = replace(built, table_id=base.table_id, version=version, change_id=stamp.change_id)
        disk.flush([folder, folder.parent])
        log.write(folder, base, log.Commit(stamp, built), operation)
