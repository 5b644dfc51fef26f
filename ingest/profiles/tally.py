"""One column's two passes: an outline that Polars works out, then a tally of each batch."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingest.column_types import as_text
from ingest.problems import SHOWN_VALUE_LENGTH, shorten
from ingest.profiles.distinct import DistinctCounter
from ingest.profiles.figures import CommonValue, Profile
from ingest.schema import Column
from ingest.types import NUMBERS, TEMPORAL

BINS = 12
COMMONEST = 5
CANDIDATES = 1000


def outline_of(column: Column) -> dict[str, pl.Expr]:
    """Return the expressions of the first pass: a column's counts and, for numbers and times, its range."""
    values = pl.col(column.name)
    outline = {"rows": pl.len(), "empty": values.null_count()}
    if column.type.name in NUMBERS + TEMPORAL:
        position = _position(column)
        outline |= {"least": values.min(), "greatest": values.max(), "low": position.min(), "high": position.max()}
    return outline


def _position(column: Column) -> pl.Expr:
    """Return where a value lies on the histogram's axis, or null for NaN and Infinity."""
    values = pl.col(column.name)
    if column.type.name == "TIME":
        values = values.str.to_time("%H:%M:%S%.f")
    number = (values.to_physical() if column.type.name in TEMPORAL else values).cast(pl.Float64)
    return pl.when(number.is_finite()).then(number)


class ColumnProfiler:
    """The second pass over one column."""

    def __init__(self, column: Column, outline: dict[str, pl.Series], folder: Path) -> None:
        self.column, self.outline = column, outline
        self.rows: int = outline["rows"].item()
        self.empty: int = outline["empty"].item()
        self.distinct = DistinctCounter(folder, rows=self.rows, empty=self.empty)
        self.counts: pl.DataFrame | None = None
        self.only_candidates = False
        self.low, self.high = ((end in outline and outline[end].item()) or 0.0 for end in ("low", "high"))
        self.histogram = np.zeros(self._bins(), dtype=np.int64)

    def _bins(self) -> int:
        if self.low == self.high:
            return 0
        whole = self.outline["least"].dtype.is_integer() or self.column.type.name == "DATE"
        return min(BINS, int(self.high - self.low) + 1) if whole else BINS

    def add(self, values: pl.Series) -> None:
        """Count a batch of the column's values, none of which is NULL."""
        self.distinct.add(values)
        if bins := len(self.histogram):
            positions = values.to_frame().select(_position(self.column)).to_series().drop_nulls().to_numpy()
            scale = max(abs(self.low), abs(self.high))  # The span between two doubles can overflow.
            shares = (positions / scale - self.low / scale) / (self.high / scale - self.low / scale)
            self.histogram += np.bincount(np.minimum((shares * bins).astype(np.int64), bins - 1), minlength=bins)
        if len(values) and not bins:
            self._count(values)

    def _count(self, values: pl.Series) -> None:
        """Count how often each value occurs. This goes by hash, so that only the start of a long value is kept."""
        batch = pl.DataFrame({"hash": values.hash(), "value": values})
        if self.counts is not None and self.only_candidates:
            batch = batch.join(self.counts, on="hash", how="semi")
        counts = batch.group_by("hash").agg(pl.first("value"), count=pl.len().cast(pl.Int64))
        counts = counts.with_columns(value=as_text(counts["value"]).str.head(SHOWN_VALUE_LENGTH + 1))
        if self.counts is not None:
            counts = pl.concat([self.counts, counts]).group_by("hash").agg(pl.first("value"), pl.sum("count"))
        self.only_candidates = not self.distinct.few
        self.counts = (
            counts.filter(pl.col("count") > 1).top_k(CANDIDATES, by="count") if self.only_candidates else counts
        )

    def profile(self, rows: pl.LazyFrame) -> Profile:
        """Return the column's profile, once every batch has been added."""
        distinct = self.distinct.count(rows.select(self.column.name))
        ends: dict[str, Any] = {e: as_text(self.outline[e]).item() for e in ("least", "greatest") if e in self.outline}
        return Profile(
            rows=self.rows,
            empty=self.empty,
            distinct=distinct,
            estimated=self.distinct.estimated,
            unique=distinct == self.rows > 0,
            histogram=tuple(self.histogram.tolist()),
            commonest=self._commonest(),
            **ends,
        )

    def _commonest(self) -> tuple[CommonValue, ...]:
        if self.counts is None:
            return ()
        top = self.counts.sort("count", "value", descending=[True, False]).head(COMMONEST)
        return tuple(CommonValue(shorten(value), count) for _, value, count in top.iter_rows())
