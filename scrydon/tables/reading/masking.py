"""One reader's masks over one set of columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from uuid import UUID

from django.db.models import Model

from ingest.schema import Column
from scrydon.accounts.models import Role, Team, User
from scrydon.accounts.teams import require
from scrydon.governance import DENY, ColumnVisibility, apply_masks
from scrydon.governance.reads import note_read
from scrydon.governance.visibility import Frame
from scrydon.tables.records import digest
from scrydon.tables.row_filters import audience_named


def visibility_of(reader: User | None, team: Team, view_as: str = "") -> ColumnVisibility:
    """Return what the reader sees of the team's columns. An admin may add the masks of a role or a person."""
    if not view_as:
        return ColumnVisibility.of(reader, team)
    require(team, reader, Role.ADMIN)
    return ColumnVisibility.of(reader, team).viewing_as(audience_named(view_as, team)[0])


@dataclass(frozen=True)
class Masking:
    """One reader's masks over one set of columns, and the auditing of what they read in clear."""

    reader: User | None
    team: Team
    table_id: UUID
    visibility: ColumnVisibility
    protected: Sequence[Column]
    """The columns, each with the table's level folded in."""

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """Return the columns that are not withheld, each with the type that its mask gives it."""
        return self.visibility.columns(self.protected)

    @cached_property
    def masks(self) -> dict[str, str]:
        """Return the mask of each column that is not withheld, by physical name."""
        return {column.name: mask for column in self.protected if (mask := self.visibility.mask(column)) != DENY}

    @cached_property
    def clear(self) -> tuple[Column, ...]:
        """Return the columns that the reader sees in clear."""
        return tuple(column for column in self.protected if self.visibility.in_clear(column))

    def only(self, names: Iterable[str]) -> Self:
        """Return the masking of the named columns alone, so that the others are neither computed nor audited."""
        wanted = self.masks.keys() & names
        return replace(self, protected=[column for column in self.protected if column.name in wanted])

    def apply(self, frame: Frame) -> Frame:
        """Return the frame with its values masked and its withheld columns left out."""
        # With one key for all tables, anyone could upload guesses to a table of their own and compare the hashes.
        return apply_masks(frame, self.protected, self.visibility, key=bytes.fromhex(digest("mask", self.table_id)))

    def note(self, action: str, subject: Model, *, always: bool = False, **details: object) -> None:
        """Add an audit entry if the reader sees sensitive columns in clear, or in any case with `always`."""
        note_read(action, self.reader, self.team, subject, self.clear, always=always, **details)
