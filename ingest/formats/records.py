"""Holds what JSON and XML share, since both have records that name their own fields."""

import polars as pl

from ingest import blocks, limits
from ingest.problems import Problem, Refusal

_CELLS_PER_RECORD = 4
_BYTES_PER_CELL = 4


def enforce_record_size(size: int) -> None:
    """Raise a Refusal if a record is as long as several of the largest cells, since it is held in memory whole."""
    limits.CELL_SIZE.enforce(size // _CELLS_PER_RECORD)


def enforce_cell_size(cells: pl.DataFrame) -> None:
    """Raise a Refusal if any cell is past the limit on a cell's size."""
    if cells.estimated_size() > limits.CELL_SIZE.value:
        limits.CELL_SIZE.enforce(cells.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() or 0)


def block_rows(width: int) -> int:
    """Return the most rows in a block. Records that each use few of many fields take far more room as columns."""
    cells = min(blocks.BLOCK_BYTES // _BYTES_PER_CELL, blocks.BLOCK_CELLS // 2)
    return max(1, min(cells // max(1, width), blocks.BLOCK_ROWS))


def no_records() -> Refusal:
    """Return the Refusal for a document that has no records."""
    return Refusal(Problem("no-records", "The file has no records.", "Check that the export had data."))
