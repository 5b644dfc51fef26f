"""Rows of text cells, before anything is known of headers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple, Self

import polars as pl

from ingest.layout.rows import PADDING, Row
from ingest.problems import Problem

_WINDOW_CELLS = 1_000_000
_FEWEST_WINDOW_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """A sheet needs only `frame`. The rest describes the rows of delimited text, by their index."""

    frame: pl.DataFrame
    """String columns by position, null for an empty cell."""
    faults: Mapping[int, Problem] = field(default_factory=dict)
    """The rows that could not be split into the columns. What `frame` holds for them means nothing."""
    lengths: pl.Series | None = None
    """How many cells each row has, unless none is short."""
    text: Callable[[int], str] = lambda index: ""
    """A row as the file has it."""
    unfinished: bool = False
    """The last row has no line end."""
    record: Callable[[int], Row] | None = None
    """All of a row's cells, where a row may have more or fewer than the frame has columns."""
    is_verbatim: bool = False
    """The frame is just what a strict CSV parser makes of the text."""

    @property
    def height(self) -> int:
        """Return the number of rows."""
        return self.frame.height

    def slice(self, start: int, stop: int) -> "Grid":
        """Return the rows from `start` up to `stop`, with indexes from 0."""
        if not start and stop >= self.height:
            return self
        stop = max(start, min(stop, self.height))
        return Grid(
            self.frame[start:stop],
            {index - start: problem for index, problem in self.faults.items() if start <= index < stop},
            None if self.lengths is None else self.lengths[start:stop],
            lambda index: self.text(index + start),
            self.unfinished and stop == self.height,
            self.record and (lambda index: self.row(index + start)),
        )

    def followed_by(self, other: "Grid") -> "Grid":
        """Return this grid's rows and then the other's."""
        lengths = [
            pl.repeat(each.frame.width, each.height, eager=True) if each.lengths is None else each.lengths
            for each in (self, other)
        ]
        height = self.height
        return Grid(
            pl.concat([self.frame, other.frame], how="diagonal"),
            {**self.faults, **{index + height: problem for index, problem in other.faults.items()}},
            None if self.lengths is other.lengths is None else pl.concat(each.cast(pl.Int64) for each in lengths),
            lambda index: self.text(index) if index < height else other.text(index - height),
            other.unfinished,
            self.record and (lambda index: self.row(index) if index < height else other.row(index - height)),
        )

    def within(self, columns: range | None) -> "Grid":
        """Return the grid with nothing in the cells outside these columns. None stands for all columns."""
        if columns is None:
            return self
        outside = [name for position, name in enumerate(self.frame.columns) if position not in columns]
        frame = self.frame.with_columns(pl.lit(None, pl.String).alias(name) for name in outside)
        return replace(self, frame=frame, record=self.record and (lambda index: only(self.row(index), columns)))

    def row(self, index: int) -> Row:
        """Return a row's cells as they are written."""
        return self.record(index) if self.record else [cell or "" for cell in self.frame.row(index)]

    def cells(self, index: int) -> list[str]:
        """Return a row's cells without the white space around them, and at least one for each column."""
        cells = self.row(index) if index in self.faults else self.frame.row(index)
        return [(cell or "").strip(PADDING) for cell in cells] + [""] * (self.frame.width - len(cells))

    def written(self, index: int) -> str:
        """Return a row as the file has it, or a sheet's row as a line of CSV."""
        return self.text(index) or self.frame[index].write_csv(include_header=False).rstrip("\n")

    def empty_rows(self) -> pl.Series:
        """Return the indexes of the rows that hold nothing but white space or padding."""
        columns = sorted(self.frame.get_columns(), key=pl.Series.null_count)
        if not columns:
            return pl.int_range(self.height, dtype=pl.UInt32, eager=True)
        # White space sorts before "!", so one comparison on the fullest column rules out nearly every row.
        found = (columns[0] < "!").fill_null(True).arg_true()
        for column in columns:
            if found.is_empty():
                return found
            if (cells := column.gather(found)).null_count() < len(cells):
                found = found.filter((cells.str.strip_chars(PADDING) == "").fill_null(True))
        return found.filter(~found.is_in(list(self.faults))) if self.faults else found

    def filled_rows(self) -> pl.Series:
        """Return the indexes of the rows that are not empty."""
        return pl.repeat(True, self.height, eager=True).scatter(self.empty_rows(), False).arg_true()

    def lone_rows(self) -> pl.Series:
        """Return the indexes of the rows that hold one text, or one phrase that a merged cell repeats."""
        columns = sorted(self.frame.get_columns(), key=pl.Series.null_count)
        if len(columns) < 2:
            return pl.Series(dtype=pl.UInt32)
        # The two fullest columns rule out nearly every row. In a table that is mostly empty, a column of ids does.
        found = (columns[0] == columns[1]).fill_null(True).arg_true()
        found = found.filter(columns[0].gather(found).str.contains(r"\pL").fill_null(True))
        if found.is_empty():
            return found
        rows = self.frame[found]
        text, count = rows.select(text=pl.coalesce(pl.all()), count=pl.sum_horizontal(pl.all().is_not_null()))
        is_repeated = rows.select(pl.all_horizontal((pl.all() == text).fill_null(True))).to_series()
        is_lone = (count == 1) | (is_repeated & text.str.contains(r"\S \S"))
        return found.filter(is_lone & text.str.contains(r"\pL"))

    def copies_of(self, row: Row) -> list[int]:
        """Return the indexes of the rows that repeat `row`."""
        labelled = [position for position, cell in enumerate(row[: self.frame.width]) if cell.strip()]
        if len(labelled) < 2:
            return []
        found = (self.frame.to_series(labelled[-1]) == row[labelled[-1]]).arg_true()
        return [index for index in found if index not in self.faults and _same(self.frame.row(index), row)]


def only(row: Row, columns: range | None) -> Row:
    """Return the row with nothing in the cells outside these columns. None stands for all columns."""
    return row if columns is None else [cell if place in columns else "" for place, cell in enumerate(row)]


def _same(cells: Sequence[str | None], others: Row) -> bool:
    # Files that were joined end to end keep the byte order mark before each header.
    around = '\ufeff" \t'
    return all((cell or "").strip(around) == (other or "").strip(around) for cell, other in zip_longest(cells, others))


Piece = Callable[[int], Grid]
"""Some consecutive rows of a file. Delimited text is split into as many columns as are asked for."""


class SumFormula(NamedTuple):
    """A formula that adds up other cells of its own column. Rows and columns count from 0."""

    row: int
    columns: range
    """Its column, with any to its right that it was filled into."""
    first_row: int
    last_row: int
    """The cells that it adds up lie from `first_row` to here."""


class _HeldPiece(NamedTuple):
    start: int
    stop: int
    split: Piece


class GridSource:
    """Gives any rows of a sheet or a file by their indexes, while holding only a few pieces of it in memory.

    Going forward is cheap. Going far back reads the file again from its start.
    """

    def __init__(
        self, pieces: Callable[[], Iterable[Piece]], first_rows: Sequence[Row] = (), sums: Sequence[SumFormula] = ()
    ) -> None:
        """`first_rows` are the rows from the top of the file to well below its header, if they are at hand."""
        self.first_rows = first_rows
        self.sums = sums
        """The formulas of a sheet that add up their own column."""
        self._pieces = pieces
        self._rest: Iterator[Piece] = iter(pieces())
        self._held: list[_HeldPiece] = []

    @classmethod
    def of(cls, grid: Grid, sums: Sequence[SumFormula] = ()) -> Self:
        """Return the source of rows that are all in memory."""
        return cls(lambda: [lambda width: grid], sums=sums)

    def grid(self, start: int, stop: int, width: int) -> Grid:
        """Return the rows from `start` up to `stop`. Fewer rows mean that the file has ended."""
        if self._held and start < self._held[0].start:
            self._rest, self._held = iter(self._pieces()), []
        while (done := self._held[-1].stop if self._held else 0) < stop and (piece := next(self._rest, None)):
            split = cache(piece)
            self._held.append(_HeldPiece(done, done + split(width).height, split))
            while len(self._held) > 2 and self._held[1].stop <= start:
                del self._held[0]
        needed = [each for each in self._held if each.start < stop and start < each.stop] or self._held[-1:]
        grid, *more = (each.split(width).slice(max(0, start - each.start), stop - each.start) for each in needed)
        for each in more:
            grid = grid.followed_by(each)
        return grid

    def windows(self, start: int, stop: int, width: int) -> Iterator[tuple[int, Grid]]:
        """Yield the rows from `start` up to `stop` in grids of a bounded size, each with the index of its first row.

        The first are short, since most tables are.
        """
        size, most = 10 * _FEWEST_WINDOW_ROWS, max(_FEWEST_WINDOW_ROWS, _WINDOW_CELLS // max(width, 1))
        while start < stop and (grid := self.grid(start, min(stop, start + min(size, most)), width)).height:
            yield start, grid
            start, size = start + grid.height, min(size * 8, most)
