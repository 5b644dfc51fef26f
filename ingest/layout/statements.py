"""Finds the subtotals of a financial statement that no word marks, such as `Net cash used for investing activities`.

Such a table does not fall into regular groups, so each subtotal must be proved by its own numbers.
"""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from ingest.layout.grid import Grid
from ingest.layout.groups import DataRows, Group, Verdict, is_result
from ingest.layout.landmarks import Sums, minus, plus
from ingest.layout.layout import Layout
from ingest.layout.totals import PERIOD, RESULT, amounts, significant_digits

_MOST_LEVELS = 6
_PLACES = 4
_DIGITS_TO_ASK, _DIGITS_TO_PROVE = 7, 10
"""So many digits must agree, in at least two columns, to speak against chance."""
_DIGITS_WITH_TOTAL = 4
"""So many are enough where a labelled total adds up only without the row."""
_DIGITS_TO_ASK_WITH_WORD, _DIGITS_WITH_WORD = 2, 5
"""So many are enough, even in one column, where the row is labelled as a total, a result or a longer period."""


def find_lone_subtotals(rows: DataRows, layout: Layout, *, is_report: bool) -> list[Group]:
    """Return the rows that are, in every column, the sum of some rows directly above or below them.

    One that stands above its rows, or apart from them, is only asked about. So is one with an ordinary label, unless
    headings, gaps or other totals show that the table `is_report`.
    """
    if not layout.amounts or len(layout.label_columns) != 1 or layout.date_columns:
        return []
    layout = _with_one_mark(rows, layout)
    numbers, indexes = amounts(rows.cells, layout.amounts).fill_null(0).rows(), rows.indexes
    groups: dict[int, Group] = {}
    for _ in range(_MOST_LEVELS):
        known = len(groups)
        for total, parts in _sums(numbers, [place for place in range(len(numbers)) if place not in groups]):
            # A run that holds a subtotal of this round counts its parts twice, or is the same sum read backwards.
            if total in groups or not groups.keys().isdisjoint(parts):
                continue
            if (verdict := _verdict(rows, numbers, total, parts, layout, is_report=is_report)) is not None:
                span = range(indexes[parts[0]], indexes[parts[-1]] + 1)
                groups[total] = Group(indexes[total], span, layout.amounts[0][0], verdict)
        if len(groups) == known:
            break
    return list(groups.values())


def _verdict(
    rows: DataRows, numbers: Sequence[Sums], total: int, parts: list[int], layout: Layout, *, is_report: bool
) -> Verdict | None:
    """Judge a row that equals the sum of these parts. None says that this is most likely chance."""
    follows_them = total > parts[-1] and rows.indexes[total] == rows.indexes[total - 1] + 1
    if not follows_them and _may_end_in_difference(rows, parts, layout):
        return None
    by_column = _telling_digits(rows.row(total), numbers[total], [numbers[place] for place in parts], layout)
    digits = sum(by_column) if len(by_column) > 1 else 0
    digits_with_word = sum(by_column) if follows_them and _has_word(rows, total, parts, layout) else 0
    if digits < _DIGITS_TO_ASK and digits_with_word < _DIGITS_TO_ASK_WITH_WORD:
        return None
    is_sure = digits_with_word >= _DIGITS_WITH_WORD or (is_report and digits >= _DIGITS_TO_PROVE)
    return Verdict.PROVEN if is_sure and follows_them else Verdict.OPEN


def find_summed_rows(rows: DataRows, totals: Mapping[int, Grid], layout: Layout) -> list[Group]:
    """Return the rows that these labelled totals sum, where no heading or gap shows at which row the sum begins.

    `Total inventories` sums only the last few of the assets above it, and `EU total` only the first few of the
    countries below it. Each total is a grid of one row, by its index.
    """
    if len(layout.label_columns) != 1 or layout.date_columns:
        return []
    layout = _with_one_mark(rows, layout)
    numbers, indexes = amounts(rows.cells, layout.amounts).fill_null(0).rows(), rows.indexes.to_list()
    running = list(accumulate(numbers, plus, initial=(0.0,) * len(layout.amounts)))
    positions = {_rounded(sums): position for position, sums in enumerate(running)}
    groups = []
    for index, grid in totals.items():
        own, place = amounts(grid.frame, layout.amounts).fill_null(0).row(0), bisect(indexes, index)
        start, stop = positions.get(_rounded(minus(running[place], own)), place), place
        if start >= stop - 1:
            start, stop = place, positions.get(_rounded(plus(running[place], own)), place)
            if start < stop and is_result(rows, stop - 1, layout):
                continue  # `Total revenue` is no total of `Cost of sales` and `Gross profit`.
        if (
            start < stop - 1
            and sum(_telling_digits(grid.cells(0), own, numbers[start:stop], layout)) >= _DIGITS_WITH_WORD
        ):
            column = next(position for (position, _), amount in zip(layout.amounts, own, strict=True) if amount)
            groups.append(Group(index, range(indexes[start], indexes[stop - 1] + 1), column, Verdict.PROVEN))
    return groups


def find_possible_subtotals(rows: DataRows, layout: Layout, *, is_above: bool) -> list[Group]:
    """Return every row that sums several directly below it if it `is_above` them, or else directly above it.

    So little may well be chance. It counts only if a labelled total adds up without these rows.
    """
    layout = _with_one_mark(rows, layout)
    numbers, indexes = amounts(rows.cells, layout.amounts).fill_null(0).rows(), rows.indexes
    groups, taken = [], set[int]()
    for total, parts in _sums(numbers, list(range(len(numbers)))):
        has_parts = sum(any(numbers[place]) for place in parts) > 1
        if (total < parts[0]) == is_above and has_parts and any(numbers[total]) and taken.isdisjoint([total, *parts]):
            if is_above and is_result(rows, parts[-1], layout):
                continue
            taken.update([total, *parts])
            span = range(indexes[parts[0]], indexes[parts[-1]] + 1)
            groups.append(Group(indexes[total], span, layout.amounts[0][0], Verdict.OPEN))
    return groups


def is_round(cells: Sequence[str], layout: Layout) -> bool:
    """Tell whether a row's numbers have so few digits, apart from zeros, that they may equal a sum by chance."""
    numbers = {cells[position] for position, _ in layout.amounts}
    return sum(map(significant_digits, numbers)) < _DIGITS_WITH_TOTAL


def _with_one_mark(rows: DataRows, layout: Layout) -> Layout:
    """Return the layout with only its first columns of numbers, each with the decimal mark that makes fewer fractions.

    A sum must hold in every column, and `1,250` and `(620)` do not add up if the comma is read as a decimal mark.
    """
    fractions = dict(zip(layout.amounts, ((column % 1 != 0).sum() for column in rows.numbers), strict=False))
    marks = dict(sorted(fractions, key=fractions.__getitem__, reverse=True))
    return replace(layout, amounts=tuple(sorted(marks.items())))


def _has_word(rows: DataRows, total: int, parts: list[int], layout: Layout) -> bool:
    """Tell whether a row is labelled as a result, or as a period such as `Q1` below rows that are not."""
    own, *others = (PERIOD.fullmatch(rows.row(place)[layout.label_columns[0]]) for place in (total, *parts))
    return is_result(rows, total, layout) or (bool(own) and not any(others))


def _may_end_in_difference(rows: DataRows, parts: list[int], layout: Layout) -> bool:
    """Tell whether the last part may be what is left, as `Gross profit` is. `Revenue` sums it and `Cost of sales`."""
    return len(parts) == 2 or bool(RESULT.match(rows.row(parts[-1])[layout.label_columns[0]]))


def _sums(numbers: Sequence[Sums], places: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Yield each of these rows that sums several next to it, with those. Sums of the rows above come first."""
    if not places:
        return
    running = list(accumulate((numbers[place] for place in places), plus, initial=(0.0,) * len(numbers[0])))
    positions = {_rounded(sums): position for position, sums in enumerate(running)}
    for position, place in enumerate(places):
        start = positions.get(_rounded(minus(running[position], numbers[place])), position)
        if start < position - 1:
            yield place, places[start:position]
    for position, place in enumerate(places):
        stop = positions.get(_rounded(plus(running[position + 1], numbers[place])), position)
        if stop > position + 2:
            yield place, places[position + 1 : stop]


def _rounded(sums: Sums) -> Sums:
    return tuple(round(amount, _PLACES) for amount in sums)


def _telling_digits(cells: list[str], total: Sums, parts: list[Sums], layout: Layout) -> list[int]:
    """Count, in each column, the digits of a subtotal that speak against chance.

    Columns that are in proportion, as a price and its tax are, add up together and so count as one.
    """
    by_share = {}
    for (position, _), amount, column in zip(layout.amounts, total, zip(*parts, strict=True), strict=False):
        filled = [value for value in column if value]
        if amount and len(filled) > 1:
            by_share[round(filled[0] / amount, 3)] = significant_digits(cells[position])
    return list(by_share.values())
