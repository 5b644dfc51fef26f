"""The changes that a table can undergo. Each is one commit, and `schema` is always the table's next one."""

import dataclasses
import uuid
from collections.abc import Iterable
from functools import partial

import polars as pl

from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from ingest.storage import StoragePath
from ingest.store import log
from ingest.store.checks import check, check_new_keys, check_new_rows, check_replacement, check_upsert
from ingest.store.conversion import conformed, needs_rewriting
from ingest.store.log import Stamp
from ingest.store.matching import KeyMatching, PartMatch
from ingest.store.part_writing import adopt, revised, write, write_changed
from ingest.store.snapshot import Snapshot, StoredPart, columns_of
from ingest.store.table import CheckedRows, StoredTable
from ingest.store.transaction import Writer, commit
from ingest.types import STRING


def create(folder: StoragePath, schema: Schema, rows: CheckedRows | None, stamp: Stamp) -> Snapshot:
    """Create a table with the checked rows, or an empty one if there are none."""
    return append(_empty_table(folder), schema, rows, stamp) if rows else alter(_empty_table(folder), schema, stamp)


def append(table: StoredTable, schema: Schema, rows: CheckedRows, stamp: Stamp) -> Snapshot:
    """Add the checked rows to a table. The stored keys are not read: the check or `check_new_keys` does that."""

    def build(writer: Writer) -> Snapshot:
        check(table, schema)
        check_new_rows(rows, schema)
        parts = [*_conform(table, schema, writer), *adopt(writer, rows.table, schema.primary_key)]
        return _next(table, schema, parts, rows)

    return commit(table, stamp, "WRITE", build)


def replace(table: StoredTable, schema: Schema, rows: CheckedRows, stamp: Stamp) -> Snapshot:
    """Replace all of a table's rows with the checked ones.

    Their parts are not cut smaller for a primary key, since a table that is replaced whole is seldom upserted into.
    """

    def build(writer: Writer) -> Snapshot:
        check_replacement(rows, schema)
        return _next(table, schema, writer.adopt(rows.table), rows)

    return commit(table, stamp, "WRITE", build)


def replace_some(table: StoredTable, schema: Schema, rows: CheckedRows, replaced: pl.Series, stamp: Stamp) -> Snapshot:
    """Remove the stored rows for which `replaced` is true, and add the checked rows after those that remain."""

    def thin(writer: Writer, placed: tuple[int, StoredPart]) -> list[StoredPart]:
        start, part = placed
        goes = replaced.slice(start, part.rows)
        if not goes.any() and not needs_rewriting(table.snapshot, schema):
            return [part]
        if goes.all():
            return []
        return write(writer, conformed(table, schema, [part]).collect().filter(~goes), schema.primary_key)

    def build(writer: Writer) -> Snapshot:
        check(table, schema)
        check_replacement(rows, schema)
        check_new_keys(table, schema, rows, replaced)
        kept = revised(partial(thin, writer), [table.parts_with_offsets()], len(table.snapshot.parts))
        return _next(table, schema, [*kept, *writer.adopt(rows.table)], rows)

    return commit(table, stamp, "WRITE", build)


def upsert(table: StoredTable, schema: Schema, rows: CheckedRows, stamp: Stamp) -> Snapshot:
    """Update the rows whose key the file has, and add its other rows.

    Updated rows keep their place, and their values in the columns that the file lacks. New rows go last.
    """

    def build(writer: Writer) -> Snapshot:
        matching = check_upsert(table, schema, rows)
        counts: list[int] = []
        update = partial(_update, table, schema, writer, counts)
        with matching.groups() as groups:
            parts = revised(update, groups, len(table.snapshot.parts))
        upserted = _next(table, schema, [*parts, *_insert(matching, schema, writer)], rows)
        return dataclasses.replace(upserted, changed_rows=sum(counts))

    return commit(table, stamp, "MERGE", build)


def alter(table: StoredTable, schema: Schema, stamp: Stamp) -> Snapshot:
    """Give a table another schema, converting its stored rows if that changes no value."""

    def build(writer: Writer) -> Snapshot:
        check(table, schema)
        return _next(table, schema, _conform(table, schema, writer))

    return commit(table, stamp, "UPDATE SCHEMA", build)


def delete(table: StoredTable, predicate: pl.Expr, stamp: Stamp) -> Snapshot:
    """Remove the rows that `table.rows().filter(predicate)` gives. The predicate must judge each row by itself."""

    def thin(writer: Writer, part: StoredPart) -> list[StoredPart]:
        rows = table.rows([part])
        if not rows.filter(predicate).select(pl.len()).collect().item():
            return [part]
        return write(writer, rows.remove(predicate).collect(), table.snapshot.primary_key)

    def build(writer: Writer) -> Snapshot:
        parts = revised(partial(thin, writer), [table.snapshot.parts], len(table.snapshot.parts))
        return dataclasses.replace(table.snapshot, parts=tuple(parts))

    return commit(table, stamp, "DELETE", build)


def correct(table: StoredTable, position: int, value: pl.Series, stamp: Stamp) -> Snapshot:
    """Put one value into the column that it is named after, in the row at this position from 0."""

    def corrected(writer: Writer, start: int, part: StoredPart) -> list[StoredPart]:
        if not start <= position < start + part.rows:
            return [part]
        rows = table.rows([part]).collect()
        old, at = rows[value.name], position - start
        return write(writer, rows.with_columns(pl.concat([old[:at], value, old[at + 1 :]])), table.snapshot.primary_key)

    def build(writer: Writer) -> Snapshot:
        parts = tuple(part for placed in table.parts_with_offsets() for part in corrected(writer, *placed))
        never_filled = tuple(name for name in table.snapshot.never_filled if name != value.name)
        return dataclasses.replace(table.snapshot, parts=parts, never_filled=never_filled)

    return commit(table, stamp, "UPDATE", build)


def restore(table: StoredTable, earlier: Snapshot, stamp: Stamp) -> Snapshot:
    """Commit an earlier snapshot again as the table's next version."""
    if earlier.table_id != table.snapshot.table_id or not all((table.folder / p.file).exists() for p in earlier.parts):
        raise Refusal(Problem("version-gone", "That version's rows are no longer stored.", "Choose a later version."))
    return commit(table, stamp, "RESTORE", lambda _: earlier)


def purge(table: StoredTable, fresh_folder: StoragePath, stamp: Stamp) -> Snapshot:
    """Begin a table with today's rows and no past. The old folder is the caller's to `destroy`, once unpublished."""

    def build(writer: Writer) -> Snapshot:
        following = table.snapshot.version + 1
        if log.entry(table.folder, following).exists() and not log.is_foreign(table.folder, following):
            raise log.table_changed()
        return dataclasses.replace(table.snapshot, parts=writer.adopt(table))

    return commit(_empty_table(fresh_folder), stamp, "WRITE", build)


def _empty_table(folder: StoragePath) -> StoredTable:
    return StoredTable(folder, Snapshot(table_id=str(uuid.uuid4())))


def _conform(table: StoredTable, schema: Schema, writer: Writer) -> Iterable[StoredPart]:
    def convert(part: StoredPart) -> list[StoredPart]:
        return write(writer, conformed(table, schema, [part]).collect(), schema.primary_key)

    if not needs_rewriting(table.snapshot, schema):
        return table.snapshot.parts
    return revised(convert, [table.snapshot.parts], len(table.snapshot.parts))


def _update(
    table: StoredTable, schema: Schema, writer: Writer, counts: list[int], match: PartMatch
) -> list[StoredPart]:
    """Return the parts that hold a part's rows with the file's values, and add to `counts` how many rows change."""
    reshaped = needs_rewriting(table.snapshot, schema)
    if match.rows.is_empty() and not reshaped:
        return [match.part]
    old = conformed(table, schema, [match.part]).collect()
    before = old[match.places]
    changed = [new for new in match.rows if not before[new.name].equals(new)]
    if not changed:
        return write(writer, old, schema.primary_key) if reshaped else [match.part]
    differs = pl.DataFrame([before[new.name].ne_missing(new) for new in changed])
    counts.append(differs.select(pl.any_horizontal(pl.all()).sum()).item())
    updated = old.with_columns(old[new.name].scatter(match.places, new) for new in changed)
    if reshaped:
        return write(writer, updated, schema.primary_key)
    return write_changed(writer, match.part, updated, [new.name for new in changed], schema.primary_key)


def _insert(matching: KeyMatching, schema: Schema, writer: Writer) -> Iterable[StoredPart]:
    if not matching.matched:
        return adopt(writer, matching.incoming, schema.primary_key)
    return [part for rows in matching.new_rows() for part in write(writer, rows, schema.primary_key)]


def _next(table: StoredTable, schema: Schema, parts: Iterable[StoredPart], rows: CheckedRows | None = None) -> Snapshot:
    old, stored = table.snapshot, table.snapshot.types
    texts = [column.name for column in schema.included if column.type == STRING]
    blank = [name for name in texts if name in old.never_filled or name not in stored]
    filled = rows.table.filled(blank) if rows else set()
    never_filled = tuple(name for name in blank if name not in filled)
    return dataclasses.replace(old, columns=columns_of(schema), parts=tuple(parts), never_filled=never_filled)
