"""The engine's process, from outside: starting it, waiting for its messages under the limits, and ending it.

Each process runs one query and is then killed, so nothing of one person's query is there for the next.
"""

import atexit
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import msgspec
import psutil

from ingest.problems import Problem, Refusal
from scrydon.queries import limits
from scrydon.queries.messages import Failed, FromEngine, FromSite

WATCH_SECONDS = 0.02
"""How often the limits are checked while the engine works."""
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPYCACHEPREFIX")
"""Python may need these variables to start. The others, which hold the site's secrets, are not passed on."""

CANCELLED = Problem("query-cancelled", "The query was cancelled.")


class EngineProcess:
    """A process that waits for one query. It ends when its standard input closes, as it does if this process dies."""

    def __init__(self) -> None:
        own, theirs = socket.socketpair()
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        search_path = os.pathsep.join(str(Path(each).absolute()) for each in sys.path)
        with theirs:
            self._process = psutil.Popen(
                [sys.executable, "-P", "-m", "scrydon.queries.engine", str(theirs.fileno())],
                env=variables | {"PYTHONPATH": search_path, "TZ": "UTC", "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,  # An error's text may quote the query or a cell, which no log may hold.
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._connection = Connection(own.detach())

    @property
    def is_alive(self) -> bool:
        """Tell whether the process is still running."""
        return self._process.poll() is None

    def send(self, message: FromSite) -> None:
        """Send a message. If the process has died, the next `receive` says so."""
        with suppress(ConnectionError):
            self._connection.send_bytes(msgspec.msgpack.encode(message))

    def receive(self, started: float, is_cancelled: Callable[[], bool]) -> FromEngine:
        """Wait for the next message. Raise a Refusal if the query is cancelled, or passes a limit, before it comes."""
        while True:
            if is_cancelled():
                raise Refusal(CANCELLED)
            limits.SECONDS.enforce(int(time.monotonic() - started) + 1)
            try:
                # DuckDB keeps to its own limit only in joins, sorts and groups, and not in a long text or list.
                limits.MEMORY.enforce(self._process.memory_info().rss)
                if self._connection.poll(WATCH_SECONDS):
                    message: FromEngine = msgspec.msgpack.decode(self._connection.recv_bytes(), type=FromEngine)
                    return message
            except (EOFError, OSError, psutil.NoSuchProcess):
                return Failed("crash", f"exit status {self._process.wait()}")

    def end(self) -> None:
        """Kill the process, and wait until it is gone."""
        with suppress(psutil.NoSuchProcess), self._process:
            self._process.kill()
        self._connection.close()


_spare: list[EngineProcess] = []
_spare_lock = threading.Lock()
os.register_at_fork(after_in_child=_spare.clear)  # Or two processes would send it their queries.


def start_spare() -> None:
    """Start the process for the next query, unless one is waiting. Its imports take longer than most queries do."""
    with _spare_lock:
        if not _spare:
            _spare.append(EngineProcess())


@atexit.register
def end_spare() -> None:
    """End the process that is waiting for the next query, if there is one."""
    if spare := _take_spare():
        spare.end()


def _take_spare() -> EngineProcess | None:
    with _spare_lock:
        return _spare.pop() if _spare else None


@contextmanager
def engine_process() -> Iterator[EngineProcess]:
    """Provide a process for one query, and end it with the block."""
    process = _take_spare() or EngineProcess()
    if not process.is_alive:
        process.end()
        process = EngineProcess()
    try:
        yield process
    finally:
        process.end()
