"""Rows of text cells, before anything is known of headers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import polars as pl

from ingest.problems import Problem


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

    def head(self, count: int) -> "Grid":
        if count >= self.frame.height:
            return self
        faults = {index: problem for index, problem in self.faults.items() if index < count}
        lengths = None if self.lengths is None else self.lengths.head(count)
        return replace(self, frame=self.frame.head(count), faults=faults, lengths=lengths, unfinished=False)

    def cells(self, index: int) -> list[str]:
        return [(cell or "").strip() for cell in self.frame.row(index)]

    def written(self, index: int) -> str:
        """A row as the file has it, or a sheet's as a line of CSV."""
        return self.text(index) or self.frame[index].write_csv(include_header=False).rstrip("\n")

    def empty_rows(self) -> pl.Series:
        """The indexes of the rows that hold nothing but white space."""
        columns = sorted(self.frame.get_columns(), key=pl.Series.null_count)
        if not columns:
            return pl.int_range(self.frame.height, dtype=pl.UInt32, eager=True)
        # White space sorts before "!", so one comparison on the fullest column rules out nearly every row.
        found = (columns[0] < "!").fill_null(True).arg_true()
        for column in columns:
            if found.is_empty():
                return found
            if (cells := column.gather(found)).null_count() < len(cells):
                found = found.filter((cells.str.strip_chars() == "").fill_null(True))
        return found.filter(~found.is_in(list(self.faults))) if self.faults else found

    def copies_of(self, row: Sequence[str]) -> list[int]:
        """The indexes of the rows that repeat `row`."""
        labelled = [position for position, cell in enumerate(row[: self.frame.width]) if cell.strip()]
        if len(labelled) < 2:
            return []
        found = (self.frame.to_series(labelled[-1]) == row[labelled[-1]]).arg_true()
        return [index for index in found if index not in self.faults and _same(self.frame.row(index), row)]


def _same(cells: Sequence[str | None], others: Sequence[str]) -> bool:
    # Files that were joined end to end keep the byte order mark before each header.
    around = '\ufeff" \t'
    return all((cell or "").strip(around) == (other or "").strip(around) for cell, other in zip_longest(cells, others))
