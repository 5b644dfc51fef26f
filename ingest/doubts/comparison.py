"""A checked file beside its table."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ingest.recipe import Recipe, TargetTable
from ingest.schema import Column, Schema
from ingest.store import CheckedRows, StoredTable
from ingest.store.conversion import conformed

SAMPLE_CELLS = 100_000
"""A larger file is judged by a sample of about this size, so that a large load stays quick."""
_LEAST_SAMPLE_ROWS = 200
_SAMPLED_PARTS = 4
ORIGIN = "file or sheet"  # No physical name has a space.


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

    @cached_property
    def shared(self) -> list[Column]:
        """The file's columns that the table has too."""
        return [each for each in self.rows.findings.schema.included if each.name in self.stored.snapshot.types]

    @cached_property
    def stored_rows(self) -> pl.LazyFrame:
        """The table's rows, in the types that the load would leave."""
        return conformed(self.stored, self.schema)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """The file's rows, each with its `ORIGIN`. Of a large file, only some.

        Those are its last rows, the first of each file or sheet, and the first of a few parts in between.
        """
        table, parts = self.rows.table, [part for part in self.rows.findings.parts if part.rows]
        size = max(SAMPLE_CELLS // len(table.snapshot.columns), _LEAST_SAMPLE_ROWS)
        rows = [
            table.rows([stored]).with_columns(pl.lit(part.origin.index).alias(ORIGIN))
            for stored, part in zip(table.snapshot.parts, parts, strict=True)
        ]
        if table.snapshot.rows <= size:
            return pl.concat(rows).collect()
        firsts = {part.origin.index: place for place, part in reversed(list(enumerate(parts)))}
        places = sorted({*firsts.values(), *range(0, len(parts), len(parts) // _SAMPLED_PARTS + 1)})
        share = size // (len(places) + 1) + 1
        last_from = max(parts[-1].rows - share, share if places[-1] == len(parts) - 1 else 0)
        return pl.concat([*(rows[place].head(share) for place in places), rows[-1].slice(last_from, share)]).collect()

    @property
    def is_sampled(self) -> bool:
        """Whether `sample` lacks some of the file's rows."""
        return self.sample.height < self.rows.findings.rows

    def latest(self, names: list[str], count: int) -> pl.DataFrame:
        """Return these columns of the table's last rows."""
        first = self.stored.snapshot.rows - count
        parts = [part for start, part in self.stored.parts_with_offsets() if start + part.rows > first]
        return conformed(self.stored, self.schema, parts).select(names).tail(count).collect()
