"""Writing a table's parts again, several at a time, in the sizes that `part_sizes` gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import polars as pl

from ingest.part_sizes import cut, is_oversized
from ingest.splicing import ParquetFile, StoredColumn, blank_file, splice
from ingest.store import progress
from ingest.store.snapshot import StoredPart
from ingest.store.table import StoredTable
from ingest.store.transaction import Writer

T = TypeVar("T")

_MOST_WRITERS = 4  # Each holds a part in memory.


def write(writer: Writer, rows: pl.DataFrame, key: Sequence[str]) -> list[StoredPart]:
    """Write rows as the parts of a table with this primary key, which may be empty. No rows make no part."""
    return [part for piece in cut(rows, is_keyed=bool(key)) if (part := writer.write(piece))]


def write_changed(
    writer: Writer, part: StoredPart, rows: pl.DataFrame, changed: Sequence[str], key: Sequence[str]
) -> list[StoredPart]:
    """Write a part again with `rows`, which differ from its own only in the `changed` columns.

    The other columns are copied without being encoded again, unless the part has to be cut or has other columns.
    """
    if not is_oversized(part.rows) and len(changed) < rows.width - len(key):
        old, blank = ParquetFile((writer.folder / part.file).read_bytes()), blank_file(tuple(rows.schema.items()))
        if old.has_columns_of(blank) and old.group_rows == (new := ParquetFile.of(rows[list(changed)])).group_rows:
            columns = {name: StoredColumn(new if name in changed else old, name) for name in rows.columns}
            return [writer.write_pieces(splice(blank, columns), part.rows)]
    return write(writer, rows, key)


def adopt(writer: Writer, checked: StoredTable, key: Sequence[str]) -> Sequence[StoredPart]:
    """Take over checked rows as the parts of a table with this primary key. Only oversized parts are cut."""
    parts = checked.snapshot.parts

    def take(part: StoredPart) -> list[StoredPart]:
        if not is_oversized(part.rows):
            return list(writer.adopt(replace(checked, snapshot=replace(checked.snapshot, parts=(part,)))))
        file = ParquetFile((checked.folder / part.file).read_bytes())
        if any(map(is_oversized, file.group_rows)):
            return write(writer, checked.rows([part]).collect(), key)
        return [writer.write_pieces(file.row_group(number), rows) for number, rows in enumerate(file.group_rows)]

    if key and any(is_oversized(part.rows) for part in parts):
        return revised(take, [parts], len(parts))
    return writer.adopt(checked)


def revised(revise: Callable[[T], list[StoredPart]], groups: Iterable[Iterable[T]], total: int) -> list[StoredPart]:
    """Return, in order, the parts that `revise` gives in place of each item, and report the progress.

    The items of a group are revised in several threads, and the next group is not asked for before they are done.
    """

    def results() -> Iterator[list[StoredPart]]:
        for group in groups:
            yield from pool.map(revise, group)

    with ThreadPoolExecutor(min(pl.thread_pool_size() + 1, _MOST_WRITERS)) as pool:
        return [part for parts in progress.counting("writing", results(), total) for part in parts]
