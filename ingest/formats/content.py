"""Gives the bytes of a file, unpacked from any compression or archive."""

import io
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, NamedTuple, cast

from ingest import limits
from ingest.formats.compression import decompressed
from ingest.hashing import offer_to_hash
from ingest.input_file import InputFile
from ingest.problems import Problem, Refusal

_PIECE_BYTES = 256 * 1024


class Layer(NamedTuple):
    """One packing around a file. `orders.csv` in `export.tar.gz` has two: gzip, and then tar."""

    packing: str
    place: int = 0
    """The file's number in a zip, or its first byte in a tar."""
    size: int = 0
    """The file's length in a tar."""


@dataclass(frozen=True)
class Content:
    """A file as a format reads it. It holds no open handle, so it can be pickled."""

    source: InputFile
    name: str
    """The name of the unpacked file."""
    size: int
    """The number of bytes as stored, before any unpacking."""
    layers: tuple[Layer, ...] = ()
    """From the outside in."""
    member: str = ""
    """The data file's path in an archive."""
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
        with self.source.open() as stored, ExitStack() as stack:
            stream = Stream(self, stored, stored)
            for layer in self.layers:
                stream = self._inside(stream, stored, layer, stack)
            yield stream

    def _inside(self, outer: "Stream", stored: IO[bytes], layer: Layer, stack: ExitStack) -> "Stream":
        """Open the bytes that one layer of packing holds. A zip is always the outermost layer."""
        if layer.packing == "tar":
            outer.skip(layer.place)
            return Stream(self, stored, cast(IO[bytes], outer), "tar", layer.size)
        if layer.packing != "zip":
            unpacked = decompressed(cast(IO[bytes], outer), layer.packing)
            return Stream(self, stored, stack.enter_context(unpacked), layer.packing)
        try:
            archive = stack.enter_context(zipfile.ZipFile(stored))
            return Stream(self, stored, stack.enter_context(archive.open(archive.infolist()[layer.place])), "zip")
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise damaged("zip") from error

    def head(self, size: int) -> bytes:
        """Return the first `size` unpacked bytes."""
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Open the bytes for a format that is read out of order. A packed file is unpacked to disk on each call."""
        if not self.layers:
            with self.source.open() as stored:
                yield stored
            return
        with tempfile.TemporaryFile() as copy, self.open() as stream:
            shutil.copyfileobj(stream, copy, _PIECE_BYTES)
            copy.seek(0)
            yield copy


class Stream:
    """A file's unpacked bytes, from front to back. It raises a Refusal if the packing is damaged or holds too much."""

    def __init__(
        self, content: Content, stored: IO[bytes], unpacked: IO[bytes], packing: str = "", size: int | None = None
    ) -> None:
        self._packing, self._size = packing, size
        self._content, self._stored, self._unpacked = content, stored, unpacked
        self._position = 0

    @property
    def progress(self) -> float:
        """Return the share of the stored bytes that has been read."""
        if self._size:
            return self._position / self._size
        return min(1.0, self._stored.tell() / max(1, self._content.size))

    def tell(self) -> int:
        """Return the number of unpacked bytes that have been read."""
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        """Return the next `size` bytes. Fewer bytes mean that the file has ended."""
        if self._size is not None:
            size = self._size - self._position if size < 0 else min(size, self._size - self._position)
        if self._packing:
            data = b"".join(self._pieces(size))
        else:
            start = self._stored.tell()
            data = self._stored.read(size)
            offer_to_hash(self._content.source, start, data)
        self._position += len(data)
        return data

    def skip(self, size: int) -> None:
        """Move on by `size` bytes, or to the end of the file."""
        if not self._packing:
            self._position = self._unpacked.seek(min(self._position + size, self._content.size))
            return
        while size > 0 and (piece := self.read(min(size, _PIECE_BYTES))):
            size -= len(piece)

    def _pieces(self, size: int) -> Iterator[bytes]:
        """Yield `size` unpacked bytes in small pieces, enforcing the limit on the unpacked size after each."""
        done = 0
        while done != size and (piece := self._piece(_PIECE_BYTES if size < 0 else min(_PIECE_BYTES, size - done))):
            done += len(piece)
            limits.UNPACKED_SIZE.enforce(self._position + done)
            yield piece

    def _piece(self, size: int) -> bytes:
        """Unpack at most `size` bytes. A file that is still arriving may end anywhere."""
        if self._packing == "tar":
            return self._unpacked.read(size)
        try:
            # Unlike `read`, this does not throw away what it has unpacked when the bytes run out.
            return cast(io.BufferedIOBase, self._unpacked).read1(size)
        except (EOFError, OSError, zipfile.BadZipFile, zlib.error) as error:
            if isinstance(error, OSError) and error.errno:
                raise  # The storage has failed, and the file may be sound.
            if self._content.partial and isinstance(error, EOFError):
                return b""
            raise damaged(self._packing) from error


def damaged(packing: str) -> Refusal:
    """Return the Refusal for a compressed file or an archive that cannot be unpacked."""
    message = f"The {packing} file is cut off or damaged."
    return Refusal(Problem("damaged-archive", message, "Download or pack it again."))
