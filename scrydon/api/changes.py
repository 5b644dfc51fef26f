"""The status of loads and other changes, and their review."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from ninja import Query, Router
from pydantic import Field

from ingest import documents
from ingest.plan import Plan
from ingest.problems import Problem
from ingest.schema import Schema
from scrydon.accounts.models import Role
from scrydon.api.access import PersonalToken, TokenRequest, known_change
from scrydon.api.column_edits import ColumnAmendment, Level, edits_of
from scrydon.api.parameters import Paging, StrictModel, Text
from scrydon.api.responses import CSV, ChangeState, ChangeSummary, Rows, gives, page_of
from scrydon.reviews import together
from scrydon.tables import deciding
from scrydon.tables.amendment_effects import AmendmentEffect
from scrydon.tables.models import Change, Status
from scrydon.tables.reading import ChangeView
from scrydon.tables.views.downloads import attachment

router = Router(tags=["Changes and reviews"])
CHANGE = "/changes/{change_id}"


class ChangeListParameters(Paging):
    """Which changes to list."""

    status: Status | None = Field(None, description="Such as waiting or applied.")


class DecisionBody(StrictModel):
    """A reviewer's decision on a change."""

    note: Text = Field("", description="For the author.")


class ApprovalBody(DecisionBody):
    """An approval, which names the change as the reviewer saw it."""

    fingerprint: str = Field(description="The fingerprint of the change as you were shown it.")


class AmendmentBody(StrictModel):
    """A reviewer's edits of a change, which names the change as the reviewer saw it."""

    fingerprint: str = Field(description="The fingerprint of the change as you were shown it.")
    columns: dict[Text, ColumnAmendment] = Field({}, description="The edits for each column, by its physical name.")
    level: Level | None = Field(None, description="The level of the table itself.")


class Suggested(ChangeSummary):
    """A change that waits only because its author kept the levels that Scrydon suggested."""

    reasons: list[str]
    fingerprint: str


class ApprovalsBody(StrictModel):
    """Several approvals, each of which names its change as the reviewer saw it."""

    fingerprints: dict[UUID, str] = Field(description="The fingerprint that you were shown for each change, by its id.")


class ApprovalResult(ChangeSummary):
    """What became of one of the changes that were approved together."""

    problems: list[Problem] = Field(description="Why it was not applied.")


class ChangeReview(ChangeState):
    """A change with all that a reviewer decides on."""

    columns: list[dict[str, Any]] = Field(description="The table's columns, as they would be after the change.")
    where: list[str] = Field(description="For a deletion, the tests that choose its rows.")
    row_filter: list[str | None] = Field(
        description="For a row filter, the tests before and after. Null means no filter."
    )
    steps: list[str] = Field(description="The steps of a load, in words. A new or removed step begins with that word.")
    plan: Plan | None = Field(description="Only for a load that is waiting for review.")
    obstacles: list[Problem] = Field(description="Why you cannot be the one to approve.")


@router.get("/changes", response=list[ChangeSummary], auth=PersonalToken(finds_tables=True))
def list_changes(request: TokenRequest, given: Query[ChangeListParameters]) -> list[ChangeSummary]:
    """List your own changes, and those of the teams in which you review, newest first."""
    changes = Change.objects.visible_to(request.auth).light().select_related("team", "author")
    changes = changes.filter(status=given.status) if given.status else changes
    return [ChangeSummary.of(change) for change in changes[given.part]]


@router.get(CHANGE, response=ChangeState)
def get_change(request: TokenRequest, change_id: UUID) -> ChangeState:
    """Get a change's status and, once a load is applied, its receipt."""
    return ChangeState.seen_by(request.auth, known_change(request, change_id))


@router.get(f"{CHANGE}/review", response=ChangeReview)
def get_review(request: TokenRequest, change_id: UUID) -> ChangeReview:
    """Get all that a reviewer decides on."""
    change = known_change(request, change_id)
    deciding.show_as_void_if_outdated(change)
    view = ChangeView(reader=request.auth, change=change)
    return ChangeReview.seen_by(
        request.auth,
        change,
        where=[str(each) for each in view.filters],
        row_filter=[each and str(each) for each in view.row_filters],
        steps=[f"{state}: {shown}" if state else str(shown) for state, shown in view.steps],
        plan=view.plan(),
        obstacles=list(deciding.obstacles(request.auth, change)) if _may_decide(request, change) else [],
        **documents.describe_schema(Schema(view.proposed)),
    )


@router.get(f"{CHANGE}/rows", response=Rows)
def get_change_rows(request: TokenRequest, change_id: UUID, given: Query[Paging]) -> HttpResponse:
    """Get the good rows of a load that waits, through the masks that it proposes for you."""
    change = known_change(request, change_id)
    view = ChangeView(reader=request.auth, change=change)
    rows, delivery = view.rows(offset=given.offset, limit=given.limit), change.outcome.delivery
    return page_of(rows, view.columns, delivery.rows_loaded if delivery and change.status == Status.WAITING else 0)


@router.get(f"{CHANGE}/bad-rows", openapi_extra=gives(CSV))
def get_change_bad_rows(request: TokenRequest, change_id: UUID) -> HttpResponseBase:
    """Download the rows that a load set aside, as a CSV file to mend and upload again."""
    view = ChangeView(reader=request.auth, change=known_change(request, change_id))
    return attachment(view.bad_rows(), "bad-rows.csv", CSV)


@router.post(f"{CHANGE}/approve", response=ChangeState)
def approve(request: TokenRequest, change_id: UUID, approval: ApprovalBody) -> ChangeState:
    """Apply the change, unless it has been amended or outdated since you read it."""
    change = known_change(request, change_id)
    deciding.approve(actor=request.auth, change=change, fingerprint=approval.fingerprint, note=approval.note)
    return ChangeState.seen_by(request.auth, change)


@router.post(f"{CHANGE}/amend", response=ChangeState)
def amend(request: TokenRequest, change_id: UUID, body: AmendmentBody) -> ChangeState:
    """Amend the change, unless it has been amended since you read it. It goes on waiting, with a new fingerprint."""
    change, edits = known_change(request, change_id), edits_of(body.columns)
    deciding.amend(actor=request.auth, change=change, fingerprint=body.fingerprint, edits=edits, level=body.level)
    return ChangeState.seen_by(request.auth, change)


@router.post(f"{CHANGE}/amend/preview", response=AmendmentEffect)
def preview_amendment(request: TokenRequest, change_id: UUID, body: AmendmentBody) -> AmendmentEffect:
    """Get what an amendment would do to the rows, and whether you could undo it. The change stays as it is."""
    change, edits = known_change(request, change_id), edits_of(body.columns)
    return deciding.amend(
        actor=request.auth, change=change, fingerprint=body.fingerprint, edits=edits, level=body.level, dry_run=True
    )


@router.get("/approvals", response=list[Suggested], auth=PersonalToken(finds_tables=True))
def list_approvable_together(request: TokenRequest) -> list[Suggested]:
    """List the oldest 50 changes that you can approve together, since they only confirm suggested levels."""
    changes = together.confirming_suggestions(request.auth)[: together.MOST_TOGETHER]
    return [
        Suggested.of(change, reasons=reasons, fingerprint=change.fingerprint)
        for change, reasons in ChangeView.reasons_of(reader=request.auth, changes=changes).items()
    ]


@router.post("/approvals", response=list[ApprovalResult], auth=PersonalToken(finds_tables=True))
def approve_together(request: TokenRequest, body: ApprovalsBody) -> list[ApprovalResult]:
    """Approve several such changes, each by itself. One that is refused does not stop the others."""
    approvals = together.approve_together(actor=request.auth, fingerprints=body.fingerprints)
    return [ApprovalResult.of(each.change, problems=each.problems) for each in approvals]


@router.post(f"{CHANGE}/request-changes", response=ChangeState)
def request_changes(request: TokenRequest, change_id: UUID, decision: DecisionBody) -> ChangeState:
    """Hand the change back to its author."""
    change = known_change(request, change_id)
    deciding.request_changes(actor=request.auth, change=change, note=decision.note)
    return ChangeState.seen_by(request.auth, change)


@router.post(f"{CHANGE}/reject", response=ChangeState)
def reject(request: TokenRequest, change_id: UUID, decision: DecisionBody) -> ChangeState:
    """End the change without applying it."""
    change = known_change(request, change_id)
    deciding.reject(actor=request.auth, change=change, note=decision.note)
    return ChangeState.seen_by(request.auth, change)


@router.post(f"{CHANGE}/withdraw", response=ChangeState)
def withdraw(request: TokenRequest, change_id: UUID) -> ChangeState:
    """Take back a change of your own that waits."""
    change = known_change(request, change_id)
    deciding.withdraw(actor=request.auth, change=change)
    return ChangeState.seen_by(request.auth, change)


def _may_decide(request: TokenRequest, change: Change) -> bool:
    return change.status == Status.WAITING and change.team.grants(request.auth, Role.ADMIN)
