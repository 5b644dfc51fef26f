"""How large a table's parts are. A change to one row writes its whole part again, and history keeps both."""

from itertools import pairwise

import polars as pl

KEYED_PART_ROWS = 20_000
"""The rows in a part of a table with a primary key, since an upsert changes a few rows here and there."""


def cut(rows: pl.DataFrame, *, is_keyed: bool) -> list[pl.DataFrame]:
    """Return a piece of the rows for each part. With a key, each has `KEYED_PART_ROWS` or more, but not twice that."""
    count = max(rows.height // KEYED_PART_ROWS, 1) if is_keyed else 1
    starts = [rows.height * number // count for number in range(count + 1)]
    return [rows[start:end] for start, end in pairwise(starts)]
