"""Replacing only some of a table's rows: those that pass a filter, or those that one earlier load added."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import polars as pl
from django.db.models import Exists, F, OuterRef

from ingest import store
from ingest.problems import Problem, Refusal
from ingest.schema import Schema
from ingest.store import selection
from scrydon.accounts.models import User
from scrydon.tables.filters import predicate
from scrydon.tables.hidden_rows import needs_every_row
from scrydon.tables.models import ChangeKind, Receipt, Table
from scrydon.tables.row_filters import RowVisibility, open_changes

if TYPE_CHECKING:
    from scrydon.tables.loading.checking import Load


def replaceable_loads(table: Table, actor: User | None, versions: Collection[int]) -> dict[int, Receipt]:
    """Return those of these versions' loads whose rows can be replaced. An upsert's are partly those of earlier loads.

    Someone who gets only some of the rows can replace only their own loads.
    """
    in_effect = set(table.versions_in_effect(min(versions))).intersection(versions) if versions else set()
    receipts = Receipt.objects.filter(
        Exists(open_changes(actor, table).filter(pk=OuterRef("change"))),
        version__in=table.versions.filter(number__in=in_effect, purged=False),
        rows_loaded__gt=F("rows_gone"),
    )
    found = receipts.exclude(mode="upsert").select_related("version").defer("version__stored_snapshot")
    return {receipt.version.number: receipt for receipt in found}


def replacement_problems(table: Table, load: "Load", actor: User | None, hidden: set[str]) -> Iterator[Problem]:
    """Yield the reasons why the uploader cannot replace these rows. The `hidden` columns are masked for them."""
    for each in load.filters:
        if each.column.lower() in map(str.lower, hidden):
            message = "Rows can be replaced only by the columns that you see unmasked."
            yield Problem("masked-filter", message, "Filter by others, or ask an owner.", column=each.column)
    if load.replaces is None:
        return
    if not replaceable_loads(table, actor, [load.replaces]):
        message = f"The rows of version {load.replaces} cannot be replaced."
        fix = "Choose an append or a replace whose rows have not been replaced, undone or purged since."
        yield Problem("not-replaceable", message, fix, setting="replaces")
    elif hidden and _may_have_changed_since(table, load.replaces):
        # Whether its rows are still found would tell whether a guess that was written over a masked value was right.
        message = "Rows may have been changed since that load, and you do not see every column unmasked."
        yield Problem("masked-comparison", message, "Replace its rows by a filter, or ask an owner.", setting="where")


def replaced_rows(own: RowVisibility, load: "Load", schema: Schema, rows: store.CheckedRows) -> pl.Series:
    """Select the stored rows that the load replaces, which are all among the uploader's `own`."""
    if not load.is_partial:
        return own.selection()
    asked = _asked_for(own.table, load, schema, rows)
    if not own.is_filtered:
        return asked
    selected = asked & own.selection()
    if load.replaces is not None and selected.sum() < asked.sum():
        raise Refusal(needs_every_row("replace a load of which some rows are outside their own"))
    return selected


def replaced_among_own(
    own: RowVisibility, load: "Load", schema: Schema, rows: store.CheckedRows, hidden: Collection[str]
) -> pl.Series | None:
    """Tell for each of the uploader's `own` rows whether the load replaces it, or return None if they may not know.

    The load's objections then say why.
    """
    deciding = {name.lower() for name in deciding_columns(own.table, load)}
    is_known = load.replaces is None or (not own.is_filtered and replaceable_loads(own.table, None, [load.replaces]))
    if is_known and deciding.isdisjoint(map(str.lower, hidden)):
        with suppress(Refusal):
            replaced = replaced_rows(own, load, schema, rows)
            return replaced.filter(own.selection()) if own.is_filtered else replaced
    return None


def deciding_columns(table: Table, load: "Load") -> list[str]:
    """Return the names of the stored columns on whose values it depends which rows the load replaces."""
    if load.replaces is not None and _may_have_changed_since(table, load.replaces):
        return list(table.classified.columns)
    return [each.column for each in load.filters]


def _asked_for(table: Table, load: "Load", schema: Schema, rows: store.CheckedRows) -> pl.Series:
    """Select the rows that pass the load's filter, or an earlier load's with its bad rows that were mended since."""
    if load.replaces is None:
        return selection.passing(table.stored, schema, rows, predicate(load.filters, rows.findings.schema.included))
    receipt = replaceable_loads(table, None, [load.replaces])[load.replaces]
    selected, uncompacted = pl.repeat(False, table.rows, eager=True), table.current.uncompacted
    for each in (receipt, *(mending for mending in receipt.mendings if mending.mode == "append")):
        selected |= selection.of_load(table.stored, schema, each.added_rows, uncompacted)
    return selected


def _may_have_changed_since(table: Table, version: int) -> bool:
    later = table.versions.filter(number__gt=version)
    return later.filter(receipt__mode="upsert").exists() or later.filter(change__kind=ChangeKind.CORRECT).exists()
