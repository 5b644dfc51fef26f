"""Killing real processes in the middle of their work."""

import gzip
import os
import signal
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

from scrydon.tables import applying, signals
from scrydon.tables.models import Table
from scrydon.uploads import confirming, staging, tasks
from tests.faults import capped
from tests.faults.killing.processes import Process
from tests.scrydon.tables.test_crashes import dying_at
from tests.servers import Server, wait_for

ROUNDS = int(os.environ.get("KILL_ROUNDS", 7))


def test_a_write_that_is_killed_lands_wholly_and_once_or_not_at_all():
    kinds = ("command", "server", "worker", "compaction", "migration", "job", "erasure")
    victims = [f"--victim={each}" for each in kinds]
    done = capped.run("-m", "tests.faults.killing", ROUNDS, *victims, megabytes=8000, seconds=10 * ROUNDS)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"All {ROUNDS} rounds held." in done.stdout


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs /proc to see who reads the file")
def test_a_file_that_kills_whichever_worker_reads_it_fails_alone_and_its_uploader_is_told(tmp_path):
    site = Server(tmp_path, PYTHONPATH=str(capped.CHECKOUT))
    (tmp_path / "deadly.csv.gz").write_bytes(gzip.compress(b"1,some words\n" * 1_000_000) * 200)
    (tmp_path / "harmless.csv").write_text("id\n1\n")
    deadly = site.python(
        "from tests.faults.drafts import stage; print(stage('deadly.csv.gz').files[0].path); stage('harmless.csv')"
    )
    killed = set()
    worker = Process(tmp_path / "worker.log", "worker", environment=site.environment)
    with closing(sqlite3.connect(site.home / "catalog.sqlite3")) as catalog, closing(worker.start()):

        def both_have_ended():
            for pid in worker.workers():
                with suppress(OSError):
                    if Path(deadly.strip()) in [each.readlink() for each in Path(f"/proc/{pid}/fd").iterdir()]:
                        os.kill(pid, signal.SIGKILL)
                        killed.add(pid)
            return sorted(catalog.execute("SELECT stage FROM uploads_check")) == [("done",), ("failed",)]

        wait_for(both_have_ended)
    assert len(killed) == 3
    pages = site.python(
        "from tests.faults.drafts import page_of; print(page_of('deadly.csv.gz'), page_of('harmless.csv'))"
    )
    assert "stopped unexpectedly 3 times" in pages.partition("</html>")[0]
    assert "Every row checked" in pages.partition("</html>")[2]


def test_a_draft_whose_load_was_finished_by_the_worker_leads_to_its_table(owner, team, client_of, run_jobs):
    draft = staging.start_with(actor=owner, team=team, name="t.csv", content=b"id\n1\n")
    run_jobs()
    with dying_at(signals.table_changed, Table):
        confirming.confirm(actor=owner, draft=draft)
    applying.repair()
    assert client_of(owner).get(draft.get_absolute_url())["Location"] == Table.objects.get().get_absolute_url()
    tasks.check_outdated_drafts()  # It runs every minute. Looking at a draft writes nothing.
    assert not draft.staged.exists()
