"""Finding masked values in a file, so that they are not loaded over the real ones.

That happens when someone exports a masked view, edits it and uploads it again.
"""

from collections.abc import Iterator

import polars as pl

from ingest import parts
from ingest.findings import Findings
from ingest.problems import Problem
from ingest.storage import StoragePath
from ingest.types import TEXTS
from scrydon.governance import ColumnVisibility
from scrydon.governance.masks import NULL, is_output
from scrydon.tables.models import Table


def columns_holding_masks(table: Table, findings: Findings, folder: StoragePath) -> tuple[str, ...]:
    """Return the keys of the file's columns in which any cell is the output of a mask that the column has had."""
    columns = [column for column in findings.schema.included if column.name in table.masks_used]

    def any_output(text: pl.Expr, name: str) -> pl.Expr:
        return pl.any_horizontal(is_output(text, mask) for mask in table.masks_used[name]).any().alias(name)

    tests = []
    if texts := [column for column in columns if column.type.name in TEXTS]:
        tests.append(parts.read_rows(folder, findings).select(any_output(pl.col(c.name), c.name) for c in texts))
    if unfit := [column for column in columns if findings.columns[column.key].misfits]:
        written = {column.name: pl.when(pl.col("key") == column.key).then("value") for column in unfit}
        tests.append(parts.read_problems(folder, findings).select(any_output(w, name) for name, w in written.items()))
    found = {result.name for test in tests for result in test.collect(engine="streaming") if result.item()}
    return tuple(column.key for column in columns if column.name in found)


def erasures(
    table: Table, findings: Findings, masked: tuple[str, ...], mode: str, visibility: ColumnVisibility
) -> Iterator[Problem]:
    """Yield the ways in which the load would put a mask's output, or nothing, in the place of real values."""
    empty = set(table.current.snapshot.never_filled)
    held = {column.name: column for column in table.schema.included if table.rows and column.name not in empty}
    for column in findings.schema.included:
        nulls = findings.columns[column.key].nulls
        overwrites = mode != "append" and column.name in held and NULL in table.masks_used.get(column.name, ())
        blanked = (
            overwrites and nulls and (nulls >= findings.rows or not visibility.in_clear(held[column.name], table.level))
        )
        if blanked or column.key in masked:
            message = "This column holds what its mask shows, not real values, so it probably comes from an export."
            fix = "Leave the column out. Rows that are updated then keep their real values."
            yield Problem("masked-values", message, fix, column=column.key, setting="include")
    absent = held.keys() - {column.name for column in findings.schema.included}
    if mode == "replace" and not all(visibility.in_clear(held[name], table.level) for name in absent):
        message = "The file lacks a column that you do not see unmasked, and replacing would erase its values."
        yield Problem(
            "replace-would-erase",
            message,
            "Choose Upsert, which keeps them, or ask an owner to load it.",
            setting="mode",
        )
