"""Settling a conflict between a file's column and its namesakes in the team's other tables."""

from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.forms.stale import require_as_shown
from scrydon.tables.classifying import conflicts
from scrydon.uploads import editing
from scrydon.uploads.models import Draft
from scrydon.uploads.page import ConfirmationPage
from scrydon.uploads.state import DraftState
from scrydon.uploads.views.controls import control


@control
def apply_to_all(request: TeamRequest, draft: Draft) -> None:
    """Give the column that `keys` names, and its namesakes, the highest level that any of them has."""
    state = DraftState.of(draft)
    rows = ConfirmationPage(state, request.GET).fields if state.readable else []
    row = next((each for each in rows if each.token == request.POST.get("keys")), None)
    if row is None or (conflict := row.conflict) is None:
        return  # It has been settled, as by the first of two clicks.
    require_as_shown(request.POST, conflict.at_stake, "These columns have changed since you opened the page.")
    if row.is_below_namesakes:
        editing.edit_columns(actor=request.user, draft=draft, edits={row.column.key: row.edit_to_match})
    edited = conflicts.apply_to_all(actor=request.user, conflict=conflict)
    if edited.refused:
        raise Refusal(*(Problem("table-not-changed", each) for each in edited.refused))
