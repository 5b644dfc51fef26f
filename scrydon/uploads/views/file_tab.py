"""What the File tab posts: which cells are the table, and that another table is to be made of the file."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import IntegerField
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ingest.findings import Findings
from ingest.options import Options
from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.uploads import another_table, editing, forms, placing
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState
from scrydon.uploads.views.controls import control
from scrydon.uploads.views.draft import own_draft

_NUMBERS = {
    name: IntegerField(min_value=least, max_value=forms.LARGEST_NUMBER)
    for name, least in {"table": 0, "header_row": 1, "keep_row": 1, "leave_out_row": 1}.items()
}
_NOT_AS_SHOWN = Problem("wrong-entry", "The reading settings have changed since you opened the page.", "Choose again.")


@control
def place(request: TeamRequest, draft: Draft) -> None:
    """Choose a table, sheets or a range, or make a row the header, keep it or leave it out."""
    state = DraftState.of(draft)
    if not state.readable:
        raise Refusal(_NOT_AS_SHOWN)
    options = _settings_for(request.POST.dict(), state.findings, draft.load.options)
    editing.set_options(actor=request.user, draft=draft, options=options)


@require_POST
def another(request: TeamRequest, draft_id: UUID) -> HttpResponse:
    """Begin another draft with this one's file, and open it on the File tab."""
    draft = own_draft(request, draft_id)
    try:
        new = another_table.start(actor=request.user, draft=draft)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("uploads:home")
    return redirect(f"{new.get_absolute_url()}?tab=file")


def _settings_for(posted: Mapping[str, str], findings: Findings, given: Options) -> dict[str, Any]:
    """Return the settings that the posted control stands for."""
    numbers = forms.cleaned(posted, _NUMBERS)
    texts = forms.cleaned(posted, {name: forms.OPTIONS[name] for name in ("sheet", "range")})
    sheet, in_force = next(iter(texts.get("sheet", ())), None), given.with_defaults(**findings.options.given())
    sheet_of_row = sheet if sheet and len(findings.options.sheet_names) > 1 else ""
    if "table" in numbers and numbers["table"] < len(findings.outline.tables):
        return placing.read_table(findings, findings.outline.tables[numbers["table"]])
    if "header_row" in numbers:
        return placing.make_header(in_force, numbers["header_row"])
    if "keep_row" in numbers:
        return placing.keep_row(given, sheet_of_row, numbers["keep_row"])
    if "leave_out_row" in numbers:
        return placing.leave_out_row(given, sheet_of_row, numbers["leave_out_row"])
    if "range" in texts:
        return placing.read_range(sheet, texts["range"] or "", in_force)
    if "join_sheets" in posted:
        return placing.read_sheets(findings, given, placing.sheets_alike(findings))
    if sheet and "is_read" in posted:
        # A worker may not have opened the workbook since the last tick, so the person's own choice counts first.
        awaits_all = given.all_sheets and not findings.options.all_sheets
        ticked = set(given.sheet_names or (awaits_all and placing.sheets_alike(findings)) or in_force.sheet_names)
        return placing.read_sheets(
            findings, given, list(ticked | {sheet} if posted["is_read"] == "true" else ticked - {sheet})
        )
    if sheet:
        return placing.read_sheet(sheet)
    raise Refusal(_NOT_AS_SHOWN)
