"""The first rows of a result, as the page shows them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import polars as pl

from ingest.column_types import as_text
from ingest.schema import Column
from scrydon.governance import CLEAR
from scrydon.queries.result import QueryResult
from scrydon.tables import figures
from scrydon.tables.views.grid import RowGrid

SHOWN_ROWS = 1000
SHOWN_CELLS = 50_000
"""A wide result shows fewer rows, since a browser takes seconds over more cells than this."""
_FRACTIONS = ("FLOAT", "DOUBLE", "DECIMAL")


@dataclass(frozen=True)
class ResultGrid:
    """A result's first rows, with fractions written as totals are: `204,552.71` for 204552.71000000002."""

    grid: RowGrid
    is_whole: bool
    is_rounded: bool

    @classmethod
    def of(cls, result: QueryResult) -> Self:
        """Draw the rows. That goes a batch at a time, so that long text is cut short before more of it is read."""
        columns, masks = result.columns, {column.name: CLEAR for column in result.columns}
        most = min(SHOWN_ROWS, max(SHOWN_CELLS // len(columns), 1))
        fractions = [column for column in columns if column.type.name in _FRACTIONS]
        numbers = pl.concat(batch.select(each.name for each in fractions) for batch in result.batches()).head(most)
        written = [_written(column, numbers[column.name]) for column in fractions]
        grid = RowGrid.of(columns, next(result.batches()), masks)
        for batch in result.batches():
            rows = batch.head(most - (done := len(grid.rows)))
            rows = rows.with_columns(texts.slice(done, rows.height) for texts, _ in written)
            grid.rows.extend(RowGrid.of(columns, rows, masks, done + 1).rows)
        return cls(grid, len(grid.rows) == result.rows, any(is_rounded for _, is_rounded in written))


def _written(column: Column, values: pl.Series) -> tuple[pl.Series, bool]:
    """Return the numbers as people read them, and whether that has rounded any."""
    numbers = [None if text is None else Decimal(text) for text in as_text(values)]
    known = [number for number in numbers if number is not None and number.is_finite()]
    places, marks = figures.places_for(column, known), not figures.is_identifier(column)
    texts = {number: figures.written(number, column, places, marks=marks) for number in known}
    shown = [None if number is None else texts.get(number, str(number)) for number in numbers]
    is_rounded = any(Decimal(text.replace(",", "")) != number for number, text in texts.items())
    return pl.Series(values.name, shown, pl.String), is_rounded
