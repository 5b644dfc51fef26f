"""Finding the rows whose primary key is repeated, or already in the table."""

from functools import partial

import polars as pl

from ingest import disk
from ingest.column_types import parse
from ingest.findings import Findings
from ingest.problems import Problem
from ingest.scan.check import Clashes
from ingest.storage import StoragePath
from ingest.types import Reading

_REPEATED = Problem(
    "repeated-key", "An earlier row has the same key.", "Correct one of the rows, or choose another key."
)
_TAKEN = Problem("key-exists", "The table already has a row with this key.", "Remove the row, or load as an upsert.")
_INDEX, _POSITION = "#part", "#position"


def clashes(folder: StoragePath, findings: Findings, taken: pl.LazyFrame | None) -> dict[int, Clashes]:
    """By block. Only hashes are held for all rows; the keys themselves are compared where hashes meet."""
    if any(findings.schema.problems()):
        return {}
    names = list(findings.schema.primary_key)
    key_hash = pl.struct(names).hash()
    frames = {
        index: disk.scan_parquet([folder / part.file]).select(names).with_row_index(_POSITION)
        for index, part in enumerate(findings.parts)
        if part.rows
    }
    if not frames:
        return {}
    keys = pl.concat([frame.with_columns(pl.lit(index).alias(_INDEX)) for index, frame in frames.items()])
    hashes = keys.select(key_hash).collect().to_series().sort()
    repeated = hashes.filter(hashes == hashes.shift(1))
    existing = pl.DataFrame(schema=keys.select(names).collect_schema())
    if taken is not None:
        existing = (
            _as_in(findings, taken.select(names), existing.schema).filter(key_hash.is_in(hashes.implode())).collect()
        )
    suspects = pl.concat([repeated, existing.select(key_hash).to_series()])
    if suspects.is_empty():
        return {}
    rows = keys.filter(key_hash.is_in(suspects.implode())).collect().sort(_INDEX, _POSITION)
    new = rows.join(existing, on=names, how="anti", maintain_order="left")
    faulty = {
        _TAKEN: rows.join(existing, on=names, how="semi"),
        _REPEATED: new.filter(~pl.struct(names).is_first_distinct()),
    }
    found: dict[int, dict[Problem, pl.Series]] = {}
    for problem, frame in faulty.items():
        for (index,), group in frame.group_by(_INDEX):
            found.setdefault(index, {})[problem] = group[_POSITION]
    return dict(found)


def _as_in(findings: Findings, taken: pl.LazyFrame, wanted: pl.Schema) -> pl.LazyFrame:
    """The table's keys in the types that this load widens them to."""
    stored = taken.collect_schema()
    for column in findings.schema.included:
        if column.primary_key and stored[column.name] != wanted[column.name]:
            convert = partial(_converted, reading=Reading(column.type))
            taken = taken.with_columns(
                pl.col(column.name).map_batches(convert, wanted[column.name], is_elementwise=True)
            )
    return taken


def _converted(values: pl.Series, reading: Reading) -> pl.Series:
    return parse(values, reading).values
