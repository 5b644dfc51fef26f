"""Delta's checkpoints, which spare other programs from reading the whole log. Scrydon itself reads its catalog.

A checkpoint holds what the log's entries do, and so no cell. The entries all stay, so any checkpoint can be removed.
"""

import io
import re
import time
from contextlib import suppress
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ingest import disk
from ingest.storage import StoragePath
from ingest.store import actions, log
from ingest.store.table import StoredTable

INTERVAL = 50
"""A checkpoint is due once the log has so many entries after the last one."""
_NAME = re.compile(r"(\d{20})\.checkpoint\.parquet")
_TEXTS, _TEXT_MAP = pa.list_(pa.string()), pa.map_(pa.string(), pa.string())
_ACTIONS = {
    "protocol": {
        "minReaderVersion": pa.int32(),
        "minWriterVersion": pa.int32(),
        "readerFeatures": _TEXTS,
        "writerFeatures": _TEXTS,
    },
    "metaData": {
        "id": pa.string(),
        "format": pa.struct({"provider": pa.string(), "options": _TEXT_MAP}),
        "schemaString": pa.string(),
        "partitionColumns": _TEXTS,
        "configuration": _TEXT_MAP,
    },
    "add": {
        "path": pa.string(),
        "partitionValues": _TEXT_MAP,
        "size": pa.int64(),
        "modificationTime": pa.int64(),
        "dataChange": pa.bool_(),
        "stats": pa.string(),
    },
    "remove": {"path": pa.string(), "deletionTimestamp": pa.int64(), "dataChange": pa.bool_()},
    "txn": {"appId": pa.string(), "version": pa.int64()},
}


def is_due(table: StoredTable) -> bool:
    """Tell whether the table's version is far enough from its last checkpoint."""
    version = table.snapshot.version
    return version >= INTERVAL and version - _last(table.folder) >= INTERVAL


def write(table: StoredTable) -> None:
    """Write a checkpoint of the table's version, and remove all but the one before, which a reader may be opening."""
    folder, snapshot, now = table.folder, table.snapshot, time.time_ns() // 1_000_000
    earlier = [each for each in _versions(folder) if each < snapshot.version]
    rows = [
        {"protocol": _protocol(folder, snapshot.version, max(earlier, default=None))},
        {"metaData": actions.metadata(snapshot)},
        *({"add": actions.add(part, now, is_data_change=False)} for part in snapshot.parts),
    ]
    content = io.BytesIO()
    schema = pa.schema({name: pa.struct(fields) for name, fields in _ACTIONS.items()})
    pq.write_table(pa.Table.from_pylist(rows, schema), content, write_statistics=False)
    with disk.refusing_when_full():
        with suppress(FileExistsError):
            disk.write_once(_path(folder, snapshot.version), content.getvalue())
        _hint(folder).write_bytes(msgspec.json.encode({"version": snapshot.version, "size": len(rows)}))
    for version in earlier[:-1]:
        _path(folder, version).unlink(missing_ok=True)


def _protocol(folder: StoragePath, version: int, checkpoint: int | None) -> Any:
    """Return the protocol of a version. It is the last that was set, which today's columns may no longer need."""
    for each in range(version, -1 if checkpoint is None else checkpoint, -1):
        lines = msgspec.json.Decoder().decode_lines(log.entry(folder, each).read_bytes())
        if protocol := next((line["protocol"] for line in lines if "protocol" in line), None):
            return protocol
    assert checkpoint is not None  # The first entry has a protocol.
    found = pq.ParquetFile(io.BytesIO(_path(folder, checkpoint).read_bytes())).read(columns=["protocol"])
    return found["protocol"].drop_null()[0].as_py()


def _versions(folder: StoragePath) -> list[int]:
    return sorted(int(found[1]) for path in (folder / log.FOLDER).iterdir() if (found := _NAME.fullmatch(path.name)))


def _last(folder: StoragePath) -> int:
    """Return the version of the last checkpoint, or 0. A kill may have left the hint empty, which readers allow for."""
    try:
        return int(msgspec.json.decode(_hint(folder).read_bytes())["version"])
    except (FileNotFoundError, msgspec.DecodeError):
        return 0


def _path(folder: StoragePath, version: int) -> StoragePath:
    return folder / log.FOLDER / f"{version:020}.checkpoint.parquet"


def _hint(folder: StoragePath) -> StoragePath:
    return folder / log.FOLDER / "_last_checkpoint"
