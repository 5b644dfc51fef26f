"""Mending a draft's bad rows cell by cell. The fixes are part of the draft, and the check follows them at once."""

from collections.abc import Sequence
from dataclasses import replace

from ingest.bad_cells import BadRows
from ingest.fixes import WHOLE_LINE, Fix, merged
from ingest.problems import Problem, Refusal
from scrydon.accounts.models import User
from scrydon.uploads.access import require_uploader
from scrydon.uploads.editing import revising
from scrydon.uploads.models import Draft
from scrydon.uploads.state import DraftState


def bad_rows_of(state: DraftState) -> BadRows:
    """Return the rows that are still bad, or raise a Refusal if the check has yet to end."""
    if not (state.check and state.all_rows_checked):
        raise Refusal(Problem("not-checked-yet", "Not every row has been checked yet.", "Wait for the check to end."))
    return BadRows(state.check.folder, state.findings)


def add_fixes(*, actor: User, draft: Draft, fixes: Sequence[Fix], all_alike: bool = False) -> None:
    """Lay fixes over the draft's earlier ones. With `all_alike`, each also goes to the faulty cells like its own."""
    require_uploader(actor, draft)
    _require_lines_fit(draft, fixes)
    alike: list[Fix] = []
    if all_alike:
        state = DraftState.of(draft)
        bad_rows = bad_rows_of(state)
        models = {(fix.key, fix.old): fix for fix in fixes if fix.key and fix.basis == state.checked.basis}
        alike = [each for fix in models.values() for each in bad_rows.fixes_like(fix)]
    with revising(actor, draft, ["fixes"]):
        mended = {fix.target for fix in draft.load.fixes}
        further = (fix for fix in alike if fix.target not in mended)
        draft.load = replace(draft.load, fixes=merged(draft.load.fixes, [*further, *fixes]))


def _require_lines_fit(draft: Draft, fixes: Sequence[Fix]) -> None:
    """Raise a Refusal if a line that is typed over one which could not be split cannot be split either."""
    if lines := {fix.at: fix for fix in fixes if fix.key == WHOLE_LINE and fix.new != fix.old}:
        for row in bad_rows_of(DraftState.of(draft)).named(lines):
            if row.has(lines[row.at]):
                row.typed_over(lines[row.at])


def remove_fixes(*, actor: User, draft: Draft, fixes: Sequence[Fix]) -> None:
    """Take back the draft's fixes of these cells and rows."""
    targets = {fix.target for fix in fixes}
    with revising(actor, draft, ["fixes"]):
        draft.load = replace(draft.load, fixes=tuple(fix for fix in draft.load.fixes if fix.target not in targets))
