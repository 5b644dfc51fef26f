"""What readers that stand around another reader share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from ingest.blocks import Block, Cells, Notice, Reader, Restart


@contextmanager
def restarting_within(wrap: Callable[[Reader], Reader]) -> Iterator[None]:
    """A Restart brings the inner reader alone. It may come from listing the blocks, or from reading one."""
    try:
        yield
    except Restart as restart:
        raise Restart(wrap(restart.reader)) from None


def noted(notices: tuple[Notice, ...], cells: Cells) -> Cells:
    return replace(cells, notices=notices + cells.notices)


def noted_once(notice: Notice, reader: Reader) -> Reader:
    """Return the reader with a notice about the whole file on its sample and its first block."""
    again = partial(noted_once, notice)

    def blocks() -> Iterator[Block]:
        with restarting_within(again):
            for number, block in enumerate(reader.blocks()):
                yield replace(block, read=partial(read_noted, block.read, () if number else (notice,), again))

    return replace(reader, sample=noted((notice,), reader.sample), blocks=blocks)


def read_noted(read: Callable[[], Cells], notices: tuple[Notice, ...], again: Callable[[Reader], Reader]) -> Cells:
    """Read a block, and add notices to it. `again` wraps the reader that a Restart brings."""
    with restarting_within(again):
        return noted(notices, read())


def transformed(reader: Reader, change: Callable[[Cells], Cells]) -> Reader:
    def blocks() -> Iterator[Block]:
        with restarting_within(partial(transformed, change=change)):
            for block in reader.blocks():
                yield replace(block, read=partial(_read_changed, block.read, change))

    return replace(reader, sample=change(reader.sample), blocks=blocks)


def _read_changed(read: Callable[[], Cells], change: Callable[[Cells], Cells]) -> Cells:
    with restarting_within(partial(transformed, change=change)):
        return change(read())
