"""No two rows have the same primary key, in the file or in its table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import polars as pl

from ingest.problems import Problem
from ingest.rules.rule import Lookups, Violation
from ingest.schema import ColumnSpec

REPEATED = Problem(
    "repeated-key", "An earlier row has the same key.", "Correct one of the rows, or choose another key."
)
TAKEN = Problem("key-exists", "The table already has a row with this key.", "Remove the row, or load as an upsert.")
_POSITION = "#position"


@dataclass(frozen=True)
class PrimaryKey:
    """The rule that no two rows have the same values in these columns."""

    columns: tuple[str, ...]
    across_rows: ClassVar[bool] = True

    @classmethod
    def for_columns(cls, columns: Mapping[str, ColumnSpec]) -> Iterator[Self]:
        """Yield the rule for the primary key, if there is one."""
        if key := tuple(name for name, spec in columns.items() if spec.primary_key):
            yield cls(key)

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows whose key the table has, and those that repeat an earlier row's.

        Only hashes are held for all rows. The keys themselves are compared where two hashes are equal.
        """
        names = list(self.columns)
        key_hash = pl.struct(names).hash()
        hashes = rows.select(key_hash).collect().to_series().sort()
        stored = rows.clear() if lookups.stored_keys is None else lookups.stored_keys.select(names)
        taken = stored.filter(key_hash.is_in(hashes.implode())).collect()
        suspects = pl.concat([hashes.filter(hashes == hashes.shift(1)), taken.select(key_hash).to_series()])
        if suspects.is_empty():
            return
        found = rows.with_row_index(_POSITION).filter(key_hash.is_in(suspects.implode())).collect()
        new = found.join(taken, on=names, how="anti", maintain_order="left")
        yield Violation(TAKEN, self.columns, found.join(taken, on=names, how="semi")[_POSITION])
        yield Violation(REPEATED, self.columns, new.filter(~pl.struct(names).is_first_distinct())[_POSITION])
