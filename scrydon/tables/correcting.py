"""Correcting one stored cell. It is a change like any other, so it may wait for review, and a restore undoes it."""

from dataclasses import dataclass, replace

import polars as pl

from ingest import store
from ingest.column_types import as_text, family_of, parse
from ingest.fixes import Fix, RowId, merged
from ingest.problems import Problem, Refusal
from ingest.schema import Column
from ingest.types import Reading
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.risks import Risk
from scrydon.tables import changes
from scrydon.tables.blocking import TYPED_BACK, Blocklist
from scrydon.tables.effects import ChangeContext, Effect
from scrydon.tables.filters import column_named
from scrydon.tables.models import Change, ChangeKind, Table
from scrydon.tables.records import Outcome
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.guarding import Guard
from scrydon.tables.rules.row_change import RowChange

_LOOK_AGAIN = "Look at the row again, and repeat this if you still want it."
_ROWS_MOVED = Problem(
    "rows-changed", "The table's rows have moved since this one was shown, so nothing was corrected.", _LOOK_AGAIN
)


def correct_cell(*, actor: User | None, table: Table, correction: "Correction", key: str = "") -> Change:
    """Submit a change that puts a new value into one cell. Its row is numbered among those that the actor gets."""
    require(table.team, actor, Role.ANALYST)
    if (own := RowVisibility.of(actor, table)).is_filtered:
        if (position := own.position_of(correction.row, table.version(correction.version))) is None:
            raise Refusal(_ROWS_MOVED)
        correction = replace(correction, row=position + 1, own_number=correction.row)
    return changes.submit(
        actor=actor, team=table.team, table=table, kind=ChangeKind.CORRECT, request=correction, key=key
    )


def correctable(actor: User | None, table: Table) -> list[Column]:
    """Return the columns that the actor sees in clear. A part of the key counts only if they see all of the key."""
    visibility = ColumnVisibility.of(actor, table.team)
    clear = [column for column in table.schema.included if visibility.in_clear(column, table.level)]
    sees_key = set(table.schema.primary_key) <= {column.name for column in clear}
    return [column for column in clear if sees_key or not column.primary_key]


@dataclass(frozen=True)
class Correction:
    """A request to correct one cell, provided that it is still the cell and the value that were shown."""

    version: int
    """The version in which the row was shown."""
    row: int
    """The row's number in that version, from 1, with no filter or sorting."""
    column: str
    old: str | None
    new: str | None
    """Both values are written as the table shows them. None is NULL."""
    own_number: int | None = None
    """For an author who gets only some rows, the number that they know the row by. `row` counts hidden ones too."""

    @property
    def fix(self) -> Fix:
        """The correction as a fix, whose key is the column's physical name."""
        return Fix(RowId(self.row), self.column, self.old, self.new)

    def effect(self, context: ChangeContext) -> Effect:
        """Return the effect of the correction, or raise a Refusal if the cell has changed or the value does not fit."""
        table = context.existing
        column = self._column(context)
        if not 1 <= self.row <= table.rows or self._may_have_moved(table):
            raise Refusal(_ROWS_MOVED)
        stored = table.stored.page(self.row - 1, 1)
        is_own = RowVisibility.of(context.author, table).passes_in(table.current)
        if stored.filter(is_own).is_empty():
            raise Refusal(_ROWS_MOVED)
        if as_text(stored[column.name]).item() != self.old:
            message = "The cell has changed since it was shown, so nothing was corrected."
            raise Refusal(Problem("cell-changed", message, _LOOK_AGAIN, column=column.name))
        value = self._typed(column)
        if Blocklist.of(table.team_id).has_any([(column.name, self.new)]):
            raise Refusal(replace(TYPED_BACK, column=column.name))
        if not merged((), [replace(self.fix, new=as_text(value).item())]):
            raise Refusal(Problem("nothing-to-change", "The cell already has this value."))
        if stored.with_columns(value).filter(is_own).is_empty():
            message = "With this value, your row filter would hide the row from you."
            raise Refusal(Problem("outside-your-rows", message, "Ask someone who sees every row.", column=column.name))
        if column.primary_key:
            _require_free_key(table, stored.with_columns(value), column)
        summary = "Correct a cell" if self.own_number else f"Correct a cell in row {self.row:,}"
        effect = Effect(
            outcome=Outcome(summary=summary, schema=table.schema, level=table.level),
            risks=(Risk("cell-corrected", f"A stored value of {column.shown_name} is corrected.", column.name),),
            commit=lambda _, stamp: store.correct(table.stored, self.row - 1, value, stamp),
        )
        change = RowChange(
            team=context.team,
            table=table,
            schema=table.schema,
            written=stored.with_columns(value).lazy(),
            removed=lambda: pl.int_range(pl.len()) == self.row - 1,
            copied=set(stored.columns) - {column.name},
            altered=[column.name],
        )
        return Guard(change, Access(context.author)).around(effect)

    def _column(self, context: ChangeContext) -> Column:
        table, visibility = context.existing, ColumnVisibility.of(context.author, context.team)
        column_named(self.column, visibility.columns(table.schema.included, table.level))  # Refuses an unknown name.
        for column in correctable(context.author, table):
            if column.name == self.column:
                return column
        message = "You can correct only a column that you see unmasked, by its exact name."
        raise Refusal(Problem("masked-cell", message, "Ask an owner.", column=self.column))

    def _may_have_moved(self, table: Table) -> bool:
        """Tell whether a change since the row was shown may have given its number to another row."""
        later = table.versions.filter(number__gt=table.version(self.version).number)
        moves = (ChangeKind.DELETE, ChangeKind.RESTORE, ChangeKind.FILTER)
        return later.filter(change__kind__in=moves).exists() or later.filter(receipt__mode="replace").exists()

    def _typed(self, column: Column) -> pl.Series:
        value, misfits = parse(pl.Series([self.new], dtype=pl.String), Reading(column.type))
        if misfits is not None and misfits.any():
            complaint = family_of(column.type).complaint(column.type)
            raise Refusal(replace(complaint, fix="Write it as the table shows its values.", column=column.name))
        if value.has_nulls() and not column.nullable:
            raise Refusal(Problem("missing-value", "This column cannot be empty.", column=column.name))
        return value.alias(column.name)


def _require_free_key(table: Table, row: pl.DataFrame, column: Column) -> None:
    key = table.schema.primary_key
    if table.stored.rows().select(key).join(row.lazy(), on=key, how="semi").head(1).collect().height:
        raise Refusal(Problem("key-exists", "The table already has a row with this key.", column=column.name))
