"""A file that replaces only some of a table's rows has no row outside the filter that chooses them."""

from collections.abc import Iterator

import polars as pl

from ingest.problems import Problem
from ingest.rules.rule import Violation

OUTSIDE = Problem(
    "outside-the-filter", "This row is outside the rows that the file replaces.", "Correct it, or widen the filter."
)


def rows_outside(rows: pl.LazyFrame, test: pl.Expr) -> Iterator[Violation]:
    """Yield the rows that fail the test. The next load with the same filter would not replace them, but double them."""
    positions = rows.select(pl.arg_where(~test.fill_null(False))).collect().to_series()
    if len(positions):
        yield Violation(OUTSIDE, tuple(dict.fromkeys(test.meta.root_names())), positions)
