"""Add a column that has one value for a whole file: a constant, a part of its name, or a cell above its table."""

from typing import Annotated, Literal

import polars as pl

from ingest.blocks import Cells, Field, Reader
from ingest.outline import CellRange
from ingest.problems import Problem
from ingest.steps.cells import StepColumn, repeated, with_new
from ingest.steps.fields import NewHeader, about
from ingest.steps.patterns import check_pattern
from ingest.steps.step import IncomingRows, Step


class AddColumn(Step, frozen=True, tag="add_column"):
    """The step that adds a column with the same value in every row of a file or sheet. Its type is inferred."""

    header: NewHeader
    source: Annotated[
        Literal["constant", "file_name", "cell"],
        about("Take the value from", "A cell must be above the table, such as one in a title."),
    ] = "constant"
    value: Annotated[str, about("Value", "The value to put in every row.", "values", max_length=1000)] = ""
    cell: Annotated[str, about("Cell", "Its column's letter and its row's number, such as B1.")] = ""
    pattern: Annotated[
        str,
        about(
            "Part to take",
            "Optional. A regular expression: the part in its first brackets is taken, or else the whole match.",
            "values",
        ),
    ] = ""

    title = "Add a column"

    def __post_init__(self) -> None:
        check_pattern(self.pattern)
        if (self.source == "constant") != bool(self.value):
            raise ValueError("Enter a value if you chose a constant, and leave it empty otherwise")
        if (self.source == "cell") != bool(self.cell) or (self.cell and not self._place):
            raise ValueError("Enter a cell such as B1 if the value comes from a cell, and leave it empty otherwise")

    @property
    def _place(self) -> CellRange | None:
        return CellRange.parse(f"{self.cell}:{self.cell}")

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        source = {"constant": "a constant", "file_name": "the file's name", "cell": f"cell {self.cell.upper()}"}
        return f"Add {'a part of ' if self.pattern else ''}{source[self.source]} as {self.header}."

    def inserted_texts(self) -> list[str]:
        """Return the constant, if the column is one."""
        return [self.value] if self.value else []

    def start(self, rows: IncomingRows) -> list[str]:
        """Return the text of the cell in each file or sheet, if the value comes from one."""
        readers = rows.reader.members or (rows.reader,)
        return [self._cell_text(each) for each in readers[: None if rows.whole_file else 1] if self.cell]

    def apply(self, cells: Cells, carry: list[str]) -> tuple[Cells, list[str]]:
        """Return the block with the new column last. Raise a Refusal if its file does not give the value."""
        text = carry[cells.origin.index] if self.cell else self.value or cells.origin.file
        if self.pattern:
            groups = [pl.Series([text]).str.extract(self.pattern, group).item() for group in (1, 0)]
            text = groups[0] or groups[1]
        if not text:
            message = f"{str(cells.origin) or 'The file'} does not have the value that a step needs."
            fix = "Choose a filled cell above the table." if self.cell else "Change or remove the step."
            raise self.refusal(Problem("step-value-missing", message, fix, column=self.header))
        column = StepColumn(Field(self.header, self.header, made_from=()), repeated(text, cells.height))
        return with_new(self, cells, [column]), carry

    def _cell_text(self, reader: Reader) -> str:
        """Return the cell's text, which is empty unless the cell is in a row that is left out of the table."""
        place = self._place
        rows = reader.view(False).rows if reader.view else ()
        cells = (
            row.cells[place.left : place.right]
            for row in rows
            if place and row.number == place.bottom and row.is_left_out
        )
        return "".join(next(cells, ())).strip()
