"""Keeping two workers alive, and sending their jobs' heartbeats, since a busy worker may not get to run a thread."""

import logging
import multiprocessing
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from uuid import uuid4

from django.db import DatabaseError, connection

from scrydon.jobs import queue, storage, worker

TICK_SECONDS = 1
# One worker takes small jobs only, so that a small file never waits behind a large one.
SHIFTS = ((queue.QUICK,), queue.QUEUES)

logger = logging.getLogger(__name__)


class Worker:
    """A running worker process, and the queues that it takes jobs from."""

    def __init__(self, queues: Sequence[str]) -> None:
        self.name = uuid4().hex
        self.queues = queues
        self.process = multiprocessing.get_context("spawn").Process(target=worker.work, args=(self.name, queues))
        self.process.start()


@contextmanager
def running() -> Iterator[None]:
    """Keep the workers running during the block, and hand their jobs back to the queue when it ends."""
    storage.claim()
    stop = threading.Event()
    thread = threading.Thread(target=_supervise, args=(stop,))
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _supervise(stop: threading.Event) -> None:
    workers = [Worker(queues) for queues in SHIFTS]
    try:
        while not stop.wait(TICK_SECONDS):
            dead = [each for each in workers if not each.process.is_alive()]
            workers = [Worker(each.queues) if each in dead else each for each in workers]
            try:
                queue.beat([each.name for each in workers])
                queue.recover([each.name for each in dead])
            except DatabaseError:
                logger.exception("The catalog is unavailable")
                connection.close()
    finally:
        for each in workers:
            each.process.kill()  # Every job is built to survive this, and a large one could take an hour to finish.
            each.process.join()
        with suppress(DatabaseError):  # The jobs then go stale, and are taken back later.
            queue.hand_back([each.name for each in workers])
        connection.close()
