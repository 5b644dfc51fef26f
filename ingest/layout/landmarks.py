"""The rows of a table that may be totals, each with the running sums of the rows above it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import add, sub

import polars as pl

from ingest.layout.grid import Grid
from ingest.layout.layout import Layout
from ingest.layout.totals import RESULT, TotalSign, amounts, has_everyday_words, labels_of, names_a_total
from ingest.outline import Total

_MOST_DEDUCTIONS = 30

Sums = tuple[float, ...]
"""For each of a layout's `amounts` its sum, then for each how many values are not zero, and last the number of rows."""


@dataclass
class Landmark:
    """A row that may be a total, or where a group may end."""

    index: int
    sign: TotalSign
    cells: Sequence[str]
    own: Sums
    before: Sums
    """The sums of the rows above it, without any that are labelled as totals."""
    labels: Sequence[str] = ()
    has_own_labels: bool = False
    """It is filled like any row, and not merely with its group's labels, as in `2024-03-03,Total,Cy,50`."""
    neighbour: Sums = ()
    """The numbers of the row above it, or of the one below if it is the first in its window."""
    rows_above: Sequence[Sums] = ()
    """The numbers of the rows above it, going upwards, if it is labelled as a result such as `Gross profit`."""
    is_known_by_shape: bool = False
    """No word calls it a total, but it lacks the same labels as rows that sum their groups."""
    total: Total | None = None
    """What the sums have proved it to be."""
    is_subtracted: bool = False
    """It is a total without a label, and has been taken out of the sums below it."""
    coincidence: Total | None = None
    """A sum that the row agrees with, but too weakly to rule out chance."""


def landmarks(
    windows: Iterable[tuple[int, Grid, pl.Series]], signs: dict[int, TotalSign], layout: Layout
) -> Iterator[Landmark]:
    """Yield a landmark for each row with a sign, and one for the table's end.

    Each window comes with the index of its first row, and with those of its rows that hold no data.
    """
    done: Sums = (0.0,) * (2 * len(layout.amounts) + 1)
    end = layout.top
    for start, grid, skipped in windows:
        end = start + grid.height
        marked = sorted(index - start for index in signs if start <= index < end)
        own = amounts(grid.frame, layout.amounts).fill_null(0)
        own = own.with_columns((pl.all() != 0).cast(pl.Float64).name.suffix(" count"), rows=1.0)
        weights = pl.repeat(1.0, grid.height, eager=True).scatter(skipped, 0.0)
        weights = weights.scatter([index for index in marked if signs[index + start] >= TotalSign.WORD], 0.0)
        counted = own.select(pl.all() * weights)
        before = counted.select(pl.all().cum_sum().shift(fill_value=0))[marked]
        for index, values, sums in zip(marked, own[marked].iter_rows(), before.iter_rows(), strict=True):
            sign = signs[index + start]
            cells = grid.cells(index) if sign else ()
            labels = labels_of(cells, layout) if sign else ()
            has_own_labels = bool(sign) and _has_own_labels(grid, index, labels, layout)
            # `Month total` has a date of its own. Whether such rows are entries is weighed for all of them together.
            has_own_labels = has_own_labels and not has_everyday_words(cells, layout)
            neighbour = own.row(index - 1 if index else min(1, grid.height - 1))[: len(layout.amounts)] if sign else ()
            mark = Landmark(index + start, sign, cells, values, plus(done, sums), labels, has_own_labels, neighbour)
            if len(labels) == 1 and RESULT.fullmatch(labels[0]):
                rows = own[max(0, index - _MOST_DEDUCTIONS) : index, : len(layout.amounts)]
                mark.rows_above = rows.reverse().rows()
            yield mark
        done = plus(done, counted.sum().row(0))
    yield Landmark(end, TotalSign.BREAK, (), (0.0,) * len(done), done)


def _has_own_labels(grid: Grid, index: int, labels: Sequence[str], layout: Layout) -> bool:
    """Tell whether a row has all its labels, and differs from both its neighbours in one that names no total."""
    if len(labels) < 2 or not all(labels):
        return False
    others = [place for place, label in enumerate(labels) if not names_a_total(label)]
    neighbours = (labels_of(grid.cells(row), layout) for row in (index - 1, index + 1) if 0 <= row < grid.height)
    return all(any(labels[place] != theirs[place] for place in others) for theirs in neighbours)


def plus(one: Sums, other: Sums) -> Sums:
    """Return the sums of both groups of rows together."""
    return tuple(map(add, one, other))


def minus(one: Sums, other: Sums) -> Sums:
    """Return the sums of one group of rows without the other."""
    return tuple(map(sub, one, other))


def may_sum_rows_below(index: int, sign: TotalSign, layout: Layout) -> bool:
    """Tell whether a row may be a total that stands above its rows. Any other can only sum the rows above it."""
    return sign >= TotalSign.WORD or (sign != TotalSign.BREAK and index == layout.top)
