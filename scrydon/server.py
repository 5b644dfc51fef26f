"""The web server: granian, which hands a request's body over as it arrives."""

import errno
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from importlib import import_module

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from ingest.limits import Limit
from ingest.problems import Problem, Refusal
from scrydon import process
from scrydon.environment import LOOPBACK_HOSTS, misconfigured, require_extra
from scrydon.jobs.worker import die_with_parent

THREADS = 16
PROCESSES = min(os.cpu_count() or 1, 4)
"""Rendering a page holds the interpreter's lock, so threads alone would use one core."""
CONNECTIONS = Limit("SCRYDON_CATALOG_CONNECTIONS", 24, "The number of connections", "connections")
"""The most connections to PostgreSQL that a server's web processes hold between them."""
POOL_SECONDS = 5
"""How long a request waits for PostgreSQL to answer, and how often a pool closes a connection that it did not need."""


def claim(host: str, port: int) -> int:
    """Check that the address is safe and free, build links on it, and return the port. Port 0 means any free port."""
    if host not in LOOPBACK_HOSTS and not os.environ.get("SCRYDON_PUBLIC_URL"):
        fix = "Put a reverse proxy with TLS in front of it, and set SCRYDON_PUBLIC_URL to the address that people use."
        raise misconfigured(f"On {host}, Scrydon would take passwords from the network unencrypted.", fix)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:  # granian would share a port with another granian, without a word.
        with socket.create_server((_address(host), port), family=family) as probe:
            port = int(probe.getsockname()[1])
    except OSError as error:
        reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
        message = f"Scrydon cannot listen on port {port} of {host}: {reason}."
        raise Refusal(Problem("cannot-listen", message, "Choose another --port or --host.")) from error
    if not os.environ.get("SCRYDON_PUBLIC_URL"):
        os.environ["SCRYDON_PUBLIC_URL"] = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    return port


def run(host: str, port: int, on_ready: Callable[[], None]) -> None:
    """Serve the site until the process is stopped, and call `on_ready` once it answers."""
    if connection.vendor == "postgresql":
        require_extra("DATABASE_URL", "psycopg_pool", "postgres")
        connection.close()  # This process only watches the others.
    threading.Thread(target=_announce, args=(host, port, on_ready), daemon=True).start()
    Granian(
        "scrydon.wsgi:application",
        address=_address(host),
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=PROCESSES,
        blocking_threads=_threads(),
        respawn_failed_workers=True,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    ).serve(target_loader=_application, wrap_loader=False)


def _threads() -> int:
    """Return how many requests each process serves at once.

    With PostgreSQL there is a connection for each thread. So a burst waits its turn before it gets a thread, however
    long that takes, and no request fails because slow ones hold the whole pool.
    """
    return max(1, min(THREADS, CONNECTIONS.value // PROCESSES)) if connection.vendor == "postgresql" else THREADS


def _pool_connections() -> None:
    """Have this process's threads borrow a connection for each request.

    Workers and commands keep one plain connection, which gives PostgreSQL's own reason when it cannot be opened.
    """
    connection.close()
    waits = dict.fromkeys(("timeout", "reconnect_timeout", "max_idle"), POOL_SECONDS)
    connection.settings_dict["OPTIONS"]["pool"] = {"min_size": 1, "max_size": _threads(), **waits}
    connection.settings_dict |= {"CONN_MAX_AGE": 0, "CONN_HEALTH_CHECKS": False}
    connection_created.connect(_replace_if_dead)


def _replace_if_dead(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """Give back a borrowed connection that has died, and borrow the next at once.

    The pool's own check pauses longer after each dead one, so requests would fail long after PostgreSQL had restarted.
    """
    if not connection.is_usable():
        connection.close()
        connection.connect()


def _address(host: str) -> str:
    return host if ":" in host else socket.gethostbyname(host)


def _application() -> Callable[..., object]:
    die_with_parent()
    process.tune()
    from scrydon.wsgi import application

    import_module("scrydon.urls")  # So that the first visitor does not wait for the views' imports.
    if connection.vendor == "postgresql":
        _pool_connections()
    return application


def _announce(host: str, port: int, on_ready: Callable[[], None]) -> None:
    own_address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while True:
        with suppress(OSError, HTTPException), closing(HTTPConnection(own_address, port, timeout=30)) as connection:
            connection.request("GET", "/health/", headers={"Host": "localhost"})
            connection.getresponse()
            break
        time.sleep(0.05)
    on_ready()
