"""Finds subtotals that no word marks, in a table that falls into groups each of which has a row that sums it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import inf, isclose
from typing import NamedTuple, Self

import polars as pl

from ingest.layout.grid import Grid
from ingest.layout.layout import Layout
from ingest.layout.totals import RESULT, amounts, names_a_total, significant_digits

_MOST_TRIED_COLUMNS = 8
_MOST_ROWS_IN_GROUP = 2_000
_MOST_LEVELS = 5
_FEWEST_ROWS = 6
_FEWEST_GROUPS, _FEWEST_ROUND_GROUPS = 2, 3
_MOST_WEIGHED_GROUPS = 20
_MOST_RUNS_PER_SUM = 2
"""The other runs are pairs of equal numbers, which data is full of."""
_MOST_STRAYS_AT_START = 3
_MOST_STRAYS_WITHOUT_LABELS = 1
_GROUPED_ROWS_PER_STRAY = 3
"""A stray is a row in no group, such as a total of a higher level or an account that has no parts.

Where labels set the subtotals apart, half the rows may be strays.
"""
_MOST_PARTS_IN_CAPITALS = 0.25
"""Some ordinary labels, such as `IT` or `USA`, are in capitals too."""
_PLACES = 4
_PRECISION = 1e-12
_LARGEST_AMOUNT = 1e13
"""A larger number is likelier an id or a list of them, and would swallow the others in a sum."""
_FEW_TIMES = 10
_DIGITS_WITH_LABELS, _DIGITS_TO_ASK, _DIGITS_ALONE = 2, 3, 6
"""So many digits of the subtotals speak against chance, not counting the first of each."""


class Verdict(Enum):
    """How sure it is that a row which sums its group is a subtotal."""

    PROVEN = auto()
    OPEN = auto()
    """It may be data that is meant to add up, as the lines of a journal entry are, so a person has to say."""


@dataclass(frozen=True)
class Group:
    """A subtotal and the rows that it sums, by their indexes in the whole grid."""

    total: int
    rows: range
    column: int
    """The position of a column in which it adds up."""
    verdict: Verdict


class _Run(NamedTuple):
    """A total and its parts, by their places in a list of numbers."""

    total: int
    parts: range


@dataclass(frozen=True)
class DataRows:
    """The rows of a table that are taken for data so far."""

    indexes: pl.Series
    cells: pl.DataFrame
    numbers: pl.DataFrame
    """The first of the layout's `amounts`, with 0 where a cell has no number."""

    @classmethod
    def of(cls, windows: Iterable[tuple[int, Grid, pl.Series]], layout: Layout) -> Self:
        """Gather them from windows, each with the index of its first row and those of its rows that hold no data."""
        indexes, frames = [], []
        for start, grid, skipped in windows:
            is_data = pl.repeat(True, grid.height, eager=True).scatter(skipped, False).scatter(list(grid.faults), False)
            indexes.append(is_data.arg_true().cast(pl.Int64) + start)
            frames.append(grid.frame.filter(is_data))
        cells = pl.concat(frames, how="diagonal")
        return cls(pl.concat(indexes), cells, amounts(cells, layout.amounts[:_MOST_TRIED_COLUMNS]).fill_null(0))

    def row(self, place: int) -> list[str]:
        """Return the cells of the row at this place among them, with any indent."""
        return [(cell or "").rstrip() for cell in self.cells.row(place)]


def find_groups(rows: DataRows, layout: Layout, *, is_whole: bool) -> list[Group]:
    """Return the groups that nearly all the rows fall into, or none. Unless `is_whole`, the last may be cut off."""
    if len(rows.indexes) < _FEWEST_ROWS:
        return []
    best: tuple[int, list[Group]] = (0, [])
    for (position, _), column in zip(layout.amounts, rows.numbers, strict=False):
        if column.is_sorted() or column.is_sorted(descending=True):
            continue  # A series that grows by its own earlier terms adds up too.
        values = column.to_list()
        if max(map(abs, values)) > _LARGEST_AMOUNT:
            continue
        for is_above in (False, True):
            runs = _Column(values, is_above).runs(is_whole=is_whole)
            first = runs[:_MOST_WEIGHED_GROUPS]
            if is_above and 2 * sum(is_result(rows, run.parts[-1], layout) for run in first) > len(first):
                continue  # `Revenue` sums `Cost of sales` and `Gross profit`, but is no subtotal.
            sums = [run for run in runs if sum(bool(values[place]) for place in run.parts) > 1]
            telling = _with_unusual_sums(values, sums)
            has_enough = len(telling) >= _FEWEST_GROUPS and len(runs) <= _MOST_RUNS_PER_SUM * len(sums)
            digits = _telling_digits(rows, telling, layout) if has_enough else 0
            if digits > best[0]:
                runs += _higher_levels(values, runs, is_above)
                best = digits, _groups(rows, runs, _verdicts(rows, runs, sums, digits, layout), position)
    return best[1]


def is_result(rows: DataRows, place: int, layout: Layout) -> bool:
    """Tell whether the row at this place is labelled as what is left of others, as `Gross profit` is."""
    return len(layout.label_columns) == 1 and bool(RESULT.fullmatch(rows.row(place)[layout.label_columns[0]]))


class _Column:
    """The numbers of one column, in which totals stand either above their parts or below them."""

    def __init__(self, numbers: list[float], is_above: bool) -> None:
        self.numbers, self.is_above = numbers, is_above
        cents = [round(number * 100, _PLACES) for number in numbers[:_MOST_WEIGHED_GROUPS]]
        has_cents = all(map(float.is_integer, cents)) and any(each % 10 for each in cents) and max(numbers) > 1
        self._slack = 0.0101 if has_cents else 0
        """Amounts are rounded one by one for print, so their total may be a cent off."""
        self._largest = (max(numbers) + self._slack) * (1 + _PRECISION) if min(numbers) >= 0 else inf
        """Parts that add up to more than this have no total, whatever follows them."""

    def run_from(self, first: int) -> _Run | None:
        """Return the shortest run from this place on that has several parts, or else one of two equal numbers."""
        if run := self._sum_from(first):
            return run
        if not self.numbers[first] or self.numbers[first + 1 : first + 2] != [self.numbers[first]]:
            return None
        if not self.is_above:
            return _Run(first + 1, range(first, first + 1))
        # The second may be the subtotal of the rows after it, and the first a total of a higher level.
        is_higher = self._sum_from(first + 1) and not self._sum_from(first + 2)
        return None if is_higher else _Run(first, range(first + 1, first + 2))

    def _sum_from(self, first: int) -> _Run | None:
        numbers, start = self.numbers, first + self.is_above
        stop, amount = min(len(numbers) - (not self.is_above), start + _MOST_ROWS_IN_GROUP), 0.0
        for last in range(start, stop):
            amount += numbers[last]
            total = first if self.is_above else last + 1
            if (
                last > start
                and numbers[total]
                and isclose(amount, numbers[total], rel_tol=_PRECISION, abs_tol=self._slack)
            ):
                return _Run(total, range(start, last + 1))
            if amount > self._largest:
                break
        return None

    def runs(self, *, is_whole: bool = True, is_dense: bool = True) -> list[_Run]:
        """Cut the numbers into runs. If they are to be `is_dense`, a few strays too many end the search at once."""
        runs: list[_Run] = []
        first = strays = longest = 0
        while first < len(self.numbers):
            if run := self.run_from(first):
                runs.append(run)
                first, longest = first + len(run.parts) + 1, max(longest, len(run.parts))
            elif not is_whole and len(self.numbers) - first < 2 * longest:
                break
            else:
                first, strays = first + 1, strays + 1
                if is_dense and 2 * strays > 2 * _MOST_STRAYS_AT_START + first:
                    return []
        return [] if is_dense and 2 * strays > first else runs


def _higher_levels(values: list[float], runs: list[_Run], is_above: bool) -> list[_Run]:
    """Return the totals of subtotals. Each level is found among the rows that are left when its parts are folded up."""
    found: list[_Run] = []
    for _ in range(_MOST_LEVELS):
        spans = {run.total: run.parts for run in runs + found}
        folded = {place for parts in spans.values() for place in parts}
        places = [place for place in range(len(values)) if place not in folded]
        level = []
        for run in _Column([values[place] for place in places], is_above).runs(is_dense=False):
            total, parts = places[run.total], [places[each] for each in run.parts]
            if total not in spans and not spans.keys().isdisjoint(parts):
                first, last = (spans.get(place, range(place, place + 1)) for place in (parts[0], parts[-1]))
                level.append(_Run(total, range(total + 1, last.stop) if is_above else range(first.start, total)))
        if not level:
            break
        found += level
    return found


def _with_unusual_sums(values: list[float], runs: Sequence[_Run]) -> list[_Run]:
    """Return one run for each sum among the first, unless a part has it too or all are a few times the smallest.

    The multiples of one price often add up by chance.
    """
    first = runs[:_MOST_WEIGHED_GROUPS]
    usual = {abs(value) for _, parts in first for value in values[parts.start : parts.stop]}
    least = min(usual - {0}, default=0)
    if least and all(round(value / least, _PLACES).is_integer() for value in usual):
        usual |= {round(least * times, _PLACES) for times in range(_FEW_TIMES)}
    return [run for value, run in {abs(values[run.total]): run for run in first}.items() if value not in usual]


def _telling_digits(rows: DataRows, runs: Sequence[_Run], layout: Layout) -> int:
    """Count the digits that agree in these subtotals, in all their columns.

    Where the parts are all round, as a budget's thousands are, a subtotal counts in their unit: 50,000 has two digits.
    """
    cells: dict[str, int] = {}
    units = [_unit(column.head(_MOST_ROWS_IN_GROUP)) for column in rows.numbers]
    for total, parts in runs:
        sums, written = rows.numbers[parts.start : parts.stop].sum().row(0), rows.row(total)
        own = rows.numbers.row(total)
        for (position, _), value, amount, unit in zip(layout.amounts, own, sums, units, strict=False):
            if value and isclose(value, amount, rel_tol=_PRECISION):
                in_units = len(str(round(abs(value) / unit))) if unit > 1 else 0
                cells[written[position]] = max(significant_digits(written[position]), in_units)
    return sum(max(0, digits - 1) for digits in cells.values())


def _unit(numbers: pl.Series) -> int:
    """Return the largest power of ten that divides all these numbers, up to a million."""
    return next((10**power for power in range(6, 0, -1) if (numbers % 10**power == 0).all()), 1)


def _verdicts(rows: DataRows, runs: list[_Run], sums: list[_Run], digits: int, layout: Layout) -> list[Verdict]:
    """Judge each run by the `sums` of several rows among them and by their labels. Return none if they are chance."""
    totals = {run.total for run in runs}
    if digits >= _DIGITS_WITH_LABELS and all(_is_set_apart(rows, run, layout) for run in sums[:_MOST_WEIGHED_GROUPS]):
        is_sure = (_is_set_apart(rows, run, layout) or not totals.isdisjoint(run.parts) for run in runs)
        return [Verdict.PROVEN if each else Verdict.OPEN for each in is_sure]
    return _verdicts_by_sums(rows, runs, digits, layout)


def _rows_in(runs: list[_Run]) -> set[int]:
    """Return the places of the runs' totals and parts."""
    return {place for run in runs for place in (run.total, *run.parts)}


def _verdicts_by_sums(rows: DataRows, runs: list[_Run], digits: int, layout: Layout) -> list[Verdict]:
    """Judge runs that no labels prove, by the digits that agree and by how many rows are in no group."""
    grouped = _rows_in(runs)
    has_value = rows.numbers.select(pl.any_horizontal(pl.all() != 0)).to_series()
    strays = len(set(has_value.arg_true()) - grouped)
    is_dense = strays * _GROUPED_ROWS_PER_STRAY <= len(grouped)
    has_one_label = len(layout.label_columns) == 1 and layout.label_columns[0] in layout.text_columns
    is_long = digits >= _DIGITS_ALONE and has_one_label
    # Even round numbers seldom fall into several groups with no row left over.
    is_regular = not strays and sum(len(run.parts) > 1 for run in runs) >= _FEWEST_ROUND_GROUPS
    is_telling = digits >= (_DIGITS_WITH_LABELS if is_regular else _DIGITS_TO_ASK)
    # Dated payments often add up, as when a salary is spent to the last cent.
    if not is_dense or not (is_long or (is_telling and layout.text_columns and not layout.date_columns)):
        return []
    if (is_long or (has_one_label and not strays)) and _are_in_capitals(rows, runs, layout):
        return [Verdict.PROVEN] * len(runs)
    if strays > _MOST_STRAYS_WITHOUT_LABELS:
        return [Verdict.OPEN] * len(runs)
    return [Verdict.PROVEN if is_long and len(run.parts) > 1 else Verdict.OPEN for run in runs]


def _are_in_capitals(rows: DataRows, runs: Sequence[_Run], layout: Layout) -> bool:
    """Tell whether capitals set the subtotals apart: all their labels are in capitals, and few of their parts' are."""
    if layout.date_columns or len(layout.label_columns) != 1:
        return False
    in_capitals = _in_capitals(rows, layout)
    totals = {run.total for run in runs}
    parts = [in_capitals[place] for run in runs for place in run.parts if place not in totals]
    return all(in_capitals[place] for place in totals) and sum(parts) <= _MOST_PARTS_IN_CAPITALS * len(parts)


def _in_capitals(rows: DataRows, layout: Layout) -> list[bool]:
    """Tell for each row whether its first label is in capitals."""
    return [bool(label and label.isupper()) for label in rows.cells.to_series(layout.label_columns[0]).to_list()]


def _groups(rows: DataRows, runs: list[_Run], verdicts: list[Verdict], position: int) -> list[Group]:
    indexes = rows.indexes
    return [
        Group(indexes[total], range(indexes[parts[0]], indexes[parts[-1]] + 1), position, verdict)
        for (total, parts), verdict in zip(runs, verdicts, strict=False)
    ]


def lookalikes(rows: DataRows, groups: Sequence[Group], layout: Layout) -> list[int]:
    """Return the rows that are labelled in the manner of the proven subtotals, but sum no group."""
    first = next((group for group in groups if group.verdict is Verdict.PROVEN), None)
    if first is None:
        return []
    known = {group.total for group in groups}.union(*(group.rows for group in groups))
    places = {index: place for place, index in enumerate(rows.indexes)}
    total, *parts = (_style(rows.row(places[index]), layout) for index in (first.total, first.rows[0], first.rows[-1]))
    strays = sorted(places.keys() - known)
    if total not in parts:
        return [index for index in strays if _style(rows.row(places[index]), layout) == total]
    runs = [_Run(places[each.total], range(places[each.rows[0]], places[each.rows[-1]] + 1)) for each in groups]
    if not strays or not _are_in_capitals(rows, runs, layout):
        return []
    in_capitals = _in_capitals(rows, layout)
    return [index for index in strays if in_capitals[places[index]]]


def _is_set_apart(rows: DataRows, run: _Run, layout: Layout) -> bool:
    """Tell whether a subtotal is labelled in another way than the first and the last of its parts."""
    total = rows.row(run.total)
    return all(_outranks(total, rows.row(place), layout) for place in (run.parts[0], run.parts[-1]))


def _outranks(total: list[str], part: list[str], layout: Layout) -> bool:
    """Tell whether a row is labelled in another manner than a part, or has a code such as 1 or 100 above its 110."""
    own, other = total[layout.columns.start], part[layout.columns.start]
    is_code_above = own != other and own.rstrip("0")[-1:].isdigit() and other.startswith(own.rstrip("0"))
    return is_code_above or _style(total, layout) != _style(part, layout)


def _style(row: list[str], layout: Layout) -> tuple[object, ...]:
    """Return how a row is labelled: the labels that it has, their indents, any repeat, and any word like `All`."""
    labels = [row[place] for place in layout.naming_columns if place < len(row)]
    indents = [len(label) - len(label.lstrip()) if label.lstrip()[:1].isalpha() else 0 for label in labels]
    words = [label for label in labels if label]
    return [*map(bool, labels)], indents, len(words) - len(set(words)), any(map(names_a_total, words))
