"""Tells from a workbook's formulas which rows are totals."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from ingest.layout.grid import SumFormula
from ingest.layout.kinds import NUMBER, kind_of
from ingest.layout.layout import Layout
from ingest.outline import CellRange

_CELL = r"[A-Z]{1,3}[0-9]{1,9}"
_AREA = rf"{_CELL}(?::{_CELL})?"
_CALL = rf"(?:SUM\(|SUBTOTAL\((?:10)?9,){_AREA}(?:[,+]{_AREA})*\)"
_SUM = re.compile(rf"\+?(?:{_CALL}|{_CELL})(?:\+(?:{_CALL}|{_CELL}))*")
_ROUNDED = re.compile(r"ROUND\((.*),[0-9]+\)")


def sum_formula(text: str, row: int, columns: range) -> SumFormula | None:
    """Return what a formula such as `SUM(B2:B7)` or `B4+B9` adds up, or None if it does anything else."""
    text = re.sub(r"[$\s]", "", text).upper()
    text = rounded[1] if (rounded := _ROUNDED.fullmatch(text)) else text
    if not _SUM.fullmatch(text):
        return None
    cells = [cell for name in re.findall(_CELL, text) if (cell := CellRange.parse(f"{name}:{name}"))]
    rows = {cell.top for cell in cells}
    is_sum = len(rows) > 1 or "(" in text
    if not is_sum or {cell.left for cell in cells} != {columns.start} or min(rows) <= row <= max(rows):
        return None
    return SumFormula(row, columns, min(rows), max(rows))


def formulas_by_row(formulas: Iterable[SumFormula], layout: Layout, end: int) -> dict[int, list[SumFormula]]:
    """Return the formulas that stand in a table's columns of numbers and add up its rows, which stop at `end`."""
    numbers = {position for position, _ in layout.amounts}
    found = defaultdict(list)
    for each in formulas:
        is_inside = layout.top <= each.row < end and layout.start <= each.first_row and layout.top <= each.last_row
        if is_inside and each.first_row < end and not numbers.isdisjoint(each.columns):
            found[each.row].append(each)
    return found


def makes_a_total(formulas: Sequence[SumFormula], cells: Sequence[str], layout: Layout) -> bool:
    """Tell whether a row's sums are at least half of its numbers. Otherwise they stand beside data."""
    summed = {position for each in formulas for position in each.columns}
    return any(cells) and len(summed) >= len(set(_numbers(cells, layout)) - summed)


def _numbers(cells: Sequence[str], layout: Layout) -> Iterator[int]:
    return (position for position, _ in layout.amounts if kind_of(cells[position]) == NUMBER)
