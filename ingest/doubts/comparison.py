"""A checked file beside its table."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from ingest.doubts.blurs import Blur
from ingest.recipe import Recipe, TargetTable
from ingest.schema import Column, Schema
from ingest.store import CheckedRows, StoredTable
from ingest.store.conversion import conformed
from ingest.store.snapshot import StoredPart

DAYS = ("DATE", "DATETIME", "TIMESTAMP")
SAMPLE_CELLS = 100_000
"""A sample of about this size shows what is typical of a larger file. A search for rows or keys reads all of it."""
_LEAST_SAMPLE_ROWS = 200
_SAMPLED_PARTS = 4
_PLACE = "row number"  # No physical name has a space.


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """All that is needed to compare a checked file with its table."""

    table: TargetTable
    stored: StoredTable
    recipe: Recipe
    rows: CheckedRows
    schema: Schema
    """The schema that the load would leave."""
    hidden: Collection[str] = ()
    """The physical names of the columns that are masked for the uploader."""
    replaced: pl.Series | None = None
    """If the load replaces only some of the stored rows, this is true for those."""
    blurs: Mapping[str, Blur] = field(default_factory=dict)
    """By physical name, what is done to a column's values on both sides before they are compared."""

    @cached_property
    def shared(self) -> list[Column]:
        """The file's columns that the table has too."""
        return [each for each in self.rows.findings.schema.included if each.name in self.stored.snapshot.types]

    @cached_property
    def stored_rows(self) -> pl.LazyFrame:
        """The table's rows that would stand beside the file's, in the types that the load would leave."""
        rows = self._blurred(conformed(self.stored, self.schema))
        if self.replaced is None:
            return rows
        return (
            rows.with_row_index(_PLACE).filter(~pl.col(_PLACE).is_in(self.replaced.arg_true().implode())).drop(_PLACE)
        )

    @cached_property
    def file_rows(self) -> pl.LazyFrame:
        """The file's good rows."""
        return self._blurred(self.rows.table.rows())

    @cached_property
    def origins(self) -> list[pl.LazyFrame]:
        """The good rows of each file or sheet."""
        parts: dict[int, list[StoredPart]] = defaultdict(list)
        for stored, origin in zip(self.rows.table.snapshot.parts, self._origin_of_parts, strict=True):
            parts[origin].append(stored)
        return [self._blurred(self.rows.table.rows(each)) for each in parts.values()]

    @property
    def _origin_of_parts(self) -> list[int]:
        return [part.origin.index for part in self.rows.findings.parts if part.rows]

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The file's rows. Of a large file, only some.

        Those are its last rows, the first of each file or sheet, and the first of a few parts in between.
        """
        table = self.rows.table
        size, parts = max(SAMPLE_CELLS // len(table.snapshot.columns), _LEAST_SAMPLE_ROWS), table.snapshot.parts
        if table.snapshot.rows <= size:
            return self.file_rows.collect()
        firsts = {origin: place for place, origin in reversed(list(enumerate(self._origin_of_parts)))}
        places = sorted({*firsts.values(), *range(0, len(parts), len(parts) // _SAMPLED_PARTS + 1)})
        share = size // (len(places) + 1) + 1
        last_from = max(parts[-1].rows - share, share if places[-1] == len(parts) - 1 else 0)
        heads = (table.rows([parts[place]]).head(share) for place in places)
        return self._blurred(pl.concat([*heads, table.rows(parts[-1:]).slice(last_from, share)])).collect()

    def latest(self, names: list[str], count: int) -> pl.DataFrame:
        """Return these columns of the table's last rows."""
        first = self.stored.snapshot.rows - count
        parts = [part for start, part in self.stored.parts_with_offsets() if start + part.rows > first]
        return self._blurred(conformed(self.stored, self.schema, parts)).select(names).tail(count).collect()

    def _blurred(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.with_columns(blur(pl.col(name)) for name, blur in self.blurs.items()) if self.blurs else rows
