"""What each column holds, over all rows. Each column is read twice, a batch at a time."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from ingest.profiles.figures import CommonValue, Profile
from ingest.profiles.tally import ColumnProfiler, outline_of
from ingest.schema import Column

__all__ = ["CommonValue", "Profile", "profile"]

COLUMNS_AT_ONCE = 100
BATCH_CELLS = 2_000_000
BATCH_ROWS = 250_000


def profile(
    rows: pl.LazyFrame, columns: Sequence[Column], before_batch: Callable[[], None] = lambda: None
) -> dict[str, Profile]:
    """Return each column's profile, by physical name. To cancel, raise from `before_batch`."""
    profiles: dict[str, Profile] = {}
    for start in range(0, len(columns), COLUMNS_AT_ONCE):
        group = columns[start : start + COLUMNS_AT_ONCE]
        frame = rows.select(column.name for column in group)
        outlines = [outline_of(column) for column in group]
        found = frame.select(e.alias(f"{n} {k}") for n, each in enumerate(outlines) for k, e in each.items())
        figures = found.collect(engine="streaming")
        with tempfile.TemporaryDirectory() as folder:
            tallies = [
                ColumnProfiler(column, {k: figures[f"{n} {k}"] for k in outlines[n]}, Path(folder, str(n)))
                for n, column in enumerate(group)
            ]
            for batch in frame.collect_batches(chunk_size=min(BATCH_CELLS // len(group), BATCH_ROWS)):
                before_batch()
                for tally, values in zip(tallies, batch, strict=True):
                    tally.add(values.drop_nulls())
            profiles |= {tally.column.name: tally.profile(frame) for tally in tallies}
    return profiles
