"""How those who use one table at the same time keep out of each other's way. Writers take a lock; readers retry."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

from ingest.problems import Problem, Refusal
from scrydon.locks import locked
from scrydon.tables.models import Table

T = TypeVar("T")


def table_lock(table_id: object, *, wait: bool = True) -> AbstractContextManager[None]:
    """Return the lock that lets one writer at a time change a table."""
    return locked(f"table-{table_id}", wait=wait)


@contextmanager
def reference_locks(table_ids: Iterable[str]) -> Iterator[None]:
    """Hold the locks under which one change at a time may refer to these tables' values, or take some away.

    They are taken in one order, and their holder waits for no table's lock, so tables may refer to each other.
    """
    with ExitStack() as held:
        for table_id in sorted(table_ids):
            held.enter_context(locked(f"references-{table_id}"))
        yield


def retry_if_purged(table: Table | None, read: Callable[[], T]) -> T:
    """Return what `read` returns. If a purge of history moved its files, refresh the table and call it again."""
    while True:
        try:
            return read()
        except Exception:  # A missing file is another error in Polars, on a disk and in a bucket.
            if table is None or Table.objects.filter(id=table.id, generation=table.generation).exists():
                raise
            try:
                table.refresh_from_db()
            except Table.DoesNotExist:
                raise Refusal(Problem("table-gone", f"The table {table} has been purged.")) from None
