"""Who may act on a draft."""

from django.core.exceptions import PermissionDenied

from ingest.problems import Problem, Refusal
from ingest.schema import NO_EDIT, Edits
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.tables import changes
from scrydon.tables.jobs.models import Job
from scrydon.tables.models import Table
from scrydon.uploads.models import Draft


def require_uploader(actor: User, draft: Draft) -> None:
    """Raise PermissionDenied unless the actor uploaded the draft and may still upload to its team."""
    if draft.uploader_id != actor.pk:
        raise PermissionDenied("Only the person who uploaded a draft can open it.")
    require(draft.team, actor, Role.ANALYST)


def require_references_in_scope(actor: User, draft: Draft, earlier: Edits) -> None:
    """Raise a Refusal if a token for chosen tables has made a column refer to another table.

    The draft's check would tell which values that table holds, since it runs later, with all of its uploader's rights.
    """
    if actor.table_scope is None:
        return
    in_scope = Table.objects.visible_to(actor).filter(team=draft.team)
    for key, edit in draft.load.edits.items():
        is_new = edit.references != earlier.get(key, NO_EDIT).references
        if edit.references and is_new and not in_scope.named(edit.references.rpartition(".")[0]).exists():
            message, fix = (
                "This token has no access to a table of that name.",
                "Use a token that has access to both tables.",
            )
            raise Refusal(Problem("token-limited", message, fix, column=key, setting="references"))


def require_unfinished(draft: Draft) -> None:
    """Raise a Refusal if the draft has been loaded already."""
    if draft.landed:
        raise Refusal(Problem("draft-loaded", "This draft has been loaded already.", "Change its table instead."))


def job_of(draft: Draft) -> Job | None:
    """Return the job that is loading the draft or submitting it for review, if there is one."""
    return changes.job_under_way(actor=draft.uploader, team=draft.team, key=draft.change_key)


def require_no_job(draft: Draft) -> None:
    """Raise a Refusal while a job reads the draft's checked rows."""
    if job_of(draft):
        raise Refusal(
            Problem(
                "draft-loaded", "This draft has been confirmed, and is being loaded.", "Wait until it has finished."
            )
        )
