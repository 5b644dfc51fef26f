"""Choosing the stored rows that a load replaces. A selection is a series that is true for each chosen row."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import polars as pl

from ingest.problems import Problem, Refusal, counted
from ingest.schema import Schema
from ingest.store.conversion import conformed
from ingest.store.equal_rows import equal_rows
from ingest.store.snapshot import Snapshot
from ingest.store.table import CheckedRows, StoredTable


def passing(table: StoredTable, schema: Schema, rows: CheckedRows, test: pl.Expr) -> pl.Series:
    """Select the stored rows that pass a test. Raise a Refusal if any of the file's rows fails it."""
    test = test.fill_null(False)
    if failing := rows.table.rows().select((~test).sum()).collect(engine="streaming").item():
        message = f"The file has {counted(failing, 'row')} outside the rows that it replaces."
        raise Refusal(Problem("outside-the-filter", message, "Correct them, or widen the filter.", setting="where"))
    return conformed(table, schema).select(test).collect(engine="streaming").to_series()


def of_load(table: StoredTable, schema: Schema, then: StoredTable, uncompacted: Snapshot) -> pl.Series:
    """Select the rows that an earlier load added, which `then` has as they were loaded.

    While their parts are still among the table's `uncompacted` ones, no row is read. Otherwise they are found by their
    values.
    """
    added, count = then.snapshot.parts, then.snapshot.rows
    if (own := set(added)).issubset(uncompacted.parts):
        marks = pl.Series([part in own for part in uncompacted.parts])
        return marks.repeat_by(pl.Series([part.rows for part in uncompacted.parts])).explode()
    names = [column.name for column in schema.included if column.name in then.snapshot.types]
    now = (conformed(table, schema, [part]).collect() for part in table.snapshot.parts)
    loaded = (conformed(then, schema, [part]).collect() for part in added)
    found = equal_rows(now, loaded, names, max(table.snapshot.rows, count)) if names else pl.Series([False])
    if gone := count - int(found.sum()):
        message = f"Since that load, {counted(gone, 'row')} of it {'was' if gone == 1 else 'were'} changed or deleted."
        raise Refusal(
            Problem("load-changed", message, "Choose the rows to replace with a filter instead.", setting="where")
        )
    return found


def are_within(loads: Sequence[StoredTable], table: StoredTable) -> list[bool]:
    """Tell for each load whether the table has all of its rows, by their values. They must have the same columns."""
    sizes = [each.snapshot.rows for each in loads]
    loaded, most_rows = (batch for each in loads for batch in each.batches()), max(sum(sizes), table.snapshot.rows)
    found = equal_rows(loaded, table.batches(), list(table.snapshot.types), most_rows)
    return [found[start:end].all() for start, end in pairwise(accumulate(sizes, initial=0))]
