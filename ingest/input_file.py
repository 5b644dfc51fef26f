"""A file to read, and the guard that refuses it if it changes while it is being read."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, Self

from ingest.problems import Problem, Refusal
from ingest.storage import StoragePath


class FileVersion(NamedTuple):
    """What the file system records about a file. Any write changes it, even one that puts the old date back."""

    inode: int
    size: int
    modified: int
    status_changed: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        """Return the version that a file's status shows."""
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


class Arrival(Protocol):
    """An upload under way, which a reader follows to its end."""

    @property
    def size(self) -> int:
        """Return the size that the file will have."""

    def wait_beyond(self, position: int) -> int:
        """Wait until more than so many bytes have arrived, and return how many have. To give up, raise."""


@dataclass(frozen=True)
class InputFile:
    """A file to read: where its bytes are, and what the person calls it."""

    path: StoragePath
    name: str
    """What the person calls it. Its extension is a hint to the format; it never chooses a path."""
    partial: bool = False
    """The rest is still arriving, so the end of these bytes is not the end of the file. Only the sample is read."""
    version: FileVersion | None = None
    """The version that every read must see. It is None for Scrydon's own copies, which nobody else writes to."""
    arrival: Arrival | None = None
    """The file is read whole although it is still arriving, so a read waits for its bytes. It is on this machine."""

    @classmethod
    def at(cls, path: str | PathLike[str]) -> Self:
        """Return a person's own file as it is now. It is refused if another program changes it from now on."""
        path = Path(path)
        return cls(path, path.name, version=FileVersion.of(path.stat()) if path.is_file() else None)

    @property
    def size(self) -> int:
        """Return the number of bytes that can be read."""
        return self.arrival.size if self.arrival else self.path.stat().st_size

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the stored bytes. A read raises a Refusal rather than return bytes of another version of the file.

        Never map the file into memory: the process is killed if a mapped file is cut short.
        """
        self.refuse_if_changed()
        with io.BufferedReader(_GuardedFile(self)) if self.version else self.path.open("rb") as file:
            yield io.BufferedReader(_ArrivingFile(file, self.arrival)) if self.arrival else file

    def refuse_if_changed(self) -> None:
        """Raise a Refusal if the file has been written to, replaced or deleted since it was chosen."""
        if self.version and InputFile.at(str(self.path)).version != self.version:
            raise _file_changed(self.name)


class _GuardedFile(io.FileIO):
    """A file that checks its version after each read. `BufferedReader` reads only through these two methods."""

    def __init__(self, input_file: InputFile) -> None:
        super().__init__(str(input_file.path))  # Only a file on this machine has a version.
        self._input_file = input_file

    def readinto(self, buffer: Any, /) -> int:
        count = super().readinto(buffer)
        self._refuse_if_changed()
        return count

    def readall(self) -> bytes:
        data = super().readall()
        self._refuse_if_changed()
        return data

    def _refuse_if_changed(self) -> None:
        if FileVersion.of(os.fstat(self.fileno())) != self._input_file.version:
            raise _file_changed(self._input_file.name)


class _ArrivingFile(io.RawIOBase):
    """A file that is read only as far as it has arrived. Bytes beyond that may yet be written over."""

    def __init__(self, stored: IO[bytes], arrival: Arrival) -> None:
        self._descriptor, self._arrival, self._position = stored.fileno(), arrival, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        self._position = offset + {os.SEEK_CUR: self._position, os.SEEK_END: self._arrival.size}.get(whence, 0)
        return self._position

    def readinto(self, buffer: Any, /) -> int:
        if self._position >= self._arrival.size:
            return 0
        available = self._arrival.wait_beyond(self._position) - self._position
        count = os.preadv(self._descriptor, [memoryview(buffer)[:available]], self._position)
        self._position += count
        return count


def _file_changed(name: str) -> Refusal:
    message = f"The file {name!r} changed while it was being read, so none of it was used."
    return Refusal(Problem("file-changed", message, "Wait until it has been written in full, and try again."))
