"""Signs that a later file is not what it seems, found by comparing it with its table.

Each doubt is a `Problem` that stops the load, and whose `setting` is the way on. No comparison reads a stored value in
a `hidden` column, so nobody can test a guess at a value that is masked for them.
"""

from collections.abc import Iterator

from ingest.doubts.columns import codes_as_numbers, lists_as_text, shifted_columns
from ingest.doubts.comparison import Comparison
from ingest.doubts.damage import lost_zeros, swapped_days
from ingest.doubts.keys import similar_keys
from ingest.doubts.overlap import overlap, repeated_file, without_existing
from ingest.doubts.per_cent import changed_scale
from ingest.problems import Problem

__all__ = ["Comparison", "find", "without_existing"]


def find(comparison: Comparison, mode: str) -> Iterator[Problem]:
    """Yield the doubts about loading a checked file in this mode."""
    if not comparison.rows.findings.rows or not comparison.stored.snapshot.rows:
        return
    yield from shifted_columns(comparison)
    yield from codes_as_numbers(comparison)
    yield from lists_as_text(comparison)
    yield from changed_scale(comparison)
    yield from swapped_days(comparison)
    if not comparison.schema.primary_key:
        yield from repeated_file(comparison)
    rows_remain = mode != "replace" or comparison.replaced is not None
    keys = list(similar_keys(comparison, mode)) if rows_remain else []
    yield from keys
    told = {column.key for column in comparison.shared if keys and column.primary_key}
    yield from (each for each in lost_zeros(comparison) if each.column not in told)
    if rows_remain and not comparison.schema.primary_key:
        yield from overlap(comparison)
