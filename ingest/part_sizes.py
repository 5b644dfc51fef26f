"""How large a table's parts are. A change to one row writes its whole part again, and history keeps both."""

import polars as pl

KEYED_PART_ROWS = 30_000
"""The rows in a part of a table with a primary key, since an upsert changes a few rows here and there.

Each part costs some milliseconds to read and write, so smaller ones would slow the changes that touch them all.
"""


def is_oversized(rows: int) -> bool:
    """Tell whether so many rows make more than one part of a table with a primary key."""
    return rows >= 2 * KEYED_PART_ROWS


def piece_rows(rows: int) -> int:
    """Return how many of so many rows go into each part of a table with a primary key. The last may get fewer."""
    count = max(rows // KEYED_PART_ROWS, 1)
    return max(-(-rows // count), 1)


def cut(rows: pl.DataFrame, *, is_keyed: bool) -> list[pl.DataFrame]:
    """Return a piece of the rows for each part. The pieces are of about equal size."""
    return list(rows.iter_slices(piece_rows(rows.height))) if is_keyed else [rows]
