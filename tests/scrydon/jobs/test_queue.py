"""The queue of background jobs."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from ingest.problems import Refusal
from scrydon.accounts import tasks
from scrydon.jobs import queue, schedule
from tests import sample_jobs


@pytest.mark.parametrize(
    ("job", "lines"),
    [
        (sample_jobs.note, ["ran"]),
        (sample_jobs.crash, ["ran", "ran", "ran", "job-failed"]),
        (sample_jobs.refuse, ["ran", "empty-file"]),
        (sample_jobs.fill_the_disk, ["ran", "disk-full"]),
        (sample_jobs.miss_a_part, ["ran", "ran", "ran", "file-missing"]),
    ],
)
def test_only_a_crash_or_a_missing_part_is_tried_again_and_failure_is_reported(run_jobs, tmp_path, job, lines):
    queue.enqueue(job, on_failure=sample_jobs.report, log=str(tmp_path / "log"))
    run_jobs()
    assert (tmp_path / "log").read_text().split() == lines
    assert not DBTaskResult.objects.exists()


def test_a_job_is_taken_back_only_when_its_heartbeat_stops(db, tmp_path):
    for worker in ("alive", "silent"):
        queue.enqueue(sample_jobs.note, log=str(tmp_path / "log"), line=worker)
        DBTaskResult.objects.ready().get().claim(worker)
    DBTaskResult.objects.update(started_at=timezone.now() - 2 * queue.STALE_AFTER)
    queue.beat(["alive"])
    queue.recover()
    queue.run_waiting()
    assert (tmp_path / "log").read_text() == "silent\n"


def test_a_chore_is_planned_once_and_again_after_it_ran(run_jobs):
    planned = DBTaskResult.objects.filter(args_kwargs__kwargs__path=queue.path_of(tasks.forget_expired))
    schedule.plan()
    schedule.plan()
    run_jobs()
    assert planned.update(run_after=timezone.now()) == 1
    run_jobs()
    assert not planned.exists()
    schedule.plan()
    assert planned.count() == 1


def test_health_tells_how_long_a_job_has_waited(client, db):
    assert client.get("/health/").json() == {"status": "ok", "longest_job_wait_seconds": 0}
    queue.enqueue(sample_jobs.note, not_before=timezone.now() - timedelta(minutes=5), log="")
    assert client.get("/health/").json()["longest_job_wait_seconds"] >= 300


def test_a_caller_that_waits_is_told_why_its_job_failed(db, tmp_path):
    with pytest.raises(Refusal, match="The disk is full"):
        queue.run_and_wait(sample_jobs.fill_the_disk, returns=str, size=0, log=str(tmp_path / "log"))
    assert not DBTaskResult.objects.exists()


def test_a_result_that_nobody_collects_is_deleted(run_jobs, tmp_path):
    call = queue.call.using(queue_name=queue.QUICK)
    call.enqueue(path=queue.path_of(sample_jobs.refuse), arguments={"log": str(tmp_path / "log")}, awaited=True)
    run_jobs()
    queue.recover()
    assert DBTaskResult.objects.update(finished_at=timezone.now() - 2 * queue.UNCLAIMED_RESULTS_LAST) == 1
    queue.recover()
    assert not DBTaskResult.objects.exists()
