"""Turns JSON objects into a column for each key, and plain values into one column."""

from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from ingest import limits
from ingest.blocks import Cells, Reject, fields_for
from ingest.formats.json import values
from ingest.formats.json.batches import RecordBatch
from ingest.formats.json.punctuation import Punctuation
from ingest.formats.json.spans import Integers
from ingest.problems import Problem

_NOT_AN_OBJECT = Problem("not-an-object", "The record is not an object, as the others are.", "Correct or remove it.")
_REPEATED_KEY = Problem("repeated-field", "The record has the same key twice.", "Keep one of the two values.")

Columns = dict[str, values.JsonColumn]


def cells_of_objects(batch: RecordBatch) -> Cells:
    """Return the cells of a batch of objects."""
    columns, faults = columns_of(batch.array)
    batch.require_room(len(columns))
    rows, rejects = batch.without(faults)
    return _cells({key: column.filled(len(rows)) for key, column in columns.items()}, rows, rejects)


def cells_of_scalars(batch: RecordBatch) -> Cells:
    """Return a batch of plain values as one column, named `value`."""
    return _cells({"value": values.column_of(batch.array)}, *batch.without({}))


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
        nested=tuple(column.text for column in columns.values() if column.is_nested),
    )


def columns_of(array: bytes) -> tuple[Columns, dict[int, Problem]]:
    """Return the columns of the sound objects in an array of strict JSON, and each other element's fault by its place.

    A column holds only the cells of the objects that have its key.
    """
    punctuation = Punctuation.of(array, depth=2)
    colons = np.flatnonzero(punctuation.marks == ord(":"))
    counts = punctuation.count_by_element(colons)
    if overlong := _overlong_objects(punctuation, colons, counts):
        del punctuation, colons
        rest, found = columns_of(values.array_without(array, overlong))
        others = np.delete(np.arange(len(counts)), list(overlong)).tolist()
        return rest, overlong | {others[place]: fault for place, fault in found.items()}
    keys, order, bounds, rows = _same_keys(punctuation, colons, counts) or _any_keys(punctuation, colons, counts)
    faults = dict.fromkeys(punctuation.elements_without("{"), _NOT_AN_OBJECT)
    if rows is not None:
        is_repeated = rows[1:] == rows[:-1]
        is_repeated[np.array(bounds[1:-1], int) - 1] = False
        faults |= dict.fromkeys(rows[1:][is_repeated].tolist(), _REPEATED_KEY)
    if faults:
        return columns_of(values.array_without(array, faults))[0], faults
    limits.COLUMNS.enforce(len(keys))
    columns = values.as_columns(punctuation, colons, order, bounds)
    if rows is not None:
        places = pl.Series(rows)
        columns = [
            replace(each, places=places.slice(start, len(each.text)))
            for each, start in zip(columns, bounds, strict=False)
        ]
    return dict(zip(keys, columns, strict=True)), {}


def _overlong_objects(punctuation: Punctuation, colons: Integers, counts: Integers) -> dict[int, Problem]:
    """Return by its place the fault of each object that has more members than a table may have columns.

    Its first members show whether it repeats a key or is too wide. To sort millions of them would fill the memory.
    """
    most, faults = limits.COLUMNS.value, {}
    for place in np.flatnonzero(counts > most).tolist():
        first = np.searchsorted(colons, punctuation.dividers[place])
        keys = _decoded(punctuation.text_after(colons[first : first + most + 1] - 1).cast(pl.String))
        limits.COLUMNS.enforce(len(set(keys)))
        faults[place] = _REPEATED_KEY
    return faults


class _MembersByKey(NamedTuple):
    """The members of many objects, sorted by key and then by object."""

    keys: list[str]
    """In the order first seen."""
    order: Integers
    bounds: list[int]
    """Where in `order` the members with each key start, and where the last ones end."""
    rows: Integers | None
    """The object that each member belongs to, or None if every object has every key once."""


def _same_keys(punctuation: Punctuation, colons: Integers, counts: Integers) -> _MembersByKey | None:
    """Sort the members without looking up their keys, if every object spells its keys as the first does."""
    if not len(colons) or (counts != (width := int(counts[0]))).any():
        return None
    keys = _decoded(punctuation.text_after(colons[:width] - 1).cast(pl.String))
    if len(set(keys)) < width or not punctuation.repeats_after((colons - 1).reshape(-1, width)):
        return None
    order = np.arange(len(colons), dtype=np.uint32).reshape(-1, width).T
    return _MembersByKey(keys, order.ravel(), list(range(0, len(colons) + 1, len(counts))), None)


def _any_keys(punctuation: Punctuation, colons: Integers, counts: Integers) -> _MembersByKey:
    """Sort the members by looking up each key. One key can be spelled with escapes or without."""
    written = punctuation.text_after(colons - 1).cast(pl.String)
    spellings = written.unique(maintain_order=True)
    numbers: dict[str, int] = {}
    of_spelling = [numbers.setdefault(key, len(numbers)) for key in _decoded(spellings)]
    found = np.array(of_spelling, np.min_scalar_type(len(numbers))).take(written.cast(pl.Enum(spellings)).to_physical())
    order = np.argsort(found, kind="stable").astype(np.uint32)
    rows = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)[order]
    return _MembersByKey(list(numbers), order, [0, *np.bincount(found).cumsum().tolist()], rows)


def _decoded(keys: pl.Series) -> list[str]:
    """Return the keys without their quotes, escapes and the white space around them."""
    return msgspec.json.decode(f"[{','.join(keys.to_list())}]", type=list[str])
