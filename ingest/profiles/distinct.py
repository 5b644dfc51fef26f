"""Counting a column's distinct values in memory that does not grow with the rows."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl

FEW_VALUES = 16_384
HASHES_AT_ONCE = 2_000_000
PLAUSIBLE_COLLISIONS = 5

Hashes = npt.NDArray[np.uint64]


class DistinctCounter:
    """A counter that keeps the smallest hashes, whose spacing gives an estimate to about 1%.

    While the column may still be unique, every hash is also written down, in files that can be sorted one by one.
    """

    def __init__(self, folder: Path, *, rows: int, empty: int) -> None:
        self.filled = rows - empty
        self.repeats_seen = False
        self.smallest: Hashes = np.empty(0, np.uint64)
        shares = rows // HASHES_AT_ONCE + 1 if rows >= FEW_VALUES and not empty else 0
        self.files = [folder.with_suffix(f".{number}") for number in range(shares)]

    @property
    def few(self) -> bool:
        """Whether the column has so few distinct values that the hashes of all are kept."""
        return len(self.smallest) < FEW_VALUES

    def add(self, values: pl.Series) -> None:
        """Count a batch of the column's values, none of which is NULL."""
        hashes = _hashes(values)
        hashes = np.sort(hashes if self.few or self.files else hashes[hashes < self.smallest[-1]])
        distinct = hashes[~_repeated(hashes)]
        if self.files and len(distinct) < len(values) and values.n_unique() < len(values):
            self.files, self.repeats_seen = [], True
        merged = np.sort(np.concatenate([self.smallest, distinct[:FEW_VALUES]]))
        self.smallest = merged[~_repeated(merged)][:FEW_VALUES]
        if self.files:
            starts = np.arange(1, len(self.files), dtype=np.uint64) * np.uint64((2**64 - 1) // len(self.files))
            for file, share in zip(self.files, np.split(hashes, hashes.searchsorted(starts)), strict=True):
                with file.open("ab") as out:
                    share.tofile(out)

    @property
    def estimated(self) -> bool:
        """Whether `count` gives an estimate, and not the exact number."""
        return not self.few and not self.files

    def count(self, column: pl.LazyFrame) -> int:
        """Return the number of distinct values.

        `column` holds the values that were added. It is read only if a shared hash could be chance.
        """
        if self.few:
            return len(self.smallest)
        if self.estimated:
            return min((FEW_VALUES - 1) * 2**64 // int(self.smallest[-1]), self.filled - self.repeats_seen)
        repeats = 0
        shared: set[int] = set()
        for file in self.files:
            hashes = np.sort(np.fromfile(file, dtype=np.uint64))
            repeated = hashes[_repeated(hashes)]
            repeats += len(repeated)
            shared.update(repeated[:PLAUSIBLE_COLLISIONS].tolist())
        if 0 < repeats <= PLAUSIBLE_COLLISIONS:
            wanted = np.array(list(shared), dtype=np.uint64)
            batches = (batch.to_series() for batch in column.collect_batches())
            suspects = pl.concat([values.filter(np.isin(_hashes(values), wanted)) for values in batches])
            repeats = len(suspects) - suspects.n_unique()
        return self.filled - repeats


def _hashes(values: pl.Series) -> Hashes:
    """Return the values' hashes, stirred by SplitMix64's finaliser.

    On a run of numbers, Polars' own hashes are too regular to estimate from.
    """
    hashes: Hashes = values.hash().to_numpy()
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        hashes = (hashes ^ (hashes >> np.uint64(shift))) * np.uint64(factor)
    return hashes


def _repeated(ordered: Hashes) -> npt.NDArray[np.bool_]:
    repeated = np.zeros(len(ordered), dtype=np.bool_)
    repeated[1:] = ordered[1:] == ordered[:-1]
    return repeated
