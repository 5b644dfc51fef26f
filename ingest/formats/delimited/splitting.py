"""Splits a block of delimited text in the plain form into a grid of cells."""

from dataclasses import replace

import polars as pl

from ingest import limits
from ingest.formats.decoding import BAD_BYTE, UNDECODABLE, has_bad_bytes, show_bad_bytes
from ingest.formats.delimited.dialect import Dialect
from ingest.formats.delimited.grammar import fault_of, grammar_of
from ingest.layout import Grid

SMALL_BYTES = 48 * 1024
"""Up to here the tolerant reader is done before NumPy could be imported."""
_DOS_ENDING = b"\n\x1a"


def split(data: bytes, dialect: Dialect, width: int) -> Grid:
    """Return the cells of a block, by the parser that suits its size.

    It raises UnicodeDecodeError unless `data` is UTF-8.
    """
    given, data = data, dialect.collapse_spaces(data[:-1] if data.endswith(_DOS_ENDING) else data)
    if dialect.ruler:
        grid = dialect.ruler.grid(data, width)
    elif len(data) <= SMALL_BYTES:
        grid = split_tolerantly(data, dialect, width)
    else:
        from ingest.formats.delimited.fast_path import split_quickly

        grid = split_quickly(data, dialect, width)
    frame = dialect.restore_cells(grid.frame)
    if len(data) > limits.CELL_SIZE.value:
        limits.CELL_SIZE.enforce(frame.select(pl.max_horizontal(pl.all().str.len_bytes().max())).item() or 0)

    def text(index: int) -> str:
        return show_bad_bytes(dialect.restore(grid.text(index).rstrip("\r\n"), as_written=True))

    def record(index: int) -> list[str]:
        if index in grid.faults and not dialect.ruler:
            cells = grammar_of(dialect).record(grid.text(index).encode(), 0).cells
            return [show_bad_bytes(dialect.restore(cell)) for cell in cells] if cells else [text(index)]
        length = width if grid.lengths is None else grid.lengths[index]
        return [show_bad_bytes(cell or "") for cell in frame.row(index)[:length]]

    restored = replace(grid, frame=frame, text=text, record=record, unfinished=not data.endswith((b"\n", b"\r")))
    if has_bad_bytes(data):
        return replace(_with_undecodable_rows(restored), is_verbatim=False)
    return restored if frame is grid.frame and data is given else replace(restored, is_verbatim=False)


def _with_undecodable_rows(grid: Grid) -> Grid:
    """Return the grid with a fault for each row that has bytes which did not decode."""
    is_marked = pl.any_horizontal(pl.all().str.contains(BAD_BYTE, literal=True))
    rows = grid.frame.select(is_marked).to_series().arg_true()
    frame = grid.frame.select(pl.all().str.replace_all(BAD_BYTE, show_bad_bytes(BAD_BYTE), literal=True))
    return replace(grid, frame=frame, faults=dict(sorted({**dict.fromkeys(rows, UNDECODABLE), **grid.faults}.items())))


def split_tolerantly(data: bytes, dialect: Dialect, width: int) -> Grid:
    """Return the cells of a block, parsing one row at a time."""
    records = list(grammar_of(dialect).records(data))
    faults = {index: fault for index, record in enumerate(records) if (fault := fault_of(record, width))}
    rows = [record.cells or [] for record in records]
    lengths = pl.Series([len(row) for row in rows], dtype=pl.Int64)
    columns = zip(*((row + [""] * (width - len(row)))[:width] for row in rows), strict=True) if rows else [()] * width
    frame = pl.DataFrame(
        [pl.Series(str(place), [cell or None for cell in cells], pl.String) for place, cells in enumerate(columns)]
    )
    return Grid(frame, faults, lengths, lambda index: data[records[index].start : records[index].end].decode())
