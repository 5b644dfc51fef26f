"""Editing a table's schema, restoring a version and deleting rows.

Each request names the version that its sender read. That refuses one that is stale, and shows which ones are retries.
"""

from itertools import count
from typing import Annotated

from ninja import Router
from ninja import Status as Answer
from pydantic import Field

from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.api.access import TokenRequest, known_table
from scrydon.api.column_edits import ColumnChange, Level, edits_of
from scrydon.api.parameters import StrictModel, Text
from scrydon.api.responses import APPLIED_OR_WAITING, ChangeState, applied_or_waiting
from scrydon.api.tables import TABLE
from scrydon.tables import changes, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Status, Table
from scrydon.tables.records import digest

router = Router(tags=["Edits to tables"])
VersionNumber = Annotated[int, Field(ge=1, le=2**31 - 1)]


class TableEdit(StrictModel):
    """A request to change a table as its sender read it."""

    version: VersionNumber = Field(description="The table's version when you read it.")


class SchemaEditBody(TableEdit):
    """Edits of a table's columns, and of its own level."""

    columns: dict[Text, ColumnChange] = Field({}, description="The edits for each column, by its physical name.")
    level: Level | None = Field(None, description="The level of the table itself.")


class RestoreBody(TableEdit):
    """The version to go back to."""

    to: VersionNumber = Field(description="The earlier version, whose rows and schema come back.")


class DeletionBody(TableEdit):
    """The rows to delete, as their sender read them."""

    where: list[Text] = Field(max_length=50, description="Tests such as city=Oslo. An empty list means every row.")
    count: int = Field(ge=0, le=2**63 - 1, description="The number of rows that the tests matched in that version.")


@router.post(f"{TABLE}/schema-edits", response=APPLIED_OR_WAITING)
def edit_schema(request: TokenRequest, team: str, table: str, body: SchemaEditBody) -> Answer[ChangeState]:
    """Edit the schema (200), or submit that for review (202). It is refused if the schema has changed since."""
    actor, found = request.auth, _table_to_edit(request, team, table)
    change = schemas.edit_schema(
        actor=actor,
        table=found,
        edits=edits_of(body.columns),
        level=body.level,
        shown_version=body.version,
        key=_key(actor, found, body),
    )
    return applied_or_waiting(actor, change)


@router.post(f"{TABLE}/restores", response=APPLIED_OR_WAITING)
def restore_version(request: TokenRequest, team: str, table: str, body: RestoreBody) -> Answer[ChangeState]:
    """Restore an earlier version (200), or submit that for review (202). It is refused after any later change."""
    actor, found = request.auth, _table_to_edit(request, team, table)
    key = _key(actor, found, body)
    change = undoing.restore(actor=actor, table=found, version=body.to, shown_version=body.version, key=key)
    return applied_or_waiting(actor, change)


@router.post(f"{TABLE}/deletions", response=APPLIED_OR_WAITING)
def delete_rows(request: TokenRequest, team: str, table: str, body: DeletionBody) -> Answer[ChangeState]:
    """Delete rows (200), or submit that for review (202). It is refused if the tests now match other rows."""
    actor, found = request.auth, _table_to_edit(request, team, table)
    filters, key = [Filter.parse(each) for each in body.where], _key(actor, found, body)
    change = undoing.delete_rows(
        actor=actor, table=found, filters=filters, count=body.count, version=body.version, key=key
    )
    return applied_or_waiting(actor, change)


def _table_to_edit(request: TokenRequest, team: str, name: str) -> Table:
    table = known_table(request, team, name)
    require(table.team, request.auth, Role.ANALYST)
    return table


def _key(actor: User, table: Table, body: TableEdit) -> str:
    """Return a key that a retry shares with the first request, for as long as its change waits or is applied.

    After a change has been rejected, returned or withdrawn, the same request submits a new one.
    """

    def is_usable(key: str) -> bool:
        earlier = changes.submitted(actor=actor, team=table.team, key=key)
        return earlier is None or earlier.status in (Status.WAITING, Status.APPLIED)

    said = (table.pk, type(body).__name__, body.model_dump(exclude_none=True))
    return next(filter(is_usable, (digest(said, attempt) for attempt in count())))
