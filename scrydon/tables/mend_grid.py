"""Bad rows as a grid in which the faulty cells can be typed over, on a draft's page and in History alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import msgspec

from ingest.bad_cells import BadRow
from ingest.fixes import LONGEST_VALUE, WHOLE_LINE, Fix, RowId
from ingest.problems import Problem, Refusal
from ingest.schema import Column
from ingest.types import STRING
from scrydon.tables.records import digest

MOST_COLUMNS = 60
"""Of a wider row, the faulty cells and so many of the first ones are shown."""
_LARGEST_NUMBER = 2**62
_LINE = Column(key=WHOLE_LINE, header=WHOLE_LINE, name="line", display_name=WHOLE_LINE, type=STRING)


def encode_fix(fix: Fix) -> str:
    """Return the text by which a control names its cell, and the value that the file has there."""
    return msgspec.json.encode(fix).decode()


def decode_fix(text: str) -> Fix:
    """Return the fix that a control names, or raise a Refusal if it names none."""
    try:
        fix = msgspec.json.decode(text, type=Fix)
        if all(0 <= number < _LARGEST_NUMBER for number in (fix.at.row, fix.at.place, fix.at.origin)):
            return fix
    except msgspec.DecodeError:
        pass
    raise Refusal(Problem("unknown-cell", "The request does not name a cell, so nothing was changed."))


def typed_over(fix: Fix, typed: str) -> Fix:
    """Return the fix with what a person typed as its new value. A browser rewrites line breaks, which is no edit."""
    typed = typed.replace("\r\n", "\n")
    is_untouched = typed == (fix.old or "").replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    return replace(fix, new=fix.old if is_untouched else typed or None)


@dataclass(frozen=True)
class GridCell:
    """One cell of a bad row, or the whole line of one that could not be split."""

    column: Column
    value: str | None
    fault: str
    blank: Fix
    """A fix of this cell that has no new value yet."""
    moved_from: tuple[int, str] | None

    @property
    def is_editable(self) -> bool:
        """Tell whether the cell is faulty or was typed over, and is short enough for a box."""
        return bool(self.fault or self.value != self.blank.old) and len(self.blank.old or "") <= LONGEST_VALUE

    @property
    def is_multiline(self) -> bool:
        """Tell whether the value has a line break, which a box of one line would drop."""
        return any(mark in (self.value or "") for mark in "\r\n")

    @property
    def target(self) -> str:
        """Return what the cell's control posts to name it."""
        return encode_fix(self.blank)

    @property
    def posted(self) -> str:
        """Return the target as htmx sends it along with a box that saves itself."""
        return msgspec.json.encode({"cell": self.target}).decode()

    @property
    def token(self) -> str:
        """Return a name for the cell that is safe in HTML."""
        return digest(self.blank.target)[:16]


@dataclass(frozen=True)
class GridRow:
    """One bad row, with the value of the button that leaves it out."""

    row: BadRow
    cells: list[GridCell]
    leave_out: str


@dataclass(frozen=True)
class MendGrid:
    """Some bad rows under the headers of their columns."""

    columns: list[Column]
    rows: list[GridRow]

    @classmethod
    def of(
        cls, rows: Sequence[BadRow], columns: Sequence[Column], basis: str = "", applied: Sequence[Fix] = ()
    ) -> "MendGrid":
        """Lay the rows out. The `applied` fixes tell what the file has in the cells that were typed over."""
        faulty = {key for row in rows for key in row.faults}
        shown = [column for place, column in enumerate(columns) if place < MOST_COLUMNS or column.key in faulty]
        shown = shown if any(row.cells for row in rows) else []
        in_file = {(fix.at, fix.key): fix.old for fix in applied}
        grid_rows = [
            GridRow(row, _cells(row, shown, basis, in_file), encode_fix(Fix(row.at, basis=basis))) for row in rows
        ]
        return cls(shown, grid_rows)

    @property
    def has_sources(self) -> bool:
        """Tell whether the rows name their file or sheet."""
        return any(each.row.source for each in self.rows)


def _cells(
    row: BadRow, columns: Sequence[Column], basis: str, in_file: Mapping[tuple[RowId, str], str | None]
) -> list[GridCell]:
    def cell(column: Column) -> GridCell:
        value = row.cells[column.key]
        blank = Fix(row.at, column.key, in_file.get((row.at, column.key), value), basis=basis)
        return GridCell(column, value, row.faults.get(column.key, ""), blank, row.moved.get(column.key))

    if row.line_format and len(row.text or "") <= LONGEST_VALUE:
        blank = Fix(row.at, WHOLE_LINE, in_file.get((row.at, WHOLE_LINE), row.text), basis=basis)
        return [GridCell(_LINE, row.text, row.faults.get("", ""), blank, None)]
    return [cell(column) for column in columns] if row.cells else []
