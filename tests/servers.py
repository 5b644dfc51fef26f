"""A real `scrydon serve` process with a data folder of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

SCRYDON = [sys.executable, str(Path(sys.executable).with_name("scrydon"))]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


def _with_django(code):
    return [sys.executable, "-c", f"from scrydon import bootstrap; bootstrap.start()\n{code}"]


class Server:
    """`with Server(folder) as server:` gives `server.url`, and ways to act as its operator."""

    def __init__(self, folder, *arguments, **variables):
        self.folder = folder
        self.arguments = arguments
        self.home = folder / "home"
        self.environment = os.environ | {"SCRYDON_HOME": str(self.home)} | variables

    def __enter__(self):
        with (self.folder / "server.log").open("w") as log:
            command = [*SCRYDON, "serve", "--port", "0", *self.arguments]
            self.process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        try:
            wait_for(lambda: "is running" in self.log or self.process.poll() is not None)
            assert self.process.poll() is None, self.log
        except BaseException:
            self.__exit__()
            raise
        self.url = re.search(r"running at (\S+)/", self.log)[1]
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def scrydon(self, *arguments, **options):
        """Runs a command on this server's data."""
        return self._run([*SCRYDON, *map(str, arguments)], **options)

    def python(self, code):
        """Runs code with Django set up on this server's data, and returns what it printed."""
        done = self._run(_with_django(code))
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start_python(self, code):
        """Starts such code as a process, with pipes to talk to it."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return subprocess.Popen(_with_django(code), env=self.environment, cwd=self.folder, text=True, **pipes)

    def _run(self, command, **options):
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True, **options)
