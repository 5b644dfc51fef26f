"""Parquet, with our own type in each field's metadata."""

import io
from collections.abc import Iterable, Iterator, Sequence

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ingest.column_types import dtype
from ingest.schema import Column
from ingest.types import TYPE_KEY


class _Outbox(io.RawIOBase):
    """A stream that holds what is written to it until that is taken."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        """Return all that has been written since the last call."""
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def chunks(batches: Iterable[pl.DataFrame], columns: Sequence[Column]) -> Iterator[bytes]:
    """Yield a Parquet file piece by piece, as each batch is written."""
    times = [pl.col(column.name).str.to_time("%H:%M:%S%.f") for column in columns if column.type.name == "TIME"]
    schema = pa.schema([_field(column) for column in columns])
    outbox = _Outbox()
    with pq.ParquetWriter(outbox, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_table(batch.with_columns(times).to_arrow().cast(schema))
            yield outbox.take()
    yield outbox.take()


def _field(column: Column) -> pa.Field:
    stored = pa.time64("us") if column.type.name == "TIME" else pl.Series(dtype=dtype(column.type)).to_arrow().type
    return pa.field(column.name, stored, column.nullable, {TYPE_KEY: str(column.type)})
