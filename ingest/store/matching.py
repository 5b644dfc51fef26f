"""Pairing a file's rows with the stored rows that have the same key. Only their numbers stay in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

import polars as pl

from ingest import disk
from ingest.schema import Schema
from ingest.storage import StoragePath
from ingest.store.conversion import conformed
from ingest.store.snapshot import StoredPart
from ingest.store.table import StoredTable

OLD = "stored row"  # No physical name has a space.
NEW = "file row"
GROUP = "group of parts"

GROUP_BYTES = 32 * 1024 * 1024
"""About how much of the file's Parquet is unpacked at once."""


@dataclass(frozen=True)
class PartMatch:
    """A stored part, and the file's rows for it in the order of their `places` in the part."""

    part: StoredPart
    places: pl.Series
    rows: pl.DataFrame


class KeyMatching:
    """The pairs of stored rows and incoming rows that have the same primary key."""

    def __init__(
        self, table: StoredTable, schema: Schema, incoming: StoredTable, group_bytes: int = GROUP_BYTES
    ) -> None:
        self.table, self.incoming = table, incoming
        key = schema.primary_key
        old = conformed(table, schema).select(key).with_row_index(OLD)
        new = incoming.rows().select(key).with_row_index(NEW)
        self.pairs = old.join(new, on=key).select(OLD, NEW).collect(engine="streaming").sort(NEW)
        size = sum(part.size for part in incoming.snapshot.parts)
        self.group_rows = max(group_bytes * incoming.snapshot.rows // max(size, 1), 1)

    @property
    def matched(self) -> int:
        """The number of the file's rows whose key the table has."""
        return self.pairs.height

    @property
    def unmatched(self) -> int:
        """The number of the file's rows whose key the table lacks."""
        return self.incoming.snapshot.rows - self.matched

    def new_rows(self) -> Iterator[pl.DataFrame]:
        """Yield the file's rows whose key the table lacks."""
        for start, part in self.incoming.parts_with_offsets():
            places = _within(self.pairs, NEW, start, part)[NEW] - start
            if len(places) < part.rows:
                yield (
                    self.incoming.rows([part])
                    .collect()
                    .filter(pl.repeat(True, part.rows, eager=True).scatter(places, False))
                )

    @contextmanager
    def groups(self) -> Iterator[Iterator[list[PartMatch]]]:
        """Provide every stored part in order with its file rows, in groups that are small enough to hold in memory."""
        groups = self._grouped_parts()
        if len(groups) <= 1:
            yield (self._matches(placed, self._paired_rows()) for placed in groups)
            return
        # In the table's folder, a purge also reaches what a crash leaves of these.
        spill = self.table.folder / f"_{self.table.snapshot.version + 1}-{uuid4().hex}"
        spill.mkdir()
        try:
            piles = self._deal(groups, spill)
            yield (
                self._matches(placed, (pl.read_ipc(path.read_bytes()) for path in pile))
                for placed, pile in zip(groups, piles, strict=True)
            )
        finally:
            disk.remove(spill)

    def _matches(self, placed: list[tuple[int, StoredPart]], rows: Iterable[pl.DataFrame]) -> list[PartMatch]:
        ordered = pl.concat([self.incoming.rows([]).with_row_index(OLD).collect(), *rows]).sort(OLD)
        found = ((start, part, _within(ordered, OLD, start, part)) for start, part in placed)
        return [PartMatch(part, its[OLD] - start, its.drop(OLD)) for start, part, its in found]

    def _grouped_parts(self) -> list[list[tuple[int, StoredPart]]]:
        matched = self.pairs[OLD].sort()
        groups: dict[int, list[tuple[int, StoredPart]]] = {}
        for start, part in self.table.parts_with_offsets():
            earlier = min(matched.search_sorted(start, "left"), max(self.matched - 1, 0))
            groups.setdefault(earlier // self.group_rows, []).append((start, part))
        return list(groups.values())

    def _deal(self, groups: list[list[tuple[int, StoredPart]]], spill: StoragePath) -> list[list[StoragePath]]:
        """Write the file's paired rows to disk in one pass, and return the files for each group of stored parts.

        This is needed because the file's order is not the table's.
        """
        starts = pl.Series([placed[0][0] for placed in groups], dtype=pl.get_index_type())
        piles: list[list[StoragePath]] = [[] for _ in groups]
        for rows in self._paired_rows():
            dealt = rows.with_columns((starts.search_sorted(rows[OLD], "right") - 1).alias(GROUP))
            for (group,), its in dealt.partition_by(GROUP, as_dict=True, include_key=False).items():
                piles[group].append(spill / f"{group}-{len(piles[group])}")
                with piles[group][-1].open("wb") as file:
                    its.write_ipc(file, compression="lz4")
        return piles

    def _paired_rows(self) -> Iterator[pl.DataFrame]:
        for start, part in self.incoming.parts_with_offsets():
            pairs = _within(self.pairs, NEW, start, part)
            if pairs.height:
                yield self.incoming.rows([part]).collect()[pairs[NEW] - start].insert_column(0, pairs[OLD])


def _within(ordered: pl.DataFrame, numbers: str, start: int, part: StoredPart) -> pl.DataFrame:
    first, end = (ordered[numbers].search_sorted(row, "left") for row in (start, start + part.rows))
    return ordered.slice(first, end - first)
