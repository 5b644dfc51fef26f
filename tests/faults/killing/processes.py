"""Scrydon's commands as processes that can be killed."""

import os
import re
import signal
import subprocess
from contextlib import suppress

from tests.servers import SCRYDON, wait_for


class Process:
    """A command in a process group of its own, so that it can be killed together with its children."""

    def __init__(self, log, *arguments, environment=None, program=SCRYDON):
        self.program = program
        self.log, self.arguments, self.environment, self.running = log, arguments, environment, None

    def start(self):
        if not self.running:
            with self.log.open("w") as log:
                command = [*self.program, *self.arguments]
                self.running = subprocess.Popen(
                    command, env=self.environment, stdout=log, stderr=log, start_new_session=True
                )
        return self

    @property
    def url(self):
        return wait_for(lambda: re.search(r"running at (\S+)/", self.log.read_text()))[1]

    def workers(self):
        command = ["ps", "-ww", "-o", "pid=,args=", "--ppid", str(self.running.pid)]
        children = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
        return [int(line.split()[0]) for line in children if "spawn_main" in line]

    def kill(self):
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.running.pid, signal.SIGKILL)
            self.running.wait()
            self.running = None

    close = kill
