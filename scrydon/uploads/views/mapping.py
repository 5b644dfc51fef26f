"""What the controls of the mapping post."""

from scrydon.accounts.middleware import TeamRequest
from scrydon.uploads.mapping import answer
from scrydon.uploads.models import Draft
from scrydon.uploads.page.tokens import token_of
from scrydon.uploads.views.controls import control


@control
def mapping(request: TeamRequest, draft: Draft) -> None:
    """Take the pairs in `map` or `decline`. Each is a column of the table, `=`, and the token of the file's or none."""
    keys = {token_of(key): key for key in (draft.preview.findings.columns if draft.preview else ())}

    def pairs(control: str) -> dict[str, str]:
        posted = (pair.partition("=") for pair in request.POST.get(control, "").split())
        return {name: keys.get(token, token) for name, _, token in posted}

    mapped = {name: key or None for name, key in pairs("map").items()}
    answer(actor=request.user, draft=draft, mapped=mapped, declined=pairs("decline"))
