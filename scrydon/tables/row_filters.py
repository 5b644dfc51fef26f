"""Row filters: which of a table's rows a role or a person gets. They hold values, so they stay out of the audit log.

Whenever a filter cannot be applied as it was meant, it lets no row through.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgspec
import polars as pl
from django.db.models import QuerySet

from ingest import store
from ingest.problems import Problem, Refusal
from ingest.schema import Column, Schema
from ingest.store import StoredPart
from ingest.types import INTEGERS, TEXTS, ColumnType
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.governance.levels import OUTSIDER, OWNER
from scrydon.tables.filters import Filter, predicate
from scrydon.tables.models import Change, Table, Version

PERSON = "person:"
"""Where a role could be named, `person:ann` names one member instead. No username has a colon."""
_PASSES = "passes the filters"  # No physical name has a space.
COMPARED_ALIKE = (TEXTS, (*INTEGERS, "DECIMAL", "DOUBLE"), ("DATE", "DATETIME"))
"""Within each of these groups of types, a comparison passes the same values."""


@dataclass(frozen=True, kw_only=True)
class RowFilter:
    """The tests that a row must pass to be seen by one role, or by one person."""

    role: str = ""
    person: int | None = None
    """The person's id, if the filter is not a role's."""
    tests: tuple[Filter, ...]
    types: dict[str, ColumnType]
    """The type that each tested column had when the filter was set, by physical name."""
    is_broken: bool = False
    """A tested column has been dropped or retyped since. No row passes until the filter is set again."""

    @property
    def audience(self) -> str:
        """Return whom the filter is for, as `viewer` or `person:ann`."""
        return self.role or PERSON + self.audience_in_words

    @property
    def audience_in_words(self) -> str:
        """Return whom the filter is for, as `viewers` or `ann`."""
        return f"{self.role}s" if self.person is None else User.objects.get(pk=self.person).username

    @property
    def conditions(self) -> list[tuple[Filter, ...]]:
        """Return the tests in groups. A row must pass one test of every group.

        The "is" tests of one column form a group, as in `region is North or South`. Any other test stands alone.
        """
        groups: dict[object, list[Filter]] = defaultdict(list)
        for test in self.tests:
            groups[test.column if test.operator == "eq" else test].append(test)
        return [tuple(group) for group in groups.values()]

    def fits(self, columns: Iterable[Column]) -> bool:
        """Tell whether the tests mean for these columns what they meant when the filter was set."""
        now = {column.name: column.type for column in columns}
        return not self.is_broken and all(
            test.column in now and _means_the_same(test, self.types[test.column], now[test.column])
            for test in self.tests
        )

    def passes(self, columns: Sequence[Column]) -> pl.Expr:
        """Return an expression that is true for the rows that pass, and false for the others."""
        if not self.fits(columns):
            return pl.lit(False)
        try:
            met = [pl.any_horizontal(predicate([test], columns) for test in group) for group in self.conditions]
        except Refusal:  # The value is too large for the narrower type that an earlier version had.
            return pl.lit(False)
        # A file that lacks the column leaves it empty, and those rows must not pass `region is not South`.
        filled = [pl.col(test.column).is_not_null() for test in self.tests if test.operator == "ne"]
        return pl.all_horizontal(*met, *filled).fill_null(False)

    def is_within(self, other: "RowFilter") -> bool:
        """Tell whether the tests alone prove that this filter lets through no row that the other keeps back."""
        own = [set(group) for group in self.conditions]
        return not other.is_broken and all(any(each <= set(group) for each in own) for group in other.conditions)


@dataclass(frozen=True)
class RowVisibility:
    """Which rows of one table a reader gets: those that pass every one of `filters`."""

    table: Table
    filters: tuple[RowFilter, ...]

    @classmethod
    def of(cls, reader: User | None, table: Table, view_as: str = "") -> Self:
        """Return the rows of a person, or with None of the operator. `view_as` adds a role's or a person's filters.

        For a table with no row filters, this makes no query.
        """
        stored = row_filters_of(table)
        if not stored:
            return cls(table, ())
        audiences: list[tuple[str, int | None]] = []
        if reader:
            audiences.append((_role_of(reader, table.team), reader.pk))
        if view_as:
            require(table.team, reader, Role.ADMIN)
            role, person = audience_named(view_as, table.team)
            audiences.append((role, person.pk if person else None))
        return cls(table, tuple(each for each in stored if any(_applies(each, *who) for who in audiences)))

    @property
    def is_filtered(self) -> bool:
        """Tell whether the reader may be getting only some of the rows. This does not depend on the rows."""
        return bool(self.filters)

    def passes(self, columns: Sequence[Column]) -> pl.Expr:
        """Return an expression that is true for the reader's rows, among unmasked rows that have these columns."""
        return pl.all_horizontal(pl.lit(True), *(each.passes(columns) for each in self.filters))

    def passes_in(self, version: Version) -> pl.Expr:
        """Return an expression that is true for the reader's rows of a version.

        A column that was dropped after that version is not today's column of the same name.
        """
        dropped = {name for name, each in self.table.dropped.items() if version.number <= each.last_version}
        return self.passes([each for each in version.schema_version.schema.included if each.name not in dropped])

    def stored(self, version: Version | None = None) -> store.StoredTable:
        """Return the reader's rows of a version, by default the current one, with no mask. They are for reading."""
        version = version or self.table.current
        return self.among(version.snapshot, version)

    def among(self, snapshot: store.Snapshot, version: Version) -> store.StoredTable:
        """Return the reader's rows in a snapshot that has some or all of a version's parts."""
        whole = store.StoredTable(self.table.location, snapshot)
        return FilteredTable.of(whole, self.passes_in(version)) if self.filters else whole

    def selection(self, version: Version | None = None) -> pl.Series:
        """Return, for every stored row of a version in order, whether it is one of the reader's."""
        version = version or self.table.current
        rows = store.StoredTable(self.table.location, version.snapshot).rows()
        return (
            rows.with_columns(self.passes_in(version).alias(_PASSES))
            .select(_PASSES)
            .collect(engine="streaming")
            .to_series()
        )

    def position_of(self, number: int, version: Version) -> int | None:
        """Return the place from 0, among all of a version's rows, of the reader's row with this number from 1."""
        places = self.selection(version).arg_true()
        return int(places[number - 1]) if 1 <= number <= len(places) else None

    def count(self, version: Version | None = None) -> int:
        """Return how many rows the reader gets of a version, by default the current one."""
        return self.stored(version).snapshot.rows if self.filters else (version or self.table).rows


@dataclass(frozen=True, eq=False)
class FilteredTable(store.StoredTable):
    """The stored rows that pass a test, as if they were the whole table. Its parts' files still hold the others."""

    test: pl.Expr

    @classmethod
    def of(cls, whole: store.StoredTable, test: pl.Expr) -> Self:
        """Count the rows that pass in each part, so that every figure in the snapshot is one of those rows."""
        parts = whole.snapshot.parts
        counts = pl.collect_all(whole.rows([part]).filter(test).select(pl.len()) for part in parts)
        kept = (replace(part, rows=count.item()) for part, count in zip(parts, counts, strict=True) if count.item())
        return cls(whole.folder, replace(whole.snapshot, parts=tuple(kept)), test)

    def rows(self, parts: Sequence[StoredPart] | None = None) -> pl.LazyFrame:
        """Return the rows that pass, in order, of every part or of the given ones."""
        return super().rows(parts).filter(self.test)


def sees_some_rows_only(reader: User | None, table: Table) -> bool:
    """Tell whether a row filter applies to the reader. Nothing that depends on all of the rows may be told to them."""
    return RowVisibility.of(reader, table).is_filtered


def visibility_in(table: Table, reader: User | None) -> ColumnVisibility:
    """Return what the reader sees of one table's columns, for showing them its steps and rules."""
    return replace(ColumnVisibility.of(reader, table.team), is_filtered=sees_some_rows_only(reader, table))


def open_changes(reader: User | None, table: Table) -> QuerySet[Change]:
    """Return the changes whose receipts, bad rows and fixes the reader may ask for.

    Someone who gets only some rows has only their own: a bad row cannot be tested, and a figure counts hidden rows.
    """
    return table.changes.filter(author=reader) if sees_some_rows_only(reader, table) else table.changes.all()


def row_filters_of(table: Table) -> tuple[RowFilter, ...]:
    """Return all of a table's row filters, with their values. What is shown to anyone comes from `reading`."""
    return msgspec.convert(table.row_filters, tuple[RowFilter, ...])


def under_schema(filters: Iterable[RowFilter], schema: Schema) -> tuple[RowFilter, ...]:
    """Return the filters as a change of schema leaves them. One that breaks stays broken if the column comes back."""
    return tuple(replace(each, is_broken=not each.fits(schema.included)) for each in filters)


def audience_named(name: str, team: Team, *, or_former_member: bool = False) -> tuple[str, User | None]:
    """Return the role that a name such as `viewer` or `person:ann` stands for, with the person if it names one."""
    if not name.startswith(PERSON):
        return name, None
    person = User.objects.named(name.removeprefix(PERSON))
    if person is None or ((role := _role_of(person, team)) == OUTSIDER and not or_former_member):
        raise Refusal(Problem("no-such-member", "The team has no member with this username.", "Check its spelling."))
    return role, person


def _role_of(person: User, team: Team) -> str:
    role = team.role_of(person)
    return role.slug if role else OUTSIDER


def _applies(row_filter: RowFilter, role: str, person: int | None) -> bool:
    """Tell whether a filter holds for a reader. Owners have none, and outsiders get no more than any role does."""
    if role == OWNER:
        return False
    return role in (row_filter.role, OUTSIDER) if row_filter.role else row_filter.person == person


def _means_the_same(test: Filter, then: ColumnType, now: ColumnType) -> bool:
    groups = (TEXTS,) if test.operator == "contains" else COMPARED_ALIKE  # It looks at how a value is written.
    return then == now or any({then.name, now.name} <= set(group) for group in groups)
