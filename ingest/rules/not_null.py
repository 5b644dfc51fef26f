"""A column that is not nullable has a value in every row."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import polars as pl

from ingest.problems import Problem
from ingest.rules.rule import Lookups, RuledColumn, Violation

_EMPTY = Problem(
    "missing-value",
    "Empty, but this column needs a value in every row.",
    "Fill it in, or allow empty cells in the column.",
)
_EMPTY_KEY = replace(_EMPTY, fix="A key cannot be empty. Fill it in, or choose another key.")


@dataclass(frozen=True)
class NotNull:
    """The rule that these columns have a value in every row. `key` names those of them that are in the primary key."""

    columns: tuple[str, ...]
    key: tuple[str, ...]
    across_rows: ClassVar[bool] = False

    @classmethod
    def for_columns(cls, columns: Sequence[RuledColumn]) -> Iterator[Self]:
        """Yield one rule for all the columns that are not nullable, if there are any."""
        if required := tuple(column.name for column in columns if column.is_required):
            yield cls(required, tuple(column.name for column in columns if column.primary_key))

    def only(self, names: Collection[str]) -> Self:
        """Return the rule for those of its columns that have one of these names."""
        return replace(self, columns=tuple(name for name in self.columns if name in names))

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows that are empty, for each column that has any."""
        for values in rows.collect():
            if values.has_nulls():
                problem = _EMPTY_KEY if values.name in self.key else _EMPTY
                yield Violation(problem, (values.name,), values.is_null().arg_true())
