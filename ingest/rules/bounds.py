"""A column's numbers, dates or times lie within a range."""

from decimal import Decimal
from typing import ClassVar

import polars as pl

from ingest.column_rules import TODAY, read_bound
from ingest.problems import Problem
from ingest.rules.comparing import column_operand, compare, number_operand, text_operand, todays
from ingest.rules.rule import ColumnRule
from ingest.types import NUMBERS, TEMPORAL


class _Bound(ColumnRule):
    beyond: ClassVar[str]
    """The comparison that is true of a value beyond the bound."""

    def breaks(self) -> pl.Expr:
        """Return an expression that is true for the values beyond the bound."""
        text, kind = getattr(self.column.rules, self.name), self.column.type
        bound = read_bound(text)
        if kind.name in TEMPORAL:
            limits = todays() if bound == TODAY else [text_operand(text)]
        elif kind.name not in NUMBERS:
            raise ValueError(f"Only numbers, dates and times can have a range, so change the type from {kind}.")
        elif isinstance(bound, Decimal):
            limits = [number_operand(bound)]
        else:
            raise ValueError("The rule needs a number here, written like 1234.5.")
        values = column_operand(self.column.name, kind)
        return pl.all_horizontal(compare(self.beyond, values, limit) for limit in limits)


class Minimum(_Bound):
    """The rule that no value is less than the minimum."""

    name, beyond = "min", "<"
    problem = Problem("below-minimum", "Below the column's minimum.", "Correct it, or lower the minimum.")

    def validate(self) -> None:
        """Raise a ValueError for a minimum above the maximum, too."""
        super().validate()
        if self.column.rules.has_empty_range:
            raise ValueError("The minimum is above the maximum, so no value would pass.")


class Maximum(_Bound):
    """The rule that no value is more than the maximum."""

    name, beyond = "max", ">"
    problem = Problem("above-maximum", "Above the column's maximum.", "Correct it, or raise the maximum.")
