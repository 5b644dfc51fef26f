"""The long step of a load: every row is checked, and all that later steps need of the file is noted."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl
from django.conf import settings

from ingest import blocks, scan, sensitivity
from ingest.blocks import Field, Reader
from ingest.findings import Findings
from ingest.hashing import hashing
from ingest.sensitivity import Suggestion
from ingest.source import Source
from ingest.storage import StoragePath
from scrydon.accounts.models import User
from scrydon.governance import Sight
from scrydon.tables.effects import Scene
from scrydon.tables.loading.load import LABELS, Load
from scrydon.tables.loading.masked_values import holding_masks
from scrydon.tables.loading.suggested import filled_columns
from scrydon.tables.loading.target import edits_for, open_reader, target_of
from scrydon.tables.models import Table
from scrydon.tables.records import digest

BLOCKS_WORTH_A_CLUSTER = 8


@dataclass(frozen=True, kw_only=True)
class Checked:
    findings: Findings
    suggestions: dict[str, Suggestion] = field(default_factory=dict)
    sha256: str = ""
    basis: str = ""
    """Of all that the rows were checked against."""
    keys_version: int | None = None
    """The version of the table whose keys are known not to be in the file."""
    masked: tuple[str, ...] = ()
    """The keys of the columns that hold their own mask's output."""


def check(
    *,
    actor: User | None,
    sources: Sequence[Source],
    table: Table | None,
    load: Load,
    folder: StoragePath,
    explain: bool = False,
    progress: Callable[[float], None] | None = None,
    reader: Reader | None = None,
    sha256: Future[str] | None = None,
) -> Checked:
    """`reader` and `sha256` save opening and hashing the file, if the caller has already begun to."""
    load = load.without_labels()
    reader = reader or open_reader(sources, table, load)
    taken_keys = _taken_keys(actor, table, load, reader) if table else None
    lookout = sensitivity.Lookout()
    with nullcontext(sha256) if sha256 else hashing(sources, load.sha256) as hashed, _cluster_for(sources) as executor:
        how: dict[str, Any] = {"explain": explain, "progress": progress, "taken_keys": taken_keys, "executor": executor}
        if table:
            findings = target_of(table, load, list(reader.sample.columns)).scan(reader, folder, lookout=lookout, **how)
        else:
            findings = scan.scan(reader, edits_for(None, load, reader), folder, lookout=lookout, **how)
        return Checked(
            findings=findings,
            suggestions=lookout.suggestions(findings, filled_columns(table)),
            basis=basis(table, load),
            keys_version=table.current.number if table and taken_keys is not None else None,
            masked=holding_masks(table, findings, folder) if table else (),
            sha256=hashed.result(),
        )


def _cluster_for(sources: Sequence[Source]) -> AbstractContextManager[Executor | None]:
    sizes = (source.path.stat().st_size for source in sources)
    if not settings.DASK_SCHEDULER or sum(sizes) < BLOCKS_WORTH_A_CLUSTER * blocks.BLOCK_BYTES:
        return nullcontext()
    from ingest.scan import cluster

    return cluster.connected(settings.DASK_SCHEDULER)


def basis(table: Table | None, load: Load) -> str:
    chosen = (load.options, load.without_labels().edits, table is not None and load.mode == "append")
    if table is None:
        return digest(chosen)
    columns = [
        replace(each, classification="", masks={}, description="", declared=each.declared.difference(LABELS))
        for each in table.schema.columns
    ]
    policies = (table.new_columns or table.team.new_columns, table.type_drift or table.team.type_drift)
    return digest(chosen, table.id, columns, policies, table.current.snapshot.never_filled)


def suggest(preview: scan.Preview, table: Table | None) -> dict[str, Suggestion]:
    """Suggest levels from a preview. As in the check, no column that the table has filled goes by its header alone."""
    pairs, filled = list(zip(preview.findings.schema.included, preview.rows, strict=True)), filled_columns(table)
    new = {Field(column.key, column.header): values for column, values in pairs if column.name not in filled}
    old = {Field(column.key, column.header): values for column, values in pairs if column.name in filled}
    return sensitivity.suggest(new) | sensitivity.suggest(old, header_alone=False)


def _taken_keys(actor: User | None, table: Table, load: Load, reader: Reader) -> pl.LazyFrame | None:
    """Where there are none to give, the commit compares the keys instead."""
    key = {edit.name for edit in edits_for(table, load, reader).values() if edit.primary_key}
    if load.mode != "append" or not table.rows or key != set(table.schema.primary_key):
        return None
    sight = Sight.of(actor, table.team)
    masked = any(column.primary_key and not sight.in_clear(column, table.level) for column in table.schema.included)
    if masked and Scene(actor, table.team, table).needs_review(risky=True):
        return None  # Bad rows would tell the uploader, before any review, which of their guesses are in the table.
    return table.stored.keys()
