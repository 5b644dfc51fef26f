"""Checking a file against its schema: the sample for a preview, or every row for a load."""

from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import polars as pl

from ingest import parts
from ingest.blocks import Block, Reader, Restart
from ingest.column_types import as_text
from ingest.column_types.leftovers import nulls, only
from ingest.findings import Findings
from ingest.problems import Problem, Refusal
from ingest.scan import keys
from ingest.scan.check import column_cells, frame_of, parse_columns
from ingest.scan.passes import Passes
from ingest.scan.report import report
from ingest.scan.workers import InThisThread, threads
from ingest.schema import Edits
from ingest.sensitivity import Lookout
from ingest.storage import StoragePath

__all__ = ["Preview", "preview", "scan"]


class Preview(NamedTuple):
    findings: Findings
    rows: pl.DataFrame
    """Typed, by physical name. Bad rows are among them, with null for what does not fit."""
    misfits: pl.DataFrame
    """The same shape: the written text where a cell does not fit."""
    row_numbers: pl.Series


def preview(reader: Reader, edits: Edits | None = None) -> Preview:
    passes = _on_sample(reader, edits or {}, explain=True)
    included = {key: task for key, task in passes.plan.items() if task.name}
    cells = column_cells(reader.sample, included)
    rows, misfits = {}, {}
    parsed = parse_columns(cells, included)
    no_misfits = nulls(pl.String(), reader.sample.height)
    for key, task in included.items():
        rows[task.name], failed = parsed[key]
        misfits[task.name] = no_misfits if failed is None else only(as_text(cells[key]), failed)
    findings = report(reader, passes, complete=False)
    return Preview(findings, frame_of(rows), frame_of(misfits), reader.sample.row_numbers())


def scan(
    reader: Reader,
    edits: Edits | None = None,
    folder: StoragePath | None = None,
    *,
    explain: bool = False,
    taken_keys: pl.LazyFrame | None = None,
    progress: Callable[[float], None] | None = None,
    executor: Executor | None = None,
    lookout: Lookout | None = None,
) -> Findings:
    """Check every row, and write the typed parts and the bad rows into `folder`.

    Keys are checked on the parts, so only where there is a folder. To cancel, raise from `progress`.
    A `lookout` is shown the sample and every block, to notice sensitive values.
    """
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    with threads() as local:
        while True:
            try:
                passes = _on_sample(reader, edits or {}, explain)
                if lookout:
                    lookout.begin(reader.sample)
                    passes.lookout = lookout
                passes.run(reader.blocks, executor or local, folder, progress)
                break
            except Restart as restart:
                reader = restart.reader
        findings = report(reader, passes, complete=True)
        if findings.rows and not findings.schema.columns:
            raise Refusal(Problem("no-fields", "The file's records have no fields.", "Check that the export had data."))
        if folder and findings.schema.primary_key and (clashes := keys.clashes(folder, findings, taken_keys)):
            passes.set_aside(clashes)
            passes.resume(reader.blocks, executor or local, folder, progress)
            findings = report(reader, passes, complete=True)
    if folder:
        parts.remove_others(folder, findings)
    return findings


def _on_sample(reader: Reader, edits: Edits, explain: bool) -> Passes:
    passes = Passes(reader.options, edits, explain)
    passes.run(lambda: iter([Block(lambda: reader.sample, 1.0)]), InThisThread(), None, None)
    passes.note_preview()
    return passes
