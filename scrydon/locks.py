"""Locks that hold across threads, processes and machines, and die with the process that holds them."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock


@contextmanager
def locked(name: str, *, wait: bool = True) -> Iterator[None]:
    """Hold the named lock during the block.

    Without `wait`, raise TimeoutError if another process or thread holds it.
    """
    if connection.vendor == "sqlite":
        _file(name).parent.mkdir(exist_ok=True)
        with FileLock(_file(name), blocking=wait):
            yield
        return
    key = [int.from_bytes(sha256(name.encode()).digest()[:8], signed=True)]
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)", key)
        if cursor.fetchone() == (False,):
            raise TimeoutError(name)
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", key)


def forget(name: str) -> None:
    """Remove the file of a lock that will never guard anything again. Only the lock's holder may call this."""
    _file(name).unlink(missing_ok=True)


def _file(name: str) -> Path:
    home: Path = settings.HOME
    return home / "locks" / name
