"""Drop each row that is an exact copy of an earlier one."""

import polars as pl

from ingest import limits
from ingest.blocks import Cells
from ingest.column_types import as_text
from ingest.steps.step import IncomingRows, Step

_Seen = tuple[pl.Series, ...]
"""The fingerprints of the rows so far, 16 bytes each, as sorted runs that are each under half as long as the last."""


class DropDuplicates(Step, frozen=True, tag="drop_duplicates"):
    """The step that keeps the first of the rows which have the same text in every cell, in all of a load's files."""

    title = "Drop duplicate rows"
    in_order = True

    def describe(self) -> str:
        """Return what the step does, as a sentence."""
        return "Drop the rows that are exact duplicates."

    def start(self, rows: IncomingRows) -> _Seen:
        """Begin with no row seen."""
        return ()

    def apply(self, cells: Cells, carry: _Seen) -> tuple[Cells, _Seen]:
        """Return the rows that have not been seen before, and the fingerprints of all that have now been."""
        fingerprints = _fingerprints(cells)
        is_new = fingerprints.is_first_distinct()
        for run in carry:
            is_new &= run.gather(run.search_sorted(fingerprints).clip(0, len(run) - 1)) != fingerprints
        runs, newest = list(carry), fingerprints.filter(is_new)
        for is_unknown in cells.unknown.values():  # Such a row may differ in the value that it lacks.
            is_new |= is_unknown
        limits.DISTINCT_ROWS.enforce(len(newest) + sum(map(len, runs)))
        while runs and len(runs[-1]) <= 2 * len(newest):
            newest = pl.concat([runs.pop(), newest])
        return cells.filter(is_new), (*runs, newest.sort()) if len(newest) else carry


def _fingerprints(cells: Cells) -> pl.Series:
    """Return a 127-bit hash of each row. A column that the block lacks counts as empty."""
    pieces = [pl.repeat("", cells.height, eager=True)]
    for field in sorted(cells.columns, key=lambda each: each.key):
        text = as_text(cells.columns[field])
        pieces.append(f"{field.key!r}" + text.str.len_bytes().cast(pl.String) + ":" + text)
    pieces += [pl.select(pl.when(marks).then(pl.lit("?"))).to_series() for marks in cells.unknown.values()]
    rows = pl.select(pl.concat_str(pieces, ignore_nulls=True)).to_series()
    high, low = (rows.hash(1) // 2).cast(pl.Int128), ("#" + rows).hash(2).cast(pl.Int128)
    return high * pl.Series([2**64], dtype=pl.Int128) + low
