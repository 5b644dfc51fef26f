"""The SHA-256 of a load's files. That of several files is the hash of their bytes, one file after another.

Reading a file costs more than hashing it. So a thread reads ahead for the hash only until the check begins to go
through the same bytes, and from then on the hash takes what the check reads.
"""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Lock

from ingest.input_file import InputFile

_AT_ONCE = 16 * 1024 * 1024
"""Large, because after each piece the hash's thread waits for its turn in the interpreter."""
_LEAST_BLOCK = 4 * 1024 * 1024
"""A reader that takes so much at once is going through the whole file, and is not just looking at its start."""


class RunningHash:
    """A hash that has got to some place in the files. It can read on by itself, or take what another has read."""

    def __init__(self, input_files: Sequence[InputFile], known: str = "") -> None:
        self._known = known
        self._remaining = [] if known else [(each, each.size) for each in input_files]
        """The files that are not yet whole in the hash, each with its size."""
        self._position = 0
        """How many bytes of the first of them are in the hash."""
        self._sha256 = hashlib.sha256()
        self._lock = Lock()
        self.stop_reading = Event()

    def read_ahead(self) -> None:
        """Read the files until they end, or until `stop_reading` is set."""
        while not self.stop_reading.is_set() and self._read_piece():
            pass

    def take(self, input_file: InputFile, position: int, data: bytes) -> None:
        """Take bytes that were read at this position of a file, unless that would leave a gap."""
        if len(data) >= _LEAST_BLOCK and self._has_reached(input_file, position):
            self.stop_reading.set()
        if self.stop_reading.is_set():  # Until then, the thread that reads ahead would hardly ever give up the lock.
            with self._lock:
                if self._has_reached(input_file, position):
                    self._add(memoryview(data)[self._position - position :])

    def _has_reached(self, input_file: InputFile, position: int) -> bool:
        """Tell whether the hash is in this file, at this position or beyond it."""
        is_in_file = any(each.path == input_file.path for each, _ in self._remaining[:1])
        return is_in_file and position <= self._position

    def result(self) -> str:
        """Read whatever is left, and return the hash in hexadecimal."""
        while self._read_piece():
            pass
        return self._known or self._sha256.hexdigest()

    def _read_piece(self) -> bool:
        """Read and hash the next bytes. Return False if the files had ended."""
        with self._lock:
            if not self._remaining:
                return False
            (input_file, size), data = self._remaining[0], b""
            if size:  # A pipe has none, and to open it could wait for ever.
                with input_file.open() as file:
                    file.seek(self._position)
                    data = file.read(min(_AT_ONCE, size - self._position))
            self._add(memoryview(data), is_last=not data)
            return True

    def _add(self, data: memoryview, *, is_last: bool = False) -> None:
        self._sha256.update(data)
        self._position += len(data)
        if is_last or self._position >= self._remaining[0][1]:
            del self._remaining[0]
            self._position = 0


_running: ContextVar[RunningHash | None] = ContextVar("running_hash", default=None)


@contextmanager
def hashing(input_files: Sequence[InputFile], known: str = "") -> Iterator[RunningHash]:
    """Work out the files' hash while the block runs, unless it is already `known`."""
    running = RunningHash(input_files, known)
    if any(each.arrival for each in input_files):  # There is nothing to read ahead of the check.
        running.stop_reading.set()
    outer = _running.set(running)
    with ThreadPoolExecutor(1, thread_name_prefix="hash") as pool:
        pool.submit(running.read_ahead)  # If it fails, `result` tries the same read again and raises the error.
        try:
            yield running
        finally:
            running.stop_reading.set()
            _running.reset(outer)


def offer_to_hash(input_file: InputFile, position: int, data: bytes) -> None:
    """Show bytes that were just read to the hash that this thread is waiting for, if there is one."""
    if running := _running.get():
        running.take(input_file, position, data)


def sha256_of(input_files: Sequence[InputFile]) -> str:
    """Return the files' hash in hexadecimal."""
    return RunningHash(input_files).result()
