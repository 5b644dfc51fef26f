"""Writing a table's parts again, several at a time, in the sizes that `part_sizes` gives."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import polars as pl

from ingest.store import progress
from ingest.store.part_sizes import cut
from ingest.store.snapshot import StoredPart
from ingest.store.transaction import Writer

T = TypeVar("T")

_MOST_WRITERS = 4  # Each holds a part in memory.


def write(writer: Writer, rows: pl.DataFrame, key: Sequence[str]) -> list[StoredPart]:
    """Write rows as the parts of a table with this primary key, which may be empty. No rows make no part."""
    return [part for piece in cut(rows, is_keyed=bool(key)) if (part := writer.write(piece))]


def revised(revise: Callable[[T], list[StoredPart]], groups: Iterable[Iterable[T]], total: int) -> list[StoredPart]:
    """Return, in order, the parts that `revise` gives in place of each item, and report the progress.

    The items of a group are revised in several threads, and the next group is not asked for before they are done.
    """

    def results() -> Iterator[list[StoredPart]]:
        for group in groups:
            yield from pool.map(revise, group)

    with ThreadPoolExecutor(min(pl.thread_pool_size() + 1, _MOST_WRITERS)) as pool:
        return [part for parts in progress.counting("writing", results(), total) for part in parts]
