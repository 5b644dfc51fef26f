"""What rows at the top of a grid show by themselves, without the data below them."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from ingest.layout.kinds import NUMBER, kind_of

Row = Sequence[str]

YEAR = re.compile(r"(19|20)\d\d")


def filled(row: Row) -> int:
    return len(row) - row.count("")


def joined(rows: Sequence[Row]) -> list[str]:
    """One header from several rows. A group's name also stands over the columns to its right."""
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]
    for left, column in pairwise(columns):
        for level in range(len(rows) - 1):
            if column[level] or not any(column[level + 1 :]):
                break
            if any(left[level + 1 :]):
                column[level] = left[level]
    return [" ".join(dict.fromkeys(_parts(column))) for column in columns]


def _parts(column: Sequence[str]) -> list[str]:
    """In a row of units, a dash stands for none."""
    return [part for level, part in enumerate(column) if part and not (level and part in ("-", "–"))]


def is_comment(row: Row) -> bool:
    return row[0].startswith("#")


def is_pair(row: Row) -> bool:
    return row[0].endswith(":")


def is_run(cells: Sequence[str]) -> bool:
    """Whole numbers that only rise or only fall, in small steps."""
    if not all(cell.isdecimal() and len(cell) <= 4 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return steps <= {1} or steps == {-1} or (len(cells) > 2 and len(steps) == 1 and steps <= {2, 4, 5, 10})


def names_groups(row: Row) -> bool:
    """Labels with gaps after them, as merged cells leave, and not a `name, value` pair at the left."""
    places = [place for place, cell in enumerate(row) if cell]
    labels = all(
        not row[place].endswith(":") and (kind_of(row[place]) != NUMBER or YEAR.fullmatch(row[place]))
        for place in places
    )
    if len(places) < 2 or not labels:
        return False
    return places[-1] - places[0] >= len(places) or 0 < len(row) - 1 - places[-1] < len(places)
