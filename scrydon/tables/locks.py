"""How those who use one table at the same time keep out of each other's way. Writers take a lock; readers retry."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from ingest.problems import Problem, Refusal
from scrydon.locks import locked
from scrydon.tables.models import Table

T = TypeVar("T")


def table_lock(table_id: object) -> AbstractContextManager[None]:
    """Return the lock that lets one writer at a time change a table."""
    return locked(f"table-{table_id}")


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
