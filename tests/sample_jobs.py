"""Jobs for the queue's tests. Each leaves a line in a file for every time that it runs."""

import errno
import os
import signal
import time
from pathlib import Path

from ingest.problems import Problem, Refusal


def note(*, log, line="ran"):
    with Path(log).open("a") as file:
        print(line, file=file)


def report(problems, *, log):
    note(log=log, line=problems[0].code)


def crash(*, log):
    note(log=log)
    raise ValueError


def refuse(*, log):
    note(log=log)
    raise Refusal(Problem("empty-file", "The file is empty."))


def fill_the_disk(*, log):
    note(log=log)
    raise OSError(errno.ENOSPC, "No space left on device")


def kill_the_worker(*, log):
    note(log=log)
    os.kill(os.getpid(), signal.SIGKILL)


def linger(*, log):
    note(log=log, line=os.getpid())
    time.sleep(600)


def miss_a_part(*, log):
    note(log=log)
    Path(log).with_name(f"0-{'a' * 32}.parquet").read_bytes()
