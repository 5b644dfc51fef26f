"""Each round waits until the work is seen to be going on, lets a random moment pass, and kills."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.error import HTTPError

from django.conf import settings
from django_tasks_db.models import DBTaskResult

from ingest import disk
from scrydon.uploads.models import Check, StagedFile
from tests.faults.drafts import uploader_and_team
from tests.faults.killing.processes import Process
from tests.faults.killing.trials import Trial, within
from tests.faults.killing.uploader import Uploader
from tests.servers import wait_for

# About how many seconds each stretch of work lasts.
SPANS = {"upload": 0.08, "check": 0.06, "commit": 0.015, "publish": 0.012}


class Rounds:
    def __init__(self, folder, chance):
        self.folder, self.chance = folder, chance
        self.user, self.team = uploader_and_team()
        self.server = Process(folder / "server.log", "serve", "--no-worker", "--port=0")
        self.worker = Process(folder / "worker.log", "worker")

    def close(self):
        self.server.kill()
        self.worker.kill()

    def is_idle(self):
        return not (DBTaskResult.objects.ready() | DBTaskResult.objects.running()).exists()

    def stop_worker(self):
        if self.worker.running:
            self.worker.running.terminate()
            self.worker.running.wait()
            self.worker.kill()

    def play(self, victim, write, moment):
        """Gives how far the write had come."""
        trial = Trial(write, self.folder)
        how_far = (self._at_the_command_line if victim == "command" else self._on_the_web)(trial, victim, moment)
        if DBTaskResult.objects.exists():
            self.worker.start()  # Chores fall due at any time.
        trial.assert_done_once()
        return how_far

    def _at_the_command_line(self, trial, victim, moment):
        command = Process(self.folder / "command.log", *trial.command).start()
        try:
            self._await(trial, moment, lambda: command.running.poll() is not None)
        finally:
            command.kill()
        how_far = trial.how_far()
        trial.assert_whole(trial.before, trial.after)
        trial.repeat_command()
        return how_far

    def _on_the_web(self, trial, victim, moment):
        self.server.start()
        self.worker.start()
        uploader = Uploader(self.user, self.team, trial, self.server)
        workers = wait_for(lambda: len(found := self.worker.workers()) == 2 and found)
        with ThreadPoolExecutor(1) as pool:
            attempt = pool.submit(uploader.go_on)
            self._await(trial, moment, attempt.done)
            for pid in workers if victim == "worker" else ():
                os.kill(pid, signal.SIGKILL)
            if victim != "worker":
                (self.server if victim == "server" else self.worker).kill()
            how_far = self._how_far(trial, victim)
            self.worker.start()
            failure = attempt.exception()
        cut_off = isinstance(failure, OSError | HTTPException) and not isinstance(failure, HTTPError)
        if failure and not (victim == "server" and cut_off):
            raise failure
        trial.assert_whole(trial.before, trial.after)
        if failure:
            self.server.start()
            uploader.go_on()
        return how_far

    def _how_far(self, trial, victim):
        if victim != "server":
            return "in a job" if DBTaskResult.objects.running().exists() else "between jobs"
        arriving = any(file.received < file.size for file in StagedFile.objects.all())
        return "in the upload" if arriving else trial.how_far()

    def _await(self, trial, moment, is_over):
        has_begun = {
            "upload": StagedFile.objects.exists,
            "check": lambda: within(settings.STORAGE_ROOT / "checks") or self._is_checking(),
            "commit": trial.is_committing,
            "publish": trial.is_in_delta,
        }[moment]
        while not has_begun() and not is_over():
            time.sleep(0.001)
        slowness = 1 if disk.is_local(settings.STORAGE_ROOT) else 4
        time.sleep(SPANS[moment] * slowness * self.chance.random())

    def _is_checking(self):
        return Check.objects.exists() and DBTaskResult.objects.running().exists()
