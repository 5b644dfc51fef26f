"""Mending cells: those of a draft's bad rows, those of rows that a load set aside, and stored ones."""

from collections.abc import Sequence
from typing import Annotated, Self
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from ingest.bad_cells import BadRow
from ingest.fixes import MOST_FIXES, Fix, RowId
from ingest.problems import Problem, Refusal
from scrydon.api.access import TokenRequest, known_change, known_table, own_draft
from scrydon.api.changes import CHANGE
from scrydon.api.drafts import DRAFT, DraftDetail, draft_detail, readable_state
from scrydon.api.parameters import Paging, StrictModel
from scrydon.api.responses import APPLIED_OR_WAITING, ChangeState, applied_or_waiting
from scrydon.api.tables import TABLE, RowSelection
from scrydon.tables import correcting, mending
from scrydon.tables.models import Receipt
from scrydon.tables.reading import ChangeView, ShownFix
from scrydon.tables.row_filters import open_changes
from scrydon.uploads import fixing

router = Router(tags=["Fixes"])
Number = Annotated[int, Field(ge=0, lt=2**62)]


class FixBody(StrictModel):
    """A new value for one cell of a bad row."""

    row: Number
    place: Number = Field(0, description="Among the rows that steps made from the same row of the file.")
    origin: Number = Field(0, description="Among the files and sheets that are read as one.")
    column: str = Field(
        "", description="Its key, or (whole line) for a row's text. With none, a draft's row is left out."
    )
    old: str | None = Field(None, description="What the file has in the cell.")
    new: str | None = None

    def fix(self, basis: str = "") -> Fix:
        """Return the fix that this stands for."""
        at = RowId(self.row, self.place, self.origin)
        return Fix(at, self.column, self.old, self.new or None, basis) if self.column else Fix(at, basis=basis)


class Fixes(StrictModel):
    """Fixes of bad rows."""

    fixes: list[FixBody] = Field(max_length=MOST_FIXES)
    all_alike: bool = Field(False, description="Also fix each faulty cell that has the same column and old value.")


class DraftFixes(Fixes):
    """Fixes of a draft's bad rows."""

    basis: str = Field(description="The one that came with the bad rows.")


class CorrectionBody(StrictModel):
    """A new value for one stored cell."""

    row: int = Field(1, ge=1, description="Its place, from 1, among the rows that the parameters select.")
    column: str = Field(description="Its physical name.")
    old: str | None = Field(description="As a raw CSV export spells it.")
    new: str | None


class WholeRow(BaseModel):
    """A bad row, cell by cell."""

    row: int
    place: int
    origin: int
    source: str
    cells: dict[str, str | None] = Field(description="By key. There are none if the row could not be split.")
    text: str | None = Field(description="The text of a row that could not be split into cells.")
    faults: dict[str, str] = Field(description="What is wrong, by key.")


class WholeRows(BaseModel):
    """One page of bad rows."""

    total: int
    basis: str = Field(description="Stands for the settings and steps under which a draft's rows were read.")
    rows: list[WholeRow]

    @classmethod
    def of(cls, rows: Sequence[BadRow], total: int, basis: str = "") -> Self:
        """Describe a page of bad rows."""
        described = [
            WholeRow(**vars(row.at), source=row.source, cells=row.cells, text=row.text, faults=row.faults)
            for row in rows
        ]
        return cls(total=total, basis=basis, rows=described)


@router.get(f"{DRAFT}/bad-cells", response=WholeRows)
def get_draft_bad_cells(request: TokenRequest, draft_id: UUID, given: Query[Paging]) -> WholeRows:
    """Get the rows that are still bad, with what is wrong in each cell."""
    state = readable_state(own_draft(request, draft_id))
    rows = fixing.bad_rows_of(state).page(min(given.offset, state.findings.bad_rows), given.limit)
    return WholeRows.of(rows, state.findings.bad_rows, state.checked.basis)


@router.get(f"{DRAFT}/fixes", response=list[FixBody])
def get_draft_fixes(request: TokenRequest, draft_id: UUID, given: Query[Paging]) -> list[FixBody]:
    """List the draft's fixes."""
    fixes = own_draft(request, draft_id).load.fixes[given.part]
    return [FixBody(**vars(fix.at), column=fix.key, old=fix.old, new=fix.new) for fix in fixes]


@router.patch(f"{DRAFT}/fixes", response=DraftDetail)
def fix_cells(request: TokenRequest, draft_id: UUID, body: DraftFixes) -> DraftDetail:
    """Type over cells of bad rows, or leave rows out. A new value that equals the old one takes a fix back."""
    draft, fixes = own_draft(request, draft_id), [each.fix(body.basis) for each in body.fixes]
    fixing.add_fixes(actor=request.auth, draft=draft, fixes=fixes, all_alike=body.all_alike)
    return draft_detail(draft)


@router.delete(f"{DRAFT}/fixes", response=DraftDetail)
def remove_fixes(request: TokenRequest, draft_id: UUID) -> DraftDetail:
    """Take back all of the draft's fixes."""
    draft = own_draft(request, draft_id)
    fixing.remove_fixes(actor=request.auth, draft=draft, fixes=draft.load.fixes)
    return draft_detail(draft)


@router.get(f"{CHANGE}/fixes", response=list[ShownFix])
def get_change_fixes(request: TokenRequest, change_id: UUID, given: Query[Paging]) -> list[ShownFix]:
    """List the fixes of a load or a correction, through your masks."""
    return ChangeView(reader=request.auth, change=known_change(request, change_id)).fixes[given.part]


@router.get(f"{TABLE}/history/{{version}}/bad-cells", response=WholeRows)
def get_set_aside(request: TokenRequest, team: str, table: str, version: int, given: Query[Paging]) -> WholeRows:
    """Get the rows that a version's load set aside, and that have not been mended since."""
    receipt = _receipt(request, team, table, version)
    view = ChangeView(reader=request.auth, change=receipt.change)
    set_aside = view.set_aside()
    rows = view.quoted(set_aside.page(min(given.offset, receipt.bad_rows), given.limit))
    return WholeRows.of(rows, set_aside.count())


@router.post(f"{TABLE}/history/{{version}}/fixes", response=APPLIED_OR_WAITING)
def mend_set_aside(request: TokenRequest, team: str, table: str, version: int, body: Fixes) -> Status[ChangeState]:
    """Load the set-aside rows that these fixes mend (200), or submit them for review (202). No row loads twice."""
    receipt, fixes = _receipt(request, team, table, version), [each.fix() for each in body.fixes]
    change = mending.mend_set_aside(actor=request.auth, receipt=receipt, fixes=fixes, all_alike=body.all_alike)
    return applied_or_waiting(request.auth, change)


@router.post(f"{TABLE}/corrections", response=APPLIED_OR_WAITING)
def correct_cell(
    request: TokenRequest, team: str, table: str, given: Query[RowSelection], body: CorrectionBody
) -> Status[ChangeState]:
    """Correct one stored cell (200), or submit that for review (202). Give the version in which you read the row."""
    view = given.view(request, team, table)
    if given.version is None:
        raise Refusal(Problem("version-needed", "Say in which version you read the row.", setting="version"))
    row = view.row_number(given.query, body.row)
    correction = correcting.Correction(given.version, row, body.column, body.old, body.new or None)
    change = correcting.correct_cell(actor=request.auth, table=view.table, correction=correction)
    return applied_or_waiting(request.auth, change)


def _receipt(request: TokenRequest, team: str, table: str, version: int) -> Receipt:
    found = known_table(request, team, table)
    return get_object_or_404(
        Receipt, change__in=open_changes(request.auth, found), version__number=version, bad_rows__gt=0
    )
