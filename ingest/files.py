"""Checking and reading files with no catalog and no table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ingest.blocks import Reader
from ingest.documents import Document
from ingest.findings import Findings
from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from ingest.scan import scan
from ingest.sensitivity import Lookout, Suggestion
from ingest.source import Source


@dataclass(frozen=True)
class CheckedFiles:
    reader: Reader
    findings: Findings
    folder: Path
    suggestions: dict[str, Suggestion]


@contextmanager
def checked(
    sources: Sequence[Source],
    options: Options,
    document: Document | None = None,
    *,
    keep_rows: bool,
    progress: Callable[[float], None] | None = None,
) -> Iterator[CheckedFiles]:
    """Check every row. With `keep_rows` the parts are in the folder until the block ends; without, it explains.

    Levels for sensitive columns are suggested only when it explains.
    """
    reader = open_files(sources, options.with_defaults(**document.options.given()) if document else options)
    edits = document.edits(reader.sample.columns) if document else {}
    with TemporaryDirectory(prefix="scrydon-") as name:
        needs_parts = keep_rows or any(edit.primary_key for edit in edits.values())
        folder, lookout = Path(name) if needs_parts else None, None if keep_rows else Lookout()
        findings = scan(reader, edits, folder, explain=not keep_rows, progress=progress, lookout=lookout)
        for source in sources:
            source.refuse_if_changed()
        if document and (problems := [*document.missing(findings.schema), *findings.schema.problems()]):
            raise Refusal(*problems)
        yield CheckedFiles(reader, findings, Path(name), lookout.suggestions(findings) if lookout else {})
