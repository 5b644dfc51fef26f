"""Finds the cells that are formatted as a date or a time, and hold a number too large to be one.

calamine gives up on the whole sheet at such a cell. Without its style, it reads the cell as the number that it is.
"""

import polars as pl

from ingest.formats.excel.xlsx_markup import FORMULA, matches

_HUGE = r"-?(?:[0-9]{10,}(?:\.[0-9]*)?|[0-9.]+[eE]\+?0*(?:9|[1-9][0-9]+))"
"""A number from a thousand million up, with or without an exponent."""
_STYLED = rf'\ss="[0-9]+"([^<>]*>\s*(?:{FORMULA})?<v>{_HUGE}</v>)'


def styles_of_huge_numbers(markup: pl.Series) -> set[int]:
    """Return the styles of the cells with a huge number, in one piece of a sheet's XML."""
    return set(matches(markup, _STYLED).str.extract("([0-9]+)").cast(pl.Int64, strict=False).drop_nulls())


def with_huge_numbers_unstyled(markup: pl.Series) -> pl.Series:
    """Return pieces of a sheet's XML in which no cell with a huge number has a style."""
    return markup.str.replace_all(_STYLED, "${1}")
