"""Reading a table's rows without its lock, while a purge of history may move them to the next generation's folder."""

from collections.abc import Callable
from typing import TypeVar

from ingest.problems import Problem, Refusal
from scrydon.tables.models import Table

Result = TypeVar("Result")


def retry_if_purged(table: Table | None, read: Callable[[], Result]) -> Result:
    """Return what `read` returns. If a purge took its files away, refresh the table and call it again."""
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
