"""The step from one snapshot to the next, in the words of the Delta protocol.

deltalake cannot change the columns, the protocol and some of the files in one commit, and lets a stale overwrite
through, so the actions are spelled here. They carry no statistics but row counts: a minimum is a cell's value.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from ingest.store.snapshot import Snapshot, StoredColumn, StoredPart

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


def between(old: Snapshot, new: Snapshot, milliseconds: int, *, is_data_change: bool) -> Iterator[dict[str, Any]]:
    """Yield the Delta actions that turn the old snapshot into the new one. A compaction is no data change."""
    if new.columns != old.columns:
        if any(column.type.name == "DATETIME" for column in new.columns):
            yield {"protocol": _DATETIME_PROTOCOL}
        elif new.version == 0:
            yield {"protocol": _PLAIN_PROTOCOL}
        yield {"metaData": metadata(new)}
    for part in old.parts_not_in(new):
        yield {"remove": {"path": part.file, "deletionTimestamp": milliseconds, "dataChange": is_data_change}}
    for part in new.parts_not_in(old):
        yield {"add": add(part, milliseconds, is_data_change=is_data_change)}


def add(part: StoredPart, milliseconds: int, *, is_data_change: bool) -> dict[str, Any]:
    """Return the action that adds a part."""
    file = {"path": part.file, "size": part.size, "partitionValues": {}, "modificationTime": milliseconds}
    return file | {"dataChange": is_data_change, "stats": _json({"numRecords": part.rows})}


def metadata(snapshot: Snapshot) -> dict[str, Any]:
    """Return the action that gives a table its id and its columns."""
    return {
        "id": snapshot.table_id,
        "format": {"provider": "parquet", "options": {}},
        "schemaString": _json({"type": "struct", "fields": [_field(column) for column in snapshot.columns]}),
        "partitionColumns": [],
        "configuration": _KEEP_HISTORY,
    }


def _field(column: StoredColumn) -> dict[str, Any]:
    native = str(column.type).lower() if column.type.name == "DECIMAL" else _TYPES.get(column.type.name)
    notes = {} if native else {TYPE_KEY: str(column.type)}
    return {"name": column.name, "type": native or "string", "nullable": column.nullable, "metadata": notes}


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
