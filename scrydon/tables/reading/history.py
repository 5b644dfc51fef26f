"""A table's versions, newest first, without the columns and the rows that are hidden from the reader."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import msgspec
from django.db.models import Min

from ingest.column_rules import RuleWarning
from ingest.schema import Schema
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.audit import models as audit_log
from scrydon.governance import ColumnVisibility
from scrydon.governance.masks import REDACTED
from scrydon.tables import rounds
from scrydon.tables.differences import Difference
from scrydon.tables.filters import Filter
from scrydon.tables.models import Change, ChangeKind, Receipt, Status, Table, Version
from scrydon.tables.reading.rules import columns_of_version, names_rules, with_rule_values
from scrydon.tables.row_filters import visibility_in

_LARGE = ("stored_snapshot", "profiles", "change__request", "change__stored_outcome")
_OF_ROWS = (ChangeKind.CREATE, ChangeKind.LOAD, ChangeKind.DELETE, ChangeKind.CORRECT)
"""The summaries of these kinds of change count rows, or name a file."""


@dataclass(frozen=True)
class Purge:
    """A purge of the table's history. It makes no version, so it is known from the audit log."""

    at: datetime
    author: str


@dataclass(frozen=True)
class HistoryEntry:
    """One version in a table's history, as one reader may see it."""

    version: Version
    receipt: Receipt | None
    differences: list[Difference]
    """How this version changed the schema, if it did."""
    purges: list[Purge]
    """The purges that were made while this version was the current one, newest first."""
    visibility: ColumnVisibility
    filters: list[Filter]
    """The tests that chose the rows which were deleted or replaced."""
    summary: str
    rows: int | None
    """The number of rows that the version has, unless the reader gets only some of them."""

    @property
    def changed(self) -> int | None:
        """Return how many rows an upsert changed, if the reader may know."""
        return self.receipt.changed_for(self.visibility) if self.receipt else None

    @property
    def warnings(self) -> list[RuleWarning]:
        """Return how many of a load's rows broke each rule that only warns, as far as the reader may know."""
        return self.receipt.warnings_for(self.visibility) if self.receipt else []

    def document(self) -> dict[str, object]:
        """Return the entry as the API and the command line print it."""
        version, change = self.version, self.version.change
        return {
            "version": version.number,
            "at": version.created_at,
            "author": change.author.username if change.author else "Scrydon" if change.is_automatic else "operator",
            "summary": self.summary,
            "rows": self.rows,
            "purged": version.purged,
            "schema_changes": [str(difference) for difference in self.differences],
            "where": [str(each) for each in self.filters],
            "receipt": self.receipt and self.receipt.document(self.visibility),
        }


def history(
    *, reader: User | None, table: Table, offset: int = 0, limit: int | None = None, schema_only: bool = False
) -> list[HistoryEntry]:
    """Return a table's versions, newest first. With `schema_only`, return the first version of each schema."""
    require(table.team, reader, Role.VIEWER)
    visibility = visibility_in(table, reader)
    related = table.versions.select_related("change__author", "change__decided_by", "receipt")
    versions = related.prefetch_related("schema_version").defer(*_LARGE)
    if schema_only:  # The first version under each schema.
        firsts = table.versions.order_by().values("schema_version").annotate(first=Min("number"))
        versions = versions.filter(number__in=firsts.values("first"))
    purges = _purges_by_version(table)

    def entry(version: Version) -> HistoryEntry:
        change = version.change
        is_open = not visibility.is_filtered or change.author == reader or change.kind not in _OF_ROWS
        return HistoryEntry(
            version,
            getattr(version, "receipt", None) if is_open else None,
            _differences(table, version, visibility),
            purges.get(version.number, []),
            visibility,
            _filters(table, version, visibility) if is_open else [],
            change.summary if is_open else change.get_kind_display(),
            None if visibility.is_filtered else version.rows,
        )

    return list(map(entry, versions[offset : None if limit is None else offset + limit]))


def withheld(table: Table, visibility: ColumnVisibility) -> set[str]:
    """Return the names of the table's columns, present or dropped, that the reader is not to learn."""
    return visibility.withheld([*table.schema.included, *(each.column for each in table.dropped.values())], table.level)


def shown_filters(change: Change, clear: Collection[str], hidden: Collection[str]) -> list[Filter]:
    """Return the filters of a deletion or a replace, with the values redacted except in the `clear` columns.

    The names of the `hidden` columns are left out too. A purge empties the request, and so leaves no filter.
    """
    filters = msgspec.convert(change.request.get("filters", []), list[Filter])
    filters += map(Filter.parse, change.request.get("load", {}).get("where", ()))
    clear, hidden = ({name.lower() for name in names} for names in (clear, hidden))
    return [
        each
        if each.column.lower() in clear
        else Filter("A withheld column" if each.column.lower() in hidden else each.column, each.operator, REDACTED)
        for each in filters
    ]


def _filters(table: Table, version: Version, visibility: ColumnVisibility) -> list[Filter]:
    if version.change.kind != ChangeKind.DELETE and not (hasattr(version, "receipt") and version.receipt.is_partial):
        return []
    protected = table.protected(version.schema_version.classified, version.number)
    clear = [column.name for column in protected if visibility.in_clear(column)]
    return shown_filters(version.change, clear, withheld(table, visibility) | visibility.withheld(protected))


def _purges_by_version(table: Table) -> dict[int, list[Purge]]:
    found: dict[int, list[Purge]] = {}
    for entry in audit_log.Entry.objects.about(table).filter(action="table.history_purged").select_related("actor"):
        then_current = table.versions.filter(created_at__lte=entry.at).count()  # Versions are numbered from 1.
        found.setdefault(then_current, []).append(Purge(entry.at, entry.actor.username if entry.actor else "operator"))
    return found


def withheld_in(change: Change, visibility: ColumnVisibility) -> set[str]:
    """Return the names in a change that the reader is not to learn, including those from earlier rounds."""
    table = change.table or change.led_to
    hidden = withheld(table, visibility) if table else set()
    if table and hidden and change.status != Status.APPLIED:
        now = Schema((*table.schema.included, *(each.column for each in table.dropped.values())))
        hidden |= {old for old, new in rounds.later_names(change.outcome.schema, now).items() if new in hidden}
    return hidden


def _differences(table: Table, version: Version, visibility: ColumnVisibility) -> list[Difference]:
    if not (found := version.change.differences):
        return []
    hidden = withheld(table, visibility)
    hidden |= visibility.withheld(table.protected(version.schema_version.classified, version.number))
    found = [difference for difference in found if difference.column not in hidden]
    if not names_rules(found):
        return found
    before = columns_of_version(table, version.number - 1, visibility) if version.number > 1 else ()
    return with_rule_values(found, before, columns_of_version(table, version.number, visibility))
