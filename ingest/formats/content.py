"""Gives the bytes of a file, unpacked from their gzip or zip."""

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
from ingest.input_file import InputFile
from ingest.problems import Problem, Refusal

_PIECE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Content:
    """A file as a format reads it. It holds no open handle, so it can be pickled."""

    source: InputFile
    name: str
    """The name of the unpacked file."""
    size: int
    """The number of bytes as stored, before any unpacking."""
    packing: Literal["", "gzip", "zip"] = ""
    member: str = ""
    """The data file's place in a zip."""
    encoding: str = ""
    """The encoding of a text format. It is empty while nothing but ASCII has been seen. See `decoding`."""

    @property
    def partial(self) -> bool:
        """Tell whether the rest of the file is still being uploaded."""
        return self.source.partial

    @property
    def extension(self) -> str:
        """Return the unpacked file's extension in lower case, without its dot."""
        return self.name.rpartition(".")[2].lower() if "." in self.name else ""

    @contextmanager
    def open(self) -> Iterator["Stream"]:
        """Open the unpacked bytes, to be read from front to back."""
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
        """Return the first `size` unpacked bytes."""
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Open the bytes for a format that is read out of order. A packed file is unpacked to disk on each call."""
        if not self.packing:
            with self.source.open() as stored:
                yield stored
            return
        with tempfile.TemporaryFile() as copy, self.open() as stream:
            shutil.copyfileobj(stream, copy, _PIECE_BYTES)
            copy.seek(0)
            yield copy


class Stream:
    """A file's unpacked bytes, from front to back. It raises a Refusal if the packing is damaged or holds too much."""

    def __init__(self, content: Content, stored: IO[bytes], unpacked: IO[bytes]) -> None:
        self._content, self._stored, self._unpacked = content, stored, unpacked
        self._position = 0

    @property
    def progress(self) -> float:
        """Return the share of the stored bytes that has been read."""
        return min(1.0, self._stored.tell() / max(1, self._content.size))

    def tell(self) -> int:
        """Return the number of unpacked bytes that have been read."""
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        """Return the next `size` bytes. Fewer bytes mean that the file has ended."""
        data = b"".join(self._pieces(size)) if self._content.packing else self._unpacked.read(size)
        self._position += len(data)
        return data

    def _pieces(self, size: int) -> Iterator[bytes]:
        """Yield `size` unpacked bytes in small pieces, enforcing the limit on the unpacked size after each."""
        done = 0
        while done != size and (piece := self._piece(_PIECE_BYTES if size < 0 else min(_PIECE_BYTES, size - done))):
            done += len(piece)
            limits.UNPACKED_SIZE.enforce(self._position + done)
            yield piece

    def _piece(self, size: int) -> bytes:
        """Unpack at most `size` bytes. A file that is still arriving may end anywhere."""
        try:
            # Unlike `read`, this does not throw away what it has unpacked when the bytes run out.
            return cast(gzip.GzipFile, self._unpacked).read1(size)
        except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error) as error:
            if self._content.partial and isinstance(error, EOFError):
                return b""
            raise damaged(self._content.packing) from error


def damaged(packing: str) -> Refusal:
    """Return the Refusal for a gzip or zip file that cannot be unpacked."""
    message = f"The {packing} file is cut off or damaged."
    return Refusal(Problem("damaged-archive", message, "Download or pack it again."))
