"""What data a team holds, and keeping its levels consistent. Only admins and owners get these, bar the purpose."""

from typing import Any

from ninja import Router, Status
from pydantic import Field

from scrydon.api.access import TokenRequest, known_table, own_team
from scrydon.api.parameters import StrictModel, Text
from scrydon.api.responses import ChangeState
from scrydon.api.tables import TABLE
from scrydon.reviews.processing import ProcessingRecord
from scrydon.tables import lifecycle
from scrydon.tables.classifying import conflicts, level_rules, stored_kinds
from scrydon.tables.forms.base import LONGEST_TEXT
from scrydon.tables.models.table import LegalBasis

router = Router(tags=["Kinds and levels"])
TEAM = "/teams/{slug:team}"


class Purpose(StrictModel):
    """Why a table's data is kept. An entry that is left out stays as it is, and empty text clears one."""

    purpose: Text | None = Field(None, max_length=LONGEST_TEXT)
    legal_basis: Text | None = Field(None, description=f"{', '.join(LegalBasis.values)}.")


class NewLevelRule(StrictModel):
    """A rule that uploads follow. It has either a kind or a name."""

    level: Text = Field(description="confidential or restricted.")
    kind: Text = ""
    name: Text = Field("", description="Case and punctuation do not count, and * stands for any text.")


class ChosenLevelRule(StrictModel):
    """One of the team's rules about levels."""

    id: int = Field(ge=1, le=2**63 - 1)


class ChosenConflict(StrictModel):
    """One of the team's conflicts of level."""

    id: Text


@router.put(f"{TABLE}/purpose", response=Purpose)
def set_purpose(request: TokenRequest, team: str, table: str, body: Purpose) -> Purpose:
    """Set the table's purpose and legal basis."""
    found = known_table(request, team, table)
    lifecycle.set_purpose(actor=request.auth, table=found, purpose=body.purpose, legal_basis=body.legal_basis)
    return Purpose(purpose=found.purpose, legal_basis=found.legal_basis)


@router.get(f"{TABLE}/suggested-kinds", response=list[dict[str, Any]])
def suggest_kinds(request: TokenRequest, team: str, table: str) -> Any:
    """Suggest kinds for the stored columns that have none. A schema edit accepts them."""
    found = stored_kinds.suggested_kinds(reader=request.auth, table=known_table(request, team, table))
    return [each.document() for each in found]


@router.get(f"{TEAM}/processing-record", response=dict[str, Any])
def get_processing_record(request: TokenRequest, team: str) -> Any:
    """Get the team's data by kind, with its tables, readers and retention."""
    return ProcessingRecord(reader=request.auth, team=own_team(request, team)).document()


@router.get(f"{TEAM}/level-conflicts", response=list[dict[str, Any]])
def list_level_conflicts(request: TokenRequest, team: str) -> Any:
    """List the columns that are less protected than their namesakes, or than a rule asks."""
    return [each.document() for each in conflicts.in_team(reader=request.auth, team=own_team(request, team))]


@router.post(f"{TEAM}/level-conflicts/apply", response=dict[str, Any])
def apply_level_to_all(request: TokenRequest, team: str, body: ChosenConflict) -> Any:
    """Raise the columns of one conflict. Each table gets a change of its own, which may wait for review."""
    conflict = conflicts.find(reader=request.auth, team=own_team(request, team), conflict_id=body.id)
    edited = conflicts.apply_to_all(actor=request.auth, conflict=conflict)
    changes = [ChangeState.seen_by(request.auth, each).model_dump() for each in edited.changes]
    return {"changes": changes, "refused": edited.refused}


@router.get(f"{TEAM}/level-rules", response=list[dict[str, Any]])
def list_level_rules(request: TokenRequest, team: str) -> Any:
    """List the team's rules about levels."""
    rules = level_rules.listed(reader=request.auth, team=own_team(request, team))
    return list(map(level_rules.as_document, rules))


@router.post(f"{TEAM}/level-rules", response=dict[str, Any])
def add_level_rule(request: TokenRequest, team: str, body: NewLevelRule) -> Any:
    """Add a rule that later uploads follow. To repeat this adds nothing."""
    rule = level_rules.add(actor=request.auth, team=own_team(request, team), **body.model_dump())
    return level_rules.as_document(rule)


@router.post(f"{TEAM}/level-rules/remove", response={204: None})
def remove_level_rule(request: TokenRequest, team: str, body: ChosenLevelRule) -> Status[None]:
    """Remove a rule. Columns keep the levels that they have."""
    level_rules.remove(actor=request.auth, team=own_team(request, team), rule_id=body.id)
    return Status(204, None)
