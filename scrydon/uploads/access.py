"""Who may act on a draft."""

from django.core.exceptions import PermissionDenied

from ingest.problems import Problem, Refusal
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.uploads.models import Draft


def require_uploader(actor: User, draft: Draft) -> None:
    """Raise PermissionDenied unless the actor uploaded the draft and may still upload to its team."""
    if draft.uploader_id != actor.pk:
        raise PermissionDenied("A draft is open to its uploader alone.")
    require(draft.team, actor, Role.ANALYST)


def require_unfinished(draft: Draft) -> None:
    """Raise a Refusal if the draft has been loaded already."""
    if draft.landed:
        raise Refusal(Problem("draft-loaded", "This draft has been loaded already.", "Change its table instead."))
