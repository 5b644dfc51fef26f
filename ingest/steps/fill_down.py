"""Fill a column's empty cells with the nearest value above them in the same file.

Region  Town          Region  Town
North   Oslo     →    North   Oslo
        Bergen        North   Bergen
"""

from dataclasses import dataclass, field, replace
from typing import Annotated

import polars as pl

from ingest.blocks import Cells, Field, Origin
from ingest.column_types.series import null_unless
from ingest.steps.cells import StepColumn, columns_for, or_false, with_changed
from ingest.steps.fields import about
from ingest.steps.step import IncomingRows, Step, listed


@dataclass(frozen=True)
class ValueAbove:
    """The last value of a column so far."""

    value: pl.Series
    row: int | None
    """The number of its row, counted as those of the next block are, and so below 1."""
    has_numbers: bool
    is_unknown: bool = False
    """Whether a reject has come since, which may hold a later value."""


@dataclass(frozen=True)
class ValuesAbove:
    """The carry from one block to the next: the columns to fill, and their last values by key."""

    fields: list[Field]
    origin: Origin | None = None
    last: dict[str, ValueAbove] = field(default_factory=dict)

    def before(self, cells: Cells, key: str) -> ValueAbove | None:
        """Return a column's last value above this block, unless the block begins another file or sheet."""
        return self.last.get(key) if cells.origin == self.origin else None


class FillDown(Step, frozen=True, tag="fill_down"):
    """The step that fills empty cells with the nearest value above them."""

    columns: Annotated[
        tuple[str, ...], about("Columns", "Each empty cell gets the nearest value above it.", "columns", min_length=1)
    ]

    title = "Fill down"
    in_order = True

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Fill {listed(self.columns)} down."

    def start(self, rows: IncomingRows) -> ValuesAbove:
        """Find the columns to fill. There are no values above the first block."""
        return ValuesAbove(rows.fields(self.columns))

    def apply(self, cells: Cells, carry: ValuesAbove) -> tuple[Cells, ValuesAbove]:
        """Return the block with its empty cells filled, and the last values for the next block."""
        filled, last = [], {}
        for column in columns_for(cells, carry.fields):
            key = column.field.key
            column, is_unknown, last[key] = filled_down(column, cells, carry.before(cells, key))
            cells = cells.with_unknown(key, is_unknown)
            filled.append(column)
        return with_changed(cells, filled), ValuesAbove(carry.fields, cells.origin, last)


def filled_down(column: StepColumn, cells: Cells, above: ValueAbove | None) -> tuple[StepColumn, pl.Series, ValueAbove]:
    """Return one of the block's columns filled, which of its cells are unknown, and its last value for the next block.

    No value is carried past a reject. The empty cells below one stay empty, and are unknown.
    """
    above = above or ValueAbove(column.values.clear(1), None, has_numbers=False)
    rows = cells.row_numbers()
    values = pl.concat([above.value, column.values])
    in_file = pl.concat([pl.Series([above.row], dtype=pl.Int64), column.rows_in_file(rows)])
    after_reject = pl.concat([pl.Series([above.is_unknown]), or_false(cells.after_reject, cells.height)])
    is_source = values.is_not_null() | after_reject
    sources = pl.select(pl.when(is_source).then(pl.int_range(len(values))).forward_fill()).to_series()
    values = values.gather(sources)
    is_unknown = values.is_null() & sources.is_not_null()
    in_file = in_file.gather(null_unless(sources, ~is_unknown))
    has_numbers = column.has_numbers or above.has_numbers
    filled = replace(column.changed_to(values.slice(1)), has_numbers=has_numbers, rows_down=in_file.slice(1) - rows)
    last_row = None if in_file[-1] is None else in_file[-1] - cells.span
    return filled, is_unknown.slice(1), ValueAbove(values.tail(1), last_row, has_numbers, is_unknown[-1])
