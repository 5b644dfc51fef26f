"""Add a column that holds the name of each row's sheet."""

from ingest.blocks import Cells
from ingest.steps.fields import NewHeader
from ingest.steps.file_name import with_constant_column
from ingest.steps.step import Step


class AddSheetName(Step, frozen=True, tag="add_sheet_name"):
    """A file that is no workbook has no sheet, and gets no column."""

    header: NewHeader

    title = "Add the sheet's name"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Add the sheet's name as {self.header}."

    def apply(self, cells: Cells, carry: None) -> tuple[Cells, None]:
        """Return the block with a column for the name of its sheet."""
        if not cells.origin.sheet:
            return cells, None
        return with_constant_column(cells, self.header, cells.origin.sheet, setting="sheet_name_column"), None
