"""The sum, mean, least and greatest value of each column, and how often it is empty."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import polars as pl

from ingest.column_types import as_text
from ingest.schema import Column
from ingest.summaries.sums import Adder, with_terms
from ingest.types import NUMBERS, TEMPORAL, TEXTS

COLUMNS_AT_ONCE = 100
_ORDERED = (*NUMBERS, *TEMPORAL, *TEXTS)


@dataclass(frozen=True, kw_only=True)
class Totals:
    """What one column comes to. A figure is None if the type has no such figure, or if every cell is empty."""

    sum: Decimal | None = None
    mean: Decimal | None = None
    least: str | None = None
    """Like `greatest`, this is written as an export writes it."""
    greatest: str | None = None
    empty: int


def totals_of(rows: pl.LazyFrame, columns: Sequence[Column]) -> dict[str, Totals]:
    """Return each column's totals, by physical name."""
    totals: dict[str, Totals] = {}
    for start in range(0, len(columns), COLUMNS_AT_ONCE):
        batch = columns[start : start + COLUMNS_AT_ONCE]
        wanted = [each for column in batch for each in _aggregations(column)]
        found = with_terms(rows, batch).select(wanted).collect(engine="streaming")
        totals |= {column.name: _totals(column, found) for column in batch}
    return totals


def _aggregations(column: Column) -> list[pl.Expr]:
    name, values = column.name, pl.col(column.name)
    wanted = [values.null_count().alias(f"{name} empty")]
    if column.type.name in _ORDERED:
        wanted += [values.min().alias(f"{name} least"), values.max().alias(f"{name} greatest")]
    return wanted + (Adder(column).parts() if column.type.name in NUMBERS else [])


def _totals(column: Column, found: pl.DataFrame) -> Totals:
    name, adder = column.name, Adder(column)
    empty = found[f"{name} empty"].item()
    if column.type.name not in _ORDERED:
        return Totals(empty=empty)
    least, greatest = as_text(pl.concat([found[f"{name} least"], found[f"{name} greatest"]]))
    if column.type.name not in NUMBERS:
        return Totals(least=least, greatest=greatest, empty=empty)
    parts = {part: found[part].item() for part in adder.part_names}
    return Totals(sum=adder.sum(parts), mean=adder.mean(parts), least=least, greatest=greatest, empty=empty)
