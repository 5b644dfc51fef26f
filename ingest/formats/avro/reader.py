"""Opens an Avro file: reads a sample now, and gives its blocks on demand."""

from collections.abc import Iterator
from functools import partial

import pyarrow as pa

from ingest.blocks import BLOCK_BYTES, SAMPLE_BYTES, Reader
from ingest.formats.arrow import ArrowBatch, open_batches
from ingest.formats.avro.container import Container, EncodedRows, refuse_if_damaged
from ingest.formats.avro.decoding import arrays_of
from ingest.formats.avro.schema import AvroSchema
from ingest.formats.content import Content
from ingest.options import Options

_BLOCK_CELLS = 1_000_000


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of an Avro file."""
    with content.open() as stream, refuse_if_damaged():
        container = Container(stream, partial=content.partial)
        schema = AvroSchema.parse(container.schema)
        first = next(container.row_groups(SAMPLE_BYTES, _block_rows(schema)), EncodedRows(0, b""))
    columns = pa.schema(pa.field(name, pa.binary(), schema.allows_null(kind)) for name, kind in schema.columns)
    batches = partial(_batches, content, schema)
    return open_batches(columns, arrays_of(schema, first), batches, options.with_defaults(format="avro"))


def _batches(content: Content, schema: AvroSchema) -> Iterator[ArrowBatch]:
    """Yield every row of the file, in batches that are decoded when they are read."""
    with content.open() as stream, refuse_if_damaged():
        for rows in Container(stream).row_groups(BLOCK_BYTES // 2, _block_rows(schema)):
            yield ArrowBatch(partial(arrays_of, schema, rows), stream.progress)


def _block_rows(schema: AvroSchema) -> int:
    """Return how many rows of this schema make a block."""
    return _BLOCK_CELLS // max(len(schema.columns), 1)
