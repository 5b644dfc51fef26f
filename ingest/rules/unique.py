"""No two rows have the same value in a column, in the file or in its table."""

from collections.abc import Iterator

import polars as pl

from ingest.problems import Problem
from ingest.rules.primary_key import POSITION, clashes
from ingest.rules.rule import ColumnRule, Lookups, Violation, has_value

TAKEN = Problem("value-exists", "Another row of the table already has this value.", "Correct it, or remove the row.")
_MOST_ROUNDS = 10


class Unique(ColumnRule):
    """The rule that no value occurs twice. Any number of cells may be empty."""

    name = "unique"
    problem = Problem("repeated-value", "An earlier row has the same value.", "Correct one of the rows.")

    @property
    def across_rows(self) -> bool:
        """Whether it needs all the rows at once, which it does."""
        return True

    def validate(self) -> None:
        """Do nothing, since any column can be unique."""

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows whose value a stored row keeps, and those that repeat an earlier row's."""
        name, key = self.column.name, lookups.upsert_key or lookups.existing_by
        stored = lookups.stored_columns(name, *key)
        numbered = rows.select(*dict.fromkeys((name, *key))).with_row_index(POSITION)
        if stored is not None and key:
            taken, repeated = self._in_upsert(numbered, stored, list(key))
        else:
            taken, repeated = clashes(numbered.filter(has_value(self.column)), [name], stored)
        yield Violation(TAKEN, (name,), taken)
        yield Violation(self.problem, (name,), repeated)

    def _in_upsert(self, rows: pl.LazyFrame, stored: pl.LazyFrame, key: list[str]) -> tuple[pl.Series, pl.Series]:
        """Return the clashes of an upsert, in which a stored row gives up its value if the file gives it another.

        So two rows can swap values. But a bad row leaves its stored row as it is, which may make another row bad.
        A row that will be left out as an existing one is like a row that an upsert does not change.
        """
        name = self.column.name
        compared = stored.collect_schema().names()
        changing = rows.join(stored, on=compared, how="anti", nulls_equal=True, maintain_order="left").collect()
        holders = stored.join(changing.lazy().filter(has_value(self.column)), on=name, how="semi").collect()
        taken = repeated = changing[POSITION].clear()
        for round_number in range(_MOST_ROUNDS + 1):
            # In the last round nobody gives up a value, which ends a chain of any length.
            staying = holders if round_number == _MOST_ROUNDS else holders.join(changing, on=key, how="anti")
            found = clashes(changing.lazy().filter(has_value(self.column)), [name], staying.lazy())
            if (bad := pl.concat(found)).is_empty():
                break
            taken, repeated = pl.concat([taken, found[0]]), pl.concat([repeated, found[1]])
            changing = changing.filter(~pl.col(POSITION).is_in(bad.implode()))
        return taken.sort(), repeated.sort()
