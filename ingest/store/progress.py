"""Telling whoever waits for a change how far it has come."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeVar

Stage = Literal["checking", "writing"]
Listener = Callable[[Stage, float], None]
T = TypeVar("T")

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(listener: Listener) -> Iterator[None]:
    """Have the block's changes call the listener, in this thread, with their stage and the share of it that is done."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def counting(stage: Stage, items: Iterable[T], total: int) -> Iterator[T]:
    """Yield the items, and report each as done when the next is asked for."""
    listener = _listener.get() or (lambda stage, share: None)
    listener(stage, 0)
    for done, item in enumerate(items, 1):
        yield item
        listener(stage, done / total)
