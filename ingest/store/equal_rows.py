"""Finding the rows of one table that another has too. Hashes wait on disk, so memory holds one bit for each row."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

BUCKET_ROWS = 1_000_000
"""About so many rows' hashes are compared at once."""

_HASHES = ("first", "second")
"""Two hashes of 64 bits, since with one alone, two of a billion different rows might pass for equal."""


def equal_rows(
    own: Iterable[pl.DataFrame], others: Iterable[pl.DataFrame], names: Sequence[str], most_rows: int
) -> pl.Series:
    """Tell for each of the `own` rows whether one of the `others` has the same values in the named columns.

    Each of the others stands for one row only: if they have a row once and the own have it twice, the first of the two
    is marked. `most_rows` is the number of rows on the larger side.
    """
    buckets = most_rows // BUCKET_ROWS + 1
    with TemporaryDirectory(prefix="scrydon-") as folder:
        count = _write_hashes(own, names, buckets, Path(folder, "own"))
        _write_hashes(others, names, buckets, Path(folder, "others"))
        marks = pl.repeat(False, count, eager=True)
        for bucket in range(buckets):
            mine, theirs = (list(Path(folder, side).glob(f"{bucket}-*")) for side in ("own", "others"))
            if mine and theirs:
                copies = pl.scan_ipc(theirs).group_by(_HASHES).len("copies")
                paired = pl.scan_ipc(mine).join(copies, on=_HASHES)
                found = paired.filter(pl.col("row").rank("ordinal").over(_HASHES) <= pl.col("copies"))
                marks.scatter(found.select("row").collect().to_series().sort(), True)
    return marks


def _write_hashes(batches: Iterable[pl.DataFrame], names: Sequence[str], buckets: int, folder: Path) -> int:
    """Write each row's number and hashes to a file of its bucket, and return the number of rows."""
    folder.mkdir()
    start = 0
    for batch in batches:
        hashes = batch.select(pl.struct(names).hash(seed).alias(name) for seed, name in enumerate(_HASHES, 1))
        hashes = hashes.with_row_index("row", start).with_columns(bucket=pl.col(_HASHES[0]) % buckets)
        for (bucket,), its in hashes.partition_by("bucket", as_dict=True, include_key=False).items():
            its.write_ipc(folder / f"{bucket}-{start}")
        start += batch.height
    return start
