"""A table's retention as the API, the command line and Python give it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from ingest.problems import Problem
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.retention.forecast import Forecast
from scrydon.retention.models import retention_of
from scrydon.retention.policy import Policy
from scrydon.retention.setting import checked_policy, preview_retention
from scrydon.retention.wording import describe_retention
from scrydon.tables.models import Table
from scrydon.tables.reading.history import withheld


@dataclass(frozen=True, kw_only=True)
class RetentionState:
    """A table's retention, or one that is proposed for it, as one reader may see it."""

    description: str
    rows_for: str | None
    date_column: str | None
    """It is None for a reader from whom the column is withheld, too."""
    version_days: int | None
    enforced_at: datetime | None
    problems: list[Problem]
    """Why the last run could not erase what has expired."""
    forecast: Forecast | None
    """What goes today. Only owners get it and the problems, since it counts rows by a column that may be masked."""

    @classmethod
    def of(cls, reader: User | None, table: Table, proposed: Policy | None = None) -> Self:
        """Return the retention in force, or for an owner the state that the `proposed` policy would give."""
        require(table.team, reader, Role.OWNER if proposed else Role.VIEWER)
        is_owner, visibility = table.team.grants(reader, Role.OWNER), ColumnVisibility.of(reader, table.team)
        forecast = preview_retention(actor=reader, table=table, policy=proposed) if is_owner else None
        policy, stored = checked_policy(table, proposed) if proposed else Policy.of(table), retention_of(table)
        return cls(
            description=describe_retention(table, visibility, policy),
            rows_for=str(policy.period) if policy.period else None,
            date_column=None if policy.date_column in ("", *withheld(table, visibility)) else policy.date_column,
            version_days=policy.version_days,
            enforced_at=stored.enforced_at,
            problems=stored.problems if is_owner else [],
            forecast=forecast,
        )
