"""Puts a long xlsx sheet together from pieces of its XML, several of which are read at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from ingest import limits
from ingest.formats.excel.overflow import kept_frames
from ingest.formats.excel.refusals import enforce_extent
from ingest.formats.excel.sheet import Sheet
from ingest.formats.excel.xlsx_plain import PlainCells, Shared
from ingest.formats.excel.xlsx_tags import Unusual
from ingest.formats.excel.xlsx_threads import read_in_threads

_CELLS_FOR_CALAMINE = 500_000
"""The cells that are not plain are given to calamine as a column, so many at a time."""
_FEW_CELLS = 10_000
"""If they outnumber the plain cells by more than this, it is as quick to give it the sheet."""

ReadCells = Callable[[pl.Series], Sequence[object]]
"""Gives calamine's value for each cell, from the cell's XML after its address."""


class _Piece(NamedTuple):
    """What was read from one piece of the XML."""

    top: int
    plain: Sheet
    """The plain cells, in the rows from `top` on."""
    plain_cells: int
    corners: list[tuple[int, int]]
    """The first and last row and column that have a plain cell, if any has."""
    others: pl.DataFrame
    remainder: bytes
    ends_the_sheet: bool


def sheet_from_pieces(
    pieces: Iterable[bytes], shared: Shared, size: int, read_cells: ReadCells, gather: Callable[[bytes], None]
) -> Sheet:
    """Return the sheet that calamine would read from this XML, or raise Unusual. `size` is that of the workbook.

    `gather` is shown each piece in turn, without the cells that are nothing but their text.
    """
    sheet, tops, corners, others = Sheet(), [], [], []
    with kept_frames() as kept:
        for piece in _checked(read_in_threads(partial(_read_piece, shared=shared, size=size), pieces), size):
            gather(piece.remainder)
            if piece.plain.columns:
                kept.add(piece.plain.frame)
                tops.append(piece.top)
            sheet.with_numbers |= piece.plain.with_numbers
            sheet.with_dates |= piece.plain.with_dates
            sheet.last_fractions |= piece.plain.last_fractions
            sheet.labelled = sheet.labelled.vstack(piece.plain.labelled)
            corners += piece.corners
            others += [piece.others] if len(piece.others) else []
        sheet.columns = _joined(tops, kept.frames())
    for some in pl.concat(others).iter_slices(_CELLS_FOR_CALAMINE) if others else ():
        corners += _add_others(sheet, some, read_cells)
    if not corners:
        return Sheet()
    rows, columns = zip(*corners, strict=True)
    limits.COLUMNS.enforce(max(columns) + 1 - min(columns))
    sheet.columns = [column.head(max(rows) + 1) for column in sheet.columns[: max(columns) + 1]]
    sheet.enforce_cell_size()
    return sheet


def _checked(pieces: Iterable[_Piece], size: int) -> Iterator[_Piece]:
    """Yield the pieces, and raise Unusual if they are out of order, end early, or have too few plain cells."""
    bottom = width = plain_cells = other_cells = 0
    has_ended = False
    for piece in pieces:
        plain_cells, other_cells = plain_cells + piece.plain_cells, other_cells + len(piece.others)
        is_out_of_order = piece.plain.columns and (piece.top < bottom or has_ended)
        if is_out_of_order or other_cells > plain_cells + _FEW_CELLS:
            raise Unusual
        bottom, width = max(bottom, piece.top + piece.plain.height), max(width, len(piece.plain.columns))
        enforce_extent(bottom, width, size)
        has_ended |= piece.ends_the_sheet
        yield piece
    if not has_ended:
        raise Unusual


def _read_piece(piece: bytes, shared: Shared, size: int) -> _Piece:
    cells, plain, top, corners = PlainCells(piece, shared), Sheet(), 0, []
    if len(cells.rows):
        enforce_extent(int(cells.rows[-1]) + 1, int(cells.columns.max()) + 1, size)
        top, plain.columns, plain.labelled = int(cells.rows[0]), cells.grid(), cells.labelled()
        plain.with_numbers = set(np.flatnonzero(np.bincount(cells.columns[cells.is_number])).tolist())
        plain.with_dates = set(np.flatnonzero(np.bincount(cells.columns[cells.is_date])).tolist())
        last = np.full(len(plain.columns), -1)
        np.maximum.at(last, cells.columns[cells.is_fraction], cells.rows[cells.is_fraction])
        plain.last_fractions = {position: row for position, row in enumerate(last.tolist()) if row >= 0}
    if cells.is_plain.any():
        rows, columns = cells.rows[cells.is_plain], cells.columns[cells.is_plain]
        corners = [(int(rows[0]), int(columns.min())), (int(rows[-1]), int(columns.max()))]
    remainder = cells.remainder(len(piece))
    return _Piece(top, plain, int(cells.is_plain.sum()), corners, cells.others(), remainder, cells.ends_the_sheet)


def _joined(tops: list[int], frames: list[pl.DataFrame]) -> list[pl.Series]:
    """Return the whole columns of pieces that begin at these rows, with null in the cells that no piece has."""
    parts, done = [], 0
    for top, frame in zip(tops, frames, strict=True):
        parts += [frame.clear(top - done), frame] if top > done else [frame]
        done = top + frame.height
    return pl.concat(parts, how="diagonal", rechunk=False).get_columns() if parts else []


def _add_others(sheet: Sheet, others: pl.DataFrame, read_cells: ReadCells) -> Iterator[tuple[int, int]]:
    """Put the cells that are not plain into the sheet, and yield the place of the last in each column with a value."""
    values = read_cells(others["markup"])
    has_value = pl.Series([value is not None for value in values])
    for (position,), some in others.with_row_index().filter(has_value).group_by("column"):
        rows = some["row"].to_list()
        texts = sheet.take_in(position, rows, [values[index] for index in some["index"]])
        sheet.overwrite(some.with_columns(text=texts))
        yield rows[-1], position
