"""Add a column that holds the name of each row's file."""

from dataclasses import replace

import polars as pl

from ingest.blocks import Cells, Field
from ingest.options import wrong_setting
from ingest.steps.step import Step
from ingest.types import STRING


class AddFileName(Step, frozen=True, tag="add_file_name"):
    header: str

    def describe(self) -> str:
        return f"Add the file's name as {self.header}."

    def apply(self, cells: Cells, carry: None) -> tuple[Cells, None]:
        if any(field.key.casefold() == self.header.casefold() for field in cells.columns):
            raise wrong_setting("file_name_column", "must differ from the headers of the file")
        field = Field(self.header, self.header, STRING, nullable=False, made_from=())
        names = pl.repeat(cells.origin.file, cells.height, dtype=pl.String, eager=True)
        origin = replace(cells.origin, is_shown=True)  # A row that cannot be split has no cell to hold the name.
        return replace(cells, columns=cells.columns | {field: names}, origin=origin), None
