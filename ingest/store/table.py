"""Reading rows, straight from the parts that a snapshot names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from ingest import disk
from ingest.column_types import dtype
from ingest.findings import Findings
from ingest.storage import StoragePath
from ingest.store.snapshot import Snapshot, StoredPart, columns_of

_BATCH_CELLS = 2_000_000
_BATCH_BYTES = 4 * 1024 * 1024
"""Neighbouring parts are read as one batch while they stay within both."""


@dataclass(frozen=True)
class StoredTable:
    """One version of a table's rows, in its folder."""

    folder: StoragePath
    snapshot: Snapshot

    def rows(self, parts: Sequence[StoredPart] | None = None) -> pl.LazyFrame:
        """Return every row in order, or only those of the given parts."""
        dtypes = {column.name: dtype(column.type) for column in self.snapshot.columns}
        paths = [self.folder / part.file for part in (self.snapshot.parts if parts is None else parts)]
        if not paths:
            return pl.LazyFrame(schema=dtypes)
        return disk.scan_parquet(paths, schema=dtypes, missing_columns="insert")

    def page(self, offset: int, limit: int) -> pl.DataFrame:
        """Return up to `limit` rows from `offset` on, reading only the parts that hold them."""
        pieces = [
            self.rows([part]).slice(max(offset - start, 0), offset + limit - max(start, offset))
            for start, part in self.parts_with_offsets()
            if start < offset + limit and offset < start + part.rows
        ]
        return pl.concat([self.rows([]), *pieces]).collect()

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the rows a part at a time, or several small parts at a time.

        A table with no rows gives one empty batch, which still names the columns.
        """
        return (self.rows(parts).collect() for parts in self.batched_parts())

    def batched_parts(self) -> Iterator[list[StoredPart]]:
        """Yield the parts of each of the `batches`."""
        batch: list[StoredPart] = []
        rows = size = 0
        for part in self.snapshot.parts:
            rows, size = rows + part.rows, size + part.size
            if batch and (rows * len(self.snapshot.columns) > _BATCH_CELLS or size > _BATCH_BYTES):
                yield batch
                batch, rows, size = [], part.rows, part.size
            batch.append(part)
        yield batch

    def keys(self) -> pl.LazyFrame | None:
        """Return the primary key of every row, or None if the table has no key."""
        key = self.snapshot.primary_key
        return self.rows().select(key) if key else None

    def filled(self, names: Sequence[str]) -> set[str]:
        """Return those of the named columns that hold a value. The first rows nearly always settle it."""
        found: set[str] = set()
        for rows in (self.rows(self.snapshot.parts[:1]).head(100), self.rows()):
            if doubtful := sorted((set(names) - found).intersection(self.snapshot.types)):
                counts = rows.select(pl.col(doubtful).count()).collect(engine="streaming")
                found |= {count.name for count in counts if count.item()}
        return found

    def last_added(self, count: int) -> "StoredTable":
        """Return the rows of the append or replace that made this version, which are its last `count`."""
        first = self.snapshot.rows - count
        parts = tuple(part for start, part in self.parts_with_offsets() if start >= first)
        return replace(self, snapshot=replace(self.snapshot, parts=parts))

    def parts_with_offsets(self) -> Iterator[tuple[int, StoredPart]]:
        """Yield each part, with the number of rows before it."""
        start = 0
        for part in self.snapshot.parts:
            yield start, part
            start += part.rows


@dataclass(frozen=True)
class CheckedRows:
    """The good rows that a check left in its folder."""

    folder: StoragePath
    findings: Findings

    @property
    def table(self) -> StoredTable:
        """The rows as a table that can be read, though it has no log."""
        parts = tuple(StoredPart(part.file, part.rows, part.size) for part in self.findings.parts if part.rows)
        return StoredTable(self.folder, Snapshot(table_id="", columns=columns_of(self.findings.schema), parts=parts))
