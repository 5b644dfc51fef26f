"""Listing a table's rules, and proposing more. They are set like any other field of a column."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from ninja import Query, Router
from pydantic import BaseModel, Field

from ingest.problems import Problem, Refusal
from scrydon.accounts.models import Role
from scrydon.accounts.teams import require
from scrydon.api.access import TokenRequest, known_table, own_draft
from scrydon.api.drafts import DRAFT, readable_state
from scrydon.api.parameters import Parameters, Text
from scrydon.api.tables import TABLE
from scrydon.tables.filters import column_named
from scrydon.tables.reading import TableView
from scrydon.tables.rules import reports
from scrydon.uploads import rules as draft_rules

router = Router(tags=["Rules"])


class RuleState(BaseModel):
    """One rule of a column, through your masks."""

    column: str
    rule: str = Field(description="allowed, min, max, pattern, unique, references or condition.")
    value: str | bool | list[str] | None = Field(description="Null if it is hidden from you.")
    says: str
    warns: bool
    broken: int | None = Field(description="If it only warns, the stored rows that break it, where you may know.")


class RuleProposal(BaseModel):
    """A rule that a column could have. To take it, set the column's field `rule` to `value`."""

    column: str
    rule: str
    value: str | bool | list[str]
    says: str
    reason: str
    rows: int
    broken: int = Field(description="How many of the rows would break it.")
    examples: list[str]


class ProposalParameters(Parameters):
    """Which columns to propose rules for."""

    column: list[Text] = Field(
        [], max_length=reports.MOST_COLUMNS_PROPOSED_FOR, description="By default, the first 50."
    )


@router.get(f"{TABLE}/rules", response=list[RuleState])
def list_rules(request: TokenRequest, team: str, table: str) -> list[dict[str, Any]]:
    """List the table's rules."""
    return [asdict(each) for each in reports.listed_rules(reader=request.auth, table=known_table(request, team, table))]


@router.get(f"{TABLE}/rule-proposals", response=list[RuleProposal])
def propose_rules(
    request: TokenRequest, team: str, table: str, given: Query[ProposalParameters]
) -> list[dict[str, Any]]:
    """Propose rules for the columns that you see in clear, each with its effect on the stored rows."""
    found = known_table(request, team, table)
    require(found.team, request.auth, Role.ANALYST)
    known = TableView(reader=request.auth, table=found).columns
    names = [column_named(name, known).name for name in given.column]
    return [asdict(each) for each in reports.proposed_rules(reader=request.auth, table=found, names=names)]


@router.get(f"{DRAFT}/rule-proposals", response=list[RuleProposal])
def propose_draft_rules(
    request: TokenRequest, draft_id: UUID, given: Query[ProposalParameters]
) -> list[dict[str, Any]]:
    """Propose rules for a draft's columns, named by key, each with its effect on the file's good rows."""
    draft = own_draft(request, draft_id)
    draft.uploader = request.auth  # It is the same person, with the limits of their token.
    if (found := draft_rules.proposed_rules(readable_state(draft), given.column)) is None:
        raise Refusal(Problem("not-checked-yet", "Not every row has been checked yet.", "Wait for the check to end."))
    return [asdict(each) for each in found]
