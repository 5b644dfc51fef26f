"""The kinds of file that feed a table."""

from typing import Any

from ninja import Router, Status

from scrydon.api.access import TokenRequest, known_table
from scrydon.api.parameters import IdempotencyKey
from scrydon.api.responses import ChangeState
from scrydon.api.tables import TABLE
from scrydon.tables import sources
from scrydon.tables.models import Status as ChangeStatus
from scrydon.tables.records import plain

router = Router(tags=["Tables"])


@router.get(f"{TABLE}/sources", response=list[dict[str, Any]])
def list_sources(request: TokenRequest, team: str, table: str) -> Any:
    """List what the table remembers of each kind of file that feeds it, the most recently used first."""
    found = sources.list_sources(reader=request.auth, table=known_table(request, team, table))
    return plain([each.document() for each in found])


@router.delete(f"{TABLE}/sources/{{source_id}}", response={200: ChangeState, 202: ChangeState})
def forget_source(
    request: TokenRequest, team: str, table: str, source_id: str, key: IdempotencyKey = ""
) -> Status[ChangeState]:
    """Forget a source's mapping, settings and steps (200), or submit that for review (202). Its rows stay."""
    found = known_table(request, team, table)
    change = sources.forget_source(actor=request.auth, table=found, source_id=source_id, key=key)
    return Status(202 if change.status == ChangeStatus.WAITING else 200, ChangeState.seen_by(request.auth, change))
