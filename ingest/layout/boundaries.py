"""Tells where another table starts, below a table or beside it. Its cells must not land in the first one's columns."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import groupby, islice, pairwise, takewhile

import polars as pl

from ingest.layout.grid import Grid
from ingest.layout.header import Head
from ingest.layout.kinds import DATE, EMPTY, NUMBER, TEXT, is_column_name, is_rule, is_typed, kind_of
from ingest.layout.rows import YEAR, Row, filled, has_figures, is_comment, is_pair, is_run, joined, lone_text

LOOK_ROWS = 8
"""So many rows, from a likely header on, tell whether a table starts there."""
LONGEST_PREAMBLE = 20
"""A table with fewer rows may be only the preamble of a larger one, as the account's details are in a statement."""
_MOST_TRIES = 10
_MOST_HEADER_ROWS = 4
_FIGURE = r"^[\s\-+$€£(]*[0-9][0-9\s.,%)]*$"
_NAME = re.compile(r"[^\W\d]|[%#$€£]")


def likely_headers(grid: Grid, breaks: pl.Series) -> list[int]:
    """Return the rows that follow a break in the table and have no figures. A file may have millions of breaks."""
    if breaks.is_empty():
        return []
    row = pl.first()
    # Where every second row is empty, that is the file's spacing.
    is_spacing = (
        row.shift(1).ne_missing(row - 1) & row.shift(-1).eq_missing(row + 2) & row.shift(-2).eq_missing(row + 4)
    )
    is_last = row.shift(-1).ne_missing(row + 1) & (row + 2 < grid.height)
    below = breaks.cast(pl.Int64).unique().sort().to_frame().filter(is_last & ~is_spacing).to_series() + 1
    if below.is_empty():
        return []
    is_figure = pl.all().str.contains(_FIGURE) & ~pl.all().str.contains(f"^{YEAR.pattern}$")
    is_data = grid.frame[below].select(pl.any_horizontal(is_figure).fill_null(False)).to_series()
    return below.filter(~is_data | below.is_in(list(grid.faults))).to_list()


def starts_a_table(below: Sequence[Row], kinds: Sequence[str], *, after_gap: bool, has_title: bool) -> bool:
    """Tell whether these rows are a header and data, and not more rows of a table with columns of these kinds."""
    rows = [row for row in below if any(row) and not is_rule(row)]
    if len(rows) < 2 or filled(rows[0]) < 2 or has_figures(rows[0]):
        return False
    usual = sum(map(is_column_name, set(rows[0])))
    if after_gap and usual > 1 and not any(map(is_column_name, rows[1])):
        return not any(is_typed(kind_of(cell)) for cell in rows[0])
    depth = 1 + len(list(takewhile(_is_words, rows[1 : min(_MOST_HEADER_ROWS, len(rows) - 1)])))
    depth = depth if any(map(is_typed, kinds)) else 1
    named = _named_values(joined([row for row in rows[:depth] if filled(row) > 1]), rows[depth])
    if len(named) != 1 or not after_gap:
        return len(named) > 1
    return _is_one_name_enough(rows[depth:], named[0], kinds, is_header=usual > 0, has_title=has_title)


def _is_words(row: Row) -> bool:
    return not any(is_typed(kind_of(cell)) for cell in row)


def _named_values(header: Row, row: Row) -> list[int]:
    """Return the columns in which a name stands over a number or a date, or none if `header` looks like data."""
    pairs = {place: pair for place, pair in enumerate(zip(header, row, strict=False)) if pair[0]}
    years = [name for name, cell in pairs.values() if YEAR.fullmatch(name) and not YEAR.fullmatch(cell)]
    named = []
    for place, (name, cell) in pairs.items():
        is_period = (name in years and len(years) > 1 and is_run(years)) or (
            kind_of(name) == DATE and kind_of(cell) == NUMBER
        )
        if kind_of(name) in (NUMBER, DATE) and not is_period:
            return []
        if is_typed(kind_of(cell)) and (
            is_period or (kind_of(name) not in (EMPTY, kind_of(cell)) and _NAME.search(name))
        ):
            named.append(place)
    # The same word in several columns, such as `tbc`, stands for missing values.
    return named if 2 * len({header[place] for place in named}) > len(named) else []


def _is_one_name_enough(
    data: Sequence[Row], place: int, kinds: Sequence[str], *, is_header: bool, has_title: bool
) -> bool:
    """Tell whether a table starts although only one word stands over a value. It may be a cell that does not fit."""
    found = [kind_of(cell) for cell in data[0]]
    if not any(map(is_typed, kinds)):  # In a list of names and values, one number says nothing.
        return (is_header or has_title) and len(data) > 1 and all(found[place] in map(kind_of, row) for row in data[:3])
    is_unlike = any(
        kind != EMPTY and (at >= len(kinds) or kinds[at] not in (TEXT, kind)) for at, kind in enumerate(found)
    )
    is_narrower = 2 * filled(data[0]) <= filled(kinds)
    return is_header or is_unlike or is_narrower or (has_title and filled(data[0]) == 2)


def first_table(written: Sequence[Row]) -> Head:
    """Return the rows above a second table, or all of them if there is none or they are only its preamble."""
    head = Head(written)
    for end, index in islice(_breaks(head), _MOST_TRIES):
        first, between = Head(written[:end]), head.rows[end:index]
        below = head.rows[index : index + LOOK_ROWS]
        after_gap, has_title = not all(map(any, between)), any(map(any, between))
        is_repeat = below[0] in first.rows
        if is_repeat or not starts_a_table(below, first.kinds, after_gap=after_gap, has_title=has_title):
            continue
        if _is_a_table(first, is_taken_for_titles=head.start() >= end):
            return first
    return head


def _breaks(head: Head) -> Iterator[tuple[int, int]]:
    """Yield where each run of empty rows and lone texts begins and ends, if a row without figures follows it."""
    wide = [index for index in head.used if filled(head.rows[index]) > 1]
    for above, index in pairwise(wide):
        if index > above + 1 and not has_figures(head.rows[index]):
            yield next((row for row in range(above + 1, index) if not any(head.rows[row])), above + 1), index


def _is_a_table(head: Head, is_taken_for_titles: bool) -> bool:
    """Tell whether rows above another table are a table too, and not lines such as `Account,1234`."""
    start = head.start()
    rows = [head.rows[index] for index in head.used if index >= start and filled(head.rows[index]) > 1]
    rows = [row for row in rows if not (is_comment(row) or is_pair(row))]
    count = sum(map(head.is_data, rows))
    if count and not head.is_data(head.rows[start]) and not is_pair(head.rows[start]):
        return count > 1 or head.full > 2 or not is_taken_for_titles
    return len(rows) >= (LONGEST_PREAMBLE if is_taken_for_titles else 3)


class Apartness(IntEnum):
    """How surely the cells to the right of an empty column are another table."""

    NONE = 0
    POSSIBLE = 1
    """They have their own header and labels, but end with the rows on the left."""
    LIKELY = 2
    """They also end sooner, as further columns with some values missing would too."""
    PROVEN = 3


def side_by_side(written: Sequence[Row], at_least: Apartness = Apartness.LIKELY) -> list[range]:
    """Return the columns of each table, if empty columns part these rows into several. They start with a header.

    An empty column alone is no proof, since reports also use one to set groups of columns apart.
    """
    rows = [[cell.strip() for cell in row] for row in written]
    wide = [row for row in rows if filled(row) > 1 and not lone_text(row)]
    used = sorted({place for row in wide for place, cell in enumerate(row) if cell})
    runs = [[place for _, place in run] for _, run in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    bands: list[range] = []
    for run in runs:
        band = range(run[0], run[-1] + 1)
        sides = ([row[each.start : each.stop] for row in rows] for each in (*bands[-1:], band))
        if bands and _apartness(*sides) < at_least:
            band = range(bands.pop().start, band.stop)
        bands.append(band)
    return bands if len(bands) > 1 else []


def _apartness(left: Sequence[Row], right: Sequence[Row]) -> Apartness:
    """Tell how surely the cells on the right have their own header and their own rows."""
    ours, theirs = ([index for index, row in enumerate(side) if filled(row) > 1] for side in (left, right))
    if len(ours) < 2 or len(theirs) < 2 or has_figures(right[theirs[0]]):
        return Apartness.NONE
    labels = [right[index][0] for index in theirs[1:]]
    if _only_labels_rows(left, ours) or not _are_labels(labels):
        return Apartness.NONE
    if right[theirs[0]][0] and right[theirs[0]][0] == left[ours[0]][0]:
        return Apartness.NONE if labels == [left[index][0] for index in ours[1:]] else Apartness.PROVEN
    return _apartness_by_extent(right, ours, theirs, labels)


def _apartness_by_extent(right: Sequence[Row], ours: list[int], theirs: list[int], labels: list[str]) -> Apartness:
    """Tell how surely the cells on the right are another table, going by where the two sides start and end.

    `ours` and `theirs` list the rows that have several cells on the left and on the right.
    """
    is_unbroken = all(any(row) for row in right[theirs[0] : theirs[-1]]) or len(theirs) > len(ours)
    has_values = any(is_typed(kind_of(cell)) for index in theirs[1:] for cell in right[index])
    if not is_unbroken:
        return Apartness.NONE
    if theirs[-1] > ours[-1]:
        return Apartness.PROVEN
    # One row more on the left may be a total, and a shorter list of words on the right may be remarks.
    if theirs[-1] < ours[-1] - 1 and has_values:
        return Apartness.LIKELY if theirs[0] == ours[0] else Apartness.PROVEN
    has_same_rows = theirs[0] == ours[0] and theirs[-1] >= ours[-1] - 1
    return Apartness.POSSIBLE if has_same_rows and len(set(labels)) > 1 else Apartness.NONE


def _only_labels_rows(rows: Sequence[Row], wide: list[int]) -> bool:
    """Tell whether these columns are too sparse for a table. `wide` lists their rows that have several cells."""
    return 3 * len(wide) < 2 * (wide[-1] - wide[0]) or any(map(any, rows[wide[-1] + 1 : wide[-1] + 2]))


def _are_labels(cells: list[str]) -> bool:
    """Tell whether a column has no gap, and mostly texts or dates."""
    return all(cells) and 2 * sum(kind_of(cell) in (TEXT, DATE) for cell in cells) > len(cells)
