"""A column's values match a regular expression."""

import polars as pl

from ingest.column_types import as_text
from ingest.problems import Problem
from ingest.rules.rule import ColumnRule, has_value
from ingest.steps.patterns import check_pattern
from ingest.types import TEXTS


class Pattern(ColumnRule):
    """The rule that the whole of each value matches. A value that is not text is matched as an export writes it."""

    name = "pattern"
    problem = Problem("pattern-mismatch", "Does not match the column's pattern.", "Correct it, or change the pattern.")

    @property
    def _whole(self) -> str:
        return rf"\A(?:{self.column.rules.pattern})\z"

    def validate(self) -> None:
        """Raise a ValueError for a pattern that is wrong or too large. Alone, `a)|(b` cannot escape its brackets."""
        check_pattern(self.column.rules.pattern)
        check_pattern(self._whole)

    def breaks(self) -> pl.Expr:
        """Return an expression that is true for the values that do not match."""
        text = pl.col(self.column.name)
        if self.column.type.name not in TEXTS:
            text = text.map_batches(as_text, pl.String, is_elementwise=True)
        return has_value(self.column) & ~text.str.contains(self._whole)
