"""A table's upload links, the files that came through them, and the files that it expects."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from scrydon.accounts import links
from scrydon.accounts.models import Role
from scrydon.accounts.teams import require
from scrydon.api.access import TokenRequest, known_table
from scrydon.api.parameters import Paging, StrictModel, Text
from scrydon.api.tables import TABLE
from scrydon.collecting import expectations, upload_links
from scrydon.collecting.models import Mode, SentFile
from scrydon.collecting.schedule import Period, Schedule

router = Router(tags=["Asking for files"])
LINKS, EXPECTATION = f"{TABLE}/upload-links", f"{TABLE}/expectation"


class UploadLinkBody(StrictModel):
    """A link to make."""

    name: Text = Field(description="Whom it is for.")
    days: int = Field(upload_links.USUAL_DAYS, description="How long it lasts.")
    mode: Mode = Field(Mode.APPEND, description="What an approved file does to the rows.")
    message: Text = Field("", description="For the sender.")


class UploadLinkState(BaseModel):
    """A link with which people outside the team send files."""

    id: int
    name: str
    mode: Mode
    message: str
    state: Literal["open", "revoked", "expired"]
    made_by: str | None = Field(description="Null for the operator.")
    expires_at: datetime


class NewUploadLink(UploadLinkState):
    """A link that has just been made."""

    url: str = Field(description="It is not stored, so it is given only this once.")


class SentFileState(BaseModel):
    """A file that was submitted through a link. The sender typed `name`, `email` and `note`."""

    link_id: int
    file_name: str
    sent_at: datetime
    name: str
    email: str
    note: str
    state: str = Field(description="waiting, held (for a reviewer's choice), applied, returned, rejected or erased.")
    change_id: UUID | None = Field(description="The change to review, once the file has become one.")
    url: str = Field(description="Its page for reviewers.")


class ExpectationBody(StrictModel):
    """When a table's files are due."""

    every: Period
    day: int = Field(description="The day of the week (Monday is 1) or of the month (31 means the last day).")
    zone: Text = Field("UTC", description="The time zone in which that day ends, such as Europe/Oslo.")


class ExpectationState(ExpectationBody):
    """When a table's files are due, and the next one that it expects."""

    due_on: date
    is_late: bool


@router.get(LINKS, response=list[UploadLinkState])
def list_upload_links(request: TokenRequest, team: str, table: str) -> list[dict[str, object]]:
    """List the table's upload links, the newest first."""
    found = upload_links.of_table(actor=request.auth, table=known_table(request, team, table))
    return [link.document() for link in found]


@router.post(LINKS, response={201: NewUploadLink})
def create_upload_link(request: TokenRequest, team: str, table: str, body: UploadLinkBody) -> Status[object]:
    """Make a link with which someone who has no account can send files for review."""
    link, url = upload_links.create(actor=request.auth, table=known_table(request, team, table), **body.model_dump())
    return Status(201, link.document() | {"url": url})


@router.delete(f"{LINKS}/{{int:link_id}}", response=UploadLinkState)
def revoke_upload_link(request: TokenRequest, team: str, table: str, link_id: int) -> dict[str, object]:
    """Revoke a link. The files that were sent through it go on waiting for review."""
    found = known_table(request, team, table)
    require(found.team, request.auth, Role.ADMIN)
    link = get_object_or_404(found.upload_links, pk=link_id)
    upload_links.revoke(actor=request.auth, link=link)
    return link.document()


@router.get(f"{TABLE}/sent-files", response=list[SentFileState])
def list_sent_files(request: TokenRequest, team: str, table: str, given: Query[Paging]) -> list[dict[str, object]]:
    """List the files that were submitted through the table's links, the latest first."""
    found = known_table(request, team, table)
    require(found.team, request.auth, Role.ADMIN)
    files = SentFile.objects.reviewable_by(request.auth).filter(link__table=found).order_by("-sent_at")[given.part]
    return [vars(sent) | {"state": sent.state, "url": links.absolute("collecting:review", sent.pk)} for sent in files]


@router.get(EXPECTATION, response=ExpectationState | None)
def get_expectation(request: TokenRequest, team: str, table: str) -> dict[str, object] | None:
    """Tell when the table's next file is due and whether it is late. The answer is null if it expects none."""
    found = known_table(request, team, table)
    require(found.team, request.auth, Role.VIEWER)
    expected = expectations.expected_by(found)
    return expected.document() if expected else None


@router.put(EXPECTATION, response=ExpectationState)
def set_expectation(request: TokenRequest, team: str, table: str, body: ExpectationBody) -> dict[str, object] | None:
    """Have the table expect a file every week or month."""
    schedule = Schedule(body.every, body.day, body.zone)
    expectations.expect(actor=request.auth, table=known_table(request, team, table), schedule=schedule)
    return get_expectation(request, team, table)


@router.delete(EXPECTATION, response={204: None})
def remove_expectation(request: TokenRequest, team: str, table: str) -> Status[None]:
    """Have the table expect no more files."""
    expectations.expect(actor=request.auth, table=known_table(request, team, table), schedule=None)
    return Status(204, None)
