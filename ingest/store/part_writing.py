"""Writing a table's parts again, several at a time, in the sizes that `part_sizes` gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar

import polars as pl

from ingest.store import progress
from ingest.store.part_sizes import cut, is_oversized
from ingest.store.snapshot import StoredPart
from ingest.store.table import StoredTable
from ingest.store.transaction import Writer

T = TypeVar("T")

_MOST_WRITERS = 4  # Each holds a part in memory.


def write(writer: Writer, rows: pl.DataFrame, key: Sequence[str]) -> list[StoredPart]:
    """Write rows as the parts of a table with this primary key, which may be empty. No rows make no part."""
    return [part for piece in cut(rows, is_keyed=bool(key)) if (part := writer.write(piece))]


def adopt(writer: Writer, checked: StoredTable, key: Sequence[str]) -> Sequence[StoredPart]:
    """Take over checked rows as the parts of a table with this primary key. Only oversized parts are written again."""
    parts = checked.snapshot.parts

    def take(part: StoredPart) -> list[StoredPart]:
        if is_oversized(part.rows):
            return write(writer, checked.rows([part]).collect(), key)
        return list(writer.adopt(replace(checked, snapshot=replace(checked.snapshot, parts=(part,)))))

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
