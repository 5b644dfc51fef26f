"""What a job is to do, as data. Each order holds the arguments of one service."""

from typing import Any
from uuid import UUID

import msgspec


class Order(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """What every order has."""

    table_id: UUID | None
    table_scope: frozenset[UUID] | None = None
    """The tables that the actor's token reaches, if it does not reach them all."""


class Submission(Order, frozen=True, kw_only=True):
    """An order to call `changes.submit`."""

    kind: str
    request: Any
    key: str
    folder: tuple[str, ...] | None
    """The names that lead from the storage's root to a load's checked rows."""
    after_id: UUID | None
    shown_version: int | None


class Approval(Order, frozen=True, kw_only=True):
    """An order to call `deciding.approve`."""

    change_id: UUID
    fingerprint: str
    note: str


class Purge(Order, frozen=True, kw_only=True):
    """An order to call `purging.purge_table`, or without `whole` to call `purging.purge_history`."""

    whole: bool
    erase_drafts: bool
    shown_version: int
    generation: int


AnyOrder = Submission | Approval | Purge
