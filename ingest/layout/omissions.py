"""The rows of a block that are not data, and the notices that tell of them."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from ingest.blocks import Notice
from ingest.layout.grid import Grid
from ingest.problems import Problem

CUT_OFF = Problem(
    "cut-off-row",
    "The last row is short and has no line end, so the file may have been cut off.",
    "Download the file again, or complete the row.",
)
SKIPPED = {
    "titles": Problem("titles-skipped", "Lines above the table were skipped.", setting="keep"),
    "empty-rows": Problem("empty-rows-skipped", "Empty rows were skipped.", setting="keep"),
    "margins": Problem("margins-skipped", "Empty columns beside the table were skipped.", setting="keep"),
    "repeated-headers": Problem("repeated-headers-skipped", "Repeats of the header were skipped.", setting="keep"),
    "notes": Problem("notes-skipped", "Notes below the table were skipped.", setting="keep"),
    "total": Problem("total-skipped", "The last row sums the rows above, and was skipped.", setting="keep"),
}


class Omissions:
    """By index: all rows before `top`, the empty ones, and those added for a reason that is not in `keep`."""

    def __init__(self, top: int, empty: pl.Series, keep: tuple[str, ...]) -> None:
        self._top, self._keep = top, keep
        self.empty = empty.filter(empty >= top) if top and len(empty) else empty
        self._reasons: dict[int, str] = {}

    def add(self, reason: str, indexes: Iterable[int]) -> None:
        if reason not in self._keep:
            self._reasons |= {index: reason for index in indexes if index >= self._top}

    def keeps(self, index: int) -> bool:
        """Of a row that is not empty."""
        return index >= self._top and index not in self._reasons

    def last_rows(self, grid: Grid, count: int) -> list[int]:
        indexes = pl.int_range(self._top, max(self._top, grid.frame.height), dtype=pl.UInt32, eager=True)
        indexes = indexes.filter(~indexes.is_in(self.empty.implode())) if len(self.empty) else indexes
        return [index for index in indexes.tail(count) if self.keeps(index)]

    def rest(self, grid: Grid) -> tuple[pl.DataFrame, pl.Series | None]:
        """The good rows, with their numbers unless they are all of the grid."""
        frame, top = grid.frame, min(self._top, grid.frame.height)
        dropped = pl.Series([*self._reasons, *grid.faults], dtype=pl.UInt32)
        if "empty-rows" not in self._keep:
            dropped = dropped.append(self.empty)
        if not top and dropped.is_empty():
            return frame, None
        numbers = pl.int_range(top + 1, frame.height + 1, eager=True)
        dropped = dropped.filter((dropped >= top) & (dropped < frame.height))
        if dropped.is_empty():
            return frame.slice(top), numbers
        kept = pl.repeat(True, len(numbers), eager=True).scatter(dropped.sort() - top, False)
        return frame.slice(top).filter(kept), numbers.filter(kept)

    def notices(self, grid: Grid) -> list[Notice]:
        found = []
        if len(self.empty) and "empty-rows" not in self._keep:
            found.append(skipped_notice("empty-rows", len(self.empty), self.empty[0]))
        for reason in dict.fromkeys(self._reasons.values()):
            indexes = sorted(index for index, its in self._reasons.items() if its == reason)
            found.append(skipped_notice(reason, len(indexes), indexes[0], shown_row(grid, indexes[0])))
        return found


def skipped_notice(reason: str, count: int, index: int, value: str | None = None) -> Notice:
    return Notice(replace(SKIPPED[reason], row=index + 1, value=value), count, reason)


def shown_row(grid: Grid, index: int) -> str:
    return grid.written(index) if index in grid.faults else " ".join(filter(None, grid.cells(index)))
