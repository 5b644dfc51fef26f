"""A table as the engine sees it when a file is going into it: its schema, its recipes and the files that it gave out.

By its values alone, an export cannot prove that its 1.234 is not one of the table's 1,234. Its checksum can.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from django.db import IntegrityError

from ingest.hashing import sha256_of
from ingest.input_file import InputFile
from ingest.recipe import KnownExport, TargetTable
from ingest.schema import Column, DriftPolicy, Schema
from scrydon.governance.levels import has_uneven_masks
from scrydon.tables.models import Table
from scrydon.tables.records import digest


def target_of(table: Table | None) -> TargetTable | None:
    """Return what the engine needs to know of the table that a file is going into, or None for a new table."""
    if table is None:
        return None
    return TargetTable(
        schema=table.schema,
        recipes=table.recipes,
        policy=table.drift_policy,
        never_filled=table.current.snapshot.never_filled,
        has_uneven_masks=has_uneven_masks(table.schema.included, table.level),
        find_export=partial(_find_export, table),
        has_exported=lambda format: table.exports.filter(format=format, raw=False).exists(),
    )


def target_of_sent_file(table: Table | None, blank_table: Schema) -> TargetTable:
    """Return what the engine may know of the table when it reads a file from outside the team.

    Until the file is submitted there is no table, only the blank one. Afterwards no other source's recipe applies
    either, so that the file is loaded as its sender saw it.
    """
    if target := target_of(table):
        return replace(target, recipes=(), find_export=lambda _: None, has_exported=lambda _: False)
    return TargetTable(schema=blank_table, policy=DriftPolicy(new_columns="drop"))


def noting_export(
    chunks: Iterator[bytes], table: Table, columns: Sequence[Column], format: str, *, raw: bool
) -> Iterator[bytes]:
    """Pass on the chunks of an export, and note its checksum once it is complete."""
    sha256, size = hashlib.sha256(), 0
    for chunk in chunks:
        sha256.update(chunk)
        size += len(chunk)
        yield chunk
    described = {"format": format, "raw": raw, "columns": [(column.name, str(column.type)) for column in columns]}
    with suppress(IntegrityError):  # The table was purged meanwhile.
        table.exports.update_or_create(size=size, checksum=digest(sha256.hexdigest()), defaults=described)


def _find_export(table: Table, source: InputFile) -> KnownExport | None:
    size = source.path.stat().st_size
    alike = table.exports.filter(size=size)
    if not (size and alike.exists() and (export := alike.filter(checksum=digest(sha256_of([source]))).first())):
        return None
    uses = Counter(column.header.casefold() for column in table.schema.columns)
    headers = {c.name: c.header for c in table.schema.included if c.header and uses[c.header.casefold()] == 1}
    return KnownExport(
        export.format, export.raw, tuple((headers.get(name, name), kind) for name, kind in export.columns)
    )
