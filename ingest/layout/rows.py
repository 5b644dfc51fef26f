"""What one row shows by itself, without the rows around it."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from ingest.layout.kinds import NUMBER, TEXT, kind_of

Row = Sequence[str]

YEAR = re.compile(r"(?:(?:19|20)\d\d(?:\.0)?|\((?:19|20)\d\d\))")
PADDING = " \t\r\n\v\f\xa0\u3000\x00\x1a"
"""White space, and the bytes with which some systems fill up a file."""


def filled(row: Row) -> int:
    """Return the number of cells that are not empty."""
    return len(row) - row.count("")


def lone_text(row: Row) -> str:
    """Return the row's text if it has only one, which a merged cell may repeat, as in `Stock list,Stock list`."""
    text, *others = set(filter(None, row)) or {""}
    return text if not others and kind_of(text) == TEXT and (filled(row) == 1 or " " in text) else ""


def joined(rows: Sequence[Row]) -> list[str]:
    """Return one header made of several rows. A group's name also stands over the columns to its right."""
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    for left, column in pairwise(columns):
        for level in range(len(rows) - 1):
            if column[level] or not any(column[level + 1 :]):
                break
            if any(left[level + 1 :]):
                column[level] = left[level]
    return [" ".join(dict.fromkeys(_parts(column))) for column in columns]


def _parts(column: Sequence[str]) -> list[str]:
    """Return the parts of one column's header. In a row of units, a dash stands for none."""
    return [part for level, part in enumerate(column) if part and not (level and part in ("-", "–"))]


def is_comment(row: Row) -> bool:
    """Tell whether the row starts as `# Made by the till` does."""
    return row[0].startswith("#")


def is_pair(row: Row) -> bool:
    """Tell whether the row starts as `Account:,1234` does."""
    return row[0].endswith(":")


def is_run(cells: Sequence[str]) -> bool:
    """Tell whether the cells are whole numbers that only rise or only fall in small steps, as `2022,2023` do."""
    cells = [cell.lstrip("(")[:4] if YEAR.fullmatch(cell) else cell for cell in cells]
    if not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return steps <= {1} or steps == {-1} or (len(cells) > 2 and len(steps) == 1 and steps <= {2, 4, 5, 10})


def has_figures(row: Row) -> bool:
    """Tell whether the row has a number that is no year."""
    return any(kind_of(cell) == NUMBER and not YEAR.fullmatch(cell) for cell in row)


def names_groups(row: Row) -> bool:
    """Tell whether the row has labels with gaps after them, as merged cells leave in `,Sales,,Costs,`."""
    places = [place for place, cell in enumerate(row) if cell]
    if len(places) < 2 or has_figures(row) or any(cell.endswith(":") for cell in row):
        return False
    return places[-1] - places[0] >= len(places) or 0 < len(row) - 1 - places[-1] < len(places)


def repeats_groups(row: Row) -> bool:
    """Tell whether a label stands over neighbouring columns, as in `,Sales,Sales,Costs,Costs`."""
    return any(cell and cell == right for cell, right in pairwise(row)) and not has_figures(row)
