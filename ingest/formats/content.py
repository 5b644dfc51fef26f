"""The bytes of a file, out of their gzip or zip."""

import gzip
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Literal, cast

from ingest import limits
from ingest.problems import Problem, Refusal
from ingest.source import Source

_PIECE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Content:
    """What a format reads. It holds no open file, so it can be pickled."""

    source: Source
    name: str
    """The name of the unpacked file."""
    size: int
    """In bytes, as stored."""
    packing: Literal["", "gzip", "zip"] = ""
    member: str = ""
    """The data file's place in a zip."""
    encoding: str = ""
    """Of a text format; empty while nothing but ASCII has been seen. See `decoding`."""

    @property
    def partial(self) -> bool:
        """Tell whether the rest of the file is still being uploaded."""
        return self.source.partial

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2].lower() if "." in self.name else ""

    @contextmanager
    def open(self) -> Iterator["Stream"]:
        with self.source.open() as stored:
            if self.packing == "zip":
                with zipfile.ZipFile(stored) as archive, archive.open(self.member) as member:
                    yield Stream(self, stored, member)
            elif self.packing == "gzip":
                with gzip.GzipFile(fileobj=stored) as unpacked:
                    yield Stream(self, stored, cast(IO[bytes], unpacked))
            else:
                yield Stream(self, stored, stored)

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read out of order. A packed file is unpacked into a temporary one, on each call."""
        if not self.packing:
            with self.source.open() as stored:
                yield stored
            return
        with tempfile.TemporaryFile() as copy, self.open() as stream:
            shutil.copyfileobj(stream, copy, _PIECE_BYTES)
            copy.seek(0)
            yield copy


class Stream:
    """Unpacked bytes, front to back. Damaged packing, or too much in it, is a Refusal."""

    def __init__(self, content: Content, stored: IO[bytes], unpacked: IO[bytes]) -> None:
        self._content, self._stored, self._unpacked = content, stored, unpacked
        self._position = 0

    @property
    def progress(self) -> float:
        """The share of the stored bytes that has been read."""
        return min(1.0, self._stored.tell() / max(1, self._content.size))

    def tell(self) -> int:
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        """Fewer bytes than `size` mean that the file has ended."""
        data = b"".join(self._pieces(size)) if self._content.packing else self._unpacked.read(size)
        self._position += len(data)
        return data

    def _pieces(self, size: int) -> Iterator[bytes]:
        done = 0
        while done != size and (piece := self._piece(_PIECE_BYTES if size < 0 else min(_PIECE_BYTES, size - done))):
            done += len(piece)
            limits.UNPACKED_SIZE.enforce(self._position + done)
            yield piece

    def _piece(self, size: int) -> bytes:
        try:
            # Unlike `read`, this does not throw away what it has unpacked when the bytes run out.
            return cast(gzip.GzipFile, self._unpacked).read1(size)
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
            if self._content.partial and isinstance(error, EOFError):
                return b""
            raise damaged(self._content.packing) from error


def damaged(packing: str) -> Refusal:
    message = f"The {packing} file is cut off or damaged."
    return Refusal(Problem("damaged-archive", message, "Download or pack it again."))
