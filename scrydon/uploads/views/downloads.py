"""The downloads of a draft: its bad rows and its schema."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from ingest import contracts
from ingest.exports.bad_rows import stream_bad_rows
from ingest.names import physical_name
from ingest.problems import Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.tables.views.downloads import attachment
from scrydon.uploads.state import DraftState
from scrydon.uploads.views.draft import own_draft


@require_GET
def bad_rows(request: TeamRequest, draft_id: UUID) -> HttpResponseBase:
    """Send the bad rows as a CSV file, once every row has been checked."""
    state = DraftState.of(own_draft(request, draft_id))
    if not (state.check and state.all_rows_checked):
        raise Http404
    name = physical_name(state.draft.files[0].name.rsplit(".", 1)[0])
    rows = stream_bad_rows(state.check.folder, state.findings)
    return attachment(rows, f"{name}-bad-rows.csv", "text/csv; charset=utf-8")


@require_GET
def schema(request: TeamRequest, draft_id: UUID) -> HttpResponseBase:
    """Send the draft's schema in the form that `as` names."""
    draft, target = own_draft(request, draft_id), request.GET.get("as", "yaml")
    state = DraftState.of(draft)
    if not state.readable:
        raise Http404
    name = draft.table.name if draft.table else physical_name(draft.load.name)
    try:
        text = contracts.render(state.proposal.schema, name, target, classification=draft.level)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(draft)
    return attachment([text.encode()], f"{name}.{contracts.TARGETS[target].extension}", "text/plain; charset=utf-8")
