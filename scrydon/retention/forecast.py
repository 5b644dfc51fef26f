"""What a policy would take from a table today. The same finding is shown beforehand and then carried out."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.db.models import Max, Sum
from django.utils import timezone

from ingest.problems import counted
from ingest.store import StoredPart
from scrydon.retention.expired_rows import ExpiredRows
from scrydon.retention.kept_cells import ExpiredCells, expired_cells
from scrydon.retention.policy import Policy
from scrydon.tables.models import Table, Version
from scrydon.tables.records import digest

LOOKING_AHEAD = timedelta(days=30)


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """How much a policy takes from a table today, and what it leaves."""

    cutoff: date | None
    """Rows that are dated before this day go."""
    rows: int
    rows_left: int
    earlier_rows: int
    """The rows that go from earlier versions alone, which includes the earlier states of changed rows."""
    bad_rows: int
    versions: int
    undated_rows: int
    """The current rows with an empty date, which stay."""
    rows_within_30_days: int
    fingerprint: str
    """It names the policy in force, the new one and what goes, so that a person can agree to exactly that."""

    @property
    def removes_anything(self) -> bool:
        """Tell whether anything goes today."""
        return bool(self.rows or self.earlier_rows or self.bad_rows or self.versions)

    @property
    def lines(self) -> list[str]:
        """Return the forecast as sentences."""
        dated = f" dated before {self.cutoff.day} {self.cutoff:%B %Y}" if self.cutoff else ""
        going = {
            f"{counted(self.rows, 'row')}{dated}, which leaves {self.rows_left:,}": self.rows,
            f"{counted(self.earlier_rows, 'expired row')} that only earlier versions have": self.earlier_rows,
            counted(self.bad_rows, "bad row"): self.bad_rows,
            counted(self.versions, "earlier version"): self.versions,
        }
        said = [f"To be erased for good: {what}." for what, count in going.items() if count] or [
            "Nothing has expired yet."
        ]
        if self.rows_within_30_days:
            said.append(f"To expire in the next 30 days: {counted(self.rows_within_30_days, 'row')}.")
        if self.undated_rows:
            said.append(f"Kept because the date is empty: {counted(self.undated_rows, 'row')}.")
        return said


class Expired:
    """All that has expired in a table under a policy. The caller must keep writers away while it is in use."""

    def __init__(self, table: Table, policy: Policy) -> None:
        self.table, self.policy, self._today = table, policy, timezone.localdate()
        column = policy.column_in(table)
        self.cutoff = policy.period.before(self._today) if policy.period and column else None
        self.rows = ExpiredRows(table, self._kept_versions, column, self.cutoff) if column and self.cutoff else None

    @cached_property
    def first_version(self) -> int:
        """Return the number of the oldest version that stays. A version's days count from when the next was made."""
        if self.policy.version_days is None:
            return 1
        since = self._today - timedelta(days=self.policy.version_days)
        number: int | None = self.table.versions.filter(created_at__date__lt=since).aggregate(n=Max("number"))["n"]
        return number or 1

    @cached_property
    def versions(self) -> int:
        """Return how many versions go."""
        return self.table.versions.filter(purged=False, number__lt=self.first_version).count()

    @cached_property
    def parts(self) -> dict[StoredPart, int]:
        """Return how many rows go from each part of the versions that stay."""
        return self.rows.by_part() if self.rows else {}

    @cached_property
    def cells(self) -> list[ExpiredCells]:
        """Return the changes that lose bad rows or other cells, among those of the versions that stay."""
        if self.cutoff is None:
            return []
        return list(expired_cells(self._kept_versions, self.policy.date_column, self.cutoff, self.parts))

    @cached_property
    def forecast(self) -> Forecast:
        """Return the figures of what goes."""
        table, period = self.table, self.policy.period
        rows = sum(self.parts.get(part, 0) for part in table.current.uncompacted.parts)
        dropped = table.changes.filter(version__number__lt=self.first_version).exclude(request={})
        of_dropped = dropped.aggregate(n=Sum("receipt__bad_rows"))["n"] or 0
        going = {
            "rows": rows,
            "earlier_rows": sum(self.parts.values()) - rows,
            "bad_rows": of_dropped + sum(len(each.bad_rows) for each in self.cells),
            "versions": self.versions,
        }
        undated, soon = 0, 0
        if self.rows and period:
            undated, soon = self.rows.count_undated_and_before(period.before(self._today + LOOKING_AHEAD))
        return Forecast(
            cutoff=self.cutoff,
            rows_left=table.rows - rows,
            undated_rows=undated,
            rows_within_30_days=soon,
            fingerprint=digest(table.pk, Policy.of(table), self.policy, going),
            **going,
        )

    @cached_property
    def _kept_versions(self) -> list[Version]:
        kept = self.table.versions.filter(purged=False, number__gte=self.first_version).order_by("number")
        return list(kept.prefetch_related("schema_version", "change", "receipt").defer("profiles"))
