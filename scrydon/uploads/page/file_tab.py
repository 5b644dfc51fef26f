"""The File tab: the file as the person knows it, with each row's role and each table that was found."""

from dataclasses import dataclass
from functools import cached_property
from html import escape

from django.http import QueryDict
from django.utils.safestring import SafeString

from ingest.options import GRIDS
from ingest.outline import CellRange, FileView, FoundTable, RowRole, ViewRow, column_letters
from ingest.problems import Refusal, shorten
from scrydon.uploads import file_views, placing
from scrydon.uploads.state import DraftState

MOST_COLUMNS_SHOWN = 52
MOST_TABLES_LISTED = 30
COLUMNS_BEFORE_THE_TABLE = 10


@dataclass(frozen=True)
class SheetTab:
    """One sheet of the workbook. If it has the columns of the table that is read, it can be ticked."""

    name: str
    note: str
    is_read: bool
    can_be_ticked: bool


@dataclass(frozen=True)
class FileRow:
    """One row of the grid, with what can be done to it."""

    row: ViewRow
    cells: SafeString
    rows_before: int
    """How many rows are not shown between the one above and this one."""
    begins: list[tuple[int, FoundTable]]
    """The tables that begin in this row and are not read, each with its place in the list of tables."""
    needs_attention: bool
    is_below_header: bool

    @property
    def can_be_kept(self) -> bool:
        return self.is_below_header and self.row.is_left_out and self.row.role not in (RowRole.BLANK, RowRole.OUTSIDE)

    @property
    def can_be_left_out(self) -> bool:
        return self.is_below_header and not self.row.is_left_out

    @property
    def reason(self) -> str:
        """Return why the row is left out or doubted, unless its role says that already."""
        return "" if self.row.role in (RowRole.BLANK, RowRole.OUTSIDE) else self.row.reason

    @property
    def says_left_out(self) -> bool:
        """Tell whether to say so. It goes without saying for a header or a blank row."""
        return self.row.is_left_out and self.row.role not in (RowRole.HEADER, RowRole.BLANK, RowRole.OUTSIDE)


@dataclass
class FileTab:
    """All that the File tab shows. The address may name a `sheet` to look at, and ask for `lines` instead of cells."""

    state: DraftState
    query: QueryDict

    @property
    def has_grid(self) -> bool:
        return self.state.findings.options.format in GRIDS

    @property
    def shows_lines(self) -> bool:
        return not self.has_grid or (not self.sheet and bool(self.query.get("lines")))

    @cached_property
    def sheets(self) -> list[SheetTab]:
        findings = self.state.findings
        read, alike = findings.options.sheet_names, placing.sheets_alike(findings)
        return [
            SheetTab(
                each.value, each.note, each.value in read, each.value in (*alike, *read) and len({*alike, *read}) > 1
            )
            for each in findings.choices.get("sheet", ())
            if each.note != "empty"
        ]

    @cached_property
    def sheet(self) -> str:
        """Return the sheet that is in view, or empty text for a text file."""
        wanted = self.query.get("sheet", "")
        is_known = any(each.name == wanted for each in self.sheets)
        return wanted if is_known else next(iter(self.state.findings.options.sheet_names), "")

    @property
    def is_sheet_read(self) -> bool:
        return not self.sheet or self.sheet in self.state.findings.options.sheet_names

    @property
    def reads_several_files(self) -> bool:
        """Tell whether several files are read. A row's number then means a row in each of them."""
        return len(self.state.draft.files) > 1

    @cached_property
    def tables(self) -> list[tuple[int, FoundTable]]:
        """Return the tables of the sheet in view, each with its place in the list of the whole file's."""
        listed = enumerate(self.state.findings.outline.tables)
        return [(place, each) for place, each in listed if (each.sheet or "") == self.sheet][:MOST_TABLES_LISTED]

    @cached_property
    def cells_read(self) -> CellRange | None:
        """Return the cells that are read in the sheet in view."""
        findings = self.state.findings
        if not self.is_sheet_read:
            return None
        if self.sheet in findings.options.sheet_names[1:]:
            return CellRange.parse(findings.options.range or next((each.range for _, each in self.tables), ""))
        return CellRange.parse(findings.outline.range)

    @cached_property
    def view(self) -> FileView | None:
        if self.state.opening:
            return None
        try:
            return file_views.view_of(self.state.draft, self.state.latest, self.sheet)
        except Refusal:
            return None

    @cached_property
    def width(self) -> int:
        return max((len(row.cells) for row in self.view.rows), default=0) if self.view else 0

    @cached_property
    def positions(self) -> range:
        """Return the indexes of the columns that are shown. Those of a wide file begin near the table."""
        left = self.cells_read.left if self.cells_read and self.width > MOST_COLUMNS_SHOWN else 0
        first = max(left - COLUMNS_BEFORE_THE_TABLE, 0)
        return range(first, min(first + MOST_COLUMNS_SHOWN, self.width))

    @property
    def letters(self) -> list[str]:
        return [column_letters(position) for position in self.positions]

    @cached_property
    def rows(self) -> list[FileRow]:
        read = self.cells_read
        found = [(place, table, area) for place, table in self.tables if (area := CellRange.parse(table.range))]
        others = [(place, table, area) for place, table, area in found if not (read and area.overlaps(read))]
        doubted = self._doubted_rows()
        rows, above = [], 0
        for row in self.view.rows if self.view else ():
            index = row.number - 1
            rows.append(
                FileRow(
                    row=row,
                    cells=_cells(row, self.positions, read, [area for _, _, area in others]),
                    rows_before=index - above,
                    begins=[(place, table) for place, table, area in others if area.top == index],
                    needs_attention=self.is_sheet_read and row.number in doubted,
                    is_below_header=bool(read and index >= read.top)
                    and row.role not in (RowRole.HEADER, RowRole.TITLE),
                )
            )
            above = row.number
        return rows

    def _doubted_rows(self) -> set[int]:
        """Return the numbers of the rows in view that look like totals and need attention."""
        outline = self.state.findings.outline
        first_file = self.state.draft.files[0].name if len(self.state.draft.files) > 1 else ""
        in_view = (
            each for each in outline.totals if each.sheet in ("", self.sheet) and each.source.startswith(first_file)
        )
        return {total.row for total in in_view if total.differs or total.question}


def _cells(row: ViewRow, positions: range, read: CellRange | None, others: list[CellRange]) -> SafeString:
    """Return a row's cells as HTML, since a template takes too long over thousands of them."""
    areas = [("read", read)] if read else []
    areas += [("found", area) for area in others]
    index = row.number - 1
    crossing = [(kind, area) for kind, area in areas if area.top <= index < area.bottom]
    cells = []
    for position in positions:
        text = row.cells[position] if position < len(row.cells) else ""
        inside = (
            f"{kind} {_edges(area, index, position)}" for kind, area in crossing if area.left <= position < area.right
        )
        cells.append(f'<td class="{next(inside, "")}">{escape(shorten(text).replace(chr(10), "↵"))}</td>')
    return SafeString("".join(cells))


def _edges(area: CellRange, row: int, column: int) -> str:
    """Return the sides of a cell that lie on the outline of its table."""
    sides = {
        "edge-top": row == area.top,
        "edge-bottom": row == area.bottom - 1,
        "edge-left": column == area.left,
        "edge-right": column == area.right - 1,
    }
    return " ".join(side for side, is_on_edge in sides.items() if is_on_edge)
