"""Grouping rows by a column or two, with a count, a sum or a mean for each group.

product  day          revenue             product  day_month  rows  sum_revenue
Tea      2026-01-05   10.00               Tea      2026-01    2     12.50
Tea      2026-01-19    2.50       →       Tea      2026-02    1      4.00
Tea      2026-02-02    4.00
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Self

import polars as pl

from ingest.column_types import as_text, dtype
from ingest.names import physical_names
from ingest.schema import Column
from ingest.summaries.sums import Adder, with_terms
from ingest.types import BIGINT, DATE, DOUBLE, INT, MAX_PRECISION, STRING, ColumnType, decimal

PERIODS = ("day", "month", "year")
ORDERS = ("groups", "largest", "smallest")
DATED = ("DATE", "DATETIME", "TIMESTAMP")
ROWS, SIZE = "row count", "rough value"  # No physical name has a space.
BATCH_GROUPS = 50_000
_SURELY_BIGINT = 9e18
_ROUGHNESS = 1e-9
"""How far, at the very most, a sum as a double is from the exact one, as a share of it."""


@dataclass(frozen=True)
class Grouping:
    """A column to group by. One of dates has a period, and a TIMESTAMP's periods are those in UTC."""

    column: Column
    period: str = ""

    @property
    def name(self) -> str:
        """Return the grouping as an address writes it, such as `product` or `day:month`."""
        return f"{self.column.name}:{self.period}" if self.period else self.column.name

    @property
    def label(self) -> str:
        """Return the grouping in words, such as `Ordered (month)`."""
        label = self.column.display_name or self.column.name
        return f"{label} ({self.period})" if self.period else label

    def key(self) -> pl.Expr:
        """Return an expression for a row's group. A period is given by its first day."""
        values = pl.col(self.column.name)
        if not self.period:
            return values.alias(self.name)
        days = values.dt.date()
        return days.dt.truncate({"day": "1d", "month": "1mo", "year": "1y"}[self.period]).alias(self.name)

    def written(self, keys: pl.Series) -> pl.Series:
        """Return the keys as they are given out: a month as the text `2026-01`, and a year as a number."""
        if self.period == "month":
            return keys.dt.to_string("%Y-%m")
        return keys.dt.year() if self.period == "year" else keys

    @property
    def type(self) -> ColumnType:
        """Return the type of the keys as they are given out."""
        return {"day": DATE, "month": STRING, "year": INT}.get(self.period, self.column.type)


@dataclass(frozen=True)
class Measure:
    """What is worked out for each group: the `count` of its rows, or the `sum` or the `mean` of a column."""

    kind: str = "count"
    column: Column | None = None

    @property
    def name(self) -> str:
        """Return the measure as an address writes it, such as `count` or `sum:revenue`."""
        return f"{self.kind}:{self.column.name}" if self.column else self.kind

    @property
    def label(self) -> str:
        """Return the measure in words, such as `Sum of Revenue`."""
        return f"{self.kind.title()} of {self.column.display_name or self.column.name}" if self.column else "Rows"

    def parts(self) -> list[pl.Expr]:
        """Return the aggregations from which the measure is made."""
        return [pl.len().cast(pl.Int64).alias(ROWS), *(Adder(self.column).parts() if self.column else ())]

    def rough_value(self) -> pl.Expr:
        """Return an expression, over the parts, for the measure as a double."""
        if not self.column:
            return pl.col(ROWS).cast(pl.Float64)
        adder = Adder(self.column)
        return adder.rough_sum() / adder.count if self.kind == "mean" else adder.rough_sum()

    def values(self, groups: pl.DataFrame) -> list[Decimal | None]:
        """Return the measure of each group, from its parts. It is None if the column is empty in all of its rows."""
        if not self.column:
            return list(map(Decimal, groups[ROWS]))
        adder = Adder(self.column)
        parts = groups.select(adder.part_names)
        return list(map(adder.mean if self.kind == "mean" else adder.sum, parts.iter_rows(named=True)))


@dataclass(frozen=True)
class Group:
    """The rows that agree in every grouping."""

    keys: tuple[str | None, ...]
    """One for each grouping, written as an export writes it, or None for NULL. A period is given by its first day."""
    rows: int
    value: Decimal | None


@dataclass(frozen=True)
class Summary:
    """Groups in order. Their exact values are worked out only for those that are asked for."""

    groupings: tuple[Grouping, ...]
    measure: Measure
    order: str
    frame: pl.DataFrame
    """A row for each group, with its keys, the measure's parts, and the measure as a double in `SIZE`."""

    def __len__(self) -> int:
        return self.frame.height

    @property
    def title(self) -> str:
        """Return what the summary shows, such as `Sum of Revenue by Product and Ordered (month)`."""
        return f"{self.measure.label} by {' and '.join(each.label for each in self.groupings)}"

    def page(self, offset: int, limit: int) -> Self:
        """Return some of the groups."""
        return replace(self, frame=self.frame.slice(min(offset, len(self)), limit))

    def groups(self) -> list[Group]:
        """Return every group."""
        keys = zip(*(as_text(self.frame[each.name]) for each in self.groupings), strict=True)
        return list(map(Group, keys, self.frame[ROWS], self.measure.values(self.frame)))

    def overall(self) -> Group:
        """Return all the groups as one. Its mean is that of the rows, and not that of the groups' means."""
        column = self.measure.column
        parts = self.frame.select(pl.col(ROWS).sum(), *(Adder(column).joined_parts() if column else ()))
        return Group((), parts[ROWS].item(), self.measure.values(parts)[0])

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """Return the columns of the summary as a table: the groupings, the rows, and the sum or the mean."""
        described = [(each.name, each.label, each.type) for each in self.groupings] + [("rows", "Rows", BIGINT)]
        if self.measure.column:
            described.append((self.measure.name, self.measure.label, self._value_type(self.measure.column)))
        names = physical_names(name for name, _, _ in described)
        return tuple(
            Column(key=name, header=label, name=name, display_name=label, type=kind)
            for name, (_, label, kind) in zip(names, described, strict=True)
        )

    def table(self, offset: int, limit: int) -> pl.DataFrame:
        """Return some of the groups as rows of `columns`."""
        frame = self.page(offset, limit).frame
        values = [*(each.written(frame[each.name]) for each in self.groupings), frame[ROWS]]
        if self.measure.column:
            text = [None if value is None else f"{value:f}" for value in self.measure.values(frame)]
            values.append(pl.Series(text, dtype=pl.String).cast(dtype(self.columns[-1].type)))
        return pl.DataFrame({column.name: each for column, each in zip(self.columns, values, strict=True)})

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield all the groups as rows of `columns`, in at least one batch."""
        return (self.table(offset, BATCH_GROUPS) for offset in range(0, len(self) or 1, BATCH_GROUPS))

    def _value_type(self, column: Column) -> ColumnType:
        """Return the narrowest type that holds every sum exactly. Past the widest DECIMAL, that is text."""
        if self.measure.kind == "mean" or Adder(column).is_float:
            return DOUBLE
        largest, scale = self.frame.select(pl.col(SIZE).abs().max()).item() or 0, column.type.scale
        if column.type.name != "DECIMAL" and largest < _SURELY_BIGINT:
            return BIGINT
        return decimal(MAX_PRECISION, scale) if largest * (1 + _ROUGHNESS) < 10 ** (MAX_PRECISION - scale) else STRING


def estimate_groups(rows: pl.LazyFrame, groupings: Sequence[Grouping]) -> int:
    """Return the number of groups, to within a few per cent, without holding them in memory."""
    hashes = pl.struct(each.key() for each in groupings).hash()
    estimate: int = rows.select(hashes.approx_n_unique()).collect(engine="streaming").item()
    return estimate


def summarise(rows: pl.LazyFrame, groupings: Sequence[Grouping], measure: Measure, order: str = "groups") -> Summary:
    """Group the rows. `order` is `groups`, or `largest` or `smallest` for the measure. NULL comes last in each."""
    rows = with_terms(rows, [measure.column] if measure.column else [])
    groups = rows.group_by(each.key() for each in groupings).agg(measure.parts())
    by = ([] if order == "groups" else [SIZE]) + [each.name for each in groupings]
    descending = [name == SIZE and order == "largest" for name in by]
    ordered = groups.with_columns(measure.rough_value().alias(SIZE)).sort(by, descending=descending, nulls_last=True)
    return Summary(tuple(groupings), measure, order, ordered.collect(engine="streaming"))
