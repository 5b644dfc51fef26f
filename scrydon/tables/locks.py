"""The lock that lets one writer at a time change a table."""

from contextlib import AbstractContextManager

from scrydon.locks import locked


def table_lock(table_id: object) -> AbstractContextManager[None]:
    return locked(f"table-{table_id}")
