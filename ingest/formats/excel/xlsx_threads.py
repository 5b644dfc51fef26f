"""Reads several pieces of a workbook's XML at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

_MOST_THREADS = 4
"""More would only wait for the one that unpacks the XML."""

T = TypeVar("T")


def read_in_threads(read: Callable[[bytes], T], pieces: Iterable[bytes]) -> Iterator[T]:
    """Yield what is read from each piece, in order. Only a few pieces are held at a time."""
    threads = min(pl.thread_pool_size(), _MOST_THREADS)
    with ThreadPoolExecutor(threads, thread_name_prefix="sheet") as pool:
        running: deque[Future[T]] = deque()
        for piece in pieces:
            running.append(pool.submit(read, piece))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (each.result() for each in running)
