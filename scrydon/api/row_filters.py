"""Reading, setting and removing a table's row filters."""

from ninja import Router, Status
from pydantic import BaseModel, Field

from scrydon.accounts.models import Role
from scrydon.accounts.teams import require
from scrydon.api.access import TokenRequest, known_table
from scrydon.api.parameters import StrictModel
from scrydon.api.responses import ChangeState
from scrydon.api.tables import TABLE
from scrydon.tables import filtering, reading
from scrydon.tables.filters import Filter
from scrydon.tables.models import Status as ChangeStatus

router = Router(tags=["Row filters"])
ROW_FILTER = f"{TABLE}/row-filters/{{audience}}"


class RowFilterState(BaseModel):
    """One row filter, through your masks."""

    audience: str = Field(description="A role such as viewer, or a person such as person:ann.")
    description: str = Field(description="The tests in words.")
    where: list[str] | None = Field(description="The tests as they are set. Null if one is masked for you.")
    is_broken: bool = Field(description="A tested column was dropped or retyped, so no row passes.")


class RowFilterBody(StrictModel):
    """The tests that take the place of those that a role or a person has."""

    where: list[str] = Field(min_length=1, description="Such as region=North. Two = tests of a column mean either.")


@router.get(f"{TABLE}/row-filters", response=list[RowFilterState])
def list_row_filters(request: TokenRequest, team: str, table: str) -> list[dict[str, object]]:
    """List the table's row filters. If any holds for you, you get only those that do."""
    found = known_table(request, team, table)
    require(found.team, request.auth, Role.VIEWER)
    return [each.document() for each in reading.shown_row_filters(reader=request.auth, table=found)]


@router.put(ROW_FILTER, response={200: ChangeState, 202: ChangeState})
def set_row_filter(
    request: TokenRequest, team: str, table: str, audience: str, body: RowFilterBody
) -> Status[ChangeState]:
    """Give a role or a person only the rows that pass (200), or submit that for review (202)."""
    return _submit(request, team, table, audience, [Filter.parse(text) for text in body.where])


@router.delete(ROW_FILTER, response={200: ChangeState, 202: ChangeState})
def remove_row_filter(request: TokenRequest, team: str, table: str, audience: str) -> Status[ChangeState]:
    """Remove a role's or a person's filter (200), or submit that for review (202)."""
    return _submit(request, team, table, audience, [])


def _submit(request: TokenRequest, team: str, table: str, audience: str, tests: list[Filter]) -> Status[ChangeState]:
    found = known_table(request, team, table)
    change = filtering.set_row_filter(actor=request.auth, table=found, audience=audience, tests=tests)
    return Status(202 if change.status == ChangeStatus.WAITING else 200, ChangeState.seen_by(request.auth, change))
