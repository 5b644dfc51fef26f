"""A process that runs jobs. Django is not set up when this module is imported there."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Sequence
from importlib import import_module

from django.db import DatabaseError
from django.utils.module_loading import autodiscover_modules

from scrydon import bootstrap, process

POLL_SECONDS = 0.05
PLAN_SECONDS = 60
_SLOW_NICENESS = 10
"""A large file takes every core, so it gives way to pages and to small files."""

logger = logging.getLogger(__name__)


def work(name: str, queues: Sequence[str]) -> None:
    """Run jobs from these queues until the process is killed."""
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the supervisor, which hands the job back.
    process.tune()
    bootstrap.start()
    from scrydon.jobs import queue, schedule

    if queue.SLOW in queues and hasattr(os, "nice"):
        os.nice(_SLOW_NICENESS)

    autodiscover_modules("tasks")
    import_module("polars")  # Now, so that the first job does not wait for it.
    next_plan = 0.0
    while True:
        try:
            if queue.SLOW in queues and time.monotonic() > next_plan:
                schedule.plan()
                next_plan = time.monotonic() + PLAN_SECONDS
            queue.run_waiting(queues, name)
        except DatabaseError:
            logger.exception("The catalog is unavailable")
            raise SystemExit(1) from None  # The supervisor takes the job back and starts a fresh worker.
        time.sleep(POLL_SECONDS)


def die_with_parent() -> None:
    """End this process when the one that started it ends, even by kill -9."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
