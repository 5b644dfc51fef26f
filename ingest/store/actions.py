"""The step from one snapshot to the next, in the words of the Delta protocol.

deltalake cannot change the columns, the protocol and some of the files in one commit, and lets a stale overwrite
through, so the actions are spelled here. They carry no statistics but row counts: a minimum is a cell's value.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from ingest.store.snapshot import Snapshot, StoredColumn

TYPE_KEY = "scrydon.type"

_TYPES = {
    "BOOLEAN": "boolean",
    "SMALLINT": "short",
    "INT": "integer",
    "BIGINT": "long",
    "FLOAT": "float",
    "DOUBLE": "double",
    "DATE": "date",
    "DATETIME": "timestamp_ntz",
    "TIMESTAMP": "timestamp",
    "STRING": "string",
    "BINARY": "binary",
}
_PLAIN_PROTOCOL = {"minReaderVersion": 1, "minWriterVersion": 2}
_DATETIME_PROTOCOL = {
    "minReaderVersion": 3,
    "minWriterVersion": 7,
    "readerFeatures": ["timestampNtz"],
    "writerFeatures": ["timestampNtz", "appendOnly", "invariants"],
}
_KEEP_HISTORY = {"delta.enableExpiredLogCleanup": "false"}


def between(old: Snapshot, new: Snapshot, milliseconds: int) -> Iterator[dict[str, Any]]:
    """Yield the Delta actions that turn the old snapshot into the new one."""
    if new.columns != old.columns:
        if any(column.type.name == "DATETIME" for column in new.columns):
            yield {"protocol": _DATETIME_PROTOCOL}
        elif new.version == 0:
            yield {"protocol": _PLAIN_PROTOCOL}
        yield {"metaData": _metadata(new)}
    before, after = set(old.parts), set(new.parts)
    for part in old.parts:
        if part not in after:
            yield {"remove": {"path": part.file, "deletionTimestamp": milliseconds, "dataChange": True}}
    for part in new.parts:
        if part not in before:
            file = {"path": part.file, "size": part.size, "partitionValues": {}, "modificationTime": milliseconds}
            yield {"add": file | {"dataChange": True, "stats": _json({"numRecords": part.rows})}}


def _metadata(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "id": snapshot.table_id,
        "format": {"provider": "parquet", "options": {}},
        "schemaString": _json({"type": "struct", "fields": [_field(column) for column in snapshot.columns]}),
        "partitionColumns": [],
        "configuration": _KEEP_HISTORY,
    }


def _field(column: StoredColumn) -> dict[str, Any]:
    native = str(column.type).lower() if column.type.name == "DECIMAL" else _TYPES.get(column.type.name)
    metadata = {} if native else {TYPE_KEY: str(column.type)}
    return {"name": column.name, "type": native or "string", "nullable": column.nullable, "metadata": metadata}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
