"""Comparing a file's figures with those of its table's earlier loads, as far as one reader may see them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice
from typing import TYPE_CHECKING

from django.db.models import F, Q
from django.utils import timezone

from ingest.names import fold
from ingest.problems import Problem
from ingest.recipe import Recipe
from ingest.schema import Column
from ingest.store import CheckedRows, StoredTable, selection
from ingest.store.compaction import is_small
from ingest.store.conversion import conformed
from ingest.unusual import UnusualFigure
from scrydon.accounts.models import User
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import under
from scrydon.governance.reads import note_read
from scrydon.tables.effects import ChangeContext
from scrydon.tables.filters import predicate
from scrydon.tables.loading.checking import FileCheck, Load
from scrydon.tables.loading.objections import objections
from scrydon.tables.loading.proposed_schema import ProposedSchema, propose_schema
from scrydon.tables.models import ChangeKind, Table, Version
from scrydon.tables.row_filters import RowVisibility, sees_some_rows_only

if TYPE_CHECKING:
    from ingest.unusual.comparing import Baseline

UNUSUAL = Problem(
    "unusual",
    "The file is unlike the earlier loads, and this table is set to stop such a file.",
    "Look at what is unusual, and confirm that the file is right if it is.",
    setting="accept",
)
_LOADS_LOOKED_AT = 40
"""The earlier loads from a file's source are looked for among so many of the table's latest."""
_LARGE = ("stored_snapshot", "profiles", "change__request", "change__stored_outcome", "change__diff")
_SHARED_HEADERS = 2 / 3
_FEWEST_UPSERTS = 3
"""The number of rows that change from one upsert to the next varies too much to be judged by fewer."""


def unusual_for(
    reader: User | None, context: ChangeContext, load: Load, checked: FileCheck, proposed: ProposedSchema
) -> tuple[UnusualFigure, ...]:
    """Return what is unusual about a checked file, going only by the rows and columns that the reader sees in clear."""
    table, findings = context.table, checked.findings
    if not (table and table.rows and findings.rows and context.folder) or checked.recipe.own_file == "bad rows":
        return ()
    if reader and reader.is_sender:
        return ()  # A file that came through a link is compared for its reviewer, who sees it in any case.
    from ingest.unusual.comparing import Baseline, compare

    if sees_some_rows_only(reader, table):
        baseline, versions = Baseline(stored=RowVisibility.of(reader, table).stored()), list[Version]()
    else:
        baseline, versions = _baseline(context, load, checked.recipe)
    if not baseline.stored.snapshot.rows:
        return ()
    columns = _protected_columns(table, proposed, versions)
    visibility = ColumnVisibility.of(reader, table.team)
    hidden = {column.name for column in columns if not visibility.in_clear(column)}
    names = [column.name for column in findings.schema.included if column.name not in hidden]
    if load.where and {each.column.lower() for each in load.filters} <= set(map(str.lower, names)):
        stored = conformed(baseline.stored, proposed.schema)
        baseline = replace(baseline, replaced=stored.filter(predicate(load.filters, findings.schema.included)))
    found = compare(CheckedRows(context.folder, findings).table, baseline, names)
    shown = {column.name: column for column in columns if any(each.column == column.name for each in found)}
    note_read("table.read_in_clear", reader, table.team, table, list(shown.values()))
    return tuple(found)


def unusual_if_loadable(context: ChangeContext, load: Load, checked: FileCheck) -> tuple[UnusualFigure, ...]:
    """Return what is unusual about a checked file for its uploader, or nothing while anything else is in its way."""
    proposed = propose_schema(context.team, context.table, load, checked)
    if any(objections(context, load, checked, proposed)):
        return ()
    return unusual_for(context.author, context, load, checked, proposed)


def stop_for(table: Table | None, load: Load, unusual: Sequence[UnusualFigure]) -> list[Problem]:
    """Return the problem that stops an unusual file, if its table is set to and the uploader has not accepted it."""
    return [UNUSUAL] if unusual and table and table.stops_unusual and UNUSUAL.code not in load.accept else []


def _protected_columns(table: Table, proposed: ProposedSchema, versions: Sequence[Version]) -> list[Column]:
    """Return the columns with each protection that counts: today's, the proposed one, and that of these versions."""
    columns = [under(column, proposed.level) for column in (*table.schema.included, *proposed.schema.included)]
    for version in {each.schema_version_id: each for each in reversed(versions)}.values():
        columns += table.protected(version.schema_version.classified, version.number)
    return columns


def _baseline(context: ChangeContext, load: Load, recipe: Recipe) -> tuple["Baseline", list[Version]]:
    """Return what the load is compared with, and the earlier versions whose rows that reads."""
    from ingest.unusual.comparing import MOST_LOADS, Baseline
    from ingest.unusual.figures import LoadedRows

    table = context.existing
    whole = Baseline(stored=table.stored)
    if recipe.own_file in ("export", "edited export"):
        return whole, []
    if load.mode == "replace" and not load.is_partial:
        return replace(whole, is_same_size=not sees_some_rows_only(context.author, table)), []
    earlier = [each for each in _earlier_loads(table) if each.number != load.replaces]
    own = [each for each in earlier if _is_same_source(each, context.author, recipe)]
    if load.mode == "upsert":
        sizes = [(_label(each), each.receipt.rows_loaded) for each in own if each.receipt.mode == "upsert"]
        return replace(whole, sizes=sizes[-MOST_LOADS:] if len(sizes) >= _FEWEST_UPSERTS else ()), []
    added = _rows_added(table, [each for each in own if each.receipt.mode != "upsert"][-MOST_LOADS:])
    is_like_them = bool(added) and not load.where  # A filter may choose a period of any length.
    baseline = replace(
        whole,
        loads=[LoadedRows(_label(version), rows) for version, rows in added.items()],
        is_same_size=is_like_them,
        is_next_period=is_like_them,
        is_first_week=any(0 < (timezone.now().date() - first.created_at.date()).days < 7 for first in own[:1]),
        has_other_sources=len(own) < len(earlier),
    )
    return baseline, list(added)


def _earlier_loads(table: Table) -> list[Version]:
    """Return the latest loads of senders' files that are neither undone nor purged, oldest first."""
    loads = table.versions.filter(
        number__in=list(islice(table.versions_in_effect(), _LOADS_LOOKED_AT)),
        purged=False,
        receipt__rows_loaded__gt=F("receipt__rows_gone"),
        receipt__mends=None,
        receipt__is_export=False,
        receipt__is_download_of_bad_rows=False,
    )
    related = loads.select_related("receipt", "change__author").prefetch_related("recipes", "schema_version")
    return list(related.defer(*_LARGE).order_by("number"))


def _is_same_source(earlier: Version, uploader: User | None, recipe: Recipe) -> bool:
    """Tell whether an earlier load came through the same upload link, or through none and with mostly these headers."""
    if any(each and each.is_sender for each in (earlier.change.author, uploader)):
        return earlier.change.author == uploader
    recipes = earlier.recipes.recipes if earlier.recipes else ()
    then, now = ({fold(spec.header) for spec in each.columns} for each in (recipes[0] if recipes else recipe, recipe))
    return len(then & now) >= _SHARED_HEADERS * min(len(then), len(now))


def _rows_added(table: Table, loads: Sequence[Version]) -> dict[Version, StoredTable]:
    """Return the rows that each load added, unless some of them may have been deleted or replaced since."""
    added = {version: version.receipt.added_rows for version in loads}
    removing = Q(change__kind=ChangeKind.DELETE) | Q(
        receipt__is_partial=True, receipt__replaces=None, receipt__removed__gt=0
    )
    removals = table.versions.filter(removing, number__gt=loads[0].number) if loads else table.versions.none()
    if not (last_removal := removals.values_list("number", flat=True).first()):
        return added
    now = table.current.uncompacted
    stored = set(now.parts)
    moved = [each for each in loads if each.number < last_removal and not stored.issuperset(added[each].snapshot.parts)]
    # A removal rewrites a compacted part whole, so small loads may have lost their parts and none of their rows.
    small = {
        each: added[each]
        for each in moved
        if added[each].snapshot.columns == now.columns and all(map(is_small, added[each].snapshot.parts))
    }
    if small:
        since = StoredTable(table.location, replace(now, parts=now.parts_not_in(next(iter(small)).uncompacted)))
        whole = set(compress(small, selection.are_within(list(small.values()), since)))
        moved = [each for each in moved if each not in whole]
    return {version: rows for version, rows in added.items() if version not in moved}


def _label(version: Version) -> str:
    return f"the load of version {version.number}"
