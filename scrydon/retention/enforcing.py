"""Removing what has expired. Each table has a job of its own, which can be killed and run again at any point."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from uuid import UUID

import polars as pl
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from ingest import disk
from ingest.problems import Problem, counted
from ingest.store.rewriting import without_rows
from scrydon import audit
from scrydon.jobs import queue
from scrydon.retention import kept_cells
from scrydon.retention.forecast import Expired, Forecast
from scrydon.retention.models import Retention
from scrydon.retention.policy import PAUSED, Policy
from scrydon.tables import purging
from scrydon.tables.applying import write_lock
from scrydon.tables.models import Change, Table
from scrydon.tables.models.change import BY_RETENTION
from scrydon.tables.records import plain
from scrydon.tables.rewriting import rewriting_history
from scrydon.tables.rules.row_change import conformed_rows


def queue_due_runs() -> None:
    """Queue a run for each table that has not had one today, that has changed since, or whose last one failed."""
    is_done = Q(enforced_at__date=timezone.localdate(), enforced_at__gt=F("table__published__created_at"))
    for table_id in Retention.objects.exclude(is_done & Q(stored_problems=[])).values_list("table", flat=True):
        queue_run(table_id)


def queue_run(table_id: UUID) -> None:
    """Have a worker remove what has expired in one table."""
    queue.enqueue(run, size=queue.LARGEST_QUICK_JOB + 1, on_failure=note_outcome, table_id=str(table_id))


def run(*, table_id: str) -> None:
    """Remove what has expired, unless the table has been purged since the job was queued."""
    if table := Table.objects.filter(pk=table_id).first():
        enforce(table)


def enforce(table: Table) -> Forecast:
    """Remove what has expired under the table's policy, and return how much that was.

    An archived table is no exception, or archiving would be a way to keep rows for ever.
    """
    with write_lock(table.team, table):
        expired = Expired(table, Policy.of(table))
        forecast = expired.forecast
        if forecast.removes_anything or expired.cells:
            _remove(expired)
        kept_cells.remove_superseded_files(table)
        note_outcome([PAUSED] if expired.policy.is_paused(table) else [], table_id=str(table.pk))
    purging.finish_one(table.id)
    return forecast


@transaction.atomic
def note_outcome(problems: Sequence[Problem], *, table_id: str) -> None:
    """Keep how a run ended. Trouble enters the audit log when it begins, and not again at each try."""
    if (retention := Retention.objects.select_for_update().filter(table=UUID(table_id)).first()) is None:
        return
    if problems and [each.code for each in problems] != [each.code for each in retention.problems]:
        action = "table.retention_paused" if PAUSED in problems else "table.retention_failed"
        audit.record(action=action, actor=None, team=retention.table.team, subject=retention.table)
    retention.stored_problems = plain(problems)
    retention.enforced_at = retention.enforced_at if problems else timezone.now()
    retention.save()


def _remove(expired: Expired) -> None:
    table, forecast = expired.table, expired.forecast
    purging.mark_begun(table)
    with disk.refusing_when_full():
        next_fields = {each.change.pk: each.next_fields() for each in expired.cells}
    with _switching(expired):
        for change_id, fields in next_fields.items():
            Change.objects.filter(pk=change_id).update(**fields)
        kept_cells.forget_mendings_of_emptied_loads(table)
        if forecast.removes_anything:
            audit.record(
                action="table.expired",
                actor=None,
                team=table.team,
                subject=table,
                expired_rows=forecast.rows,
                expired_earlier_rows=forecast.earlier_rows,
                expired_bad_rows=forecast.bad_rows,
                expired_versions=forecast.versions,
                cutoff=forecast.cutoff,
                rows=forecast.rows_left,
            )


def _switching(expired: Expired) -> AbstractContextManager[object]:
    """Return the transaction in which it all goes. The history is written again only if it loses something."""
    if not (expired.parts or expired.versions):
        return transaction.atomic()
    revise = [without_rows(expired.rows.test)] if expired.rows and expired.parts else []
    summary = f"{BY_RETENTION} erase {counted(expired.forecast.rows, 'expired row')}"

    def revise_foreign(rows: pl.DataFrame) -> pl.DataFrame:
        table = expired.table
        if not expired.rows:
            return rows
        is_expired = conformed_rows(rows.lazy(), table.schema).select(expired.rows.test(table.current.snapshot))
        return rows.filter(~is_expired.collect().to_series())

    return rewriting_history(
        expired.table,
        *revise,
        revise_foreign=revise_foreign,
        first_version=expired.first_version,
        actor=None,
        summary=summary,
    )
