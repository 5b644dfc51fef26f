"""Decompresses gzip, bzip2, xz and zstd as streams, in bounded memory."""

import bz2
import gzip
import io
import lzma
import re
import sys
from collections.abc import Callable
from typing import IO, Any, cast

SIGNATURES = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bzip2": re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"),
    "xz": re.compile(rb"\xfd7zXZ\0"),
    "zstd": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),  # pzstd starts with a frame to be skipped.
}
EXTENSION = re.compile(r"\.(gz|gzip|bz2|bzip2|xz|zst|zstd)$", re.IGNORECASE)

_MOST_WINDOW_BYTES = 2**27 + 2**20
"""A file says how much memory it needs. `xz -9` asks for half of this, and it is zstd's own limit."""
_INPUT_BYTES = 64 * 1024


def compression_of(head: bytes) -> str | None:
    """Return the compression that a file's first bytes announce."""
    return next((name for name, signature in SIGNATURES.items() if signature.match(head)), None)


def decompressed(file: IO[bytes], compression: str) -> IO[bytes]:
    """Open the bytes inside a compressed file. Reading raises EOFError if it is cut off, and OSError if damaged."""
    if compression == "gzip":
        return cast(IO[bytes], gzip.GzipFile(fileobj=file))
    if compression == "bzip2":
        return io.BufferedReader(_Frames(file, bz2.BZ2Decompressor, OSError))
    if compression == "xz":
        return io.BufferedReader(
            _Frames(file, lambda: lzma.LZMADecompressor(memlimit=_MOST_WINDOW_BYTES), lzma.LZMAError)
        )
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return io.BufferedReader(_Frames(file, zstd.ZstdDecompressor, zstd.ZstdError))


class _Frames(io.RawIOBase):
    """The bytes of compressed frames that follow one another.

    The standard library's files cannot limit xz's memory, and take a damaged later frame for the end of the file.
    """

    def __init__(self, file: IO[bytes], new_decompressor: Callable[[], Any], error: type[Exception]) -> None:
        self._file, self._new_decompressor, self._error = file, new_decompressor, error
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        while (data := self._next_input()) is not None:
            try:
                unpacked = self._decompressor.decompress(data, len(buffer))
            except self._error as error:
                raise OSError("The compressed data is damaged.") from error
            if unpacked:
                buffer[: len(unpacked)] = unpacked
                return len(unpacked)
        return 0

    def _next_input(self) -> bytes | None:
        """Return the bytes that the decompressor needs next, or None after the last frame."""
        if self._decompressor.eof:
            data: bytes = self._decompressor.unused_data
            while not (data := data.lstrip(b"\0")):  # Zeros may pad a frame.
                if not (data := self._file.read(_INPUT_BYTES)):
                    return None
            self._decompressor = self._new_decompressor()
            return data
        if not self._decompressor.needs_input:
            return b""
        if not (data := self._file.read(_INPUT_BYTES)):
            raise EOFError
        return data
