"""The types that all kinds of change share. Each request can say what it would do to the table as it is now."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ingest.problems import Problem
from ingest.storage import StoragePath
from ingest.store import Snapshot, Stamp
from scrydon.accounts.models import ReviewPolicy, Role, Team, User
from scrydon.governance.risks import Risk
from scrydon.tables.models import Table
from scrydon.tables.records import Outcome


@dataclass(frozen=True)
class ChangeContext:
    """Who asks for a change, and of which team and table. The table is None if the change would create it."""

    author: User | None
    team: Team
    table: Table | None
    folder: StoragePath | None = None
    """For a load, the folder that holds its checked rows."""

    @property
    def existing(self) -> Table:
        """Return the table, for a kind of change that always has one."""
        assert self.table is not None
        return self.table

    def needs_review(self, risky: bool) -> bool:
        """Tell whether the team's policy makes this author's change wait for a reviewer. A sender's always does."""
        if self.author and self.author.is_sender:
            return True
        policy = self.team.review_policy
        if self.author is None or policy == ReviewPolicy.NEVER or (policy == ReviewPolicy.RISKY and not risky):
            return False
        return self.team.four_eyes or not self.team.grants(self.author, Role.ADMIN)


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What a request would do to a table, why that is risky, and the functions that plan and commit it."""

    outcome: Outcome
    risks: tuple[Risk, ...]
    commit: Callable[[StoragePath, Stamp], Snapshot]
    """This function writes the change to the Delta table at the given location."""
    writes_to_delta: bool = True
    """False if only the catalog changes, so that `commit` merely returns the table as it is."""
    plan: Callable[[], object] = lambda: None
    """This function returns what an approval is bound to, as plain data. It refuses whatever the commit would."""
    obstacles: Callable[[User | None], list[Problem]] = lambda _: []
    """This function returns why a reviewer cannot approve, given the rules that could not be checked for the author."""
    referenced_tables: frozenset[str] = frozenset()
    """The ids of the tables whose values the change relies on, and of its own if it may take values away."""


class ChangeRequest(Protocol):
    """What a person asks to have done to a table. It must be a dataclass that msgspec can store."""

    def effect(self, context: ChangeContext) -> Effect:
        """Return what the request would do now, or raise a Refusal if it cannot be done."""
