"""Making a Parquet file from the columns of others, without decoding them.

Each column's pages are copied as they are, which is some ten times as fast as reading and writing the values. Only the
footer is written anew. The numbers below are the ids of its fields in the format's definition, `parquet.thrift`.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from typing import NamedTuple, TypeAlias

import polars as pl

from ingest import disk, thrift
from ingest.thrift import BINARY, I64, LIST, STRUCT, Struct, Value

_MAGIC = b"PAR1"
_SCHEMA, _FILE_ROWS, _ROW_GROUPS = 2, 3, 4
_CHUNKS, _GROUP_SIZE, _GROUP_ROWS = 1, 2, 3
_FILE_OFFSET, _CHUNK_METADATA = 2, 3
_PATH, _UNCOMPRESSED_SIZE, _COMPRESSED_SIZE, _DATA_PAGE, _DICTIONARY_PAGE = 3, 6, 7, 9, 11
_OUTSIDE_PAGES = (10, 14, 15)
"""Where a chunk's index page and Bloom filter are. Like the page index they are optional, and are not copied."""

Pieces: TypeAlias = list[bytes | memoryview]
"""The bytes of a file, to be written one after another."""


class ParquetFile:
    """The bytes of a Parquet file, and where each column's pages lie in them."""

    def __init__(self, data: bytes) -> None:
        self.data = memoryview(data)
        self.footer = thrift.decode(data[-8 - int.from_bytes(data[-8:-4], "little") : -8])
        groups: list[Struct] = [group.value for group in self.footer[_ROW_GROUPS].value]
        self.group_rows: list[int] = [group[_GROUP_ROWS].value for group in groups]
        self.chunks: dict[tuple[int, str], list[Struct]] = defaultdict(list)
        """By row group and column, the metadata of the column's chunks. A nested column has one for each leaf."""
        for number, group in enumerate(groups):
            for chunk in group[_CHUNKS].value:
                metadata = chunk.value[_CHUNK_METADATA].value
                self.chunks[number, metadata[_PATH].value[0].value.decode()].append(metadata)

    @classmethod
    def without_rows(cls, schema: Mapping[str, pl.DataType]) -> "ParquetFile":
        """Return a file that has these columns and no rows."""
        pl.DataFrame(schema=schema).write_parquet(buffer := BytesIO())
        return cls(buffer.getvalue())

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "ParquetFile":
        """Return a file that has these rows, written as a part is."""
        disk.encode_parquet(rows, buffer := BytesIO())
        return cls(buffer.getvalue())

    def has_columns_of(self, other: "ParquetFile") -> bool:
        """Tell whether two files have the same columns in the same order, stored in the same types."""
        return self.footer[_SCHEMA] == other.footer[_SCHEMA]

    def row_group(self, number: int) -> Pieces:
        """Return the pieces of a file that has only one of this file's row groups."""
        return splice(self, {name: StoredColumn(self, name) for _, name in self.chunks}, only_group=number)

    def in_one_group(self) -> "ParquetFile":
        """Return a file that has the same rows in a single row group. This does decode them."""
        rows = pl.read_parquet(bytes(self.data)).rechunk()
        size = max(rows.height, 1)
        rows.write_parquet(buffer := BytesIO(), compression="snappy", statistics=False, row_group_size=size)
        return ParquetFile(buffer.getvalue())


class StoredColumn(NamedTuple):
    """A column of a Parquet file."""

    file: ParquetFile
    name: str


@lru_cache(maxsize=2)
def blank_file(schema: tuple[tuple[str, pl.DataType], ...]) -> ParquetFile:
    """Return a file that has these columns and no rows. The parts of one table all ask for the same."""
    return ParquetFile.without_rows(dict(schema))


def splice(blank: ParquetFile, columns: Mapping[str, StoredColumn], only_group: int | None = None) -> Pieces:
    """Return the pieces of a file that has the schema of `blank`, and under each of its names a stored column.

    The columns must be given in the order of that schema and have its types, and their files the same `group_rows`.
    """
    (group_rows,) = {tuple(column.file.group_rows) for column in columns.values()}
    taken = {number: rows for number, rows in enumerate(group_rows) if only_group in (None, number)}
    pieces: Pieces = [_MAGIC]
    groups, offset = [], len(_MAGIC)
    for number, rows in taken.items():
        chunks, size = [], 0
        for name, (file, stored_name) in columns.items():
            for metadata in file.chunks[number, stored_name]:
                start = metadata.get(_DICTIONARY_PAGE, metadata[_DATA_PAGE]).value
                pieces.append(file.data[start : start + metadata[_COMPRESSED_SIZE].value])
                chunks.append(_moved_chunk(metadata, name, offset - start))
                offset += len(pieces[-1])
                size += metadata[_UNCOMPRESSED_SIZE].value
        group = {_CHUNKS: Value(LIST, chunks, STRUCT), _GROUP_SIZE: Value(I64, size), _GROUP_ROWS: Value(I64, rows)}
        groups.append(Value(STRUCT, group))
    filled = {_FILE_ROWS: Value(I64, sum(taken.values())), _ROW_GROUPS: Value(LIST, groups, STRUCT)}
    footer = thrift.encode(blank.footer | filled)
    return [*pieces, footer, len(footer).to_bytes(4, "little"), _MAGIC]


def _moved_chunk(metadata: Struct, name: str, distance: int) -> Value:
    """Return the footer's entry for a chunk whose column has this name now, and whose pages have moved so far."""
    moved = {number: value for number, value in metadata.items() if number not in _OUTSIDE_PAGES}
    moved[_PATH] = Value(LIST, [Value(BINARY, name.encode()), *metadata[_PATH].value[1:]], BINARY)
    for page in moved.keys() & {_DATA_PAGE, _DICTIONARY_PAGE}:
        moved[page] = Value(I64, moved[page].value + distance)
    return Value(STRUCT, {_FILE_OFFSET: Value(I64, 0), _CHUNK_METADATA: Value(STRUCT, moved)})
