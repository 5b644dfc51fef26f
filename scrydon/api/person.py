"""Finding and erasing a person. The values are sent in a body, since servers log addresses."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Router, Status
from pydantic import BaseModel, Field

from ingest.problems import Problem
from scrydon.accounts.models import Role, Team
from scrydon.accounts.teams import require
from scrydon.api.access import PersonalToken, TokenRequest, own_team
from scrydon.api.parameters import StrictModel
from scrydon.erasure import erasing, exporting, finding
from scrydon.erasure.places import Place
from scrydon.erasure.search import Search
from scrydon.tables.views.downloads import attachment

router = Router(tags=["Find and erase a person"])


class PersonSearch(StrictModel):
    """The values by which one person is known."""

    values: list[str] = Field(description="Such as an email address and a customer number.")
    columns: list[str] = Field([], description="Those that identify the person, as email or orders.email.")
    keep_mentions: bool = Field(False, description="Leave the values where other people's rows mention them.")

    def search(self) -> Search:
        """Return the search, or raise a Refusal."""
        return Search.of(self.values, self.columns, keeps_mentions=self.keep_mentions)


class PersonExport(PersonSearch):
    """A search, and the format of its export."""

    format: Literal["json", "xlsx"] = "json"


class ErasureOrder(PersonSearch):
    """A search, and the confirmation that all which it found is to go."""

    fingerprint: str = Field(min_length=1, description="From the search. If it finds otherwise now, nothing is erased.")
    many: bool = Field(False, description="Go on in spite of the search's doubts.")
    reference: str = Field("", description="For the certificate, such as the number of the request.")


class PersonFound(BaseModel):
    """Where the person is. It holds no cell."""

    places: list[Place]
    columns: list[str] = Field(description="The columns that have a value as a cell.")
    doubts: list[Problem] = Field(description="Signs that the values are not one person's alone.")
    not_reached: list[str] = Field(description="What an erasure would not reach.")
    fingerprint: str


class Certificate(BaseModel):
    """An erasure. It never holds the values."""

    id: UUID
    team: str
    by: str
    reference: str
    started_at: datetime
    finished_at: datetime | None = Field(description="Null while the job runs.")
    lifted_at: datetime | None = Field(description="When files were allowed to bring the person in again.")
    places: list[Place]
    beyond_reach: list[str]
    problem: str = Field(description="Why the last attempt stopped. It is tried again every minute.")


def _owned_team(request: TokenRequest, slug: str) -> Team:
    require(team := own_team(request, slug), request.auth, Role.OWNER)
    return team


@router.post("/teams/{team}/person/find", response=PersonFound, auth=PersonalToken(only_reads=True))
def find_person(request: TokenRequest, team: str, body: PersonSearch) -> dict[str, object]:
    """Say where a person's data is, and what an erasure would take. For owners."""
    return finding.find(actor=request.auth, team=_owned_team(request, team), search=body.search()).document()


@router.post("/teams/{team}/person/export", auth=PersonalToken(only_reads=True))
def export_person(request: TokenRequest, team: str, body: PersonExport) -> HttpResponseBase:
    """Download the person's rows from every place, for an access request."""
    own = _owned_team(request, team)
    content = exporting.export(actor=request.auth, team=own, search=body.search(), format=body.format)
    return attachment([content], f"personal-data.{body.format}", exporting.MEDIA_TYPES[body.format])


@router.post("/teams/{team}/erasures", response={202: Certificate})
def erase_person(request: TokenRequest, team: str, body: ErasureOrder) -> Status[dict[str, object]]:
    """Start erasing what a search found (202). Ask for the erasure until it has finished."""
    erasure = erasing.erase(
        actor=request.auth,
        team=_owned_team(request, team),
        search=body.search(),
        shown=body.fingerprint,
        many=body.many,
        reference=body.reference,
    )
    return Status(202, erasure.document())


@router.get("/teams/{team}/erasures", response=list[Certificate])
def list_erasures(request: TokenRequest, team: str) -> list[dict[str, object]]:
    """List the team's erasures, newest first."""
    return [each.document() for each in _owned_team(request, team).erasures.select_related("actor")]


@router.get("/teams/{team}/erasures/{erasure_id}", response=Certificate)
def get_erasure(request: TokenRequest, team: str, erasure_id: UUID) -> dict[str, object]:
    """Get an erasure, which is its certificate once it has finished."""
    return get_object_or_404(_owned_team(request, team).erasures, pk=erasure_id).document()


@router.delete("/teams/{team}/erasures/{erasure_id}/block", response=Certificate)
def lift_block(request: TokenRequest, team: str, erasure_id: UUID) -> dict[str, object]:
    """Let files bring the erased person in again."""
    erasure = get_object_or_404(_owned_team(request, team).erasures, pk=erasure_id)
    erasing.lift_block(actor=request.auth, erasure=erasure)
    return erasure.document()
