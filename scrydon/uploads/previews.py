"""The first look at a file: its sample, read under the draft's settings."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from django.db.models import Q

from ingest import scan
from ingest.blocks import SAMPLE_BYTES, Field, Reader
from ingest.drift.differences import fields_of
from ingest.formats.detection import binary_format
from ingest.formats.unpacking import unpack
from ingest.options import Options
from ingest.problems import Refusal
from ingest.schema import Column, Edit, Edits, Saved
from scrydon.tables import loading
from scrydon.tables.loading import Checked
from scrydon.tables.records import digest
from scrydon.uploads import series
from scrydon.uploads.models import Draft
from scrydon.uploads.records import Seen

ENOUGH_BYTES = 2 * SAMPLE_BYTES
HEAD_BYTES = 1024
FIELDS = ("preview_basis", "preview_json", "problems_json", "similar_tables")


def sample(draft: Draft, proven: Iterable[Column] = (), reader: Reader | None = None) -> scan.Preview:
    """With the person's edits. The `proven` columns are read as the whole file has shown that they must be."""
    reader = reader or loading.open_reader(draft.sources, draft.table, draft.load)
    edits = dict(loading.edits_for(draft.table, draft.load.without_labels(), reader))
    edits |= {column.key: edits.get(column.key, Edit()) | Edit(saved=Saved(column.reading)) for column in proven}
    return scan.preview(reader, edits)


def needs_worker(draft: Draft) -> bool:
    """Opening a binary file can take minutes, or crash the library that does it. Of text, only the start is read."""
    with suppress(Refusal):
        return any(binary_format(content, content.head(HEAD_BYTES)) for content in map(unpack, draft.sources))
    return False


def fields(draft: Draft, options: Options) -> Iterable[Field]:
    """The file's under these options, as far as a request can know them."""
    if not needs_worker(draft):
        return loading.open_reader(draft.sources, draft.table, replace(draft.load, options=options)).sample.columns
    known = draft.preview and draft.preview.load.options == options
    return fields_of(draft.preview.checked.findings) if draft.preview and known else ()


def is_due(draft: Draft) -> bool:
    """The settings, the table or the bytes at hand are not those of the stored preview."""
    first = draft.files[0]
    if first.received < min(first.size, ENOUGH_BYTES) or (not draft.arrived and not first.received):
        return False
    return _basis(draft) != draft.preview_basis


def refresh(draft: Draft, unchanged: Q) -> None:
    """Reads the sample, and stores it if the draft is still `unchanged`."""
    draft.preview_basis = _basis(draft)
    try:
        draft.preview, draft.problems = _unedited(draft), ()
    except Refusal as refusal:
        # A zip cannot be read from its beginning alone, which is no fault of the file.
        draft.problems = refusal.problems if draft.arrived or draft.preview else ()
    if draft.preview and not draft.table:
        headers = [column.header for column in draft.preview.checked.findings.schema.columns]
        draft.similar_tables = [str(table.pk) for table in series.offered(draft, headers)]
    Draft.objects.filter(unchanged, pk=draft.pk).update(**{name: getattr(draft, name) for name in FIELDS})


def _basis(draft: Draft) -> str:
    return digest(draft.load.options, draft.table and draft.table.published_id, draft.arrived)


def _unedited(draft: Draft) -> Seen:
    load = replace(draft.load, edits={})
    reader = loading.open_reader(draft.sources, draft.table, load)
    edits: Edits
    try:
        edits = loading.edits_for(draft.table, load, reader)
    except Refusal:
        edits = {}  # The check will say why the file does not fit. Mending that takes the file's columns on the page.
    preview = scan.preview(reader, edits)
    return Seen(load, Checked(findings=preview.findings, suggestions=loading.suggest(preview, draft.table)))
