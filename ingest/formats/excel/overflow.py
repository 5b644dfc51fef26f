"""Keeps what a large workbook would otherwise hold in memory in a temporary file.

The file has no name, so nothing is left of it once its contents are no longer used. It is mapped into memory, which
lets the system read and drop its pages as it needs to. Only large workbooks wait for pyarrow to be imported.
"""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO

import polars as pl

from ingest import limits

_MOST_HELD_BYTES = 40 * limits.MB
_MOST_HELD_CELLS = 4_000_000


class KeptBytes:
    """The bytes of a workbook's file."""

    def __init__(self, data: bytes) -> None:
        self._data: bytes | mmap.mmap = data
        if len(data) > _MOST_HELD_BYTES:
            with TemporaryFile() as file:
                file.write(data)
                self._data = _mapped(file)

    def open(self) -> IO[bytes]:
        """Return a stream of the bytes, which does not copy them."""
        if isinstance(self._data, bytes):
            return BytesIO(self._data)
        import pyarrow as pa

        stream: IO[bytes] = pa.BufferReader(self._data)
        return stream


class KeptFrames:
    """The pieces of a sheet, of which only the first few are held in memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._cells = file, 0
        self._held: list[pl.DataFrame] = []
        self._written: list[slice] = []

    def add(self, frame: pl.DataFrame) -> None:
        """Keep one more piece."""
        self._cells += frame.height * frame.width
        if self._cells <= _MOST_HELD_CELLS:
            self._held.append(frame)
        else:
            start = self._file.tell()
            self._file.write(frame.write_ipc_stream(None, compat_level=pl.CompatLevel.newest()).getbuffer())
            self._written.append(slice(start, self._file.tell()))

    def frames(self) -> list[pl.DataFrame]:
        """Return all the pieces, in order. They stay usable after the file is closed."""
        if not self._written:
            return self._held
        import pyarrow as pa

        whole = pa.py_buffer(_mapped(self._file))
        return self._held + [pl.DataFrame(pa.ipc.open_stream(whole[part]).read_all()) for part in self._written]


@contextmanager
def kept_frames() -> Iterator[KeptFrames]:
    """Provide a place for the pieces of a sheet."""
    with TemporaryFile() as file:
        yield KeptFrames(file)


def _mapped(file: IO[bytes]) -> mmap.mmap:
    file.flush()
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
