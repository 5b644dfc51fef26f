"""Clean the text of cells: trim it, replace a part, take a unit or a flag letter off its ends, and set its case."""

import re
from typing import Annotated, Literal

import polars as pl

from ingest import limits
from ingest.blocks import Cells, Field
from ingest.steps.cells import columns_for, empty_as_null, with_changed
from ingest.steps.fields import about
from ingest.steps.patterns import check_pattern
from ingest.steps.step import IncomingRows, Step, listed


class CleanText(Step, frozen=True, tag="clean_text"):
    """The step that cleans text. It replaces, takes out, trims and sets the case, in that order."""

    columns: Annotated[tuple[str, ...], about("Columns", "The columns to clean.", "columns", min_length=1)]
    trim: Annotated[bool, about("Trim", "Take the spaces off both ends.")] = True
    single_spaces: Annotated[bool, about("Single spaces", "Turn each run of spaces or line ends into one space.")] = (
        False
    )
    letter_case: Annotated[
        Literal["unchanged", "lower", "upper", "title"], about("Letter case", "Title gives each word a capital.")
    ] = "unchanged"
    find: Annotated[str, about("Find", "The text to replace, anywhere in a cell.", "values")] = ""
    replace_with: Annotated[str, about("Replace with", "Leave it empty to delete the text.", "values")] = ""
    is_pattern: Annotated[
        bool, about("Find is a pattern", "It is a regular expression, and ${1} stands for its first group.")
    ] = False
    take_out: Annotated[
        tuple[str, ...],
        about(
            "Take out", "Units or flag letters, such as kg, where one begins or ends a cell.", "values", max_length=50
        ),
    ] = ()

    title = "Clean text"

    def __post_init__(self) -> None:
        if self.is_pattern:
            check_pattern(self.find)
        if self.replace_with and not self.find:
            raise ValueError("There is a replacement, but nothing to find")

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        actions = {
            "replace text": self.find,
            "take out a unit or a flag": self.take_out,
            "trim": self.trim,
            "single spaces": self.single_spaces,
            f"{self.letter_case} case": self.letter_case != "unchanged",
        }
        chosen = ", ".join(action for action, is_chosen in actions.items() if is_chosen)
        return f"Clean {listed(self.columns)}: {chosen or 'no change'}."

    def inserted_texts(self) -> list[str]:
        """Return the replacement, unless it has only punctuation and parts of what was found."""
        own = re.sub(r"\$\{\w+\}", "", self.replace_with) if self.is_pattern else self.replace_with
        return [self.replace_with] if any(map(str.isalnum, own)) else []

    def start(self, rows: IncomingRows) -> list[Field]:
        """Find the columns to clean."""
        return rows.fields(self.columns)

    def apply(self, cells: Cells, carry: list[Field]) -> tuple[Cells, list[Field]]:
        """Return the block with the columns cleaned. A cell of which nothing is left is empty."""
        columns = (each.as_text() for each in columns_for(cells, carry))
        return with_changed(cells, (each.changed_to(self._cleaned(each.values)) for each in columns)), carry

    def _cleaned(self, text: pl.Series) -> pl.Series:
        if self.find:
            self._enforce_limit(text)
            text = text.str.replace_all(self.find, self.replace_with, literal=not self.is_pattern)
        if units := "|".join(pl.escape_regex(each) for each in sorted(self.take_out, key=len, reverse=True) if each):
            text = text.str.replace(rf"^\s*(?:{units})\s*", "").str.replace(rf"\s*(?:{units})\s*$", "")
        if self.trim:
            text = text.str.strip_chars()
        if self.single_spaces:
            text = text.str.replace_all(r"\s+", " ")
        if self.letter_case != "unchanged":
            text = getattr(text.str, f"to_{self.letter_case}case")()
        return empty_as_null(text)

    def _enforce_limit(self, text: pl.Series) -> None:
        """Raise a Refusal before a replacement that could take too long or fill the memory.

        To find every match of a pattern can take time in the square of the cell's length.
        """
        sizes, inserted = text.str.len_bytes().cast(pl.Int64), len(self.replace_with.encode())
        if self.is_pattern:
            limits.REPLACED_TEXT.enforce(_largest(sizes))
        if inserted > (0 if self.is_pattern else len(self.find.encode())):
            matches = text.str.count_matches(self.find, literal=not self.is_pattern).cast(pl.Int64)
            copies = max(self.replace_with.count("$") - 1, 0) if self.is_pattern else 0
            limits.REPLACED_TEXT.enforce(_largest(matches * inserted + sizes * copies))


def _largest(numbers: pl.Series) -> int:
    return int(numbers.to_frame().max().item() or 0) if len(numbers) else 0
