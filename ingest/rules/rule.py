"""What every rule has in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import polars as pl

from ingest.problems import Problem
from ingest.schema import ColumnSpec


@dataclass(frozen=True)
class Violation:
    """Rows that break a rule in the same way."""

    problem: Problem
    columns: tuple[str, ...]
    """The physical names of the columns at fault."""
    positions: pl.Series
    """Where the rows stand among those that the rule was given, from 0."""


@dataclass(frozen=True)
class Lookups:
    """What a rule may know of stored rows."""

    stored_keys: pl.LazyFrame | None = None
    """The keys that the table already has, if the file's rows are to be added to its own."""


class Rule(Protocol):
    """A test of typed rows. Each is a frozen dataclass, so that it can be compared and sent to another machine."""

    across_rows: ClassVar[bool]
    """Whether it needs all the good rows at once, and the lookups. If not, it judges each block by itself."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The physical names of the columns that it reads."""

    @classmethod
    def for_columns(cls, columns: Mapping[str, ColumnSpec]) -> Iterator[Self]:
        """Yield the rules of this kind that the columns, by physical name, ask for."""

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows that break the rule."""
