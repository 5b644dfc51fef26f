"""A column that held per cent as fractions and now has them as 12.5, or the other way round."""

from collections.abc import Iterator

import polars as pl

from ingest.doubts.comparison import Comparison
from ingest.problems import Problem
from ingest.types import NUMBERS

_LATEST_ROWS = 1000
_FAR_APART = 10
"""Typical values that are so many times apart are nearer to a factor of 100 than to none."""
_USUAL_FRACTION = 0.1
"""This stands in for the table's typical value where that is masked."""


def changed_scale(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem for each column whose per cent sign has come or gone, and its values' size with it."""
    shown_now = comparison.rows.findings.per_cent
    before = {column.name for column in comparison.table.schema.included if column.spelling.percent}
    before.update(*(recipe.per_cent for recipe in comparison.table.recipes))
    for column in (each for each in comparison.shared if each.type.name in NUMBERS):
        name, is_per_cent = column.name, column.name in shown_now
        if not is_per_cent and name not in before:
            continue
        if name in comparison.hidden:
            stored = None if is_per_cent else _USUAL_FRACTION
        else:
            stored = _typical(comparison.latest([name], _LATEST_ROWS)[name])
        if not (stored and (now := _typical(comparison.sample[name]))):
            continue
        if is_per_cent and name not in before and stored >= _FAR_APART * now:
            message = "This file's per cent cells give 0.125 for 12.5%, but the table has numbers such as 12.5."
        elif not is_per_cent and now >= _FAR_APART * stored:
            message = "The table has 0.125 for 12.5%, but this file has numbers such as 12.5, with no per cent sign."
        else:
            continue
        fix = "Write them as in the earlier files. If they are right as they are, accept changed-scale."
        yield Problem("changed-scale", message, fix, column=column.key, value=f"{now:g}", setting="accept")


def _typical(values: pl.Series) -> float | None:
    """Return the median size of the values that are not zero."""
    sizes = values.cast(pl.Float64).abs()
    median = sizes.filter(sizes > 0).median()
    return median if isinstance(median, float) else None
