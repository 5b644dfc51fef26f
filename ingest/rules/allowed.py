"""A column holds only the values on a list."""

import polars as pl

from ingest.column_types import parse
from ingest.problems import Problem
from ingest.rules.rule import ColumnRule, has_value
from ingest.types import TEXTS, Reading

MOST_VALUES = 1000
LONGEST_VALUE = 200


class Allowed(ColumnRule):
    """The rule that each value is one of the allowed ones. Text is compared exactly, case and spaces included."""

    name = "allowed"
    problem = Problem("not-allowed-value", "Not one of the allowed values.", "Correct it, or allow the value.")

    def breaks(self) -> pl.Expr:
        """Return an expression that is true for the values that are not on the list."""
        allowed, kind = self.column.rules.allowed, self.column.type
        if len(allowed) > MOST_VALUES:
            raise ValueError(f"At most {MOST_VALUES:,} values can be listed. Keep more in a table, and refer to it.")
        if max(map(len, allowed)) > LONGEST_VALUE:
            raise ValueError(f"An allowed value can have at most {LONGEST_VALUE} characters.")
        values = pl.Series(allowed, dtype=pl.String)
        if kind.name not in TEXTS:
            values, misfits = parse(values, Reading(kind))
            if misfits is not None:
                place = misfits.arg_true()[0] + 1
                raise ValueError(f"Allowed value number {place} is not a {kind}. Correct it, or change the type.")
        return has_value(self.column) & ~pl.col(self.column.name).is_in(values.drop_nulls().implode())
