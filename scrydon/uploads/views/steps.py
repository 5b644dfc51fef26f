"""What the steps and the suggestions on the confirmation page post."""

from collections.abc import Callable, Mapping
from functools import partial

import msgspec
from django.http import HttpResponse
from django_htmx.http import replace_url

from ingest.documents import parse_steps
from ingest.problems import Problem, Refusal
from scrydon.accounts.middleware import TeamRequest
from scrydon.uploads import editing, step_forms, step_lists
from scrydon.uploads.models import Draft
from scrydon.uploads.page.step_editor import EDITOR_PARAMETERS
from scrydon.uploads.step_lists import Steps
from scrydon.uploads.views.controls import control
from scrydon.uploads.views.draft import show

_NOT_UNDERSTOOD = Problem("wrong-entry", "The request does not say what to do with the steps.", "Reload the page.")


@control
def steps(request: TeamRequest, draft: Draft) -> HttpResponse | None:
    """Add, change, move or remove a step, apply a suggestion, or go back to the steps that the table remembers."""
    posted = request.POST.dict()
    if "restore" in posted:
        editing.set_steps(actor=request.user, draft=draft, steps=None)
    else:
        editing.change_steps(actor=request.user, draft=draft, change=_change_for(posted))
    if "save" not in posted:
        return None
    # The form has done its job, so the page and its address go on without it.
    query = request.GET.copy()
    for name in EDITOR_PARAMETERS:
        query.pop(name, None)
    request.GET = query  # type: ignore[assignment]
    address = f"{draft.get_absolute_url()}?{query.urlencode()}".removesuffix("?")
    return replace_url(show(request, draft, refused=()), address)


def _change_for(posted: Mapping[str, str]) -> Callable[[Steps], Steps]:
    """Return the change of the list that the posted control stands for."""
    if "save" in posted:
        step = step_forms.read_step(posted)
        if token := posted.get("replaces"):
            return partial(step_lists.replaced, token=token, new=step)
        return partial(step_lists.added, new=(step,))
    if "apply" in posted:
        return partial(step_lists.added, new=_steps_in(posted["apply"]), only_after=posted.get("after", ""))
    if "answer" in posted:
        token, _, written = posted["answer"].partition(" ")
        if len(answered := _steps_in(written)) == 1:
            return partial(step_lists.replaced, token=token, new=answered[0])
    if "remove" in posted:
        return partial(step_lists.removed, token=posted["remove"])
    if "move" in posted:
        token, _, before = posted["move"].partition(" before ")
        return partial(step_lists.moved, token=token, before=before)
    raise Refusal(_NOT_UNDERSTOOD)


def _steps_in(written: str) -> Steps:
    try:
        return parse_steps(msgspec.json.decode(written))
    except msgspec.DecodeError:
        raise Refusal(_NOT_UNDERSTOOD) from None
