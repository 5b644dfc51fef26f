"""A change that is in Delta becomes a version in the catalog. Until then, no reader sees it."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.utils import timezone

from ingest.store import Snapshot, patches
from scrydon import audit
from scrydon.accounts.models import Role
from scrydon.governance.levels import MASKED_ROLES, OUTSIDER, as_strict_as, higher, is_lower, mask_for, under
from scrydon.governance.masks import CLEAR, DENY
from scrydon.governance.risks import Classified
from scrydon.tables import rounds, signals
from scrydon.tables.differences import differences, for_audit_log
from scrydon.tables.models import (
    Change,
    ChangeKind,
    Listing,
    Receipt,
    RecipeVersion,
    SchemaVersion,
    Status,
    Table,
    Version,
)
from scrydon.tables.models.table import NO_ROLE
from scrydon.tables.records import Delivery, Dropped, Outcome, plain
from scrydon.tables.row_filters import row_filters_of, under_schema

_ACTIONS: dict[str, str] = {
    ChangeKind.CREATE: "table.created",
    ChangeKind.DECLARE: "table.declared",
    ChangeKind.LOAD: "table.loaded",
    ChangeKind.SCHEMA: "table.schema_edited",
    ChangeKind.RESTORE: "table.restored",
    ChangeKind.DELETE: "table.rows_deleted",
    ChangeKind.CORRECT: "table.cell_corrected",
    ChangeKind.FORGET: "table.source_forgotten",
    ChangeKind.FILTER: "table.row_filter_changed",
}
_NOTED_IF_ANY = (
    "existing",
    "erased",
    "is_partial",
    "replaces",
    "filtered",
    "added",
    "fixed",
    "left_out",
    "mends",
    "is_download_of_bad_rows",
    "is_export",
)


@transaction.atomic
def add_version(change: Change, outcome: Outcome, snapshot: Snapshot, *, is_audited: bool = True) -> None:
    """Record a committed change in one transaction: its version, schema, recipes, receipt and audit entry.

    Without `is_audited`, the entry is the caller's to record.
    """
    table = Table.objects.select_for_update().filter(id=change.target_id).first() or _new_table(change, outcome)
    previous = table.published
    replaced = outcome.delivery is not None and outcome.delivery.mode == "replace" and not outcome.delivery.is_partial
    base = previous.snapshot if previous else None
    Version.objects.filter(pk=table.published_id or 0).update(stored_snapshot={}, profiles={})
    table.published = version = Version.objects.create(
        table=table,
        number=previous.number + 1 if previous else 1,
        change=change,
        schema_version=_schema_version(table, change, outcome),
        recipes=_recipe_version(table, outcome),
        rows=snapshot.rows,
        follows=outcome.restored or (previous.number if previous and not replaced else None),
        stored_snapshot=plain(snapshot),
        stored_patch={} if snapshot == base else plain(patches.between(base, snapshot)),
    )
    table.rows, table.level = snapshot.rows, outcome.level
    if outcome.row_filters is not None:
        table.row_filters = outcome.row_filters
    table.row_filters = plain(under_schema(row_filters_of(table), outcome.schema))
    table.dismissals = _dismissals(table, outcome)
    delivered = asdict(outcome.delivery) if outcome.delivery else {}
    if outcome.delivery:
        del delivered["options"]
        counts = _counts(outcome.delivery, previous.rows if previous else 0, snapshot)
        settings = plain(outcome.delivery.options)
        Receipt.objects.create(change=change, version=version, settings=settings, **delivered, **counts)
        table.pending, table.loaded_at = False, version.created_at
    table.save()

    change.table, change.status, change.decided_at = table, Status.APPLIED, timezone.now()
    change.request = change.shortened(change.request)
    change.stored_outcome = change.shortened(change.stored_outcome | {"recipes": None})
    change.save(update_fields=["table", "status", "decided_at", "request", "stored_outcome"])
    if change.fingerprint:
        audit.record(action="change.approved", actor=change.decided_by, team=change.team, subject=change)
        signals.change_decided.send(Change, change=change)
    details = _audit_details(change, version, delivered, is_first=previous is None)
    if is_audited:
        audit.record(action=_ACTIONS[change.kind], actor=change.author, team=change.team, subject=table, **details)
    signals.table_changed.send(Table, table=table)


def add_compaction(version: Version, snapshot: Snapshot) -> None:
    """Have the current version read from its compacted parts."""
    done = [*version.stored_compactions, plain(patches.between(version.snapshot, snapshot))]
    Version.objects.filter(pk=version.pk).update(stored_snapshot=plain(snapshot), stored_compactions=done)


def _audit_details(change: Change, version: Version, delivered: dict[str, Any], *, is_first: bool) -> dict[str, Any]:
    """Return what the audit entry says about a new version. `delivered` has the fields of a load's receipt."""
    details = {"version": version.number, "rows": version.rows, **delivered}
    details = {name: value for name, value in details.items() if value or name not in _NOTED_IF_ANY}
    details.pop("mended_rows", None)
    details.pop("warnings", None)  # They name columns.
    if not is_first and change.diff:
        details["differences"] = for_audit_log(change.differences)
    if change.kind == ChangeKind.FILTER:
        details["row_filter"] = change.summary  # It says whose filter it is, and quotes no test.
    if change.amended_by:
        details["amended_by"] = change.amended_by
    return details


def _counts(delivery: Delivery, rows_before: int, snapshot: Snapshot) -> dict[str, int]:
    """Return what an upsert or a replace did to the stored rows, as fields of its receipt."""
    if delivery.mode == "upsert":
        return {"inserted": snapshot.rows - rows_before, "changed": snapshot.changed_rows}
    return {"removed": rows_before + delivery.rows_loaded - snapshot.rows} if delivery.mode == "replace" else {}


def _new_table(change: Change, outcome: Outcome) -> Table:
    table = Table.objects.create(
        id=change.id, team=change.team, name=outcome.name, description=outcome.description, responsible=change.author
    )
    rounds.link_to_new_table(change, table)
    return table


def _recipe_version(table: Table, outcome: Outcome) -> RecipeVersion | None:
    """Return the recipes that the change leaves. A restore brings back those of the version that it restores."""
    if outcome.recipes is not None:
        return table.recipe_versions.create(definition=outcome.recipes)
    version = table.version(outcome.restored) if outcome.restored else table.published
    return version.recipes if version else None


def _schema_version(table: Table, change: Change, outcome: Outcome) -> SchemaVersion:
    previous = table.published.schema_version if table.published else None
    before, after = previous.classified if previous else None, outcome.classified
    if previous and before == after:
        return previous
    _remember_protection(table, before, after)
    _list_columns(table, after)
    return SchemaVersion.objects.create(
        table=table,
        number=previous.number + 1 if previous else 1,
        level=after.level,
        definition=plain(after.schema),
        diff=plain(list(differences(before, after))),
        author=change.author,
    )


def _remember_protection(table: Table, before: Classified | None, after: Classified) -> None:
    columns, dropped = after.columns, table.dropped
    if before:
        old = before.columns
        for name in old.keys() - columns.keys():
            namesake = dropped[name].column if name in dropped else None
            dropped[name] = Dropped(
                as_strict_as(under(old[name].without_rule_values(), before.level), namesake), table.current.number
            )
        table.dropped_columns = plain(dropped)
    for name, column in columns.items():
        if masks := {mask_for(column, after.level, role) for role in MASKED_ROLES} - {CLEAR, DENY}:
            table.masks_used[name] = sorted(masks.union(table.masks_used.get(name, ())))


def _list_columns(table: Table, classified: Classified) -> None:
    def names(role: str) -> str:
        shown = [column for column in classified.schema.included if mask_for(column, classified.level, role) != DENY]
        return "\n".join({name.casefold() for c in shown for name in (c.name, c.header, c.display_name)})

    roles = {NO_ROLE: OUTSIDER} | {role.value: role.slug for role in Role}
    table.listings.all().delete()
    Listing.objects.bulk_create(
        Listing(table=table, role=number, names=names(role).replace("\0", "")) for number, role in roles.items()
    )


def _dismissals(table: Table, outcome: Outcome) -> object:
    """Return the dismissed suggestions that remain. One ends when its column reaches the suggested level."""
    levels = {column.name: higher(column.classification, outcome.level) for column in outcome.schema.included}
    dismissed = table.dismissed | outcome.dismissed
    return plain({name: it for name, it in dismissed.items() if name in levels and is_lower(levels[name], it.level)})
