"""A column's values exist in another table's column."""

from collections.abc import Iterator

import polars as pl

from ingest.column_types import dtype, parse
from ingest.column_types.text import as_stored_text
from ingest.problems import Problem
from ingest.rules.rule import ColumnRule, Lookups, Violation, has_value
from ingest.types import ColumnType, Reading


class Reference(ColumnRule):
    """The rule that each value exists in the referenced column. It judges nothing unless the lookups have that."""

    name = "references"
    problem = Problem(
        "unknown-reference", "Not found in the table that the column refers to.", "Correct it, or add it there first."
    )

    @property
    def across_rows(self) -> bool:
        """Whether it needs the lookups, which it does."""
        return True

    def validate(self) -> None:
        """Raise a ValueError unless the rule names a table and a column."""
        if not all(self.column.rules.referenced):
            raise ValueError("Name the table and its column, as in plans.code.")

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows whose value the referenced column lacks."""
        if (referenced := lookups.referenced.get(self.column.name)) is None:
            return
        known = values_as(referenced.values, self.column.type)
        if referenced.own_column in rows.collect_schema():
            known = pl.concat([known, values_as(rows.select(referenced.own_column), self.column.type)])
        yield from self._where(rows, has_value(self.column) & ~pl.col(self.column.name).is_in(known.implode()))


def values_as(column: pl.LazyFrame, kind: ColumnType) -> pl.Series:
    """Return the distinct values of a frame's one column in a type, less those that the type cannot hold."""
    values = column.unique().collect(engine="streaming").to_series()
    if values.dtype != dtype(kind):
        text = as_stored_text(values)
        if values.dtype.is_decimal() and dtype(kind).is_integer():
            text = text.str.replace(r"\.0+$", "")
        values = parse(text, Reading(kind)).values
    return values.drop_nulls()
