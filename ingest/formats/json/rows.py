"""A batch of objects, or of plain values, as cells."""

import polars as pl

from ingest.blocks import Cells, Reject, fields_for
from ingest.formats.json import objects, uniform, values
from ingest.formats.json.batches import Batch


def of_objects(batch: Batch, likely_keys: tuple[str, ...] = ()) -> Cells:
    known = uniform.by_same_keys(batch.pieces, batch.span - len(batch.broken), likely_keys)
    known = known or objects.by_known_keys(batch.pieces, likely_keys)
    columns, faults = (known, {}) if known else objects.by_any_keys(batch.array)
    batch.require_room(len(columns))
    rows, rejects = batch.without(faults)
    return _cells({key: column.filled(len(rows)) for key, column in columns.items()}, rows, rejects)


def of_scalars(batch: Batch) -> Cells:
    elements = values.elements_of(values.on_one_line(batch.array))
    (column,) = values.as_columns([values.as_series(values.as_lines(elements))], batch.pieces)
    return _cells({"value": column}, *batch.without({}))


def _cells(columns: objects.Columns, rows: pl.Series, rejects: tuple[Reject, ...]) -> Cells:
    fields = dict(zip(fields_for(columns), columns.values(), strict=True))
    return Cells(
        columns={field: column.text for field, column in fields.items()},
        height=len(rows),
        span=len(rows) + len(rejects),
        rows=rows if rejects else None,
        rejects=rejects,
        numbers=frozenset(field.key for field, column in fields.items() if column.has_numbers),
    )
