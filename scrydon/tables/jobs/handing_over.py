"""A request's side of a job: deciding that the work is one, queueing it, and waiting for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase

from ingest.limits import MB
from ingest.problems import Refusal, refuse
from ingest.storage import StoragePath
from scrydon.accounts.models import Team, User
from scrydon.jobs import queue
from scrydon.tables.jobs.models import Job, JobStage
from scrydon.tables.jobs.orders import AnyOrder
from scrydon.tables.models import Change, Table
from scrydon.tables.records import plain

LARGEST_IN_A_REQUEST = 2 * MB
"""Up to so many bytes, the work itself takes no longer than to hand it over."""


@dataclass(frozen=True)
class Caller:
    """A request that may hand work over."""

    patience: timedelta | None = None
    """How long it waits for a job before it gets StillRunning. With None, it waits to the end."""
    form: dict[str, Any] = field(default_factory=dict)
    """What the job keeps as its `form`."""


class StillRunning(Exception):
    """A job has outlasted its caller's patience, and goes on without it."""

    def __init__(self, job: Job) -> None:
        super().__init__(job.pk)
        self.job = job


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def called_by(caller: Caller | None) -> Iterator[None]:
    """Have the block's large writes handed over for this caller. With None, the block makes them itself."""
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


class JobMiddleware:
    """Has every request hand its large writes over, and wait for them to end unless its view `shows_progress`."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        with called_by(Caller()):
            return self.get_response(request)


def is_in_request() -> bool:
    """Tell whether this code runs for a request, which is the only caller that hands anything over."""
    return _caller.get() is not None


def is_job(request: object, table: Table | None) -> bool:
    """Tell whether this is the web process, and a change is too large for it or would have to wait there for a job."""
    return is_in_request() and (size_of(request, table) > LARGEST_IN_A_REQUEST or is_busy(table))


def is_busy(table: Table | None) -> bool:
    """Tell whether a job is under way on the table."""
    return table is not None and table.jobs.under_way().exists()


def size_of(request: object, table: Table | None) -> int:
    """Return the bytes that a request for a change may have to read."""
    from scrydon.tables.jobs import workload  # It imports the services, which import this module.

    return workload.of_request(request, table)


def run(
    order: AnyOrder,
    *,
    actor: User,
    team: Team,
    table: Table | None,
    key: str,
    title: str,
    size: int,
    change: Change | None = None,
) -> Job:
    """Have a worker carry out the order, and return its finished job, or raise the Refusal that stopped it.

    If a job with this key is under way, wait for that one instead.
    """
    from scrydon.tables.jobs import running  # It imports the services, which import this module.

    caller = _caller.get() or Caller()
    # A small job that follows a large one on its table would hold up the worker for small files while it waited.
    size = max([size, *(table.jobs.under_way().values_list("size", flat=True) if table else ())])
    order = msgspec.structs.replace(order, table_scope=actor.table_scope)
    described = {"team": team, "table": table, "actor": actor, "change": change, "title": title, "size": size}
    with transaction.atomic():
        job, is_new = Job.objects.under_way().get_or_create(
            key=key, defaults=described | {"order": plain(order), "form": caller.form}
        )
        if is_new:
            queue.enqueue(running.carry_out, size=size, on_failure=running.fail, job_id=str(job.pk))
    row = Job.objects.filter(pk=job.pk)
    try:
        has_ended = queue.wait_until(row.ended().exists, caller.patience)
    except Refusal as refusal:  # The caller is told to try again, so the job must not begin later.
        if row.filter(stage=JobStage.QUEUED).exists():
            running.fail(refusal.problems, job_id=str(job.pk))
        raise
    if not has_ended:
        row.update(has_page=True)
        raise StillRunning(job)
    job = row.get()
    refuse(job.problems)
    return job


def names_from_root(folder: StoragePath) -> tuple[str, ...]:
    """Return the names that lead from the storage's root to a folder in it, which mean the same on every machine."""
    return () if str(folder) == str(settings.STORAGE_ROOT) else (*names_from_root(folder.parent), folder.name)
