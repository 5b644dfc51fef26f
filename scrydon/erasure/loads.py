"""The person's rows among the files that changes keep: the bad rows of loads, and the rows of those that wait."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import polars as pl
from django.db.models import F

from ingest import erasing, store
from ingest.fixes import RowId
from scrydon.erasure import cells
from scrydon.erasure.cells import MOST_ROWS_KEPT
from scrydon.erasure.search import Search
from scrydon.tables.loading.request import LoadRequest
from scrydon.tables.models import Change, ChangeKind, Receipt, Table
from scrydon.tables.records import plain

LOADS = (ChangeKind.CREATE, ChangeKind.LOAD)


@dataclass(frozen=True)
class BadRows:
    """The person's rows among those that one load set aside."""

    change: Change
    ids: set[RowId]
    rows: pl.DataFrame


def request_of(change: Change) -> LoadRequest:
    """Return the request of a load that still has it."""
    return msgspec.convert(change.in_full(change.request), LoadRequest)


def bad_rows_in(search: Search, table: Table) -> list[BadRows]:
    """Return the bad rows of the table's loads that hold the person, or that were later mended into a row of theirs."""
    loads = table.changes.filter(receipt__isnull=False).exclude(request={}).select_related("version")
    mended: dict[int, set[RowId]] = defaultdict(set)
    for change in loads.filter(receipt__mends__isnull=False):
        if mends := request_of(change).load.mends:
            mended[mends.version].update(fix.at for fix in mends.fixes if search.distinctive.is_in(fix.new or ""))
    found = []
    for change in loads.filter(receipt__bad_rows__gt=0).iterator(chunk_size=20):
        findings, ids, frames = request_of(change).checked.findings, set[RowId](), []
        for part in (each for each in findings.parts if each.bad_file):
            all_ids, rows = erasing.bad_rows(change.folder, findings, part)
            goes = cells.holds(search, table.name, rows)
            goes |= pl.Series([at in mended[change.version.number] for at in all_ids], dtype=pl.Boolean)
            ids.update(all_ids[position] for position in goes.arg_true())
            frames.append(rows.filter(goes))
        if ids:
            found.append(BadRows(change, ids, pl.concat(frames)))
    return found


def erase_bad_rows(found: BadRows) -> None:
    """Have the load name new files, which lack these rows. `remove_replaced_files` follows the transaction."""
    change, request = found.change, request_of(found.change)
    findings = erasing.without_bad_rows(change.folder, request.checked.findings, found.ids)
    names = tuple(name for part in findings.parts for name in (part.bad_file, part.problems_file) if name)
    Change.objects.filter(pk=change.pk).update(
        request=change.shortened(plain(replace(request, checked=replace(request.checked, findings=findings)))),
        stored_outcome=change.shortened(plain(replace(change.outcome, bad_files=names))),
    )
    count = len(found.ids)
    Receipt.objects.filter(change=change).update(bad_rows=F("bad_rows") - count, erased=F("erased") + count)
    for later in Receipt.objects.filter(version__table=change.table_id, mends=change.version.number):
        left = [at for at in msgspec.convert(later.mended_rows, list[RowId]) if at not in found.ids]
        Receipt.objects.filter(pk=later.pk).update(mended_rows=plain(left))


def remove_replaced_files(table: Table) -> None:
    """Remove the files that the table's loads no longer name."""
    for change in table.changes.filter(receipt__erased__gt=0).defer("request", "diff"):
        needed = change.outcome.bad_files
        for path in list(change.folder.iterdir()) if change.folder.exists() else ():
            if path.name not in needed:
                store.destroy(path)


def waiting_rows(search: Search, change: Change) -> pl.DataFrame:
    """Return the good and bad rows of a waiting load that hold the person, as text. Other changes have none."""
    if change.kind not in LOADS:
        return pl.DataFrame()
    findings, holds = request_of(change).checked.findings, partial(cells.holds, search, change.table_name)
    frames = [pl.DataFrame()]
    for part in findings.parts:
        good = [erasing.good_rows(change.folder, findings, part)] if part.rows else []
        bad = [erasing.bad_rows(change.folder, findings, part)[1]] if part.bad_file else []
        frames += (cells.written(rows.filter(holds(rows)).head(MOST_ROWS_KEPT)) for rows in (*good, *bad))
        if sum(frame.height for frame in frames) >= MOST_ROWS_KEPT:
            break
    return pl.concat(frames, how="diagonal")
