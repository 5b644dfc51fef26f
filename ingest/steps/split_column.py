"""Split a column into several at a separator.

Place             Town   Country
Leeds, UK    →    Leeds  UK
"""

from dataclasses import replace
from typing import Annotated

from ingest.blocks import Cells, Field
from ingest.steps.cells import empty_as_null, new_field, text_column, with_new
from ingest.steps.fields import Header, about
from ingest.steps.step import IncomingRows, Step, in_sentence, listed


class SplitColumn(Step, frozen=True, tag="split_column"):
    """The step that splits each cell into trimmed pieces. The last column takes all the rest, so nothing is lost."""

    column: Annotated[str, about("Column", "The column to split.", "columns")]
    separator: Annotated[str, about("Separator", "What separates the pieces, such as a comma.", min_length=1)]
    into: Annotated[
        tuple[Header, ...],
        about(
            "New columns", "Their headers. The last one takes all the rest.", "headers", min_length=2, max_length=100
        ),
    ]
    keep_original: Annotated[bool, about("Keep the column", "Keep it beside the new ones.")] = False

    title = "Split a column"

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return f"Split {in_sentence(self.column)} into {listed(self.into)}."

    def start(self, rows: IncomingRows) -> Field:
        """Find the column to split."""
        return rows.field(self.column)

    def apply(self, cells: Cells, carry: Field) -> tuple[Cells, Field]:
        """Return the block with the new columns where the old one stood."""
        whole = text_column(cells, carry)
        text = whole.values.str.strip_chars() if self.separator == " " else whole.values
        pieces = text.str.splitn(self.separator, len(self.into)).struct.unnest()
        new = [
            replace(whole.moved_to(new_field(header, [whole.field])), values=empty_as_null(piece.str.strip_chars()))
            for header, piece in zip(self.into, pieces, strict=True)
        ]
        return with_new(self, cells, new, [carry], self.keep_original), carry
