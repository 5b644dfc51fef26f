"""Finds the formulas in an xlsx sheet's XML that add up their own column."""

import re
from collections.abc import Iterator
from string import ascii_uppercase

import polars as pl

from ingest.formats.excel.xlsx_markup import matches, with_positions
from ingest.layout.formulas import sum_formula
from ingest.layout.grid import SumFormula
from ingest.outline import CellRange

_OPENING = r"(?:[+ ]|(?:ROUND|SUM|sum|SUBTOTAL)\((?:[0-9]+, ?)?)*"
_MAY_BE_SUM = "|".join(
    rf'<c r="[A-Z]{{0,2}}{letter}[0-9]{{1,9}}"[^>]*>\s*<f(?: [^>]*)?>'
    rf"{_OPENING}\$?[A-Z]{{0,2}}{letter}\$?[0-9]+ ?[:,+)][^<]*</f>"
    for letter in ascii_uppercase
)
"""A formula that begins with a cell of its own column. A sheet may have a sum across each of its rows too."""
_FILLED = re.compile(r'<f [^>]*ref="([A-Z0-9:]+)"')


def sums_in(markup: pl.Series) -> Iterator[SumFormula]:
    """Yield those in one piece of the XML. One that was filled down is a running figure of its rows, and no total."""
    if not markup.str.contains("</f>", literal=True).item():
        return
    cells = with_positions(matches(markup, _MAY_BE_SUM))
    text = pl.col("markup").str.extract(r">([^<]*)</f>$")
    for tags, row, column, formula in cells.with_columns(text=text).iter_rows():
        filled = CellRange.parse(found[1]) if (found := _FILLED.search(tags)) else None
        columns = range(column, filled.right if filled else column + 1)
        if not (filled and filled.bottom > row + 1) and (each := sum_formula(formula, row, columns)):
            yield each
