"""Keeps the text of a Polars panic off the terminal and out of the log.

At a length that runs past its block, Polars' Avro decoder panics. Rust prints that before Python sees the exception,
and has no setting against it. Checking each length first would take ten times as long as decoding does.
"""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2
_PANIC = re.compile(
    rb"\n?thread [^\n]* panicked at [^\n]*avro[^\n]*\n[^\n]*\n(?:stack backtrace:\n(?: [^\n]*\n)*)?(?:note: [^\n]*\n)?"
)


class _HeldOutput:
    """The process's standard error, which goes to a file for as long as any thread is decoding."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115 (`release` closes it.)
        self._real, self._passed_on = os.dup(_STDERR), 0
        self.holders = 0
        os.dup2(self._file.fileno(), _STDERR)

    def release(self) -> None:
        """Pass on what has been written, other than panics. The last holder gives standard error back."""
        self.holders -= 1
        if not self.holders:
            os.dup2(self._real, _STDERR)
        self._file.seek(self._passed_on)
        written = self._file.read()
        if not self.holders or b" panicked at " not in written:  # Another thread's panic may be only half written.
            self._passed_on += len(written)
            with open(self._real, "wb", closefd=not self.holders) as real:
                real.write(_PANIC.sub(b"", written))
        if not self.holders:
            self._file.close()


_lock = threading.Lock()
_held: list[_HeldOutput] = []


@contextmanager
def unprinted_panics() -> Iterator[None]:
    """Hold back standard error during the block. All else that is written to it meanwhile is only delayed."""
    with _lock:
        if not (_held and _held[0].holders):
            _held[:] = [_HeldOutput()]
        _held[0].holders += 1
    try:
        yield
    finally:
        with _lock:
            _held[0].release()
