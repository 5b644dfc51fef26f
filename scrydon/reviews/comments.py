"""Comments between a change's author and its reviewers: a thread for each column, and one for the whole change."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Role, User
from scrydon.accounts.teams import require
from scrydon.governance import ColumnVisibility
from scrydon.reviews import texts
from scrydon.reviews.models import Comment
from scrydon.tables import rounds
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.reading.history import withheld_in

WHOLE = rounds.WHOLE
OPEN = (Status.WAITING, Status.RETURNED)


def add(*, actor: User | None, change: Change, text: str, column: str = WHOLE) -> Comment:
    """Add a comment to the thread of the column with this physical name, or to that of the whole change."""
    if column not in _subjects(actor, change):
        raise Refusal(Problem("unknown-column", "The change has no such column.", "Check its name.", column=column))
    if change.status not in OPEN:
        raise Refusal(Problem("comments-closed", "This change has been decided, so it can no longer be commented on."))
    if not (text := texts.checked(text, "comment")):
        raise Refusal(Problem("empty-comment", "The comment is empty.", "Write something first.", setting="comment"))
    with transaction.atomic():
        audit.record(action="change.commented", actor=actor, team=change.team, subject=change)
        return change.comments.create(column=column, author=actor, text=text)


def threads(*, reader: User | None, change: Change) -> dict[str, list[Comment]]:
    """Return the comments that the reader may see, by column and oldest first, with those of earlier rounds.

    A thread follows its column to a new name. If the column has left the change, it joins the thread on the whole.
    """
    subjects, visibility = _subjects(reader, change), ColumnVisibility.of(reader, change.team)
    hidden_now = withheld_in(change, visibility)
    found: dict[str, list[Comment]] = {}
    for each in [*reversed(rounds.earlier(change)), change]:
        if not (comments := list(each.comments.select_related("author"))):
            continue
        hidden, names = withheld_in(each, visibility), rounds.later_names(each.outcome.schema, change.outcome.schema)
        for comment in comments:
            name = names.get(comment.column, comment.column)
            if comment.column not in hidden and name not in hidden_now:
                found.setdefault(name if name in subjects else WHOLE, []).append(comment)
    return found


def before_purge(*, table: Table, change_ids: Collection[UUID], whole: bool, **signal: object) -> None:
    """Delete the comments on purged changes, and on earlier tries at making the table, since any may quote a cell."""
    Comment.objects.filter(Q(change__in=change_ids) | Q(change__led_to=table)).delete()
    if whole:  # With the table gone, nothing would withhold the names of its columns in those tries.
        table.earlier_tries.filter(drafts=None).exclude(status=Status.WAITING).delete()


def _subjects(reader: User | None, change: Change) -> set[str]:
    require(change.team, reader, Role.VIEWER if reader == change.author else Role.ADMIN)
    names = {column.name for column in change.outcome.schema.included} | {each.column for each in change.differences}
    hidden = withheld_in(change, ColumnVisibility.of(reader, change.team))
    return {WHOLE, *names} - hidden
