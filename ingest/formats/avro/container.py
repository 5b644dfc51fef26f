"""Reads the frame of an Avro file: its header, and its blocks of rows, which are unpacked here but not decoded."""

import bz2
import lzma
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import cramjam
import fastavro
import numpy as np
import polars as pl

from ingest import limits
from ingest.formats.content import Stream
from ingest.problems import Problem, Refusal

MAGIC = b"Obj\x01"
SYNC_BYTES = 16
_LARGEST_BLOCK = 500 * limits.MB
_MOST_EMPTY_ROWS = 1_000_000


@dataclass(frozen=True)
class EncodedRows:
    """Some rows in Avro's binary encoding."""

    count: int
    data: bytes


class Container:
    """An open Avro file whose header has been read."""

    def __init__(self, stream: Stream, *, partial: bool = False) -> None:
        self._stream, self._partial = stream, partial
        if stream.read(len(MAGIC)) != MAGIC:
            raise Refusal(Problem("not-avro", "This is not an Avro file.", "Choose another format.", setting="format"))
        metadata = self._value({"type": "map", "values": "bytes"})
        self._sync = self.read(SYNC_BYTES)
        self.schema: str = metadata["avro.schema"].decode()
        codec = metadata.get("avro.codec", b"null").decode()
        if codec not in _CODECS:
            message = f"The Avro file is packed with {codec!r}, which cannot be read."
            raise Refusal(Problem("unknown-codec", message, f"Export it with one of {', '.join(_CODECS)}."))
        self._unpack = _CODECS[codec]

    def row_groups(self, size: int, count: int) -> Iterator[EncodedRows]:
        """Yield the rows in groups of about `size` bytes or `count` rows, by joining the file's own small blocks."""
        pieces: list[bytes] = []
        held_size = held_count = 0
        for rows in self._blocks():
            pieces.append(rows.data)
            held_size, held_count = held_size + len(rows.data), held_count + rows.count
            if held_size >= size or held_count >= count:
                yield EncodedRows(held_count, b"".join(pieces))
                pieces, held_size, held_count = [], 0, 0
        if held_count:
            yield EncodedRows(held_count, b"".join(pieces))

    def read(self, size: int) -> bytes:
        """Return the next bytes. fastavro reads through this, so that a damaged length cannot fill the memory."""
        if not 0 <= size <= _LARGEST_BLOCK:
            raise ValueError("no block is of this size")
        return self._stream.read(size)

    def _value(self, schema: Any) -> Any:
        """Decode the next value of this Avro type."""
        return fastavro.schemaless_reader(self, schema)  # type: ignore[arg-type]

    def _blocks(self) -> Iterator[EncodedRows]:
        """Yield the file's own blocks, unpacked."""
        unpacked = 0
        while True:
            start = self._stream.tell()
            try:
                count, packed = self._value("long"), self._value("bytes")
                if len(sync := self.read(SYNC_BYTES)) < SYNC_BYTES:
                    raise EOFError
            except EOFError:
                if self._partial or self._stream.tell() == start:
                    return
                raise
            data = self._unpack(packed)
            if sync != self._sync or not 0 <= count <= max(len(data), _MOST_EMPTY_ROWS):
                raise ValueError("not a block")
            limits.UNPACKED_SIZE.enforce(unpacked := unpacked + len(data))
            yield EncodedRows(count, data)


def _decompress_bounded(unpacker: Any, packed: bytes) -> bytes:
    """Unpack a block with a streaming decompressor, up to the largest size of a block."""
    data: bytes = unpacker.decompress(packed, _LARGEST_BLOCK)
    if not unpacker.eof:
        raise ValueError("the block does not end")
    return data


def _decompress_into_buffer(codec: Callable[..., int], packed: bytes) -> bytes:
    """Unpack a block with a codec that needs a buffer, up to the largest size of a block."""
    buffer = np.empty(_LARGEST_BLOCK, np.uint8)  # Only the pages that are written to take memory.
    return buffer[: codec(packed, buffer)].tobytes()


def _snappy(packed: bytes) -> bytes:
    """Unpack a Snappy block, and verify the checksum that Avro puts after it."""
    data = _decompress_into_buffer(cramjam.snappy.decompress_raw_into, packed[:-4])
    if zlib.crc32(data) != int.from_bytes(packed[-4:]):
        raise ValueError("wrong checksum")
    return data


_CODECS: dict[str, Callable[[bytes], bytes]] = {
    "null": bytes,
    "deflate": lambda packed: _decompress_bounded(zlib.decompressobj(-zlib.MAX_WBITS), packed),
    "snappy": _snappy,
    "zstandard": lambda packed: _decompress_into_buffer(cramjam.zstd.decompress_into, packed),
    "bzip2": lambda packed: _decompress_bounded(bz2.BZ2Decompressor(), packed),
    "xz": lambda packed: _decompress_bounded(lzma.LZMADecompressor(), packed),
    "lz4": lambda packed: _decompress_into_buffer(cramjam.lz4.decompress_block_into, packed),
}

# The decoders have no error of their own for bytes that make no sense.
_DECODING_ERRORS = (
    *(EOFError, ValueError, LookupError, TypeError, OverflowError, MemoryError, OSError, struct.error),
    *(zlib.error, lzma.LZMAError, cramjam.DecompressionError, fastavro.schema.SchemaParseException),
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


@contextmanager
def refuse_if_damaged() -> Iterator[None]:
    """Turn the decoders' errors into a Refusal that says what is wrong with the file."""
    try:
        yield
    except RecursionError as error:
        message = "A value in the Avro file is nested too deeply to be read."
        raise Refusal(Problem("past-a-limit", message, "Export it with flatter records.")) from error
    except _DECODING_ERRORS as error:
        message = "The Avro file is cut off or damaged."
        raise Refusal(Problem("damaged-avro", message, "Download or export it again.")) from error
