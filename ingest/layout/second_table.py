"""Another table below the first. Its cells must not land in the first one's columns."""

from collections.abc import Callable, Sequence
from itertools import dropwhile

import polars as pl

from ingest.layout.grid import Grid
from ingest.layout.kinds import EMPTY, TEXT, is_column_name, is_rule, is_typed, kind_of
from ingest.layout.rows import Row
from ingest.problems import Problem

MOST_GAPS = 10
"""So many empty rows at the top of a file are looked at to find the first table's layout."""
LOOK_ROWS = 6
"""So many rows after an empty one tell whether a table starts there."""
SECOND_TABLE = Problem(
    "second-table",
    "The row belongs to another table, below the first.",
    "Save each table by itself, or skip the bad rows to read only the first.",
    setting="keep",
)
LONG_SECOND_TABLE = Problem(
    "second-table",
    "After an empty row, a second table starts below the first. It is too long to be set aside.",
    "Save each table by itself, or keep the notes to read both as one.",
    setting="keep",
)
_FIGURES = r"^[\s\-+$€£]*[0-9][0-9\s.,:/\-%]*$"

Following = Callable[[], Grid]
"""The first rows of the next block: more than LOOK_ROWS, if it has them."""


def starts_a_table(below: Sequence[Row], kinds: Sequence[str]) -> bool:
    """Whether the rows after an empty one are titles, a header and data, unlike the columns of these kinds above."""
    rows = list(dropwhile(lambda row: sum(map(bool, row)) < 2 or is_rule(row), below))
    if len(rows) < 2:
        return False
    names = {place: cell for place, cell in enumerate(rows[0]) if cell}
    if any(kind_of(name) != TEXT for name in names.values()) or len(set(names.values())) < len(names):
        return False
    usual = sum(map(is_column_name, names.values()))
    if usual > 1 and not any(map(is_column_name, rows[1])):
        return True
    found = {place: kind_of(cell) for place, cell in enumerate(rows[1]) if cell}
    named = [place for place in names if is_typed(found.get(place, TEXT))]
    if len(named) != 1:
        return bool(named)
    is_header = len(rows) < len(below) or usual > 0
    if not any(map(is_typed, kinds)):  # In a list of names and values, one number says nothing.
        return is_header and len(rows) > 2 and all(found[named[0]] in map(kind_of, row) for row in rows[2:4])
    # One word among numbers, above a row like all the others, is only a cell that does not fit.
    return is_header or any(
        at >= len(kinds) or (kinds[at] != TEXT and kind not in (EMPTY, kinds[at])) for at, kind in found.items()
    )


def first_table_end(
    grid: Grid, empty: pl.Series, kinds: Sequence[str], header: Sequence[Row], following: Following | None
) -> int | None:
    """The index of the empty row above a second table. A repeat of the header starts none.

    Only the rows next to it decide, so the answer does not depend on where blocks are cut.
    """
    frame = grid.frame
    if following and len(empty) and empty[-1] + LOOK_ROWS >= frame.height:
        more = following()
        empty = pl.concat([empty, more.empty_rows() + frame.height])
        frame = pl.concat([frame, more.frame], how="diagonal")
    for gap in _gaps(frame, empty):
        if gap > grid.frame.height:
            break
        after = Grid(frame.slice(gap + 1, LOOK_ROWS))
        below = [[(cell or "").strip() for cell in row] for row in after.frame.rows()]
        if starts_a_table(list(filter(any, below)), kinds) and not any(map(after.copies_of, header)):
            return int(gap)
    return None


def _gaps(frame: pl.DataFrame, empty: pl.Series) -> pl.Series:
    """The last of each run of empty rows, less those that need no closer look. A file may have millions."""
    row = pl.first()
    is_alone = row.shift(1).ne_missing(row - 1)
    is_spacing = is_alone & row.shift(-1).eq_missing(row + 2) & row.shift(-2).eq_missing(row + 4)
    is_last = row.shift(-1).ne_missing(row + 1) & (row + 2 < frame.height)
    gaps = empty.cast(pl.Int64).to_frame().filter(is_last & ~is_spacing).to_series()
    if gaps.is_empty():
        return gaps
    is_data = pl.any_horizontal(pl.all().str.contains(_FIGURES)) & (pl.sum_horizontal(pl.all().is_not_null()) > 1)
    return gaps.filter(~frame[gaps + 1].select(is_data.fill_null(False)).to_series())
