"""Turn the heading rows of a table's sections into a column.

Item    Price         Section  Item   Price
Fruit            →    Fruit    Apple  3
Apple   3             Fruit    Pear   4
Pear    4
"""

from dataclasses import replace
from typing import Annotated

from ingest.blocks import Cells
from ingest.column_types.series import null_unless
from ingest.steps.cells import (
    columns_of,
    is_blank,
    new_field,
    or_false,
    refuse_taken_headers,
    text_column,
    with_columns,
)
from ingest.steps.fields import NewHeader, about
from ingest.steps.fill_down import ValuesAbove, filled_down
from ingest.steps.step import IncomingRows, Step, in_sentence


class HeadingsIntoColumn(Step, frozen=True, tag="headings_into_column"):
    """The step that takes out each row which has only a heading, and gives the heading to the rows below it."""

    column: Annotated[str, about("Column", "A row is a heading if it has a value here and nowhere else.", "columns")]
    header: NewHeader = "Section"

    title = "Headings into a column"
    in_order = True

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Turn the headings in {in_sentence(self.column)} into the column {self.header}."

    def start(self, rows: IncomingRows) -> ValuesAbove:
        """Find the column of the headings. There is no heading above the first block."""
        return ValuesAbove([rows.field(self.column)])

    def apply(self, cells: Cells, carry: ValuesAbove) -> tuple[Cells, ValuesAbove]:
        """Return the block without its heading rows, and with the new column first."""
        labels, columns = text_column(cells, carry.fields[0]), list(columns_of(cells).values())
        is_heading = ~is_blank(labels.values)
        for other in columns:
            is_added = other.field.made_from == ()  # Such as the file's name, which a heading row has as well.
            if other.field.key != labels.field.key and not is_added:
                is_heading &= is_blank(other.values) & ~or_false(cells.unknown_in(other.field), cells.height)
        headings = replace(labels, values=null_unless(labels.values, is_heading), file_headers=None)
        headings, is_unknown, last = filled_down(headings, cells, carry.before(cells, self.header))
        headings = headings.moved_to(new_field(self.header, carry.fields))
        refuse_taken_headers(self, [headings], columns)
        changed = with_columns(cells.with_unknown(self.header, is_unknown), [headings, *columns]).filter(~is_heading)
        return changed, ValuesAbove(carry.fields, cells.origin, {self.header: last})
