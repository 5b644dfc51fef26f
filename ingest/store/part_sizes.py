"""How large a table's parts are. A change to one row writes its whole part again, and history keeps both."""

from itertools import pairwise

import polars as pl

KEYED_PART_ROWS = 30_000
"""The rows in a part of a table with a primary key, since an upsert changes a few rows here and there.

Each part costs some milliseconds to read and write, so smaller ones would slow the changes that touch them all.
"""


def is_oversized(rows: int) -> bool:
    """Tell whether so many rows make more than one part of a table with a primary key."""
    return rows >= 2 * KEYED_PART_ROWS


def cut(rows: pl.DataFrame, *, is_keyed: bool) -> list[pl.DataFrame]:
    """Return a piece of the rows for each part. The pieces are of about equal size."""
    count = rows.height // KEYED_PART_ROWS if is_keyed and is_oversized(rows.height) else 1
    starts = [rows.height * number // count for number in range(count + 1)]
    return [rows[start:end] for start, end in pairwise(starts)]
