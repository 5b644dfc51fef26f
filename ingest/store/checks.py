"""What a schema demands of rows. Delta's log takes anything, so these are the only guard."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from ingest import column_types
from ingest.problems import Problem, Refusal, counted, refuse
from ingest.schema import Column, Schema
from ingest.store import progress
from ingest.store.conversion import conformed, retyped, would_change
from ingest.store.matching import KeyMatching
from ingest.store.snapshot import columns_of
from ingest.store.table import CheckedRows, StoredTable

ROW = "row number"  # No physical name has a space.
SHOWN_ROWS = 3


def check(table: StoredTable, schema: Schema) -> None:
    """Refuse a schema that the stored rows do not fit. Only what differs from the snapshot's is read."""
    refuse(schema.problems())
    if not table.snapshot.parts:
        return
    changed = retyped(table.snapshot, schema)
    if misfit := _first_to_change(table, changed):
        refuse(_changed_values(table, misfit))
    emptied = {column.name for column in changed if column.spelling.null_words}
    filled = {column.name for column in table.snapshot.columns if not column.nullable} - emptied
    rows = conformed(table, schema)
    if required := [column.name for column in schema.included if not column.nullable and column.name not in filled]:
        for nulls in rows.select(pl.col(required).null_count()).collect(engine="streaming"):
            if nulls.item():
                refuse(_nulls(rows, nulls.name, is_key=nulls.name in schema.primary_key))
    key = schema.primary_key
    if key and (set(key) != set(table.snapshot.primary_key) or any(column.primary_key for column in changed)):
        refuse(_repeated_keys(rows, key))


def check_new_rows(rows: CheckedRows, schema: Schema, *, adds_rows: bool = True) -> None:
    """Refuse a checked file's rows unless the schema can take them as they are."""
    refuse(question.problem for question in rows.findings.questions)
    offered, wanted = rows.table.snapshot.types, {column.name: column.type for column in columns_of(schema)}
    if not rows.findings.complete or not offered.items() <= wanted.items():
        message = "The table's columns are not the ones that the file was checked against."
        raise Refusal(Problem("checked-for-another-schema", message, "Check the file again."))
    for column in schema.included:
        needed = column.primary_key or (not column.nullable and adds_rows and rows.findings.rows > 0)
        if needed and column.name not in offered:
            raise Refusal(missing_column(column))
    check(rows.table, Schema(tuple(column for column in schema.included if column.name in offered)))


def check_replacement(rows: CheckedRows, schema: Schema) -> None:
    """Refuse to replace a table's rows with none, or with rows that do not fit the schema."""
    if not rows.findings.rows:
        message = "The file has no rows to load, so replacing would leave the table empty."
        raise Refusal(Problem("replace-with-nothing", message, "Check the file. To empty the table, delete its rows."))
    refuse(schema.problems())
    check_new_rows(rows, schema)


def check_upsert(table: StoredTable, schema: Schema, rows: CheckedRows) -> KeyMatching:
    """Refuse an upsert that cannot be made, and otherwise return its rows paired by key.

    The file may lack a column that is not nullable only if it adds no row.
    """
    if not schema.primary_key:
        fix = "Choose the column or columns that identify a row."
        raise Refusal(
            Problem(
                "upsert-without-key",
                "An upsert needs a primary key, to find the rows to update.",
                fix,
                setting="primary_key",
            )
        )
    check(table, schema)
    check_new_rows(rows, schema, adds_rows=False)
    matching = KeyMatching(table, schema, rows.table)
    if matching.unmatched:
        check_new_rows(rows, schema)
    return matching


def missing_column(column: Column) -> Problem:
    """Return the problem of a file that lacks a column which the table requires."""
    reason = "is part of the table's key" if column.primary_key else "needs a value in every row"
    fix = "Add it to the file, or map one of the file's columns to it."
    return Problem("missing-column", f"The file lacks a column that {reason}.", fix, column=column.name)


def check_new_keys(table: StoredTable, schema: Schema, rows: CheckedRows, replaced: pl.Series | None = None) -> None:
    """Refuse to add keys that the table holds, other than in the `replaced` rows.

    A check with `stored_keys` has done this for its own snapshot.
    """
    if key := schema.primary_key:
        stored = conformed(table, schema).select(key)
        held = (stored if replaced is None else stored.filter(~replaced)).join(
            rows.table.rows().select(key), on=key, how="semi"
        )
        if count := held.select(pl.len()).collect(engine="streaming").item():
            message = f"The table already holds {counted(count, 'key')} of this file."
            fix = "Check the file again to see which, or choose Upsert to update those rows."
            if replaced is not None or rows.findings.existing:
                fix = "They belong to other rows, which would stay. Correct the keys, or upsert the file."
            raise Refusal(Problem("key-taken", message, fix))


def _first_to_change(table: StoredTable, columns: Sequence[Column]) -> Column | None:
    types = table.snapshot.types
    parts = table.snapshot.parts if columns else ()
    for part in progress.counting("checking", parts, len(parts)):
        rows = table.rows([part]).select(column.name for column in columns).collect()
        for column in columns:
            if would_change(rows[column.name], types[column.name], column).any():
                return column
    return None


def _changed_values(table: StoredTable, column: Column) -> Iterator[Problem]:
    test = partial(would_change, stored=table.snapshot.types[column.name], column=column)
    changes = pl.col(column.name).map_batches(test, pl.Boolean, is_elementwise=True)
    count, first = _offenders(table.rows(), [column.name], changes)
    for row, value in first:
        message = f"As {column.type}, {counted(count, 'stored value')} would change or be lost."
        fix = "Choose a type that holds them all, or correct those rows first."
        yield Problem("value-would-change", message, fix, row, column.name, value, "type")


def _nulls(rows: pl.LazyFrame, name: str, *, is_key: bool) -> Iterator[Problem]:
    count, first = _offenders(rows, [name], pl.col(name).is_null())
    for row, _ in first:
        message = f"The column is empty in {counted(count, 'row')}."
        if is_key:
            fix = "A key cannot be empty. Fill in those cells or delete their rows first, or choose another key."
        else:
            fix = "Fill in those cells or delete their rows first, or keep allowing empty cells."
        yield Problem("stored-nulls", message, fix, row, name, setting="primary_key" if is_key else "nullable")


def _repeated_keys(rows: pl.LazyFrame, key: Sequence[str]) -> Iterator[Problem]:
    count, first = _offenders(rows, key, ~pl.struct(key).is_first_distinct())
    for row, value in first:
        message = f"The key ({', '.join(key)}) repeats an earlier one in {counted(count, 'row')}."
        fix = "Delete the repeats first, or choose other columns for the key."
        # The value is that of the one column named, so that the column's mask covers it.
        yield Problem("stored-key-repeats", message, fix, row, key[0], value, "primary_key")


def _offenders(rows: pl.LazyFrame, names: Sequence[str], offends: pl.Expr) -> tuple[int, list[tuple[int, str | None]]]:
    """Return how many rows offend, and the first few: each one's number, and its value in the first column named."""
    count = rows.select(names).select(offends.sum()).collect(engine="streaming").item()
    if not count:
        return 0, []
    first = rows.select(names).with_row_index(ROW, 1).filter(offends).head(SHOWN_ROWS).collect(engine="streaming")
    return count, list(zip(first[ROW], column_types.as_text(first[names[0]]), strict=True))
