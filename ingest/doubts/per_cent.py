"""A column that held per cent as fractions and now has them as 12.5, or the other way round."""

from collections.abc import Iterator

import polars as pl

from ingest.doubts.comparison import Comparison
from ingest.problems import Problem
from ingest.types import NUMBERS, TEXTS

_LATEST_ROWS = 1000
_NUMBER = "-?[0-9]+(?:[.,][0-9]+)?"
_FAR_APART = 10
"""Typical values that are so many times apart are nearer to a factor of 100 than to none."""
_USUAL_FRACTION = 0.1
"""This stands in for the table's typical value where that is masked."""


def changed_scale(comparison: Comparison) -> Iterator[Problem]:
    """Yield a problem for each column whose per cent sign has come or gone, and its values' size with it."""
    shown_now = comparison.rows.findings.per_cent
    before = {column.name for column in comparison.table.schema.included if column.spelling.percent}
    before.update(*(recipe.per_cent for recipe in comparison.table.recipes))
    texts = _texts_with_numbers(comparison)
    for column in comparison.shared:
        name = column.name
        if column.type.name in NUMBERS and (name in shown_now or name in before):
            found = _change_in_numbers(comparison, name, is_per_cent=name in shown_now, was_per_cent=name in before)
        else:
            found = _change_in_text(comparison, name) if name in texts else None
        if found:
            fix = "Write the numbers as in the earlier files, or confirm that the file is right as it is."
            yield Problem("changed-scale", found[0], fix, column=column.key, value=found[1], setting="accept")


def _change_in_numbers(
    comparison: Comparison, name: str, *, is_per_cent: bool, was_per_cent: bool
) -> tuple[str, str] | None:
    """Return a message and a typical value, if one of the files has another scale than the table."""
    if name in comparison.hidden:
        stored = None if is_per_cent else _USUAL_FRACTION
    else:
        stored = _typical(comparison.latest([name], _LATEST_ROWS)[name])
    # Where several files are read as one, `is_per_cent` need not hold for each.
    may_lack_sign = was_per_cent and (not is_per_cent or len(comparison.origins) > 1)
    for rows in comparison.origins:
        if not (stored and (now := _typical(rows.select(name).drop_nulls().head(_LATEST_ROWS).collect()[name]))):
            continue
        if is_per_cent and not was_per_cent and stored >= _FAR_APART * now:
            return (
                "In this file's percentage cells, 12.5% is read as 0.125, but the table has numbers such as 12.5.",
                f"{now:g}",
            )
        if may_lack_sign and now >= _FAR_APART * stored and (not is_per_cent or now > 1):
            message = "The table has 0.125 for 12.5%, but this file has numbers such as 12.5, with no per cent sign."
            return message, f"{now:g}"
    return None


def _texts_with_numbers(comparison: Comparison) -> set[str]:
    """Return the text columns in which the file's sample has a number with no per cent sign."""
    names = [c.name for c in comparison.shared if c.type.name in TEXTS and c.name not in comparison.hidden]
    found = comparison.sample.select(pl.col(names).str.contains(f"^{_NUMBER}$").any())
    return {each.name for each in found if each.item()}


def _change_in_text(comparison: Comparison, name: str) -> tuple[str, str] | None:
    """Return a message and a value, if a file has only bare numbers for a column that keeps `12.5%` as text."""
    stored = comparison.latest([name], _LATEST_ROWS)[name].drop_nulls()
    for rows in comparison.origins if len(stored) and stored.str.contains(rf"^{_NUMBER}\s?%$").all() else ():
        values = rows.select(name).drop_nulls().head(_LATEST_ROWS).collect()[name]
        if len(values) and values.str.contains(f"^{_NUMBER}$").all():
            return "The table has values such as 12.5%, but this file has numbers with no per cent sign.", values[0]
    return None


def _typical(values: pl.Series) -> float | None:
    """Return the median size of the values that are not zero."""
    sizes = values.cast(pl.Float64).abs()
    median = sizes.filter(sizes > 0).median()
    return median if isinstance(median, float) else None
