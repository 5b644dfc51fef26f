"""What the controls of the Problems tab post."""

from scrydon.accounts.middleware import TeamRequest
from scrydon.tables.mend_grid import decode_fix, typed_over
from scrydon.uploads import fixing
from scrydon.uploads.models import Draft
from scrydon.uploads.page.fixes import FixList
from scrydon.uploads.state import DraftState
from scrydon.uploads.views.controls import control


@control
def fixes(request: TeamRequest, draft: Draft) -> None:
    """Type over a cell, repeat a fix in the cells like it, leave a row out, or take fixes back."""
    posted, actor = request.POST.dict(), request.user
    if "remove_unapplied" in posted:
        state = DraftState.of(draft)
        fixing.remove_fixes(actor=actor, draft=draft, fixes=state.findings.unapplied_fixes if state.readable else ())
    elif "undo" in posted:
        fixing.remove_fixes(actor=actor, draft=draft, fixes=FixList.same_as(decode_fix(posted["undo"]), draft))
    elif "repeat" in posted:
        fixing.add_fixes(actor=actor, draft=draft, fixes=[decode_fix(posted["repeat"])], all_alike=True)
    elif "leave_out" in posted:
        fixing.add_fixes(actor=actor, draft=draft, fixes=[decode_fix(posted["leave_out"])])
    else:
        fix = typed_over(decode_fix(posted.get("cell", "")), posted.get("value", ""))
        fixing.add_fixes(actor=actor, draft=draft, fixes=[fix])
