"""Which stored rows have expired, in every version of a table."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import polars as pl

from ingest import column_types
from ingest.schema import Column
from ingest.store import Snapshot, StoredPart, StoredTable
from ingest.store.patches import last_holders
from ingest.types import DATE, TEXTS, TIMESTAMP, Reading
from scrydon.retention.policy import DATE_TYPES
from scrydon.tables import snapshots
from scrydon.tables.models import Table, Version


def dates_in_text(text: pl.Series, column: Column) -> pl.Series:
    """Return the day that each text means, as a date column's files spell it or as Scrydon does, or else NULL."""
    own = column.reading if column.type.name in DATE_TYPES else Reading(DATE)
    readings = dict.fromkeys((own, Reading(own.type), Reading(TIMESTAMP).spelled(zone="UTC")))
    days = {str(n): column_types.parse(text, each).values.dt.date() for n, each in enumerate(readings)}
    return pl.DataFrame(days).select(pl.coalesce(pl.all())).to_series().alias(text.name)


class ExpiredRows:
    """The rows whose date lies before the `cutoff`, in the given versions. The last of those is the current one."""

    def __init__(self, table: Table, versions: Sequence[Version], column: Column, cutoff: date) -> None:
        self._current, self._name, self._cutoff = table.stored, column.name, cutoff
        self._identities: dict[tuple[str, ...], pl.Series] = {}
        self._latest = last_holders(snapshot for _, snapshot in snapshots.uncompacted(table, versions[0].number))
        in_delta = {number: each.version for number, each in snapshots.uncompacted(table, versions[0].number)}
        self._current_version = in_delta[versions[-1].number]
        # A version that has the dates as text is read as the column was when it next became a date.
        self._read_as: dict[int, Column] = {}
        for version in reversed(versions):
            then = version.schema_version.classified.columns.get(column.name)
            column = then if then and then.type.name in DATE_TYPES else column
            self._read_as[in_delta[version.number]] = column

    def test(self, snapshot: Snapshot) -> pl.Expr:
        """Return what is true of the rows that go from this version.

        A row with no date stays. In an earlier version it goes once it has been given a date that has expired.
        """
        day = self._day(snapshot)
        if snapshot.version == self._current_version or not (names := self._identifying(snapshot)):
            return (day < self._cutoff).fill_null(False)
        if (expired := self._expired_identities(names)).is_empty():
            return (day < self._cutoff).fill_null(False)
        return (day < self._cutoff).fill_null(pl.struct(names).hash().is_in(expired.implode()))

    def by_part(self) -> dict[StoredPart, int]:
        """Return the number of expired rows in each part that has any."""
        latest = self._latest
        counts = pl.collect_all(
            StoredTable(self._current.folder, snapshot).rows([part]).filter(self.test(snapshot)).select(pl.len())
            for part, snapshot in latest.items()
        )
        return {part: count.item() for part, count in zip(latest, counts, strict=True) if count.item()}

    def count_undated_and_before(self, later_cutoff: date) -> tuple[int, int]:
        """Return how many current rows have no date, and how many more will have expired under a later cutoff."""
        day = self._day(self._current.snapshot)
        is_next = day.is_between(self._cutoff, later_cutoff, closed="left")
        counts = self._current.rows().select(undated=day.null_count(), next=is_next.sum())
        undated, following = counts.collect(engine="streaming").row(0)
        return undated, following

    def _day(self, snapshot: Snapshot) -> pl.Expr:
        stored = snapshot.types.get(self._name)
        if stored and stored.name in DATE_TYPES:
            return pl.col(self._name).dt.date()
        if stored and stored.name in TEXTS:
            read = partial(dates_in_text, column=self._read_as[snapshot.version])
            return pl.col(self._name).map_batches(read, pl.Date, is_elementwise=True)
        return pl.repeat(None, pl.len(), dtype=pl.Date)

    def _identifying(self, snapshot: Snapshot) -> tuple[str, ...]:
        """Return the columns by which an earlier row is known today: the primary key, or else all that are shared."""
        now = self._current.snapshot
        shared = {name for name, _ in snapshot.types.items() & now.types.items()} - {self._name}
        return now.primary_key if now.primary_key and shared.issuperset(now.primary_key) else tuple(sorted(shared))

    def _expired_identities(self, names: tuple[str, ...]) -> pl.Series:
        if names not in self._identities:
            expired = self._current.rows().filter(self._day(self._current.snapshot) < self._cutoff)
            self._identities[names] = expired.select(pl.struct(names).hash()).collect(engine="streaming").to_series()
        return self._identities[names]
