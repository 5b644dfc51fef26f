"""Add a column that holds the name of each row's file."""

from dataclasses import replace

import polars as pl

from ingest.blocks import Cells, Field
from ingest.options import wrong_setting
from ingest.steps.fields import NewHeader
from ingest.steps.step import Step
from ingest.types import STRING


class AddFileName(Step, frozen=True, tag="add_file_name"):
    """The step that adds a column with the name of each row's file."""

    header: NewHeader

    title = "Add the file's name"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Add the file's name as {self.header}."

    def apply(self, cells: Cells, carry: None) -> tuple[Cells, None]:
        """Return the block with the new column last. Raise a Refusal if the file already has that header."""
        cells = with_constant_column(cells, self.header, cells.origin.file, setting="file_name_column")
        origin = replace(cells.origin, is_shown=True)  # A row that cannot be split has no cell to hold the name.
        return replace(cells, origin=origin), None


def with_constant_column(cells: Cells, header: str, text: str, *, setting: str) -> Cells:
    """Return the cells with a new column that holds `text` in every row. `setting` is blamed for a taken header."""
    if any(field.key.casefold() == header.casefold() for field in cells.columns):
        raise wrong_setting(setting, "must differ from the headers of the file")
    field = Field(header, header, STRING, nullable=False, made_from=())
    return replace(cells, columns=cells.columns | {field: pl.repeat(text, cells.height, dtype=pl.String, eager=True)})
