"""Rounds that kill an erasure, a retention run or a long change, on a compacted table with nine versions."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from io import BytesIO
from unittest.mock import patch

import polars as pl
from deltalake import DeltaTable
from django.conf import settings
from django.db import connection
from django.test import Client
from django_tasks_db.models import DBTaskResult

from ingest import disk
from ingest.store import log
from scrydon.accounts import tokens
from scrydon.erasure.models import Erasure
from scrydon.jobs import queue
from scrydon.tables import purging
from scrydon.tables.jobs import handing_over
from scrydon.tables.jobs.models import Job
from scrydon.tables.models import Change, Status, Table
from scrydon.tables.reading import TableView
from tests.faults.killing.processes import Process
from tests.faults.killing.trials import assert_no_stray_file, files_below, succeed
from tests.servers import wait_for

LOADS, ROWS = 9, 300
GONE_KEY = 400
LONG_AGO, RECENTLY = date(2001, 1, 13), date.today()


@dataclass(frozen=True)
class Work:
    """What is asked of the table, and what it should leave."""

    ask: Callable[["JobTrial"], None]
    revise: Callable[[list], list | None] = list
    """From the rows before, it gives those after."""
    erases: bool = False
    """The row with GONE_KEY leaves every version and every file."""
    command: tuple[str, ...] = ()


def _erase(trial):
    search = {"values": [trial.mark]}
    found = trial.call("post", "person/find", search)
    trial.call("post", "erasures", search | {"fingerprint": found["fingerprint"]})


def _limit_retention(trial):
    policy = {"rows_for": "7 years", "date_column": "day"}
    preview = trial.call("get", "tables/t/retention/preview", policy)
    trial.call("put", "tables/t/retention", policy | {"fingerprint": preview["forecast"]["fingerprint"]})


def _retype(trial):
    trial.call("post", "tables/t/schema-edits", {"version": LOADS, "columns": {"amount": {"type": "STRING"}}})


def _delete(trial):
    trial.call("post", "tables/t/deletions", {"version": LOADS, "where": ["amount=2"], "count": LOADS * ROWS // 50})


def _upsert(trial):
    rows = [row for row in _upserted(trial.before) if row[1] == 99]
    trial.call("put", "tables/t/files/t.csv?mode=upsert", _as_csv(rows), "text/csv")


def _purge_with(service):
    def ask(trial):
        with handing_over.called_by(handing_over.Caller()):
            service(actor=trial.user, table=Table.objects.get())

    return ask


def _without_gone(rows):
    return [row for row in rows if row[0] != GONE_KEY]


def _upserted(rows):
    return [(key, 99 if amount == 2 else amount, *rest) for key, amount, *rest in rows]


RETENTION = ("table", "retention", "t", "--rows-for=7 years", "--date-column=day", "--yes")
WORKS = {
    "erasure": Work(_erase, _without_gone, erases=True, command=("person", "erase", "{mark}", "--yes")),
    "retention": Work(_limit_retention, _without_gone, erases=True, command=RETENTION),
    "schema edit": Work(_retype, lambda rows: [(key, str(amount), *rest) for key, amount, *rest in rows]),
    "deletion": Work(_delete, lambda rows: [row for row in rows if row[1] != 2]),
    "upsert": Work(_upsert, _upserted),
    "purge of history": Work(_purge_with(purging.purge_history)),
    "purge": Work(_purge_with(purging.purge_table), lambda rows: None),
}
LONG_CHANGES = [name for name, work in WORKS.items() if not work.erases]


class JobTrial:
    def __init__(self, rounds, name):
        self.rounds, self.chance, self.user, self.name, self.work = (
            rounds,
            rounds.chance,
            rounds.user,
            name,
            WORKS[name],
        )
        self.mark = f"gone{self.chance.getrandbits(64):x}"  # An erased value stays blocked, so each round has its own.
        self.before = [(key, key % 50 + 2, RECENTLY, f"m{key}") for key in range(LOADS * ROWS)]
        self.before[GONE_KEY] = (GONE_KEY, 2, LONG_AGO, self.mark)
        self.after = self.work.revise(self.before)
        for start in range(0, LOADS * ROWS, ROWS):
            (rounds.folder / "rows.csv").write_text(_as_csv(self.before[start : start + ROWS]))
            succeed("load", rounds.folder / "rows.csv", "--table=t", "--primary-key=id")
        succeed("doctor", "--clean")
        self.table = Table.objects.get()
        assert len(self.table.current.snapshot.parts) < LOADS
        self.entry = log.entry(self.table.location, DeltaTable(str(self.table.location)).version() + 1)

    def play(self):
        """Gives how far the work had come."""
        by_command = self.work.command and self.chance.random() < 0.5
        how_far = self._kill_command() if by_command else self._kill_worker()
        self._assert_done_once()
        return f"{how_far} ({self.name}, by a {'command' if by_command else 'worker'})"

    def call(self, method, path, body, content_type="application/json"):
        client = Client(headers={"Host": "localhost", "Authorization": f"Bearer {self.secret}"})
        kind = {} if method == "get" else {"content_type": content_type}
        answer = getattr(client, method)(f"/api/teams/{self.rounds.team.slug}/{path}", body, **kind)
        assert answer.status_code < 300, answer.text
        return answer.json()

    def _kill_command(self):
        self.rounds.stop_worker()  # It would take the work from the command.
        arguments = [each.format(mark=self.mark) for each in self.work.command]
        with closing(Process(self.rounds.folder / "command.log", *arguments).start()) as command:
            self._await_moment(lambda: command.running.poll() is not None)
            assert not command.running.poll(), command.log.read_text()
        how_far = self._look()
        if self.name == "retention" or Erasure.objects.filter(finished_at=None).exists():
            succeed(*arguments)
        queue.run_waiting()
        return how_far

    def _kill_worker(self):
        self.secret = tokens.create(actor=self.user, name="killing")
        supervisor = self.rounds.worker.start()
        workers = wait_for(lambda: len(found := supervisor.workers()) == 2 and found)
        with patch.object(handing_over, "LARGEST_IN_A_REQUEST", 0), ThreadPoolExecutor(1) as pool:
            asking = pool.submit(self._ask)
            self._await_moment(lambda: asking.done() and (asking.exception() or self.rounds.is_idle()))
            supervisor.running.send_signal(signal.SIGSTOP)  # No other worker starts while the table is looked at.
            try:
                for pid in workers:
                    os.kill(pid, signal.SIGKILL)
                how_far = self._look() if DBTaskResult.objects.running().exists() else "between jobs"
            finally:
                supervisor.running.send_signal(signal.SIGCONT)
            asking.result()
        wait_for(self.rounds.is_idle)
        return how_far

    def _ask(self):
        with closing(connection):
            self.work.ask(self)

    def _await_moment(self, is_over):
        """Wait for one of the work's stages to begin, and for a random part of the time that it takes."""
        if self.work.erases or "purge" in self.name:
            stages = [(purging.unfinished, 0.06), (self._has_switched, 0.03)]
        else:
            stages = [(Change.objects.filter(status=Status.APPLYING).exists, 0.04), (self.entry.exists, 0.012)]
        if self.name == "erasure":
            stages += [(Erasure.objects.filter(finished_at=None).exists, 0.2), (self._has_switched, 0.2)]
        elif self.name in LONG_CHANGES:
            stages += [(Job.objects.under_way().exclude(stage="queued").exists, 0.03)]
        has_begun, seconds = self.chance.choice(stages)
        while not has_begun() and not is_over():
            time.sleep(0.001)
        time.sleep(seconds * (1 if disk.is_local(settings.STORAGE_ROOT) else 4) * self.chance.random())

    def _has_switched(self):
        return not Table.objects.filter(generation=self.table.generation, published=self.table.published_id).exists()

    def _look(self):
        """Readers have the table wholly as before or wholly as after. Gives how far the work had come."""
        if self._has_switched():
            self._assert_rows(self.after)
            return "with old files left" if purging.unfinished() else "after the switch"
        self._assert_rows(self.before)
        if self.entry.exists():
            return "between the commits"
        is_writing = purging.unfinished() or Change.objects.filter(status=Status.APPLYING).exists()
        return "in the writing" if is_writing else "before the writing"

    def _assert_rows(self, expected):
        assert _rows() == expected
        if expected is not None:
            assert Table.objects.get().rows == len(expected)
            if not ("purge" in self.name and self._has_switched()):
                assert _rows(version=3) == (expected if self.work.erases else self.before)[: 3 * ROWS - self._lost()]

    def _lost(self):
        return self.work.erases and self._has_switched()

    def _assert_done_once(self):
        """All that is asserted before the doctor comes is the work of the repeated job or command alone."""
        self._assert_rows(self.after)
        assert not Job.objects.exclude(stage="done").exists()
        assert not Erasure.objects.exclude(problem="", finished_at__isnull=False).exists()
        if self.work.erases or self.after is None:
            self._assert_no_trace()
        succeed("doctor", "--deep", "--clean")
        assert_no_stray_file()
        if self.after is not None:
            table = Table.objects.get()
            assert table.current.number == LOADS + (self.name != "purge of history")
            assert sorted(pl.DataFrame(DeltaTable(str(table.location)).scan().read_all()).rows()) == self.after
            succeed("table", "purge", "t", "--yes")

    def _assert_no_trace(self):
        for path in files_below(settings.STORAGE_ROOT) | set(settings.HOME.glob("catalog.sqlite3*")):
            content = _read_elsewhere(path) if path.name.startswith("catalog.") else path.read_bytes()
            if content.startswith(b"PAR1"):
                content = repr(pl.read_parquet(BytesIO(content)).rows()).encode()
            assert self.mark.encode() not in content, path


def _read_elsewhere(path):
    """To close SQLite's file in this process would release the locks that its connection holds."""
    return subprocess.run(["cat", path], capture_output=True).stdout


def _rows(version=None):
    table = Table.objects.first()
    return table and TableView(reader=None, table=table, version=version).page(limit=LOADS * ROWS).rows.rows()


def _as_csv(rows):
    return "id,amount,day,mark\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)
