"""The SHA-256 of a load's files. That of several files is the hash of their bytes, one file after another."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import cast

from ingest.input_file import InputFile

_AT_ONCE = 32 * 1024 * 1024
"""Large, because after each piece this thread waits for its turn in the interpreter."""


@contextmanager
def hashing(input_files: Sequence[InputFile], known: str = "") -> Iterator[Future[str]]:
    """Work out the files' hash in another thread, unless it is already `known`. The work stops when the block ends."""
    abandoned = Event()
    with ThreadPoolExecutor(1, thread_name_prefix="hash") as pool:
        try:
            yield pool.submit(lambda: known or sha256_of(input_files, abandoned))
        finally:
            abandoned.set()


def sha256_of(input_files: Sequence[InputFile], abandoned: Event | None = None) -> str:
    """Return the files' hash in hexadecimal. If `abandoned` is set, reading stops and the result means nothing."""
    sha256 = hashlib.sha256()
    for piece in (piece for input_file in input_files for piece in _pieces(input_file)):
        if abandoned and abandoned.is_set():
            break
        sha256.update(piece)
    return sha256.hexdigest()


def _pieces(input_file: InputFile) -> Iterator[memoryview]:
    """Yield a file's bytes in one buffer, so that each piece is valid only until the next."""
    input_file.refuse_if_changed()
    size = input_file.path.stat().st_size
    if not size:  # A pipe has none, and to open it could wait for ever.
        return
    buffer = memoryview(bytearray(min(size, _AT_ONCE)))
    with input_file.open() as file:
        while count := cast(io.BufferedReader, file).readinto(buffer):
            yield buffer[:count]
