"""A version of a table as one reader may see it: their rows, masked. Filters and sorting see nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import msgspec
import polars as pl
from django.conf import settings
from django.core.exceptions import PermissionDenied

from ingest import disk, exports, store
from ingest.problems import Problem, Refusal
from ingest.schema import Column, Schema
from ingest.steps import Step
from scrydon.accounts.models import User
from scrydon.tables import targets
from scrydon.tables.filters import Filter, column_named, predicate
from scrydon.tables.models import Table, Version
from scrydon.tables.reading.masking import Masking, visibility_of
from scrydon.tables.reading.rules import with_rules_shown
from scrydon.tables.reading.scan import Scan
from scrydon.tables.reading.steps import shown_steps
from scrydon.tables.records import digest, plain
from scrydon.tables.row_filters import RowVisibility
from scrydon.tables.rules.references import keys_referred_to

if TYPE_CHECKING:
    from ingest.profiles import Profile

PAGE_ROWS = 50
FEWEST_SORTED_AT_ONCE = 10_000
_PLACE = "row number"  # No physical name has a space.


@dataclass(frozen=True)
class Query:
    """Which rows of a table to read, and in which order."""

    filters: tuple[Filter, ...] = ()
    sort: str = ""
    descending: bool = False


ALL = Query()


@dataclass(frozen=True)
class RowPage:
    """One page of a table's rows."""

    rows: pl.DataFrame
    total: int
    """The number of rows that the filters match, on all pages."""


class TableView:
    """One version of a table, through the row filters and masks of one reader. A reader of None is the operator."""

    def __init__(self, *, reader: User | None, table: Table, version: int | None = None, view_as: str = "") -> None:
        if not Table.objects.visible_to(reader).filter(id=table.id).exists():
            raise PermissionDenied
        visibility = visibility_of(reader, table.team, view_as)
        if visibility.is_outside and version not in (None, table.current.number):
            raise PermissionDenied("Only the table's own team can see its history.")
        self.table = table
        self.version = table.current if version is None else table.version(version)
        self.row_visibility = RowVisibility.of(reader, table, view_as)
        self._stored = self.row_visibility.stored(self.version)
        visibility = replace(visibility, is_filtered=self.is_filtered)
        protected = table.protected(self.version.schema_version.classified, self.version.number)
        self._protected, self._visibility = protected, visibility
        self._masking = Masking(reader, table.team, table.id, visibility, protected)

    @property
    def is_filtered(self) -> bool:
        """Tell whether a row filter applies to the reader, who may then be getting only part of the table."""
        return self.row_visibility.is_filtered

    @property
    def total(self) -> int:
        """Return the number of rows that the reader gets. The version's own figure counts hidden rows too."""
        return self._stored.snapshot.rows

    @property
    def columns(self) -> tuple[Column, ...]:
        """Return the columns as this view gives them: a masked column is text, and a withheld one is absent."""
        return self._masking.columns

    @property
    def masks(self) -> dict[str, str]:
        """Return the reader's mask for each column that is not withheld, by physical name."""
        return self._masking.masks

    @property
    def in_clear(self) -> set[str]:
        """Return the physical names of the columns that the reader sees with no mask."""
        return {column.name for column in self._masking.clear}

    @property
    def schema(self) -> Schema:
        """Return the columns that are not withheld, as declared. If part of the key is withheld, there is no key."""
        declared = self.version.schema_version.schema
        whole_key = set(declared.primary_key) <= self.masks.keys()
        known = (column for column in declared.included if column.name in self.masks)
        shown = with_rules_shown(known, self._protected, self._visibility, self.table.team, self.table.name)
        return Schema(tuple(column if whole_key else replace(column, primary_key=False) for column in shown))

    @property
    def steps(self) -> list[Step]:
        """Return the steps of the latest source that has any, or none unless the reader may see them all whole."""
        recipes = self.version.recipes.recipes if self.version.recipes and not self._visibility.is_outside else ()
        recipe = next((each for each in recipes if each.steps), None)
        shown = shown_steps(recipe, self._protected, self._visibility) if recipe else []
        return [each.step for each in shown if each.step] if all(each.step for each in shown) else []

    def contract(self, target: str) -> str:
        """Return the schema written for another system, which is one of `ingest.contracts.TARGETS`."""
        from ingest import contracts

        table = self.table
        return contracts.render(
            self.schema,
            table.name,
            target,
            description=table.description,
            classification=table.level,
            steps=self.steps,
            keys=keys_referred_to(table.team, self.schema),
        )

    def count(self, filters: Sequence[Filter] = ()) -> int:
        """Return the number of rows that pass every filter."""
        if filters:
            self._note("table.read_in_clear")
        return self._count(filters)

    def page(
        self, query: Query = ALL, *, offset: int = 0, limit: int = PAGE_ROWS, names: Sequence[str] | None = None
    ) -> RowPage:
        """Return a page of the matching rows. With `names`, only those columns are read."""
        total = self._count(query.filters)
        offset = min(max(offset, 0), total)
        limit = min(max(limit, 0), total - offset)
        if query.filters or query.sort or names is not None:
            wanted = list(self.masks) if names is None else [name for name in names if name in self.masks]
            # The rows are found first, so that no other row's cells are masked, unless a filter or the order uses them.
            rows = self._rows_at(self._places(query, offset, limit, total), wanted)
        else:
            rows = self._masking.apply(self._stored.page(offset, limit))
        self._note("table.read_in_clear")
        return RowPage(rows, total)

    def latest(self, names: Sequence[str], count: int) -> pl.DataFrame:
        """Return these columns of the reader's last rows. Only the reading of these is audited."""
        self._masking.only(names).note("table.read_in_clear", self.table, version=self.version.number)
        return self._rows_at(range(max(self.total - count, 0), self.total), names)

    def row_number(self, query: Query, number: int) -> int:
        """Return the number that the query's row with this number has among all of the reader's. Both count from 1."""
        if not 1 <= number <= (total := self._count(query.filters)):
            raise Refusal(Problem("no-such-row", f"There is no row {number:,}."))
        return self._places(query, number - 1, 1, total)[0] + 1

    def batches(self, query: Query = ALL, *, to: str) -> Iterator[pl.DataFrame]:
        """Yield every matching row, in at least one batch. `to` tells the audit log where they go, such as `csv`."""
        # A download that has begun can only break off, with no word of why.
        disk.require_files(self._stored.folder, (part.file for part in self._stored.snapshot.parts))
        wanted, nothing = predicate(query.filters, self.columns), self._rows(query.filters).clear().collect()
        order = self._order(query) if query.sort else None
        self._note("table.exported", always=True, format=to, filtered=bool(query.filters))

        def read() -> Iterator[pl.DataFrame]:
            yield nothing
            batches = (self._masking.apply(batch.lazy()).filter(wanted).collect() for batch in self._stored.batches())
            if order is None:
                yield from batches
            else:
                ranks = order.collect(engine="streaming").to_series().arg_sort()
                size = max([FEWEST_SORTED_AT_ONCE, *(part.rows for part in self._stored.snapshot.parts)])
                yield from store.reordered(batches, ranks, size, settings.HOME)

        return read()

    def appended_since(self, number: int, *, to: str) -> "tuple[int, Iterator[pl.DataFrame]] | None":
        """Return how many rows the reader had in an earlier version, and batches of the rows that have followed them.

        Return None if anything else has happened to the rows since. The reading is audited once it begins.
        """
        earlier = self.table.versions.filter(number=number, number__lt=self.version.number, purged=False).first()
        if earlier is None or not (now := self.version.uncompacted).extends(then := earlier.uncompacted):
            return None
        new = self.row_visibility.among(replace(now, parts=now.parts_not_in(then)), self.version)

        def read() -> Iterator[pl.DataFrame]:
            self._note("table.exported", always=True, format=to, filtered=False)
            yield from (self._masking.apply(batch.lazy()).collect() for batch in new.batches() if batch.height)

        return self.total - new.snapshot.rows, read()

    def export(self, format: str, query: Query = ALL, *, raw: bool = False) -> Iterator[bytes]:
        """Stream the matching rows as a file, and note its checksum so that it is recognised if it comes back."""
        if format == "xlsx":
            exports.check_size(format, self._count(query.filters))
        chunks = exports.stream(self.batches(query, to=format), self.columns, format, raw=raw)
        return targets.noting_export(chunks, self.table, self.columns, format, raw=raw)

    def scan(self, names: Sequence[str], *, to: str = "") -> Scan:
        """Return these columns for a query to read, and audit that. `to` is the format of an exported result."""
        masking = self._masking.only(names)
        details: dict[str, object] = {"version": self.version.number, "by_query": True} | ({"format": to} if to else {})
        masking.note("table.exported" if to else "table.read_in_clear", self.table, always=bool(to), **details)
        return Scan(self._stored, masking, self.is_filtered)

    def profiles(self, names: Sequence[str] | None = None) -> "dict[str, Profile]":
        """Return the columns' profiles by physical name. A masked column has none, since counts reveal values."""
        from ingest.profiles import Profile, profile

        columns = [column for column in self._masking.clear if names is None or column.name in names]
        known = self.version.profiles
        of_rows = f" {digest(self.row_visibility.filters)}" if self.is_filtered else ""
        if unknown := [column for column in columns if column.name + of_rows not in known]:
            known |= {name + of_rows: plain(found) for name, found in profile(self._stored.rows(), unknown).items()}
            Version.objects.filter(id=self.version.id, purged=False).update(profiles=known)
        self._note("table.read_in_clear")
        return {column.name: msgspec.convert(known[column.name + of_rows], Profile) for column in columns}

    def _count(self, filters: Sequence[Filter]) -> int:
        if not filters:
            return self.total
        count: int = self._rows(filters).select(pl.len()).collect(engine="streaming").item()
        return count

    def _rows(self, filters: Sequence[Filter]) -> pl.LazyFrame:
        return self._masking.apply(self._stored.rows()).filter(predicate(filters, self.columns))

    def _order(self, query: Query, *, backwards: bool = False) -> pl.LazyFrame:
        """Return the matching rows' places in the query's order. Sorting the rows would hold every column in memory."""
        numbered = self._masking.apply(self._stored.rows()).with_row_index(_PLACE)
        matching = numbered.filter(predicate(query.filters, self.columns))
        if not query.sort:
            return matching.select(_PLACE)
        by = [column_named(query.sort, self.columns).name, _PLACE]  # Ties must fall the same way on every page.
        keys = matching.select(by)
        descending = [query.descending != backwards, backwards]
        return keys.sort(by, descending=descending, nulls_last=not backwards).select(_PLACE)

    def _places(self, query: Query, offset: int, limit: int, total: int) -> Sequence[int]:
        """Return the places, among all of the reader's rows, of a page of the `total` rows that match."""
        if not (query.filters or query.sort):
            return range(offset, offset + limit)
        after = total - offset - limit
        backwards = bool(query.sort) and after < offset  # Only the rows up to the page are sorted: from the nearer end.
        places = self._order(query, backwards=backwards).slice(after if backwards else offset, limit)
        found: list[int] = places.collect(engine="streaming").to_series().to_list()
        return found[::-1] if backwards else found

    def _rows_at(self, places: Sequence[int], names: Sequence[str]) -> pl.DataFrame:
        """Return some columns of the rows at these places, in that order, reading only the parts that hold them."""
        wanted = pl.Series(_PLACE, places, pl.get_index_type())
        pieces = [
            self._stored.rows([part]).with_row_index(_PLACE, start).filter(pl.col(_PLACE).is_in(here.implode()))
            for start, part in self._stored.parts_with_offsets()
            if len(here := wanted.filter(wanted.is_between(start, start + part.rows, closed="left")))
        ]
        found = pl.concat([self._stored.rows([]).with_row_index(_PLACE), *pieces]).select(_PLACE, *names)
        in_order = wanted.to_frame().join(found.collect(engine="streaming"), on=_PLACE, maintain_order="left")
        return self._masking.only(names).apply(in_order).select(*names)

    def _note(self, action: str, *, always: bool = False, **details: object) -> None:
        self._masking.note(action, self.table, always=always, version=self.version.number, **details)
