"""Work out a grid's layout from its first rows."""

from collections.abc import Sequence
from itertools import pairwise

from ingest import limits
from ingest.layout.grid import Grid
from ingest.layout.header import Head
from ingest.layout.kinds import is_rule
from ingest.layout.rows import Row, filled, joined
from ingest.layout.second_table import LOOK_ROWS, MOST_GAPS, starts_a_table
from ingest.layout.table import Layout
from ingest.options import Options, wrong_setting

HEAD_ROWS = 200
"""So many rows, after any that the person skips, decide the layout."""
_HEAD_CELLS = 40_000
_RAGGED_SHARE = 0.25
_LONGEST_PREAMBLE = 20


def find_layout(grid: Grid, options: Options) -> Layout:
    """The layout of a sheet, from a grid that starts at its first row."""
    top = grid.frame.head((options.skip_rows or 0) + max(30, min(HEAD_ROWS, _HEAD_CELLS // max(1, grid.frame.width))))
    if options.skip_rows is None and len(empty := Grid(top).empty_rows()) > top.height // 2:
        top = grid.frame.head(len(empty) + 10 * HEAD_ROWS)
    return layout_of([[cell or "" for cell in row] for row in top.iter_rows()], options)


def layout_of(written: Sequence[Row], options: Options) -> Layout:
    """The layout of rows that may differ in length."""
    skipped = options.skip_rows or 0
    head = _first_table(Head(written[skipped:]))
    rows = head.rows
    if skipped and not head.used:
        raise wrong_setting("skip_rows", "leaves no row to read")
    searching = options.skip_rows is None and "titles" not in options.keep
    start = head.start() if searching else next(iter(head.used), 0)
    has_header = bool(head.used) and (not head.is_data(rows[start]) if options.header is None else options.header)
    end = head.header_end(start) if has_header and "header-rows" not in options.keep else start + has_header
    header = joined(rows[start:end])
    if has_header and "titles" in options.keep:
        header += [""] * (head.length - len(header))
    table = [row for row in rows[start:] if any(row)]
    width = len(header) if has_header else _width(table, head.length)
    # A note may stand in the margin. If it is none, the margin becomes a column after all.
    while has_header and head.full > 1 and len(table) > 2 and filled(table[-1]) == 1:
        table.pop()
    used = [place for place in range(width) if any(place < len(row) and row[place] for row in table)]
    columns = range(width) if "margins" in options.keep or not used else range(used[0], used[-1] + 1)
    limits.COLUMNS.enforce(len(columns))
    return Layout(
        titles=skipped + start,
        header_rows=tuple(tuple(row) for row in written[skipped + start : skipped + end]),
        headers=tuple(header),
        ruled=has_header and any(map(is_rule, written[skipped + end : skipped + end + 1])),
        width=width,
        columns=columns,
        kinds=tuple(head.kinds),
        keep=options.keep,
        titles_given=options.skip_rows is not None,
        short_rows_are_bad=options.short_rows == "bad",
        header_given=options.header is not None,
    )


def _first_table(head: Head) -> Head:
    """The rows above a second table. A few rows above a longer or wider table are its preamble, as in a statement."""
    gaps = [(count, after) for count, (row, after) in enumerate(pairwise(head.used), 1) if after > row + 1]
    for count, after in gaps[:MOST_GAPS]:
        first = Head(head.written[:after])
        below = [head.rows[index] for index in head.used[count:]]
        if not starts_a_table(below[:LOOK_ROWS], first.kinds):
            continue
        rows = sum(first.is_data(first.rows[index]) for index in first.used)
        is_lesser = rows + 1 < sum(filled(row) > 1 for row in below) or max(map(filled, below)) > first.full
        if rows >= (_LONGEST_PREAMBLE if is_lesser and head.start() >= after else 2):
            return first
    return head


def _width(rows: Sequence[Row], usual: int) -> int:
    """Without a header, a few longer rows are bad rows, and many make the table wider."""
    longer = [len(row) for row in rows if any(row[usual:])]
    return max(longer) if len(longer) > _RAGGED_SHARE * len(rows) else usual
