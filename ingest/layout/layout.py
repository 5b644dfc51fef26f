"""Works out a table's header and columns from its first rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from ingest import limits
from ingest.blocks import Field, fields_for
from ingest.layout.boundaries import first_table
from ingest.layout.grid import only
from ingest.layout.header import Head
from ingest.layout.kinds import DATE, NUMBER, TEXT, is_rule, kind_of
from ingest.layout.rows import Row, filled
from ingest.options import Options, parse_breaks
from ingest.outline import NO_END

HEAD_ROWS = 200
"""So many rows that are not empty decide a table's layout."""
_RAGGED_SHARE = 0.25
_USUAL_SHARE = 0.6
_LONGEST_RUN_OF_TOTALS = 2
_SAMPLED_ROWS = 40
_FEWEST_SAMPLED_ROWS = 3
_SAMPLED_CELLS = 2000
_MOST_SUMMED_COLUMNS = 40
_STRAY_MARKS = frozenset(",.;`´'\\")
"""A slip of the hand leaves these in a cell. Other marks, such as `*`, `?` or `x`, may flag a row."""
_MOST_STRAY_MARKS = 2
_DECIMAL_MARK = re.compile(r"([.,])(?:\d\d?|\d{4,})\D*$")


@dataclass(frozen=True)
class Region:
    """The part of a grid in which a table is looked for, by index."""

    top: int
    bottom: int = NO_END
    columns: range | None = None
    """None stands for every column."""
    starts_with_table: bool = False
    """No titles are looked for."""
    is_one_table: bool = False
    """No further table is looked for."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A table's header and columns. Rows and columns are indexes into the whole grid."""

    start: int
    """The first row of the header, or of the data if there is no header."""
    titles_start: int
    """The first row above it that belongs to no other table."""
    titles: tuple[str, ...]
    """The text of each row above it that is not empty."""
    header_rows: tuple[tuple[str, ...], ...]
    headers: tuple[str, ...]
    repeats_are_data: bool
    """The header is only the first line of a record, so a line that is like it opens another record."""
    ruled: bool
    """A line is drawn under the header."""
    width: int
    """How many cells a row may have, with the margins."""
    columns: range
    """The positions between the margins."""
    stray_marks: tuple[tuple[int, int], ...]
    """The row and the position of each lone punctuation mark in a margin. It does not make the margin a column."""
    bounds: range | None
    """If it is set, cells outside these columns are no part of the table."""
    kinds: tuple[str, ...]
    full: int
    """How many cells the fullest row fills."""
    label_columns: tuple[int, ...]
    """The columns that say what a row is about: the first, and those that usually hold something but no number."""
    has_ratings: bool
    """The only labels are mostly stars, such as `***`, which therefore mark no totals."""
    detail_columns: tuple[int, ...]
    """Further columns of labels, with only such gaps as the subtotals of very small groups would leave."""
    date_columns: tuple[int, ...]
    """The columns that hold mostly dates."""
    amounts: tuple[tuple[int, str], ...]
    """Each column of numbers with its decimal mark. It is here with both marks if the first rows do not say."""

    @property
    def top(self) -> int:
        """Return the first row below the header."""
        return self.start + len(self.header_rows)

    @property
    def text_columns(self) -> list[int]:
        """Return the positions of the columns of text."""
        return [position for position, kind in enumerate(self.kinds) if kind == TEXT]

    @cached_property
    def naming_columns(self) -> list[int]:
        """Return the positions of all the columns that may name a row, however often they are empty."""
        return sorted({*self.label_columns, *self.text_columns, *self.date_columns}.intersection(self.columns))

    def field(self, position: int) -> Field:
        """Return the field of the column at this position."""
        if position in self.columns:
            return self.fields[position - self.columns.start]
        # A margin column that turns out to hold data.
        if self.header_rows:
            return Field(f"(blank, column {position + 1})", "")
        name = f"t__c{position if position >= self.columns.stop else len(self.columns) + position}"
        return Field(name, name)

    @cached_property
    def fields(self) -> list[Field]:
        """Return the fields between the margins."""
        if self.header_rows:
            return fields_for(self.headers[position] for position in self.columns)
        return fields_for(f"t__c{number}" for number in range(len(self.columns)))


def find_layout(written: Sequence[Row], region: Region, options: Options) -> Layout:
    """Return the layout of the first table in a region, from the region's first rows. They may differ in length."""
    inside = [only(row, region.columns) for row in written]
    head = Head(inside) if region.is_one_table else first_table(inside)
    rows = head.rows
    start, end = _header_rows(head, region, options)
    has_header = end > start
    header = head.names(start, end)
    width = len(header) if has_header else _width([row for row in rows[start:] if any(row)], head.length)
    if region.columns or (has_header and "titles" in options.keep):
        width = max(width, head.length)
    strays = [] if "margins" in options.keep else _stray_marks(rows, end, header)
    columns = _columns(head, start, has_header, width, region, options, {position for _, position in strays})
    sampled = _sampled_columns(rows[end:], width)
    amounts = _amounts(sampled)
    numbers = {position for position, _ in amounts}
    label_columns = _label_columns(sampled, columns.start, numbers)
    return Layout(
        start=region.top + start,
        titles_start=region.top,
        titles=tuple(" ".join(filter(None, row)) for row in rows[:start] if any(row)),
        header_rows=tuple(map(tuple, inside[start:end])),
        headers=(*header, *[""] * (width - len(header))),
        repeats_are_data=end == start + 1 and head.opens_a_record(start),
        ruled=has_header and any(map(is_rule, inside[end : end + 1])),
        width=width,
        columns=columns,
        stray_marks=tuple((region.top + index, position) for index, position in strays if position not in columns),
        bounds=region.columns,
        kinds=tuple(head.kinds[:width]),
        full=head.full,
        label_columns=label_columns,
        has_ratings=_are_ratings(sampled, label_columns),
        detail_columns=_detail_columns(rows[end:], sorted(set(range(len(sampled))) - {*numbers, *label_columns})),
        date_columns=tuple(position for position, cells in enumerate(sampled) if _is_mostly(DATE, cells)),
        amounts=tuple(amounts[: 2 * _MOST_SUMMED_COLUMNS]),
    )


def _header_rows(head: Head, region: Region, options: Options) -> tuple[int, int]:
    """Return where the header starts and ends. Both are the first row of data if there is no header."""
    searching = not region.starts_with_table and "titles" not in options.keep
    start = head.start() if searching else next(iter(head.used), 0)
    if not head.used or options.header is False or (options.header is None and head.is_data(head.rows[start])):
        return start, start
    if "header-rows" in options.keep:
        return start, start + 1
    # In delimited text, the second line could as well be a row whose values are missing.
    for first in (start, start - 1) if parse_breaks(options.breaks or "") else ():
        if first >= 0 and head.names_index_below(first):
            return first, first + 2
    return start, head.header_end(start)


def _sampled_columns(rows: Sequence[Row], width: int) -> list[tuple[str, ...]]:
    """Return each column's cells in some evenly spread rows that have more than one cell."""
    data = [row for row in rows if filled(row) > 1]
    count = max(_FEWEST_SAMPLED_ROWS, min(_SAMPLED_ROWS, _SAMPLED_CELLS // max(width, 1)))
    return list(zip_longest(*data[:: len(data) // count + 1], fillvalue=""))[:width]


def _width(rows: Sequence[Row], usual: int) -> int:
    """Return the width of a table with no header. A few longer rows are bad rows, and many make it wider."""
    longer = [len(row) for row in rows if any(row[usual:])]
    return max(longer) if len(longer) > _RAGGED_SHARE * len(rows) else usual


def _stray_marks(rows: Sequence[Row], top: int, header: Row) -> list[tuple[int, int]]:
    """Return the row and the position of the marks in columns that have no header and only a stray mark or two."""
    found = []
    for position in (position for position, name in enumerate(header) if not name):
        used = [index for index in range(top, len(rows)) if any(rows[index][position : position + 1])]
        is_rare = len(used) <= _MOST_STRAY_MARKS and 2 * len(used) < len(rows) - top
        if is_rare and all(rows[index][position] in _STRAY_MARKS and filled(rows[index]) > 1 for index in used):
            found += [(index, position) for index in used]
    return found


def _columns(
    head: Head, start: int, has_header: bool, width: int, region: Region, options: Options, stray: set[int]
) -> range:
    """Return the positions between the margins, which are empty or among those with only `stray` marks."""
    table = [row for row in head.rows[start:] if any(row)]
    # A note may stand in the margin. If it is none, the margin becomes a column after all.
    while has_header and head.full > 1 and len(table) > 2 and filled(table[-1]) == 1:
        table.pop()
    used = [place for place in range(width) if any(place < len(row) and row[place] for row in table)]
    used = [place for place in used if place not in stray]
    widest = range(region.columns.start, min(region.columns.stop, width)) if region.columns else range(width)
    columns = widest if "margins" in options.keep or not used else range(used[0], used[-1] + 1)
    limits.COLUMNS.enforce(len(columns))
    return columns


def _is_mostly(kind: str, cells: Sequence[str]) -> bool:
    kinds = list(filter(None, map(kind_of, cells)))
    return 2 * kinds.count(kind) > len(kinds)


def _are_ratings(columns: Sequence[Sequence[str]], label_columns: Sequence[int]) -> bool:
    """Tell whether there is one column of labels, and it is mostly stars."""
    cells = columns[label_columns[0]] if len(label_columns) == 1 else ()
    return sum(set(cell) == {"*"} for cell in cells) > _USUAL_SHARE * len(cells)


def _amounts(columns: Sequence[Sequence[str]]) -> list[tuple[int, str]]:
    """Return the position of each column that is mostly numbers, with each decimal mark that it may have."""
    found = []
    for position, cells in enumerate(columns):
        if _is_mostly(NUMBER, cells):
            marks = {mark[1] for cell in cells if (mark := _DECIMAL_MARK.search(cell))}
            found += [(position, mark) for mark in sorted(marks or ".,", reverse=True)]
    return found


def _label_columns(columns: Sequence[Sequence[str]], first: int, numbers: set[int]) -> tuple[int, ...]:
    return tuple(
        position
        for position, cells in enumerate(columns)
        if (position == first or position not in numbers) and filled(cells) >= _USUAL_SHARE * len(cells)
    )


def _detail_columns(rows: Sequence[Row], positions: list[int]) -> tuple[int, ...]:
    """Return those of these columns that are filled in the first row, and never empty for long."""
    data = [row for row in rows if filled(row) > 1][:_SAMPLED_ROWS]

    def is_detail(position: int) -> bool:
        gaps = "".join("x" if any(row[position : position + 1]) else " " for row in data)
        return gaps.startswith("x") and " " * (_LONGEST_RUN_OF_TOTALS + 1) not in gaps

    return tuple(filter(is_detail, positions))
