"""Going back to an earlier version, and deleting rows. Each makes a new version, so each can be undone in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from ingest import store
from ingest.problems import Problem, Refusal, counted
from ingest.schema import Column, Schema
from ingest.store.compaction import with_joined_parts
from ingest.store.conversion import conformed
from scrydon.accounts.models import User
from scrydon.governance import ColumnVisibility, higher
from scrydon.governance.levels import is_lower
from scrydon.governance.risks import Classified, Risk, schema_risks
from scrydon.tables import changes
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.filters import Filter, column_named, predicate
from scrydon.tables.hidden_rows import needs_every_row
from scrydon.tables.models import Change, ChangeKind, Table
from scrydon.tables.records import Outcome
from scrydon.tables.row_filters import RowVisibility, sees_some_rows_only
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.guarding import Guard
from scrydon.tables.rules.row_change import RowChange


def restore(
    *, actor: User | None, table: Table, version: int, shown_version: int | None = None, key: str = ""
) -> Change:
    """Submit a change that brings back an earlier version's rows and schema, unless `shown_version` is outdated."""
    return changes.submit(
        actor=actor,
        team=table.team,
        table=table,
        kind=ChangeKind.RESTORE,
        request=Restore(version),
        key=key,
        shown_version=shown_version,
    )


def delete_rows(
    *,
    actor: User | None,
    table: Table,
    filters: Sequence[Filter],
    count: int,
    version: int | None = None,
    key: str = "",
) -> Change:
    """Delete the rows that the person was shown, or none. No filter means every row that they get.

    They were shown the `count` rows that the filters match in `version`, which is by default the one that `table` was
    at when it was fetched.
    """
    request = Deletion(tuple(filters), count, version or table.current.number)
    return changes.submit(actor=actor, team=table.team, table=table, kind=ChangeKind.DELETE, request=request, key=key)


@dataclass(frozen=True)
class Restore:
    """A request to go back to an earlier version of a table."""

    version: int

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of the restore. Each column keeps the stricter of its protection then and now."""
        table = context.existing
        if sees_some_rows_only(context.author, table):
            raise Refusal(needs_every_row("restore a version"))
        earlier, current = table.version(self.version), table.current
        if earlier == current:
            raise Refusal(Problem("nothing-to-change", f"The table is already at version {self.version}."))
        today, then = current.uncompacted, earlier.schema_version.classified
        snapshot = with_joined_parts(earlier.uncompacted, today, current.snapshot)
        level = higher(then.level, table.level)
        strictest = {column.name: column for column in table.protected(then, earlier.number)}
        now = table.classified.columns

        def restored(column: Column) -> Column:
            today = now.get(column.name, column)
            strict = replace(strictest[column.name], kind=today.kind or column.kind)
            if is_lower(level, strict.classification):
                return strict
            return replace(strict, classification=higher(column.classification, today.classification))

        schema = Schema(tuple(restored(column) if column.include else column for column in then.schema.columns))
        going_back = Risk("restored", f"The table goes back to version {self.version}.")
        effect = Effect(
            outcome=Outcome(
                summary=f"Restore version {self.version}", schema=schema, level=level, restored=self.version
            ),
            risks=(going_back, *schema_risks(table.classified, Classified(schema, level))),
            commit=lambda _, stamp: store.restore(table.stored, snapshot, stamp),
            # A later load would be undone too, which the reviewer has not seen.
            plan=lambda: [part.file for part in today.parts],
        )
        rows = store.StoredTable(table.location, snapshot).rows()
        change = RowChange(
            team=context.team, table=table, schema=schema, written=rows, removes_all=True, copied=strictest
        )
        # The rows kept the rules of their time, but another table may have lost what they refer to.
        return Guard(change, Access(context.author), judged=lambda rule: rule.name == "references").around(effect)


@dataclass(frozen=True)
class Deletion:
    """A request to delete the rows that match some filters, provided that they are the rows that were shown."""

    filters: tuple[Filter, ...]
    count: int
    version: int
    """The version in which the rows were shown."""

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of the deletion, or raise a Refusal if the filters now match other rows."""
        table, visibility = context.existing, ColumnVisibility.of(context.author, context.team)
        columns = table.classified.columns
        shown = visibility.columns(columns.values(), table.level)
        for name in (column_named(each.column, shown).name for each in self.filters):
            if not visibility.in_clear(columns[name], table.level):
                message = "Rows can be deleted only by the columns that you see unmasked."
                raise Refusal(Problem("masked-filter", message, "Filter by others, or ask an owner.", column=name))
        to_delete, own = predicate(self.filters, shown), RowVisibility.of(context.author, table)
        count = own.stored().rows().filter(to_delete).select(pl.len()).collect(engine="streaming").item()
        if not count:
            raise Refusal(Problem("nothing-to-delete", "No row matches the filter."))
        if count != self.count:
            message = f"The filter now matches {counted(count, 'row')}, not {self.count:,}, so nothing was deleted."
            raise Refusal(Problem("count-changed", message, "Look at the rows, then try again."))
        if not self._matches_rows_shown(own, visibility, to_delete):
            message = "The rows that the filter matches have changed since they were shown, so nothing was deleted."
            raise Refusal(Problem("rows-changed", message, "Look at the rows, then try again."))
        goes = to_delete & own.passes_in(table.current)
        effect = Effect(
            outcome=Outcome(summary=f"Delete {counted(count, 'row')}", schema=table.schema, level=table.level),
            risks=(Risk("rows-deleted", f"The change deletes {counted(count, 'row')}.", facts=(str(count),)),),
            commit=lambda _, stamp: store.delete(table.stored, goes, stamp),
        )
        change = RowChange(team=context.team, table=table, schema=table.schema, removed=lambda: goes)
        return Guard(change, Access(context.author)).around(effect)

    def _matches_rows_shown(self, own: RowVisibility, visibility: ColumnVisibility, to_delete: pl.Expr) -> bool:
        """Tell whether the filters match the same rows now as in the version that was shown.

        Only the key and the columns that the author sees in clear are compared. Otherwise a refusal would tell whether
        a masked value has changed, and so whether a guess that was written over it was right.
        """
        table = own.table
        if self.version == table.current.number:
            return True
        shown = table.version(self.version)
        protected = table.protected(shown.schema_version.classified, shown.number)
        masked = {c.name for c in (*protected, *table.schema.included) if not visibility.in_clear(c, table.level)}
        if shown.purged or not masked.isdisjoint(to_delete.meta.root_names()):
            return False
        compared = [column.name for column in table.schema.included if column.primary_key or column.name not in masked]
        then = conformed(own.stored(shown), table.schema)
        return _checksum(then.filter(to_delete), compared) == _checksum(own.stored().rows().filter(to_delete), compared)


def _checksum(rows: pl.LazyFrame, names: Sequence[str]) -> tuple[int, ...]:
    """Return the number of rows and a sum of their hashes, in flat memory. It holds only within one process."""
    hashes = [pl.struct(names).hash().cast(pl.Int128).sum().alias("hashes")] if names else []
    return rows.select(pl.len(), *hashes).collect(engine="streaming").row(0)
