"""No two rows have the same primary key, in the file or in its table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import polars as pl

from ingest.problems import Problem
from ingest.rules.rule import Lookups, RuledColumn, Violation

REPEATED = Problem(
    "repeated-key", "An earlier row has the same key.", "Correct one of the rows, or choose another key."
)
TAKEN = Problem(
    "key-exists",
    "The table already has a row with this key.",
    "Remove the row, or choose Upsert to update the table's row with it.",
)
POSITION = "#position"


@dataclass(frozen=True)
class PrimaryKey:
    """The rule that no two rows have the same values in these columns."""

    columns: tuple[str, ...]
    across_rows: ClassVar[bool] = True

    @classmethod
    def for_columns(cls, columns: Sequence[RuledColumn]) -> Iterator[Self]:
        """Yield the rule for the primary key, if there is one."""
        if key := tuple(column.name for column in columns if column.primary_key):
            yield cls(key)

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows whose key the table has, and those that repeat an earlier row's."""
        names = list(self.columns)
        taken, repeated = clashes(rows.select(names).with_row_index(POSITION), names, lookups.stored_keys)
        yield Violation(TAKEN, self.columns, taken)
        yield Violation(REPEATED, self.columns, repeated)


def clashes(rows: pl.LazyFrame, names: list[str], stored: pl.LazyFrame | None) -> tuple[pl.Series, pl.Series]:
    """Return the `POSITION` of the rows whose values in these columns are stored, and of those that repeat others.

    Only hashes are held for all rows. The values themselves are compared where two hashes are equal.
    """
    hashed = pl.struct(names).hash() if len(names) > 1 else pl.col(names[0]).hash()
    hashes = rows.select(hashed).collect(engine="streaming").to_series().sort()
    if stored is None:
        held = rows.select(names).clear().collect()
    else:
        held = _within_range_of(rows, stored.select(names), names[0]).filter(hashed.is_in(hashes.implode())).collect()
    suspects = pl.concat([hashes.filter(hashes == hashes.shift(1)), held.select(hashed).to_series()])
    if suspects.is_empty():
        return pl.Series(dtype=pl.get_index_type()), pl.Series(dtype=pl.get_index_type())
    found = rows.select(POSITION, *names).filter(hashed.is_in(suspects.implode())).collect()
    new = found.join(held, on=names, how="anti", maintain_order="left")
    repeated = new.filter(~pl.struct(names).is_first_distinct())
    return found.join(held, on=names, how="semi", maintain_order="left")[POSITION], repeated[POSITION]


def _within_range_of(rows: pl.LazyFrame, stored: pl.LazyFrame, name: str) -> pl.LazyFrame:
    """Narrow the stored rows to the file's range of whole numbers. If those count upward, no part has to be read."""
    if not rows.collect_schema()[name].is_integer():
        return stored
    least, greatest = rows.select(least=pl.min(name), greatest=pl.max(name)).collect(engine="streaming").row(0)
    return stored.clear() if least is None else stored.filter(pl.col(name).is_between(least, greatest))
