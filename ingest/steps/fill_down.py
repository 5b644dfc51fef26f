"""Fill a column's empty cells with the nearest value above them in the same file.

Region  Town          Region  Town
North   Oslo     →    North   Oslo
        Bergen        North   Bergen
"""

from dataclasses import dataclass, field, replace

import polars as pl

from ingest.blocks import Cells, Field, Origin
from ingest.steps.step import IncomingRows, Step


@dataclass(frozen=True)
class _ValuesAbove:
    """The carry from one block to the next: the columns to fill, and their last values."""

    fields: list[Field]
    origin: Origin | None = None
    values: dict[Field, pl.Series] = field(default_factory=dict)
    """The last cell of each column so far."""


class FillDown(Step, frozen=True, tag="fill_down"):
    """The step that fills empty cells with the nearest value above them."""

    columns: tuple[str, ...]

    in_order = True

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Fill {', '.join(self.columns)} down."

    def start(self, rows: IncomingRows) -> _ValuesAbove:
        """Find the columns to fill. There are no values above the first block."""
        return _ValuesAbove(rows.fields(self.columns))

    def apply(self, cells: Cells, carry: _ValuesAbove) -> tuple[Cells, _ValuesAbove]:
        """Return the block with its empty cells filled, and the last values for the next block."""
        above = dict(carry.values) if cells.origin == carry.origin else {}
        columns = dict(cells.columns)
        for each in carry.fields:
            if each in columns or each in above:  # A block of JSON records may lack the column altogether.
                first = above[each] if each in above else columns[each].clear(1)
                filled = pl.concat([first, columns.get(each, first.clear(cells.height))]).forward_fill()
                columns[each], above[each] = filled.slice(1), filled.tail(1)
        columns = {
            replace(each, made_from=each.parents) if each in above else each: values for each, values in columns.items()
        }
        return replace(cells, columns=columns), _ValuesAbove(carry.fields, cells.origin, above)
