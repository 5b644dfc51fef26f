"""Email about changes. It names no column and quotes no note or comment, since any of those can hold a cell."""

from scrydon.accounts import links, mail
from scrydon.accounts.models import Role
from scrydon.tables.models import Change, Status

_OUTCOMES: dict[str, str] = {
    Status.APPLIED: "was approved",
    Status.RETURNED: "needs changes",
    Status.REJECTED: "was rejected",
    Status.VOID: "is void and must be submitted again",
}


def tell_reviewers(*, change: Change, **signal: object) -> None:
    """Email the team's admins and owners that a change waits for them, except its author and any with a row filter."""
    from scrydon.tables.row_filters import sees_some_rows_only  # It brings Polars, which starting Django must not.

    reviewers = change.team.members(Role.ADMIN).exclude(pk=change.author_id or 0)
    mail.send(
        to=[each.email for each in reviewers if not (change.table and sees_some_rows_only(each, change.table))],
        subject=f"Please review {change.table_name}",
        body=_body(f"{change.author} asks for a review in {change.team}.", change),
    )


def tell_author(*, change: Change, **signal: object) -> None:
    """Email the author what became of their change, unless they decided it or have left the team."""
    author = change.author
    if author and author != change.decided_by and change.team.grants(author, Role.VIEWER):
        news = f"Your change to {change.table_name} {_OUTCOMES.get(change.status, 'no longer waits')}"
        amended = f" It was amended by {', '.join(change.amended_by)}." if change.amended_by else ""
        mail.send(to=[author.email], subject=news, body=_body(f"{news}.{amended}", change))


def _body(opening: str, change: Change) -> str:
    summary = " ".join(change.summary.split())  # Or a file's name could pose as a line of ours.
    return f"{opening}\n\n{change}\n{summary}\n\n{links.absolute('reviews:change', change.pk)}\n"
