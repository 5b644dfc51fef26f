"""Counting how often a table has each of a file's values, over every row of both.

Memory holds a hash for each of the file's rows, as the check of a primary key does. The table's pass by in batches.
"""

from collections.abc import Iterable

import polars as pl

HASH, IN_FILE, IN_TABLE = "row hash", "copies in file", "copies in table"  # No physical name has a space.
BATCH_ROWS = 500_000


def hash_of(values: Iterable[str | pl.Expr]) -> pl.Expr:
    """Return one hash of several columns."""
    return pl.struct(values).hash().alias(HASH)


def count_copies(own: pl.LazyFrame, stored: pl.LazyFrame, hashed: pl.Expr) -> pl.DataFrame:
    """Return each distinct `HASH` of the file's `own` rows, with how many of them and of the stored rows have it."""
    counts = _counted(own.select(hashed).collect(engine="streaming").to_series(), IN_FILE)
    in_table = pl.zeros(counts.height, pl.UInt32, eager=True)
    for batch in stored.select(hashed).collect_batches(chunk_size=BATCH_ROWS) if counts.height else ():
        hashes = batch.to_series()
        if counts.height < len(hashes):  # To look each up in a few hashes is then quicker than to sort them all.
            hashes = hashes.filter(hashes.is_in(counts[HASH].implode()))
        hashes, copies = _counted(hashes, IN_TABLE)
        places = counts[HASH].search_sorted(hashes).clip(upper_bound=counts.height - 1)
        if (is_found := counts[HASH].gather(places) == hashes).any():
            places = places.filter(is_found)
            in_table.scatter(places, in_table.gather(places) + copies.filter(is_found))
    return counts.with_columns(in_table.alias(IN_TABLE))


def shared_hashes(own: pl.LazyFrame, stored: pl.LazyFrame, hashed: pl.Expr) -> pl.Series:
    """Return the distinct hashes that both the file and the table have."""
    return count_copies(own, stored, hashed).filter(pl.col(IN_TABLE) > 0)[HASH]


def _counted(hashes: pl.Series, name: str) -> pl.DataFrame:
    """Return the distinct hashes in order, each with its count under this name."""
    runs = hashes.sort().rle().struct
    return pl.DataFrame({HASH: runs.field("value"), name: runs.field("len")})
