"""What a change does to a table's rows, in the one form that rules need for every kind of change."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace

import polars as pl

from ingest import rules
from ingest.column_types import dtype
from ingest.rules import ColumnRule, Lookups, Referenced
from ingest.schema import Schema
from ingest.store.conversion import conformed
from scrydon.accounts.models import Team
from scrydon.tables.models import Table
from scrydon.tables.rules.access import Access
from scrydon.tables.rules.references import OWN_TABLE, referenced_column, referenced_table


@dataclass(frozen=True, kw_only=True)
class RowChange:
    """The rows that a change writes and those that it removes. A schema edit does neither."""

    team: Team
    table: Table | None
    schema: Schema
    """The table's next schema."""
    as_stored: Callable[[], Schema] | None = None
    """If stored text is retyped, this function returns that schema with the spelling in which the text is read."""
    written: pl.LazyFrame | None = None
    upserts: bool = False
    """The written rows take the place of those with their key, in the columns that they have."""
    existing_by: tuple[str, ...] = ()
    """Written rows that equal a stored one in these columns have yet to be left out."""
    removes_all: bool = False
    removed: Callable[[], pl.Series | pl.Expr] | None = None
    """This function selects the stored rows that go, if only some do."""
    deciding: Collection[str] = ()
    """The stored columns on whose values it depends which rows go."""
    copied: Collection[str] = ()
    """The written columns whose values come from the table, and not from the author."""
    altered: Collection[str] | None = None
    """The only columns in which anything changes, if it is not all of them."""

    @property
    def keeps_rows(self) -> bool:
        """Whether any stored row may stay."""
        return self.table is not None and self.table.rows > 0 and not self.removes_all

    @property
    def upsert_key(self) -> tuple[str, ...]:
        """The primary key if the change is an upsert, and else nothing."""
        return self.schema.primary_key if self.upserts else ()

    @property
    def written_names(self) -> list[str]:
        """The physical names of the written columns."""
        return [] if self.written is None else self.written.collect_schema().names()

    def staying(self) -> pl.LazyFrame:
        """Return the stored rows that are not removed, in the next schema's columns and types."""
        assert self.table is not None
        rows = conformed(self.table.stored, self.as_stored() if self.as_stored else self.schema)
        return rows if self.removed is None else rows.filter(~self.removed().fill_null(False))

    def after(self, names: Collection[str]) -> pl.LazyFrame:
        """Return these columns of all the rows that the table would have."""
        key, wanted = list(self.upsert_key), list(dict.fromkeys((*names, *self.upsert_key)))
        written = None if self.written is None else conformed_rows(self.written, self.schema).select(wanted)
        if not self.keeps_rows:
            return conformed_rows(pl.LazyFrame(), self.schema).clear().select(wanted) if written is None else written
        staying = self.staying().select(wanted)
        if written is None:
            return staying
        if key:
            new_values = written.select(name for name in wanted if name in self.written_names)
            written = written.join(staying, on=key, how="anti")
            staying = staying.update(new_values, on=key, include_nulls=True) if wanted != key else staying
        return pl.concat([staying, written])

    def sees_own(self, access: Access, names: Collection[str]) -> bool:
        """Tell whether a person may learn anything of these columns of the rows that stay."""
        if self.table is None or not self.keeps_rows:
            return True
        return access.sees_all_of(self.table, (*names, *self.deciding, *self.upsert_key, *self.existing_by))

    def may_judge(self, access: Access, rule: ColumnRule, *, stored_rows: bool = False) -> bool:
        """Tell whether a person may learn which written rows, or with `stored_rows` which of all rows, break a rule."""
        read = [column.name for column in rule.read]
        if self.table and (copied := set(read).intersection(self.copied)) and not access.sees(self.table, copied):
            return False
        if stored_rows and not self.sees_own(access, read):
            return False
        if rule.name == "references":
            declared = rule.column.rules
            if declared.referenced_table == OWN_TABLE:
                return self.sees_own(access, [declared.referenced[1]])
            if (table := referenced_table(self.team, declared)) is None:
                return True
            # A column that does not exist must look like one that is withheld.
            target = referenced_column(declared, table.schema)
            return access.sees(table, [target.name] if target else table.classified.columns)
        return not (needed := self._stored_columns_for(rule)) or self.sees_own(access, needed)

    def lookups(self, access: Access, judging: Collection[ColumnRule]) -> Lookups:
        """Return what these rules need of stored rows, as far as a person may have them look."""
        allowed = [rule for rule in judging if rule.across_rows and self.may_judge(access, rule)]
        needed = [name for rule in allowed for name in self._stored_columns_for(rule)]
        stored = self.staying().select(*{*needed, *self.upsert_key, *self.existing_by}) if needed else None
        found = {rule.column.name: self._referenced(access, rule) for rule in allowed if rule.name == "references"}
        return Lookups(
            stored=stored,
            upsert_key=self.upsert_key if self.keeps_rows else (),
            existing_by=self.existing_by,
            referenced={name: referenced for name, referenced in found.items() if referenced},
        )

    def rules_for_written(self) -> list[ColumnRule]:
        """Return the rules that bear on the written rows, warnings included."""
        found = rules.column_rules(rules.columns_of_table(self.schema.included, self.written_names))
        return [rule for rule in found if self.alters(column.name for column in rule.read)]

    def alters(self, names: Iterable[str]) -> bool:
        """Tell whether the change may alter anything in any of these columns."""
        return self.altered is None or any(name in self.altered for name in names)

    def without_rows(self) -> "RowChange":
        """Return the change as if no row stayed, for rules that are given all of the table's next rows."""
        return replace(self, removes_all=True)

    def _stored_columns_for(self, rule: ColumnRule) -> list[str]:
        """Return the columns of the table's own rows without which a rule cannot judge the written ones."""
        if not self.keeps_rows:
            return []
        if rule.name == "unique":
            return [rule.column.name]
        return [column.name for column in rule.read if self.upserts and not column.is_present]

    def _referenced(self, access: Access, rule: ColumnRule) -> Referenced | None:
        declared = rule.column.rules
        if declared.referenced_table == OWN_TABLE:
            if (target := referenced_column(declared, self.schema)) is None:
                return None
            rows = self.staying() if self.keeps_rows else conformed_rows(pl.LazyFrame(), self.schema).clear()
            return Referenced(rows.select(target.name), own_column=target.name)
        table = referenced_table(self.team, declared)
        if table is None or (target := referenced_column(declared, table.schema)) is None:
            return None
        return Referenced(access.values_of(table, target.name))


def conformed_rows(rows: pl.LazyFrame, schema: Schema) -> pl.LazyFrame:
    """Return the rows with NULL in each of the schema's columns that they lack."""
    present = set(rows.collect_schema())
    return rows.with_columns(
        pl.lit(None, dtype(c.type)).alias(c.name) for c in schema.included if c.name not in present
    )
