"""Swap the rows and the columns of a table that lies on its side.

Name  Ada  Bo         Name  Age  Town
Age   36   41    →    Ada   36   Oslo
Town  Oslo Rome       Bo    41   Rome
"""

from dataclasses import replace

import polars as pl

from ingest import limits
from ingest.blocks import Cells, Field, fields_for
from ingest.steps.cells import StepColumn, columns_for, end_to_end, holding_headers, parents_of, with_columns
from ingest.steps.step import IncomingRows, Step

_Carry = tuple[list[Field], bool]
"""The table's columns, and whether they have headers, which then become the first column."""


class SwapRowsAndColumns(Step, frozen=True, tag="swap_rows_and_columns"):
    """The step that makes the first column the header, and each other column a row. It holds the whole table."""

    title = "Swap rows and columns"
    in_order = True

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return "Swap rows and columns."

    def start(self, rows: IncomingRows) -> _Carry:
        """Return the table's own columns. One that a step added, such as the file's name, is not swapped."""
        fields = [each for each in rows.all_fields() if each.made_from != ()]
        is_named_by_step = any(each.parents != (each.key,) for each in fields)
        return fields, rows.reader.options.header is not False or is_named_by_step

    def headers_from(self, carry: _Carry) -> tuple[str, ...]:
        """Return the first column and its parents."""
        return parents_of(carry[0][:1])

    def group_starts(self, cells: Cells, carry: _Carry) -> pl.Series:
        """Begin no group, so that the rows are held back until their file or sheet ends."""
        return pl.repeat(False, cells.height, eager=True)

    def apply(self, cells: Cells, carry: _Carry) -> tuple[Cells, _Carry]:
        """Return the swapped table. All its rows count as made from the first row of the file."""
        own, has_headers = carry
        known = {each.key for each in own}
        fields = [*own, *(each for each in cells.columns if each.key not in known and each.made_from != ())]
        if not fields:
            return cells, carry
        limits.STEP_CELLS.enforce(cells.height * len(fields))
        names, *others = (each.as_text() for each in columns_for(cells, fields))
        corner, *new_fields = fields_for([names.field.header, *names.values.fill_null("")])
        height = len(others) if cells.height else 0
        swapped = cells.take(pl.zeros(height, pl.UInt32, eager=True))
        if any(marks.any() for marks in cells.unknown.values()):  # Each new row has a cell of every former one.
            every_row = pl.repeat(True, height, eager=True)
            swapped = replace(swapped, unknown={each.field.key: every_row for each in others})
        labels = pl.Series([each.field.header or None for each in others[:height]], dtype=pl.String)
        columns = [StepColumn(holding_headers(corner, fields[1:]), labels)] if has_headers else []
        if height:
            columns += _rows_as_columns(cells, others, new_fields)
        added = columns_for(swapped, [each for each in cells.columns if each.made_from == ()])
        return with_columns(swapped, [*columns, *added]), carry


def _rows_as_columns(cells: Cells, columns: list[StepColumn], fields: list[Field]) -> list[StepColumn]:
    """Return each row of these columns as a column."""
    parents, rows = parents_of(each.field for each in columns), cells.row_numbers()
    stack = end_to_end(columns, columns[0].field)
    rows_down = pl.concat([each.rows_in_file(rows) for each in columns]) - rows[0]
    # The file's headers are values now, which a mask may cover, so a problem names its column by number.
    numbers = pl.Series([f"{number} of the table" for number in range(2, len(columns) + 2)])
    return [
        StepColumn(
            replace(field, made_from=parents),
            stack.values.gather_every(cells.height, row),
            stack.has_numbers,
            rows_down.gather_every(cells.height, row),
            f"{field.key}, in column " + numbers,
        )
        for row, field in enumerate(fields)
    ]
