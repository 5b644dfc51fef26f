"""Cancelling a query from another request. A person can cancel only their own."""

import time
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from scrydon.accounts.models import User
from scrydon.queries.models import Cancellation

LOOK_SECONDS = 0.2
KEPT_FOR = timedelta(hours=1)
"""A cancellation may overtake its query on the way here, so it is kept even if no such query is running."""


def cancel(*, actor: User, query_id: UUID) -> None:
    """Have the person's query with this id stopped, if it is running or about to."""
    Cancellation.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
    Cancellation.objects.create(person=actor, query_id=query_id)


def watcher(person: User, query_id: UUID | None) -> Callable[[], bool]:
    """Return a function that tells whether the query was cancelled. It asks the catalog a few times a second."""
    next_look = 0.0

    def is_cancelled() -> bool:
        nonlocal next_look
        if query_id is None or time.monotonic() < next_look:
            return False
        next_look = time.monotonic() + LOOK_SECONDS
        return Cancellation.objects.filter(person=person, query_id=query_id).exists()

    return is_cancelled
