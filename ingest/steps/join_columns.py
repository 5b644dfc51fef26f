"""Join several columns into one.

Date        Time          Start
2026-03-01  09:30    →    2026-03-01 09:30
"""

from typing import Annotated

import polars as pl

from ingest.blocks import Cells, Field
from ingest.steps.cells import StepColumn, columns_for, empty_as_null, new_field, repeated, with_new
from ingest.steps.fields import NewHeader, about
from ingest.steps.step import IncomingRows, Step, listed


class JoinColumns(Step, frozen=True, tag="join_columns"):
    """The step that joins the cells of each row. Empty cells are passed over."""

    columns: Annotated[tuple[str, ...], about("Columns", "The columns to join, in order.", "columns", min_length=2)]
    header: NewHeader
    separator: Annotated[str, about("Separator", "What to put between the values.", max_length=20)] = " "
    keep_originals: Annotated[bool, about("Keep the columns", "Keep them beside the new one.")] = False

    title = "Join columns"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Join {listed(self.columns)} into {self.header}."

    def start(self, rows: IncomingRows) -> list[Field]:
        """Find the columns to join."""
        return rows.fields(self.columns)

    def apply(self, cells: Cells, carry: list[Field]) -> tuple[Cells, list[Field]]:
        """Return the block with the new column where the last of the old ones stood."""
        old = [each.as_text() for each in columns_for(cells, carry)]
        text = pl.select(pl.concat_str((each.values for each in old), separator=self.separator, ignore_nulls=True))
        joined = StepColumn(
            new_field(self.header, (each.field for each in old)),
            empty_as_null(text.to_series()),
            file_headers=repeated(listed([each.key for each in carry]), cells.height),
        )
        return with_new(self, cells, [joined], carry, self.keep_originals), carry
