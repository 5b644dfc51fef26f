"""A worker's side of a job. Each order is safe to carry out twice, so the next worker finishes a killed one's."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial, reduce

import msgspec
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import OperationalError, transaction
from django.utils import timezone

from ingest.problems import Problem, Refusal
from ingest.store import progress
from scrydon.jobs import queue
from scrydon.tables import changes, deciding, purging, signals
from scrydon.tables.jobs.handing_over import called_by
from scrydon.tables.jobs.models import Job, JobStage
from scrydon.tables.jobs.orders import AnyOrder, Approval, Purge, Submission
from scrydon.tables.models import Change, ChangeKind, Table
from scrydon.tables.records import plain

KEPT_FOR = timedelta(days=1)
"""For so long a person can come back to a job's page. A job that was answered in its request goes much sooner."""
_SMALLEST_STEP = 0.02
"""Progress is saved no more finely than this, since each saving is a transaction."""

_TABLE_GONE = Problem("table-gone", "The table has been purged.")
_ROWS_GONE = Problem(
    "draft-changed", "The upload was changed or discarded before its rows were loaded.", "Look at it, then try again."
)


def carry_out(*, job_id: str) -> None:
    """Carry out a job's order, unless the job has ended. A Refusal is left to the queue, which calls `fail`."""
    if (job := Job.objects.under_way().filter(pk=job_id).first()) is None:
        return
    order = msgspec.convert(job.order, AnyOrder)
    job.actor.table_scope = order.table_scope
    table = Table.objects.filter(pk=order.table_id).first() if order.table_id else None
    _note_progress(job, JobStage.ERASING if isinstance(order, Purge) else JobStage.CHECKING, 0)
    try:
        with called_by(None), progress.reported_to(partial(_note_progress, job)):
            if isinstance(order, Purge):
                _purge(job, order, table)
            elif order.table_id and table is None:
                raise Refusal(_TABLE_GONE)
            else:
                job.change = _submit(job, order, table) if isinstance(order, Submission) else _approve(job, order)
    except PermissionDenied as error:  # The person's role was lowered while the job waited.
        raise Refusal(Problem("not-allowed", str(error) or "Your role does not allow this.")) from None
    _end(job_id, stage=JobStage.DONE, change=job.change, form={})


def fail(problems: Sequence[Problem], *, job_id: str) -> None:
    """Note why a job failed."""
    _end(job_id, stage=JobStage.FAILED, stored_problems=plain(problems))


def sweep() -> None:
    """Delete the ended jobs that nobody needs, and end any that the queue has lost, as a restored backup's may be."""
    for has_page, kept_for in ((True, KEPT_FOR), (False, queue.UNCLAIMED_RESULTS_LAST)):
        Job.objects.filter(has_page=has_page, ended_at__lt=timezone.now() - kept_for).delete()
    for job in list(Job.objects.under_way()):
        if not queue.holds(carry_out, job_id=str(job.pk)):
            fail((), job_id=str(job.pk))


def _submit(job: Job, order: Submission, table: Table | None) -> Change:
    folder = None if order.folder is None else reduce(operator.truediv, order.folder, settings.STORAGE_ROOT)
    request = deciding.request_from(order.kind, order.request)
    try:
        return changes.submit(
            actor=job.actor,
            team=job.team,
            table=table,
            kind=ChangeKind(order.kind),
            request=request,
            key=order.key,
            folder=folder,
            after=Change.objects.filter(pk=order.after_id).first() if order.after_id else None,
            shown_version=order.shown_version,
        )
    except Exception:  # A missing file is another error in Polars, on a disk and in a bucket.
        if folder and not folder.exists():
            raise Refusal(_ROWS_GONE) from None
        raise


def _approve(job: Job, order: Approval) -> Change:
    change = Change.objects.get(pk=order.change_id)
    deciding.approve(actor=job.actor, change=change, fingerprint=order.fingerprint, note=order.note)
    return change


def _purge(job: Job, order: Purge, table: Table | None) -> None:
    assert order.table_id is not None
    if table is None or (not order.whole and _is_history_purged(order, table)):
        purging.finish_one(order.table_id)  # A killed worker may have left the files.
    elif order.whole:
        purging.purge_table(actor=job.actor, table=table, shown_version=order.shown_version)
    else:
        purging.purge_history(
            actor=job.actor, table=table, erase_drafts=order.erase_drafts, shown_version=order.shown_version
        )


def _is_history_purged(order: Purge, table: Table) -> bool:
    """Tell whether the history has been purged since the order was given."""
    kept = table.versions.filter(number__lt=order.shown_version, purged=False)
    return table.generation > order.generation and not kept.exists()


def _note_progress(job: Job, stage: str, share: float) -> None:
    if stage != job.stage or abs(share - job.progress) >= _SMALLEST_STEP:
        job.stage, job.progress = stage, share
        with suppress(OperationalError):  # A catalog that is busy or full is no reason to stop halfway.
            Job.objects.under_way().filter(pk=job.pk).update(stage=stage, progress=share)


@transaction.atomic
def _end(job_id: str, **fields: object) -> None:
    if Job.objects.under_way().filter(pk=job_id).update(ended_at=timezone.now(), order={}, **fields):
        signals.job_ended.send(Job, job=Job.objects.get(pk=job_id))
