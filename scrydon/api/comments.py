"""The comments between a change's author and its reviewers."""

from datetime import datetime, timedelta
from typing import Self
from uuid import UUID

from django.utils import timezone
from ninja import Router, Status
from pydantic import BaseModel, Field

from scrydon.api.access import TokenRequest, known_change
from scrydon.api.changes import CHANGE
from scrydon.api.parameters import StrictModel, Text
from scrydon.locks import locked
from scrydon.reviews import comments, texts
from scrydon.reviews.models import Comment

RETRIES_LAST = timedelta(minutes=10)

router = Router(tags=["Changes and reviews"])


class CommentBody(StrictModel):
    """A comment to add."""

    text: str
    column: Text = Field(comments.WHOLE, description="Its physical name. Without one, it is about the whole change.")


class CommentDetail(BaseModel):
    """A comment on a change, or on one of its columns."""

    id: int
    column: str = Field(description="Empty for the whole change.")
    author: str | None = Field(description="Null for the operator.")
    text: str
    created_at: datetime

    @classmethod
    def of(cls, comment: Comment, column: str) -> Self:
        """Describe a comment in the thread of this column, which may have had another name when it was made."""
        author = comment.author.username if comment.author else None
        return cls(id=comment.pk, column=column, author=author, text=comment.text, created_at=comment.created_at)


@router.get(f"{CHANGE}/comments", response=list[CommentDetail])
def list_comments(request: TokenRequest, change_id: UUID) -> list[CommentDetail]:
    """List the comments that you may see, oldest first, with those of earlier rounds."""
    threads = comments.threads(reader=request.auth, change=known_change(request, change_id))
    found = [CommentDetail.of(comment, column) for column, thread in threads.items() for comment in thread]
    return sorted(found, key=lambda comment: comment.id)


@router.post(f"{CHANGE}/comments", response={200: CommentDetail, 201: CommentDetail})
def add_comment(request: TokenRequest, change_id: UUID, body: CommentBody) -> Status[CommentDetail]:
    """Add a comment (201). Your own last comment in the thread, sent again within ten minutes, is a retry (200)."""
    actor, change = request.auth, known_change(request, change_id)
    with locked(f"comments-{actor.pk}"):
        thread = comments.threads(reader=actor, change=change).get(body.column, [])
        own = [each for each in thread if each.author == actor and each.created_at > timezone.now() - RETRIES_LAST]
        if own and own[-1].change_id == change.pk and own[-1].text == texts.checked(body.text, "comment"):
            return Status(200, CommentDetail.of(own[-1], body.column))
        comment = comments.add(actor=actor, change=change, column=body.column, text=body.text)
    return Status(201, CommentDetail.of(comment, body.column))
