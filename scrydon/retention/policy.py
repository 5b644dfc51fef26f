"""What an owner chooses about a table's retention."""

from dataclasses import dataclass
from typing import Self

from ingest.problems import Problem, Refusal, counted
from ingest.schema import Column
from scrydon.retention.models import Retention, retention_of
from scrydon.retention.periods import MOST, Period
from scrydon.tables.models import Table

DATE_TYPES = ("DATE", "DATETIME", "TIMESTAMP")
PAUSED = Problem(
    "date-column-lost",
    "The date column was dropped or no longer holds dates, so no rows are being erased.",
    "An owner can choose another column, or give this one its type back.",
)


@dataclass(frozen=True)
class Policy:
    """How long rows and earlier versions are kept. The default keeps everything."""

    period: Period | None = None
    date_column: str = ""
    """The physical name of the column from whose date a row's `period` counts."""
    version_days: int | None = None

    def __post_init__(self) -> None:
        if self.period and not self.date_column:
            message = f"To keep rows for {self.period}, choose the date column from which that time is counted."
            raise Refusal(Problem("wrong-setting", message, setting="date_column"))
        if self.date_column and not self.period:
            raise Refusal(Problem("wrong-period", "Enter how long rows are kept after their date.", setting="rows_for"))
        if self.version_days is not None and not 1 <= self.version_days <= MOST["days"]:
            message = f"Earlier versions cannot be kept for {counted(self.version_days, 'day')}."
            raise Refusal(
                Problem("wrong-period", message, f"Enter a number from 1 to {MOST['days']:,}.", setting="version_days")
            )

    @classmethod
    def parse(cls, rows_for: str | None, date_column: str | None, version_days: int | None) -> Self:
        """Return the policy that a person has typed, with `rows_for` such as `7 years`, or raise a Refusal."""
        return cls(Period.parse(rows_for) if rows_for else None, date_column or "", version_days)

    @classmethod
    def of(cls, table: Table) -> Self:
        """Return the policy that is in force for the table."""
        stored: Retention = retention_of(table)
        return cls(stored.period, stored.date_column, stored.version_days)

    @property
    def keeps_everything(self) -> bool:
        """Tell whether the policy sets no limit at all."""
        return self == Policy()

    def column_in(self, table: Table) -> Column | None:
        """Return the date column, or None if there is none, or it has been dropped or given another type."""
        return next((column for column in date_columns(table) if column.name == self.date_column), None)

    def is_paused(self, table: Table) -> bool:
        """Tell whether rows have a time limit, but the table has lost the dates that it counts from."""
        return self.period is not None and self.column_in(table) is None


def date_columns(table: Table) -> list[Column]:
    """Return the columns by which the table's rows can be kept."""
    return [column for column in table.schema.included if column.type.name in DATE_TYPES]
