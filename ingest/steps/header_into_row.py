"""Read the header as the first row, for a file that has none but looks as if it had.

Name  Ada         Column 1  Column 2
Age   36     →    Name      Ada
                  Age       36
"""

from dataclasses import replace

import polars as pl

from ingest.blocks import Cells, Field, Origin
from ingest.steps.cells import StepColumn, columns_for, columns_of, refuse_taken_headers, with_columns
from ingest.steps.step import IncomingRows, Step

_Carry = tuple[list[Field], frozenset[Origin] | None]
"""The table's columns, and the files and sheets whose header is a row by now. That is None if they have no header."""


class HeaderIntoRow(Step, frozen=True, tag="header_into_row"):
    """The step that numbers the columns, and makes a row of their headers if the file was read as having any."""

    title = "Read the header as a row"
    in_order = True

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return "Read the header as the first row."

    def start(self, rows: IncomingRows) -> _Carry:
        """Find the table's own columns. One that a step added, such as the file's name, keeps its header."""
        fields = [each for each in rows.all_fields() if each.made_from != ()]
        return fields, None if rows.reader.options.header is False else frozenset()

    def apply(self, cells: Cells, carry: _Carry) -> tuple[Cells, _Carry]:
        """Return the block with numbered columns. The header counts as made from the row below it."""
        fields, done = carry
        takes_header = done is not None and cells.height > 0 and cells.origin not in done
        cells = cells.take(pl.int_range(-1 if takes_header else 0, cells.height, eager=True).clip(0))
        if done is not None and takes_header:
            done |= {cells.origin}
        numbered = []
        for number, column in enumerate(columns_for(cells, fields), 1):
            header, column = f"Column {number}", column.as_text()
            column = _with_header_first(column) if takes_header else column
            numbered.append(replace(column, field=Field(header, header, made_from=column.field.parents)))
        keys = {each.key for each in fields}
        others = [column for key, column in columns_of(cells).items() if key not in keys]
        refuse_taken_headers(self, numbered, others)
        return with_columns(cells, [*numbered, *others]), (fields, done)


def _with_header_first(column: StepColumn) -> StepColumn:
    rows_down = column.rows_in_file(pl.zeros(len(column.values), pl.Int64, eager=True))
    values = column.values.clone().scatter(0, column.field.header or None)
    return replace(column, values=values, rows_down=rows_down.clone().scatter(0, -1))
