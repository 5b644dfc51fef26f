"""Cut the table out of a grid, and say what was left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import polars as pl

from ingest import limits
from ingest.blocks import Cells, Field, Notice, Reject, fields_for
from ingest.layout import tail
from ingest.layout.grid import Grid
from ingest.layout.kinds import is_rule
from ingest.layout.omissions import CUT_OFF, SKIPPED, Omissions, shown_row, skipped_notice
from ingest.layout.second_table import LONG_SECOND_TABLE, SECOND_TABLE, Following, first_table_end
from ingest.options import Options
from ingest.problems import Problem, Refusal

TOO_FEW_CELLS = Problem(
    "too-few-cells",
    "This row has fewer cells than the table has columns, so its values may be in the wrong ones.",
    "Add the missing cells. If only its last ones are missing, have short rows filled up.",
    setting="short_rows",
)

Earlier = Callable[[], Iterable[Grid]]


@dataclass(frozen=True, kw_only=True)
class Layout:
    titles: int
    """The number of rows above the header."""
    header_rows: tuple[tuple[str, ...], ...]
    headers: tuple[str, ...]
    ruled: bool
    """A line is drawn under the header."""
    width: int
    """With the margins."""
    columns: range
    """The positions between the margins."""
    kinds: tuple[str, ...]
    keep: tuple[str, ...]
    titles_given: bool
    header_given: bool
    short_rows_are_bad: bool

    @property
    def top(self) -> int:
        """The number of rows above the data."""
        return self.titles + len(self.header_rows)

    def options(self, options: Options) -> Options:
        return options.with_defaults(header=bool(self.header_rows), skip_rows=self.titles)

    def field(self, position: int) -> Field:
        if position in self.columns:
            return self._fields[position - self.columns.start]
        # A margin column that turns out to hold data.
        if self.header_rows:
            return Field(f"(blank, column {position + 1})", "")
        name = f"t__c{position if position >= self.columns.stop else len(self.columns) + position}"
        return Field(name, name)

    @cached_property
    def _fields(self) -> list[Field]:
        if self.header_rows:
            return fields_for(self.headers[position] for position in self.columns)
        return fields_for(f"t__c{number}" for number in range(len(self.columns)))

    def cells(
        self, grid: Grid, *, first: bool, last: bool, earlier: Earlier = tuple, following: Following | None = None
    ) -> Cells:
        """The table's rows in one block. `earlier` gives the blocks before it, and is called only to sum a total.

        A second table is refused in a block with others `following`, which would take its rows for the first one's.
        """
        left_out = self._left_out(grid, first)
        if (end := self.end(grid, left_out.empty, first=first, following=following)) is not None:
            if following:
                raise Refusal(LONG_SECOND_TABLE)
            self._without_tail(grid.head(end), left_out, earlier)
            others = set(range(end, grid.frame.height)) - set(left_out.empty)
            grid = replace(grid, faults={**grid.faults, **dict.fromkeys(others, SECOND_TABLE)})
        elif last:
            grid = self._without_tail(grid, left_out, earlier)
        if self.short_rows_are_bad and grid.lengths is not None:
            short = set((grid.lengths < self.columns.stop).arg_true()) - set(left_out.empty)
            grid = replace(grid, faults={**dict.fromkeys(short, TOO_FEW_CELLS), **grid.faults})
        frame, numbers = left_out.rest(grid)
        rejects = tuple(
            Reject(index + 1, replace(problem, row=index + 1), grid.written(index))
            for index, problem in sorted(grid.faults.items())
            if left_out.keeps(index)
        )
        notices = _top_notices(self, grid) if first else []
        notices += left_out.notices(grid) + self._short_rows(grid, numbers)
        header = len(self.header_rows) if first else 0
        return Cells(
            columns=self._columns(frame),
            height=frame.height,
            span=grid.frame.height,
            rows=numbers,
            rejects=rejects,
            skipped=max(0, grid.frame.height - frame.height - len(rejects) - header),
            notices=tuple(notices),
        )

    def _left_out(self, grid: Grid, first: bool) -> Omissions:
        left_out = Omissions(self.top if first else 0, grid.empty_rows(), self.keep)
        if first and self.ruled and self.top < grid.frame.height:
            left_out.add("empty-rows", [self.top])
        if "repeated-headers" not in self.keep:
            left_out.add("repeated-headers", (index for row in self.header_rows for index in grid.copies_of(row)))
        return left_out

    def end(self, grid: Grid, empty: pl.Series, *, first: bool, following: Following | None = None) -> int | None:
        """Which of the grid's empty rows has a second table below it, if any has."""
        if "notes" in self.keep or empty.is_empty():
            return None
        if first:  # Empty rows above the header, or right under it, end no table.
            empty = empty.filter(empty >= self.top)
            empty = empty.filter(empty != pl.int_range(len(empty), eager=True) + self.top)
        return first_table_end(grid, empty, self.kinds, self.header_rows, following)

    def _without_tail(self, grid: Grid, left_out: Omissions, earlier: Earlier) -> Grid:
        """Leave out the notes and the total, and find fault with a last row that was cut off."""

        def above(index: int) -> Iterator[pl.DataFrame]:
            for number, block in enumerate(earlier()):
                yield self._left_out(block, number == 0).rest(block)[0]
            yield left_out.rest(grid.head(index))[0]

        @cache
        def is_total(index: int) -> bool:
            return index not in grid.faults and tail.is_total(grid.cells(index), partial(above, index))

        if not (rows := left_out.last_rows(grid, tail.TAIL_ROWS)):
            return grid
        end = tail.notes_start(grid, rows, self.kinds)
        if is_total(rows[(lone := tail.lone_texts_start(grid, rows[:end])) - 1]):
            end = lone  # Below a total, even a word or two are a note.
        left_out.add("notes", rows[end:])
        if (final := rows[end - 1]) in grid.faults:
            return grid
        is_short = grid.lengths is not None and grid.lengths[final] < self.columns.stop
        may_be_cut_off = grid.unfinished and final == grid.frame.height - 1 and is_short
        if is_total(final):
            left_out.add("total", [final])
            left_out.add("empty-rows", (index for index in rows[: end - 1][-1:] if is_rule(grid.cells(index))))
        elif may_be_cut_off:
            return replace(grid, faults={**grid.faults, final: CUT_OFF})
        return grid

    def _columns(self, frame: pl.DataFrame) -> dict[Field, pl.Series]:
        found = frame.get_columns()
        if len(found) < self.columns.stop:
            found += [pl.repeat(None, frame.height, dtype=pl.String, eager=True)] * (self.columns.stop - len(found))
        # Margins with data come in the order of their first value, which does not depend on where blocks are cut.
        late = sorted(
            (starts[0], position)
            for position, column in enumerate(found)
            if position not in self.columns
            and column.null_count() < frame.height
            and len(starts := (column.str.strip_chars() != "").arg_true())
        )
        limits.COLUMNS.enforce(len(self.columns) + len(late))
        positions = [*self.columns, *(position for _, position in late)]
        return {self.field(position): found[position] for position in positions}

    def _short_rows(self, grid: Grid, numbers: pl.Series | None) -> list[Notice]:
        if grid.lengths is None:
            return []
        lengths = grid.lengths if numbers is None else grid.lengths.gather(numbers - 1)
        short = (lengths < self.columns.stop).arg_true()
        if short.is_empty():
            return []
        row = short[0] + 1 if numbers is None else numbers[short[0]]
        message = "Rows with fewer cells than the table has columns were filled up with NULL."
        return [Notice(Problem("short-rows", message, row=row), len(short))]


def _top_notices(layout: Layout, grid: Grid) -> list[Notice]:
    found = []
    if layout.titles and grid.frame.height:
        title = next(
            filter(None, (shown_row(grid, index) for index in range(min(layout.titles, grid.frame.height)))), None
        )
        notice = skipped_notice("titles", layout.titles, 0, title)
        found.append(replace(notice, keep="") if layout.titles_given or not title else notice)
    if len(layout.header_rows) > 1:
        message = "The header has several rows, which were joined."
        problem = Problem("header-joined", message, row=layout.titles + 1, setting="keep")
        found.append(Notice(problem, len(layout.header_rows), "header-rows"))
    if not layout.header_rows and not layout.header_given:
        message = "The first row looks like data, so the columns were given numbers for names."
        found.append(Notice(Problem("no-header", message, row=layout.titles + 1, setting="header")))
    if margins := layout.width - len(layout.columns):
        found.append(Notice(SKIPPED["margins"], margins, "margins"))
    return found
