"""What every kind of change has in common: it can say what it would do to the table as it now stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ingest.storage import StoragePath
from ingest.store import Snapshot, Stamp
from scrydon.accounts.models import ReviewPolicy, Role, Team, User
from scrydon.governance.risks import Risk
from scrydon.tables.models import Table
from scrydon.tables.records import Outcome


@dataclass(frozen=True)
class ChangeContext:
    author: User | None
    team: Team
    table: Table | None
    folder: StoragePath | None = None
    """The scan's, for a load."""

    @property
    def existing(self) -> Table:
        assert self.table is not None
        return self.table

    def needs_review(self, risky: bool) -> bool:
        policy = self.team.review_policy
        if self.author is None or policy == ReviewPolicy.NEVER or (policy == ReviewPolicy.RISKY and not risky):
            return False
        return self.team.four_eyes or not self.team.grants(self.author, Role.ADMIN)


@dataclass(frozen=True, kw_only=True)
class Effect:
    outcome: Outcome
    risks: tuple[Risk, ...]
    commit: Callable[[StoragePath, Stamp], Snapshot]
    """Writes to the Delta table at that place."""
    plan: Callable[[], object] = lambda: None
    """Returns what an approval is bound to, as plain numbers, text and lists. It refuses what the commit would."""


class ChangeRequest(Protocol):
    """A dataclass that msgspec can store."""

    def effect(self, context: ChangeContext) -> Effect: ...
