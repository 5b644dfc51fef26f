"""The cells that a table's applied changes keep: bad rows, sample values, and what people typed over."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import msgspec
import polars as pl

from ingest import erasing, parts
from ingest.findings import Findings
from ingest.fixes import RowId
from ingest.store import Snapshot, StoredPart
from scrydon.retention.expired_rows import dates_in_text
from scrydon.tables import deciding, snapshots
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Change, ChangeKind, Receipt, Table, Version
from scrydon.tables.records import plain

_HOLDING_CELLS = (ChangeKind.CREATE, ChangeKind.LOAD, ChangeKind.DELETE, ChangeKind.CORRECT)


@dataclass(frozen=True)
class ExpiredCells:
    """A change that may quote an expired row, and those of its bad rows that go."""

    change: Change
    bad_rows: frozenset[RowId] = frozenset()
    keeps_bad_rows: bool = False
    """Some of its bad rows are younger, and can still be mended."""

    def next_fields(self) -> dict[str, object]:
        """Return the change's fields without those cells. The bad rows that stay are written to new files."""
        change, request = self.change, deciding.request_of(self.change)
        if not isinstance(request, LoadRequest) or (request.checked.findings.bad_rows and not self.keeps_bad_rows):
            return {"request": {}}
        findings = erasing.without_bad_rows(change.folder, request.checked.findings, self.bad_rows)
        names = tuple(name for part in findings.parts for name in (part.bad_file, part.problems_file) if name)
        outcome = replace(change.outcome, bad_files=names)
        records = {"request": _quoting_nothing(request, findings), "stored_outcome": outcome}
        return {name: change.shortened(plain(record)) for name, record in records.items()}


def expired_cells(
    versions: Sequence[Version], name: str, cutoff: date, losing: Collection[StoredPart]
) -> Iterator[ExpiredCells]:
    """Yield the changes of these versions that keep cells which have expired.

    `name` is the date column, and `losing` has the parts from which rows go. A cell that cannot be dated goes when
    its change is itself older than the cutoff.
    """
    touched = set(_touched(versions, losing))
    for version in versions:
        change, is_old = version.change, version.created_at.date() < cutoff
        if change.kind not in _HOLDING_CELLS or not change.request:
            continue
        receipt, may_quote = getattr(version, "receipt", None), is_old or version.number in touched
        if receipt is None:
            yield from [ExpiredCells(change)] if may_quote else ()
        elif may_quote or receipt.bad_rows:
            request = _load_of(change)
            found = _expired_bad_rows(change, receipt, request.checked.findings, name, cutoff, is_old, touched)
            if found.bad_rows or (may_quote and _quoting_nothing(request, request.checked.findings) != request):
                yield found


def forget_mendings_of_emptied_loads(table: Table) -> None:
    """Erase what was typed over bad rows that are no longer kept, since it quotes them."""
    emptied = table.versions.filter(change__request={}).values("number")
    table.changes.filter(receipt__mends__in=emptied).update(request={})


def remove_superseded_files(table: Table) -> None:
    """Remove the files of bad rows that have been written again, by this run or by one that was killed."""
    for change in table.changes.filter(receipt__bad_rows__gt=0).exclude(request={}).iterator():
        parts.remove_others(change.folder, _load_of(change).checked.findings)


def _load_of(change: Change) -> LoadRequest:
    return msgspec.convert(change.in_full(change.request), LoadRequest)


def _touched(versions: Sequence[Version], losing: Collection[StoredPart]) -> Iterator[int]:
    """Yield the numbers of the versions whose change added, rewrote or compared any part that loses rows."""
    before, all_losing = Snapshot(table_id=""), set(losing)
    stored = snapshots.uncompacted(versions[0].table, versions[0].number) if losing else iter(())
    for version, (_, now) in zip(versions, stored, strict=False):
        receipt = getattr(version, "receipt", None)
        has_compared = receipt is not None and (receipt.mode == "upsert" or receipt.existing)
        removed = () if receipt else before.parts_not_in(now)
        if not all_losing.isdisjoint(now.parts if has_compared else now.parts_not_in(before) + removed):
            yield version.number
        before = now


def _expired_bad_rows(
    change: Change, receipt: Receipt, findings: Findings, name: str, cutoff: date, is_old: bool, touched: set[int]
) -> ExpiredCells:
    """Date each bad row by its own cell. One that was mended goes as soon as its mending loses a row."""
    if not findings.bad_rows:
        return ExpiredCells(change)
    rows = parts.read_bad_rows(change.folder, findings)
    columns = findings.schema.columns
    if (place := next((n for n, each in enumerate(columns) if each.include and each.name == name), None)) is None:
        found = rows.select(*parts.ROW_ID, goes=pl.lit(is_old)).collect()
    else:
        found = rows.select(*parts.ROW_ID, goes=pl.col("cells").list.get(place, null_on_oob=True)).collect()
        found = found.with_columns((dates_in_text(found["goes"], columns[place]) < cutoff).fill_null(is_old))
    kept = {RowId(row, place, origin): goes for row, place, origin, goes in found.iter_rows()}
    mendings = (each for each in receipt.mendings if each.version.number in touched)
    mended = {at for each in mendings for at in msgspec.convert(each.mended_rows, list[RowId])}
    gone = frozenset(at for at, goes in kept.items() if goes or at in mended)
    return ExpiredCells(change, gone, keeps_bad_rows=bool(kept.keys() - gone - receipt.rows_mended_since))


def _quoting_nothing(request: LoadRequest, findings: Findings) -> LoadRequest:
    """Return a load's request with these findings, and without its fixes or any cell that stands as an example."""
    findings = replace(erasing.without_quotes(findings), unapplied_fixes=())
    checked = replace(request.checked, findings=findings, fixes=(), unmended=None, doubts=(), unmapped=())
    return LoadRequest(replace(request.load, fixes=(), mends=None), checked)
