"""Reads Parquet a batch at a time, however large its row groups are."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ingest import limits
from ingest.blocks import BLOCK_BYTES, SAMPLE_BYTES, Reader
from ingest.formats.arrow import ArrowBatch, open_batches, rows_per_block
from ingest.formats.arrow.cell_text import INTERVAL, moments, ticks_of
from ingest.formats.arrow.json_text import offsets_of, unwrapped
from ingest.formats.arrow.periods import periods_spelled
from ingest.formats.content import Content
from ingest.options import DEFAULT_SAMPLE_ROWS, Options
from ingest.problems import Problem, Refusal

_PROBE_ROWS = 100
_SPARK = b"org.apache.spark."


def open_reader(content: Content, options: Options) -> Reader:
    """Return the reader of a Parquet file."""
    with content.seekable() as stream, _refuse_if_damaged(stream):
        metadata = pq.read_metadata(stream)
        schema = metadata.schema.to_arrow_schema()
        limits.COLUMNS.enforce(len(schema))
        row_bytes = _row_bytes(stream, metadata)
        rows = min(options.sample_rows or DEFAULT_SAMPLE_ROWS, int(SAMPLE_BYTES / row_bytes) + 1)
        sample = next(_read(stream, metadata, rows), None) or [pa.nulls(0, kind) for kind in schema.types]
        batches = partial(_batches, content, rows_per_block(row_bytes))
        return open_batches(schema, sample, batches, options.with_defaults(format="parquet"))


def _row_bytes(stream: IO[bytes], metadata: pq.FileMetaData) -> float:
    """Estimate a row's size in memory.

    The footer covers the whole file, but only the first rows show how far its dictionaries unfold.
    """
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    stated = sum(group.total_byte_size for group in groups) / max(metadata.num_rows, 1)
    seen = sum(unwrapped(array).nbytes / len(array) for array in next(_read(stream, metadata, _PROBE_ROWS), []))
    return float(max(stated, seen, metadata.num_columns * 8, 1))


def _batches(content: Content, rows: int) -> Iterator[ArrowBatch]:
    """Yield every row of the file, in batches of `rows`."""
    with content.seekable() as stream, _refuse_if_damaged(stream):
        metadata, done = pq.read_metadata(stream), 0
        for arrays in _read(stream, metadata, rows):
            done += len(arrays[0])
            yield ArrowBatch(partial(list, arrays), done / max(metadata.num_rows, done))


def _read(stream: IO[bytes], metadata: pq.FileMetaData, rows: int) -> Iterator[list[pa.Array]]:
    """Yield an array for each column, `rows` rows at a time."""
    from_spark = any(key.startswith(_SPARK) for key in metadata.metadata or {})

    def batches(int96_unit: str) -> Iterator[list[pa.Array]]:
        file = pq.ParquetFile(
            stream,
            metadata=metadata,
            pre_buffer=False,  # With these two, a row group is read by the page, not whole.
            buffer_size=min(BLOCK_BYTES // max(metadata.num_columns, 1), 1024 * 1024),
            coerce_int96_timestamp_unit=int96_unit,
            page_checksum_verification=True,
        )
        for batch in filter(len, file.iter_batches(rows, use_threads=False)):
            leaves = iter(metadata.schema)
            arrays = [_relabelled(array, leaves, from_spark) for array in batch.columns]
            yield list(map(periods_spelled, batch.schema, arrays))

    if all(leaf.physical_type != "INT96" for leaf in metadata.schema):
        return batches("us")
    return (list(map(_int96, *both)) for both in zip(batches("us"), batches("ns"), strict=True))


def _int96(coarse: pa.Array, fine: pa.Array) -> pa.Array:
    """Combine two readings of old INT96 timestamps into exact ones.

    In microseconds they lose digits, and in nanoseconds they wrap round after the year 2262.
    """
    if coarse.type == fine.type:
        return coarse
    coarse, fine = unwrapped(coarse), unwrapped(fine)
    kind, nulls = coarse.type, coarse.is_null()
    if pa.types.is_struct(kind):
        return pa.StructArray.from_arrays(list(map(_int96, coarse.flatten(), fine.flatten())), kind.names, mask=nulls)
    if pa.types.is_map(kind):
        return pa.MapArray.from_arrays(coarse.offsets, *_int96(coarse.values, fine.values).flatten(), mask=nulls)
    if pa.types.is_nested(kind):
        offsets = offsets_of(pl.Series(coarse.value_lengths()))
        return pa.LargeListArray.from_arrays(offsets, _int96(coarse.flatten(), fine.flatten()), mask=nulls)
    microseconds = ticks_of(coarse)
    rest = ticks_of(fine) - microseconds * 1000  # Both sides wrap alike.
    if not (rest != 0).any():
        return coarse
    texts = moments(microseconds // 10**6, microseconds % 10**6 * 1000 + rest)
    return (texts + ("Z" if kind.tz else "")).to_arrow()


def _relabelled(array: pa.Array, leaves: Iterator[pq.ColumnSchema], from_spark: bool) -> pa.Array:
    """Return the array with the enum and interval types that its Parquet columns declare."""
    kind = _labelled(array.type, leaves, from_spark)
    return array if kind == array.type else array.view(kind)


def _labelled(kind: pa.DataType, leaves: Iterator[pq.ColumnSchema], from_spark: bool) -> pa.DataType:
    """Return the type with its enums and intervals marked, since pyarrow gives them as plain bytes.

    Spark's INT96 timestamps are marked too: they are instants in UTC, whereas other writers' have no zone.
    """
    members = [kind.field(index) for index in range(kind.num_fields)]
    if isinstance(kind, pa.BaseExtensionType):
        _labelled(kind.storage_type, leaves, from_spark)
    elif members:
        labelled = [member.with_type(_labelled(member.type, leaves, from_spark)) for member in members]
        if labelled != members and pa.types.is_map(kind):
            return pa.map_(*labelled[0].type)
        if labelled != members:
            return pa.struct(labelled) if pa.types.is_struct(kind) else pa.list_(*labelled)
    else:
        leaf = next(leaves)
        if from_spark and leaf.physical_type == "INT96" and pa.types.is_timestamp(kind):
            return pa.timestamp(kind.unit, "UTC")
        return {"ENUM": pa.string(), "INTERVAL": INTERVAL}.get(leaf.converted_type, kind)
    return kind


@contextmanager
def _refuse_if_damaged(stream: IO[bytes]) -> Iterator[None]:
    """Turn pyarrow's errors into a Refusal that says what is wrong with the file."""
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        stream.seek(0)
        start = stream.read(4)
        if start == b"PARE" or "crypt" in str(error).lower():
            problem = Problem("encrypted-parquet", "The Parquet file is encrypted.", "Export it without encryption.")
        elif "deeply nested" in str(error):
            message = "The Parquet file's values are nested past the limit of what can be read."
            problem = Problem("past-a-limit", message, "Export it with fewer levels.")
        elif start != b"PAR1":
            problem = Problem("not-parquet", "This is not a Parquet file.", "Choose another format.", setting="format")
        else:
            message = "The Parquet file is cut off or damaged."
            problem = Problem("damaged-parquet", message, "Download or export it again.")
        raise Refusal(problem) from error
