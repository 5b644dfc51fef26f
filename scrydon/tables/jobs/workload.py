"""How many bytes a change may have to read or copy. That decides whether it is a job, and which worker takes it."""

from django.conf import settings

from ingest import disk, rules, store
from ingest.part_sizes import is_oversized
from scrydon.tables.correcting import Correction
from scrydon.tables.loading.checking import LABELS
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Table
from scrydon.tables.schemas import SchemaEdit
from scrydon.tables.undoing import Deletion, Restore

_BYTES_FOR_A_PART = 20_000
"""To open a part takes about as long as to read so many bytes of one."""


def of_table(table: Table) -> int:
    """Return the work of reading all of the table's present rows."""
    return sum(part.size + _BYTES_FOR_A_PART for part in table.current.snapshot.parts)


def of_request(request: object, table: Table | None) -> int:
    """Return the most work that a request can be. That of a new level, label or row filter is none, in any table."""
    stored = of_table(table) if table and _reads_stored_rows(request, table) else 0
    if not isinstance(request, LoadRequest):
        return stored
    findings = request.checked.findings
    is_cut = findings.schema.primary_key and any(is_oversized(part.rows) for part in findings.parts)
    is_only_linked = disk.is_local(settings.STORAGE_ROOT) and not (stored or is_cut)
    return 0 if is_only_linked else stored + sum(part.size for part in findings.parts)


def _reads_stored_rows(request: object, table: Table) -> bool:
    match request:
        case SchemaEdit():
            return any(edit.given().keys() - set(LABELS) for edit in request.edits.values())
        case LoadRequest():
            return not _only_adds_parts(request, table)
        case Correction():
            return request.column in table.schema.primary_key or rules.any_in(table.schema.included)
        case Restore():
            return rules.any_in(table.schema.included)
    return isinstance(request, Deletion)


def _only_adds_parts(request: LoadRequest, table: Table) -> bool:
    """Tell whether a load appends rows that were checked against the table as it is, and leaves its columns alone."""
    checked, stored = request.checked, table.current.snapshot
    return (
        request.load.mode == "append"
        and checked.version_id == table.published_id
        and set(store.columns_of(checked.findings.schema)) <= set(stored.columns)
        and not (checked.row_filters or rules.any_in([*table.schema.included, *checked.findings.schema.included]))
    )
