"""Background jobs. A job is a module-level function, in an app's tasks.py, that is safe to run twice.

    queue.enqueue(check, size=draft.size, on_failure=check_failed, draft_id=str(draft.pk))

runs `check(draft_id=…)` in a worker. If it crashes or its worker dies it is tried again; after the last try, or at
once on a `Refusal`, `check_failed(problems, draft_id=…)` is called. Progress and cancelling belong to the job: it
writes to, and looks at, its own row.

A request that cannot answer until the job has ended calls `run_and_wait` instead.
"""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any, TypeAlias, TypeVar

import msgspec
from django.db import OperationalError, transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django_tasks import task
from django_tasks_db.models import DBTaskResult

from ingest import outages
from ingest.limits import MB
from ingest.problems import Problem, Refusal

QUICK, SLOW = QUEUES = ("quick", "slow")
LARGEST_QUICK_JOB = 50 * MB
RETRY_AT_ONCE = (timedelta(0), timedelta(0))
"""The pauses before the second and the third try of a job that someone is probably waiting for."""
STALE_AFTER = timedelta(seconds=20)
LONGEST_WAIT_FOR_A_WORKER = timedelta(seconds=60)
UNCLAIMED_RESULTS_LAST = timedelta(minutes=1)
POLL_SECONDS = 0.05

Job: TypeAlias = "DBTaskResult[Any, Any]"
Result = TypeVar("Result")
logger = logging.getLogger(__name__)


def enqueue(
    function: Callable[..., object],
    /,
    *,
    size: int = 0,
    on_failure: Callable[..., object] | None = None,
    not_before: datetime | None = None,
    retry_after: Sequence[timedelta] = RETRY_AT_ONCE,
    **arguments: object,
) -> None:
    """Queue the job as part of the current transaction.

    `size` is the number of bytes that it will read. `retry_after` has the pause before each further try, should the
    job crash. The arguments must be JSON values.
    """
    call.using(queue_name=_queue_for(size), run_after=not_before).enqueue(
        path=path_of(function),
        arguments=arguments,
        on_failure=on_failure and path_of(on_failure),
        retry_seconds=[pause.total_seconds() for pause in retry_after],
    )


def run_and_wait(
    function: Callable[..., Result], /, *, returns: type[Result], size: int, **arguments: object
) -> Result:
    """Run the job in a worker and return its result, or raise a Refusal with the problems that stopped it."""
    queued = call.using(queue_name=_queue_for(size)).enqueue(path=path_of(function), arguments=arguments, awaited=True)
    row = DBTaskResult.objects.filter(pk=queued.id)
    try:
        wait_until(row.finished().exists)
        status, result = row.values_list("status", "return_value").get()
    finally:
        row.delete()
    if status == "FAILED":
        raise Refusal(*msgspec.json.decode(str(result), type=list[Problem]))
    return msgspec.json.decode(str(result), type=returns)


def wait_until(has_ended: Callable[[], bool], patience: timedelta | None = None) -> bool:
    """Wait for a job to end, and tell whether it did within `patience`. Raise a Refusal if no worker is running."""
    began = last_sign_of_life = timezone.now()
    while not has_ended():
        now = timezone.now()
        if patience is not None and now - began >= patience:
            return False
        if is_any_worker_busy():
            last_sign_of_life = now
        elif now - last_sign_of_life > LONGEST_WAIT_FOR_A_WORKER:
            fix = "Try again. If it persists, the operator should check that `scrydon worker` runs."
            raise Refusal(Problem("no-worker", "No worker is running, so the work could not be finished.", fix))
        leave_time_to_workers()
    return True


def is_any_worker_busy() -> bool:
    """Tell whether any job is in the hands of a worker that is alive."""
    return DBTaskResult.objects.running().filter(started_at__gt=timezone.now() - STALE_AFTER).exists()


def holds(function: Callable[..., object], /, **arguments: object) -> bool:
    """Tell whether this job is queued or running."""
    described = DBTaskResult.objects.filter(args_kwargs__kwargs__path=path_of(function))
    return any(job.args_kwargs["kwargs"]["arguments"] == arguments for job in described)


def is_large_job_waiting(*, other_than: Iterable[Callable[..., object]]) -> bool:
    """Tell whether a large job is due, and has no worker yet."""
    due = DBTaskResult.objects.filter(queue_name=SLOW).ready()
    return due.exclude(args_kwargs__kwargs__path__in=list(map(path_of, other_than))).exists()


def leave_time_to_workers() -> None:
    """Pause between two looks at a job that a request is waiting for."""
    time.sleep(POLL_SECONDS)


@task
def call(*, path: str, arguments: dict[str, Any], **handling: object) -> object:
    """Call a job's function. The `handling` is stored with the job for the queue itself to read."""
    return import_string(path)(**arguments)


def _queue_for(size: int) -> str:
    return QUICK if size <= LARGEST_QUICK_JOB else SLOW


def path_of(function: Callable[..., object]) -> str:
    """Return the dotted path under which a job's function is stored."""
    return f"{function.__module__}.{function.__name__}"


def run_waiting(queues: Sequence[str] = QUEUES, worker: str = "inline") -> None:
    """Run jobs in this process until none is due."""
    due = DBTaskResult.objects.filter(queue_name__in=queues)
    while due.ready().exists():  # Looking first keeps an idle worker from taking SQLite's write lock.
        with transaction.atomic():
            if job := due.ready().get_locked():
                job.claim(worker)
        if job:
            _run(job)


def _run(job: Job) -> None:
    try:
        result = job.task.call(**job.args_kwargs["kwargs"])
    except Refusal as refusal:
        _give_up(job, refusal.problems)
    except Exception as error:
        logger.exception("Job %s failed", job.args_kwargs["kwargs"]["path"])
        problem = outages.problem_of(error)
        if problem and problem != outages.PART_MISSING:  # The next try finds a part that a purge has moved.
            logger.error(problem.message)
            _give_up(job, [problem])
        else:
            _retry(job, problem)
    else:
        _end(job, "SUCCESSFUL", result)


def _retry(job: Job, cause: Problem | None = None) -> None:
    pauses = job.args_kwargs["kwargs"].get("retry_seconds", [pause.total_seconds() for pause in RETRY_AT_ONCE])
    tries = len(job.worker_ids)
    if tries <= len(pauses):
        # The same try only: the job may have been taken for dead and given to another worker since.
        same_try = DBTaskResult.objects.running().filter(pk=job.pk, worker_ids=job.worker_ids)
        same_try.update(status="READY", run_after=timezone.now() + timedelta(seconds=pauses[tries - 1]))
        return
    fix = "Try again. If it keeps happening, the server's log has the cause."
    _give_up(job, [cause or Problem("job-failed", f"The work stopped unexpectedly {tries} times.", fix)])


def _end(job: Job, status: str, result: object) -> None:
    """Delete the job, unless a request waits for it: that request collects the result and deletes it."""
    row = DBTaskResult.objects.filter(pk=job.pk)
    if job.args_kwargs["kwargs"].get("awaited"):
        # The result is kept as text, because PostgreSQL's JSON type refuses the NUL character.
        row.update(status=status, finished_at=timezone.now(), return_value=msgspec.json.encode(result).decode())
    else:
        row.delete()


def _give_up(job: Job, problems: Sequence[Problem]) -> None:
    described = job.args_kwargs["kwargs"]
    try:
        if described.get("on_failure"):
            import_string(described["on_failure"])(problems, **described["arguments"])
    except OperationalError:
        raise  # The job stays until the catalog can take the news, or someone would wait for it for ever.
    except Exception:
        logger.exception("The failure of job %s could not be reported", described["path"])
    _end(job, "FAILED", problems)


def beat(workers: Sequence[str]) -> None:
    """Mark the jobs of these workers as alive. `started_at` serves as the heartbeat."""
    for job in DBTaskResult.objects.running():
        if job.worker_ids[-1] in workers:
            DBTaskResult.objects.filter(pk=job.pk).update(started_at=timezone.now())


def recover(dead_workers: Sequence[str] = ()) -> None:
    """Take back the jobs of workers that are known to be dead, or have been silent for too long."""
    for job in DBTaskResult.objects.running():
        if job.worker_ids[-1] in dead_workers or (job.started_at and timezone.now() - job.started_at > STALE_AFTER):
            logger.warning("Job %s lost its worker", job.args_kwargs["kwargs"]["path"])
            _retry(job)
    # A result can quote cells, so it does not stay if the process that waited for it has died.
    unclaimed = DBTaskResult.objects.finished().filter(finished_at__lt=timezone.now() - UNCLAIMED_RESULTS_LAST)
    if unclaimed.exists():
        unclaimed.delete()


def hand_back(stopped_workers: Sequence[str]) -> None:
    """Requeue the jobs of workers that were stopped on purpose. It does not count as a try."""
    for job in DBTaskResult.objects.running():
        if job.worker_ids[-1] in stopped_workers:
            DBTaskResult.objects.filter(pk=job.pk).update(status="READY", worker_ids=job.worker_ids[:-1])


def longest_wait() -> timedelta:
    """Return how long the oldest due job has been waiting for a worker."""
    now = timezone.now()
    due = DBTaskResult.objects.ready().values_list("enqueued_at", "run_after")
    return now - min((run_after if run_after <= now else enqueued for enqueued, run_after in due), default=now)
