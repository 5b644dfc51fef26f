"""What every rule has in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Protocol, Self

import polars as pl

from ingest.column_rules import NO_RULES, Rules
from ingest.column_types import dtype
from ingest.problems import Problem
from ingest.schema import ColumnSpec
from ingest.types import ColumnType


class RuledColumn(NamedTuple):
    """All that rules need to know of a column."""

    name: str
    type: ColumnType
    rules: Rules = NO_RULES
    is_required: bool = False
    primary_key: bool = False
    is_present: bool = True
    """False for a column of the table that the file lacks."""

    @classmethod
    def of(cls, spec: ColumnSpec, name: str, column_type: ColumnType) -> Self:
        """Return a column of a file, given the name and the type that it is read with."""
        return cls(name, column_type, spec.rules, spec.nullable is False or spec.primary_key, spec.primary_key)


@dataclass(frozen=True)
class Violation:
    """Rows that break a rule in the same way."""

    problem: Problem
    columns: tuple[str, ...]
    """The physical names of the columns at fault."""
    positions: pl.Series
    """Where the rows stand among those that the rule was given, from 0."""


@dataclass(frozen=True)
class Referenced:
    """The values that a column may refer to."""

    values: pl.LazyFrame
    """A frame of one column."""
    own_column: str = ""
    """If the table refers to itself, the column whose values in the judged rows count as well."""


@dataclass(frozen=True, kw_only=True)
class Lookups:
    """What a rule may know of stored rows. By default it knows nothing, and judges only what the file shows."""

    stored_keys: pl.LazyFrame | None = None
    """The keys that the table already has, if the file's rows are to be added to its own."""
    stored: pl.LazyFrame | None = None
    """The stored rows that the change does not remove, in the types that it gives them. Columns may be missing."""
    upsert_key: tuple[str, ...] = ()
    """In an upsert, the primary key by which the judged rows take the place of stored ones."""
    existing_by: tuple[str, ...] = ()
    """If rows that the table has are going to be left out, the columns in which such a row equals a stored one."""
    referenced: Mapping[str, Referenced] = field(default_factory=dict)
    """By the physical name of the column that refers."""

    def stored_columns(self, *names: str) -> pl.LazyFrame | None:
        """Return these columns of the stored rows, or None unless all of them may be known."""
        if self.stored is None or not set(names) <= set(self.stored.collect_schema()):
            return None
        return self.stored.select(*dict.fromkeys(names))


class Rule(Protocol):
    """A test of typed rows. Each is a frozen dataclass, so that it can be compared and sent to another machine."""

    @property
    def across_rows(self) -> bool:
        """Whether it needs all the good rows at once, and the lookups. If not, it judges each block by itself."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The physical names of the columns that it reads in a block."""

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows that break the rule."""


@dataclass(frozen=True)
class ColumnRule:
    """A rule that a person gives a column. A subclass needs no more than its `name`, its `problem` and `breaks`."""

    column: RuledColumn

    name: ClassVar[str]
    """The field of `Rules` that holds it."""
    problem: ClassVar[Problem]
    """It quotes nothing of the rule, whose values may be masked for whoever reads of a bad row."""

    @classmethod
    def of(cls, column: RuledColumn, columns: Mapping[str, RuledColumn]) -> Self:
        """Return the rule of one of these columns."""
        return cls(column)

    @property
    def across_rows(self) -> bool:
        """Whether it needs all the good rows at once, and the lookups."""
        return False

    @property
    def columns(self) -> tuple[str, ...]:
        """The physical names of those of its columns that the rows have. The first is the one at fault."""
        return (self.column.name,) if self.column.is_present else ()

    @property
    def read(self) -> tuple[RuledColumn, ...]:
        """The columns whose values decide whether a row passes."""
        return (self.column,)

    @property
    def only_warns(self) -> bool:
        """Whether a row that breaks it is loaded all the same."""
        return self.name in self.column.rules.warn

    def breaks(self) -> pl.Expr:
        """Return an expression that is true for the rows that break the rule, or raise as `validate` does."""
        raise NotImplementedError

    def validate(self) -> None:
        """Raise a ValueError if the rule is wrong or does not suit its column. The message quotes none of it."""
        empty = pl.DataFrame(schema={each.name: dtype(each.type) for each in self.read})
        try:
            empty.select(self.breaks())
        except pl.exceptions.PolarsError:
            raise ValueError("The rule cannot be applied to values of this type.") from None

    def violations(self, rows: pl.LazyFrame, lookups: Lookups) -> Iterator[Violation]:
        """Yield the rows that break the rule."""
        return self._where(rows, self.breaks())

    def _where(self, rows: pl.LazyFrame, breaks: pl.Expr) -> Iterator[Violation]:
        broken = rows.select(breaks).collect(engine="streaming").to_series()
        if broken.any():
            yield Violation(self.problem, self.columns[:1], broken.arg_true())


def has_value(column: RuledColumn) -> pl.Expr:
    """Return an expression that is true unless a cell is empty, which text can be without being NULL."""
    values = pl.col(column.name)
    return values != "" if dtype(column.type) == pl.String else values.is_not_null()
