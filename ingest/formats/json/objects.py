"""Turns JSON objects into a column for each key, and plain values into one column."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

import msgspec
import numpy as np
import polars as pl

from ingest import limits
from ingest.blocks import Cells, Reject, fields_for
from ingest.formats.json import uniform, values
from ingest.formats.json.batches import RecordBatch
from ingest.problems import Problem

_OBJECTS = msgspec.json.Decoder(list[dict[str, msgspec.Raw]])
_OBJECT = msgspec.json.Decoder(dict[str, msgspec.Raw])
_NO_NAME_FOR_MSGSPEC = re.compile(r'["\\\x00-\x1f]')

Columns = dict[str, values.JsonColumn]


def cells_of_objects(batch: RecordBatch, likely_keys: tuple[str, ...] = ()) -> Cells:
    """Return the cells of a batch of objects, by the fastest way that fits them."""
    known = uniform.by_same_keys(batch.pieces, batch.span - len(batch.broken), likely_keys)
    known = known or by_known_keys(batch.pieces, likely_keys)
    columns, faults = (known, {}) if known else by_any_keys(batch.array)
    batch.require_room(len(columns))
    rows, rejects = batch.without(faults)
    return _cells({key: column.filled(len(rows)) for key, column in columns.items()}, rows, rejects)


def cells_of_scalars(batch: RecordBatch) -> Cells:
    """Return a batch of plain values as one column, named `value`."""
    elements = values.elements_of(values.on_one_line(batch.array))
    (column,) = values.as_columns([values.as_series(values.as_lines(elements))], batch.pieces)
    return _cells({"value": column}, *batch.without({}))


def _cells(columns: Columns, rows: pl.Series, rejects: tuple[Reject, ...]) -> Cells:
    """Return the columns as the cells of a block."""
    fields = dict(zip(fields_for(columns), columns.values(), strict=True))
    return Cells(
        columns={field: column.text for field, column in fields.items()},
        height=len(rows),
        span=len(rows) + len(rejects),
        rows=rows if rejects else None,
        rejects=rejects,
        numbers=frozenset(field.key for field, column in fields.items() if column.has_numbers),
    )


def by_known_keys(arrays: Sequence[bytes], keys: tuple[str, ...]) -> Columns | None:
    """Return the columns of arrays of objects quickly, or None if any object has another key or has one twice."""
    if not keys or _NO_NAME_FOR_MSGSPEC.search("".join(keys)):
        return None
    decoded = map(_decoder(keys).decode, map(values.on_one_line, arrays))
    try:
        lines = [values.as_lines(list(chain.from_iterable(map(msgspec.structs.astuple, each)))) for each in decoded]
    except msgspec.ValidationError:
        return None
    cells = values.as_series(*lines)
    if _has_lost_keys(arrays, lines, int((cells != "").sum())):
        return None
    columns = values.as_columns([cells.gather_every(len(keys), place) for place in range(len(keys))], arrays)
    return dict(zip(keys, columns, strict=True))


def by_any_keys(array: bytes) -> tuple[Columns, dict[int, Problem]]:
    """Return the columns of the sound objects in an array, and the fault of each other element by its place."""
    array = values.on_one_line(array)
    try:
        records = _OBJECTS.decode(array)
    except msgspec.ValidationError:
        pass
    else:
        lines = _lines(records)
        if not _has_lost_keys([array], [lines], sum(map(len, records))):
            return _columns(records, lines), {}
    elements = values.elements_of(array)
    return one_by_one([bytes(element) for element in elements])


def one_by_one(texts: Sequence[bytes]) -> tuple[Columns, dict[int, Problem]]:
    """Parse each text by itself, and return the columns of the sound objects and the fault of each other text."""
    found = [_record(values.on_one_line(text)) for text in texts]
    records = [record for record in found if isinstance(record, dict)]
    faults = {place: fault for place, fault in enumerate(found) if isinstance(fault, Problem)}
    return _columns(records, _lines(records)), faults


def _record(text: bytes) -> dict[str, msgspec.Raw] | Problem:
    """Return an object's values by key, or the problem if it is no object or has a key twice."""
    try:
        record = _OBJECT.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return Problem("not-an-object", "The record is not an object, as the others are.", "Correct or remove it.")
    if text.count(b'"') != 2 * len(record) + b"".join(record.values()).count(b'"'):
        pairs = json.loads(text, object_pairs_hook=list, parse_int=str)
        if len(pairs) > len(record):
            return Problem("repeated-field", "The record has the same key twice.", "Keep one of the two values.")
    return record


def _has_lost_keys(arrays: Sequence[bytes], lines: Sequence[bytes], count: int) -> bool:
    """Tell whether an object had a key twice. msgspec keeps only the last, so the first one's quotes are left over."""
    return sum(map(_quotes, arrays)) != 2 * count + sum(map(_quotes, lines))


def _quotes(data: bytes) -> int:
    """Return the number of double quotes."""
    return values.occurrences(data, b'"')


def _lines(records: list[dict[str, msgspec.Raw]]) -> bytes:
    """Return all the values of the records, one on each line."""
    return values.as_lines(list(chain.from_iterable(map(dict.values, records))))


def _columns(records: list[dict[str, msgspec.Raw]], lines: bytes) -> Columns:
    """Return a column for each key, which holds only the cells of the records that have it."""
    keys = list(chain.from_iterable(records))
    limits.COLUMNS.enforce(len(set(keys)))
    rows = np.repeat(np.arange(len(records)), list(map(len, records)))
    cells = pl.DataFrame({"key": pl.Series(keys, dtype=pl.String), "row": rows, "value": values.as_series(lines)})
    parts = cells.partition_by("key", maintain_order=True)
    columns = zip(parts, values.as_columns([part["value"] for part in parts], [lines]), strict=True)
    return {part["key"][0]: replace(column, places=part["row"]) for part, column in columns}


@lru_cache(maxsize=16)
def _decoder(keys: tuple[str, ...]) -> msgspec.json.Decoder[Any]:
    """Return a decoder for arrays of objects that have no other keys than these."""
    names = {f"key{place}": key for place, key in enumerate(keys)}
    fields = [(name, msgspec.Raw, values.MISSING) for name in names]
    record = msgspec.defstruct("Record", fields, rename=names, forbid_unknown_fields=True, gc=False)
    return msgspec.json.Decoder(list[record])  # type: ignore[valid-type]
