"""The stored retention settings of a table."""

import msgspec
from django.db import models

from ingest.problems import Problem
from scrydon.retention.periods import Period
from scrydon.tables.models import Table
from scrydon.tables.models.fields import RecordField


class Retention(models.Model):
    """How long one table keeps its rows and its earlier versions. A table that has none keeps everything."""

    table = models.OneToOneField(Table, models.CASCADE, primary_key=True, related_name="retention")
    date_column = models.TextField(blank=True)  # A physical name. It is empty if rows are kept for good.
    rows_for = models.CharField(max_length=16, blank=True)  # A `Period`, as text.
    version_days = models.PositiveIntegerField(null=True)  # Counted from when a newer version took its place.
    enforced_at = models.DateTimeField(null=True)  # When it was last seen to that nothing expired is left.
    stored_problems = RecordField(default=list)

    def __str__(self) -> str:
        return f"Retention of {self.table}"

    @property
    def period(self) -> Period | None:
        """Return how long a row is kept after its date, or None if rows are kept for good."""
        return Period.parse(self.rows_for) if self.rows_for else None

    @property
    def problems(self) -> list[Problem]:
        """Return why the last run could not remove what has expired. It is empty if that run succeeded."""
        return msgspec.convert(self.stored_problems, list[Problem])


def retention_of(table: Table) -> Retention:
    """Return the table's retention, or an unsaved one that keeps everything."""
    found: Retention | None = getattr(table, "retention", None)
    return found or Retention(table_id=table.pk)
