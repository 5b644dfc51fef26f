"""Small operations on a Series that all the parsers use."""

from collections.abc import Callable

import polars as pl


def fill_gaps(values: pl.Series, text: pl.Series, parser: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Fill the gaps in `values` with what `parser` makes of their text.

    Most cells are written the usual way, so the costlier steps of a parser run only on those that are left over.
    """
    if values.null_count() == text.null_count():
        return values
    if values.null_count() == len(values):
        return parser(text)
    left = (values.is_null() & text.is_not_null()).arg_true()
    return values.clone().scatter(left, parser(text.gather(left)))


def null_unless(values: pl.Series, keep: pl.Series) -> pl.Series:
    """Return the values, with null wherever `keep` is false."""
    return values if keep.all() else values.zip_with(keep.fill_null(False), all_null(values.dtype, 1))


def is_filled(values: pl.Series) -> pl.Series:
    """Return a mask for `Series.filter` that keeps all but the nulls.

    Unlike `is_not_null`, comparing text runs no query, which takes ten times as long and shows in a wide file.
    """
    return values.eq(values) if values.dtype == pl.String else values.is_not_null()


def all_null(dtype: pl.DataType, length: int) -> pl.Series:
    """Return a Series of nulls. Unlike `Series.clear`, this does not queue for Polars' threads."""
    return pl.Series([None], dtype=dtype).new_from_index(0, length)
