"""Housekeeping: a function in an app's tasks.py that is marked `@every(timedelta(hours=1))` is run that often."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from scrydon.jobs import queue

Chore = Callable[[], None]
_chores: dict[Chore, timedelta] = {}

logger = logging.getLogger(__name__)


def every(interval: timedelta) -> Callable[[Chore], Chore]:
    """Return a decorator that has a function run in the background at this interval."""

    def register(chore: Chore) -> Chore:
        _chores[chore] = interval
        return chore

    return register


def chores() -> list[Chore]:
    """Return the functions that are run at intervals."""
    return list(_chores)


@contextmanager
def going_on_after_failure(kind: str, key: object) -> Iterator[None]:
    """Log an error in a chore's work on one thing, such as a table, so that the others still get their turn.

    The thing is tried again at the chore's next run.
    """
    try:
        yield
    except Exception:
        logger.exception("Housekeeping failed for the %s %s", kind, key)


def plan() -> None:
    """Queue the next run of each chore. The queue holds the schedule, so it outlives restarts and spans machines."""
    planned = set(DBTaskResult.objects.values_list("args_kwargs__kwargs__path", flat=True))
    for chore, interval in _chores.items():
        if queue.path_of(chore) not in planned:
            queue.enqueue(chore, size=queue.LARGEST_QUICK_JOB + 1, not_before=timezone.now() + interval)
