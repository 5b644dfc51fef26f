"""What was found of a sheet's or a text file's structure: its tables, their totals, and the role of each row.

Rows are numbered from 1, as a spreadsheet shows them. Only `ViewRow` holds cells, so all the rest may be stored.
"""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

_RANGE = re.compile(r"([A-Z]{1,3})([1-9][0-9]{0,9}):([A-Z]{1,3})([1-9][0-9]{0,9})?")
_ROWS = re.compile(r"([1-9][0-9]{0,9})(?:-([1-9][0-9]{0,9}))?")
NO_END = 2**62
"""A row index beyond the end of any file."""


class RowRole(StrEnum):
    """What a row is to the table that is read."""

    TITLE = "title"
    HEADER = "header"
    DATA = "data"
    GROUP_HEADING = "group heading"
    TOTAL = "total"
    NOTE = "note"
    BLANK = "blank"
    OUTSIDE = "outside the table"


@dataclass(frozen=True)
class CellRange:
    """A rectangle of cells, as indexes from 0. Like a slice, it includes `top` and `left` but not the other two."""

    top: int
    left: int
    bottom: int
    """It is NO_END if the range runs to the table's end."""
    right: int

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Return the range that `A3:F20` or `A3:F` means, or None if the text is no range."""
        if not (found := _RANGE.fullmatch(text.strip().upper().replace("$", ""))):
            return None
        area = cls(int(found[2]) - 1, _column_index(found[1]), int(found[4] or NO_END), _column_index(found[3]) + 1)
        return area if area.top < area.bottom and area.left < area.right else None

    def __str__(self) -> str:
        end = "" if self.bottom == NO_END else self.bottom
        return f"{column_letters(self.left)}{self.top + 1}:{column_letters(self.right - 1)}{end}"

    def open_ended(self) -> Self:
        """Return the range that starts as this one does, and runs to the table's end."""
        return replace(self, bottom=NO_END)

    def overlaps(self, other: "CellRange") -> bool:
        """Tell whether the two ranges have a cell in common."""
        shares_rows = self.top < other.bottom and other.top < self.bottom
        return shares_rows and self.left < other.right and other.left < self.right


def column_letters(index: int) -> str:
    """Return a column's name in a spreadsheet: `A` for 0, and `AA` for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _column_index(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def parse_rows(text: str) -> range | None:
    """Return the indexes, from 0, of the rows that `7` or `7-9` means, or None if the text means no rows."""
    found = _ROWS.fullmatch(text.strip())
    return (range(int(found[1]) - 1, int(found[2] or found[1])) or None) if found else None


@dataclass(frozen=True, kw_only=True)
class FoundTable:
    """One table in a file."""

    sheet: str | None = None
    range: str
    """Its cells from the header to the last row or total, as `A3:F20`, or as `A3:F` if its end has not been read."""
    rows: int | None
    """The number of its data rows, or None if they have not been counted."""
    columns: int
    structure: str = ""
    """Tables with the same headers, in any order and case, have the same text here. It is empty without a header."""
    is_read: bool = False
    """This is the table that the settings in force read."""
    is_front_matter: bool = False
    """It is on a cover, a list of contents or a page of notes, and so is unlikely to be wanted."""


@dataclass(frozen=True, kw_only=True)
class Section:
    """A table, or the part of one from its header to the next repeat of that header."""

    area: CellRange
    data: range
    """The indexes of its rows, without the header and without any totals at its end."""
    headers: tuple[str, ...]
    title: tuple[str, ...]
    """Both are hashes: of each header, and of each word of the title right above it."""
    is_continued: bool
    """Another section of the same table follows."""

    @property
    def marks(self) -> tuple[str, ...]:
        """Return all that it can be known by in another file."""
        return (*self.headers, *self.title)


@dataclass(frozen=True, kw_only=True)
class Total:
    """A row that is a total or a subtotal, or is labelled as one."""

    row: int
    first_row: int = 0
    last_row: int = 0
    """The rows that it sums run from `first_row` to here. Both are 0 if it sums none."""
    row_count: int = 0
    """How many data rows it sums."""
    adds_up: tuple[str, ...] = ()
    """The keys of the columns in which it is the sum of those rows."""
    differs: tuple[str, ...] = ()
    """The keys of the columns in which it looks like a sum, but is not. These need attention."""
    is_grand: bool = False
    """It sums exactly the rows that are read."""
    is_left_out: bool = True
    is_declared: bool = False
    """The workbook itself says that it is a total."""
    is_summary: bool = False
    """It is worked out from other rows in another way than by summing them, as an average or a net profit is."""
    may_be_note: bool = False
    """It is no total, but stands where one would, and may be either a note or data."""
    question: str = ""
    """Why it may be either left out or data, if that is still open. Nothing loads until it is kept or left out."""
    sheet: str = ""
    source: str = ""
    """Where several files or sheets are read as one, this names the total's own as messages do, as `sheet North`."""

    @property
    def is_doubted(self) -> bool:
        """Whether to warn that it does not add up. An open question says so itself."""
        counts = bool(self.adds_up) or self.is_declared or not self.is_left_out
        return bool(self.differs) and counts and not self.question


@dataclass(frozen=True)
class Outline:
    """The tables of a file, the likeliest first, and the totals of the one that is read."""

    tables: tuple[FoundTable, ...] = ()
    totals: tuple[Total, ...] = ()
    range: str = ""
    """The cells that are read, in the form of `FoundTable.range`."""


@dataclass(frozen=True)
class ViewRow:
    """A row as the file has it. Its cells are values, so it is never stored."""

    number: int
    cells: tuple[str, ...]
    """From column A on."""
    role: RowRole
    is_left_out: bool
    reason: str = ""
    """Why it is left out or needs attention, such as `It sums rows 4–6.` It quotes no cell."""


@dataclass(frozen=True)
class FileView:
    """The start and the end of the table, and the rows around whatever is left out. Row numbers may have gaps."""

    rows: tuple[ViewRow, ...]
    reaches_end: bool
    """It is False if only the start of a long file was read."""
