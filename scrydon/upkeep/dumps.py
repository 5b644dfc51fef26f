"""Copying the catalog out and back in, with each database's own tools."""

import os
import sqlite3
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from django.db import connection

from ingest.outages import DISK_FULL
from ingest.problems import Problem, Refusal

FILES = {"sqlite": "catalog.sqlite3", "postgresql": "catalog.dump"}


@contextmanager
def frozen() -> Iterator[None]:
    """Make every query in the block, and `dump`, see the catalog as it was at one moment. No writer has to wait."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            cursor.execute("SELECT count(*) FROM django_migrations")  # The moment is that of the first read.
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump(target: Path, emptied: Sequence[str]) -> None:
    """Write the catalog to a file, without the rows of the database tables that `emptied` names."""
    target.unlink(missing_ok=True)
    if connection.vendor == "sqlite":
        with _refusing_failed_writes(), closing(sqlite3.connect(target, isolation_level=None)) as copy:
            connection.connection.backup(copy)
            deletions = "".join(f"DELETE FROM {name};" for name in emptied)
            copy.executescript(f"PRAGMA journal_mode=DELETE; {deletions} VACUUM")  # Free pages hold deleted values.
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_export_snapshot()")
        (snapshot,) = cursor.fetchone()
    left_out = [f"--exclude-table-data={name}" for name in emptied]
    _run("pg_dump", "--format=custom", f"--snapshot={snapshot}", f"--file={target}", *left_out)


@contextmanager
def _refusing_failed_writes() -> Iterator[None]:
    """Turn SQLite's "disk I/O error" on a write into a Refusal. That is all it says of a quota or a limit on size."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_IOERR_WRITE:
            raise
        message = "The catalog could not be copied. The disk or a quota is full, or the disk is failing."
        raise Refusal(replace(DISK_FULL, message=message)) from error


def load(dump_file: Path) -> None:
    """Read a dump into an empty database, either wholly or not at all."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(f"{dump_file.resolve().as_uri()}?immutable=1", uri=True)) as copy:
            copy.backup(connection.connection)
    else:
        _run("pg_restore", "--single-transaction", "--no-owner", "--no-privileges", str(dump_file.resolve()))
    connection.close()


def _run(program: str, *arguments: str) -> None:
    from psycopg import pq
    from psycopg.conninfo import make_conninfo

    given = connection.get_connection_params()
    known = {option.keyword.decode() for option in pq.Conninfo.get_defaults()} - {"password"}
    address = make_conninfo(**{name: value for name, value in given.items() if name in known})
    secret = {"PGPASSWORD": given["password"]} if given.get("password") else {}  # Arguments are visible to all.
    fix = "Scrydon needs PostgreSQL's client programs on the PATH, at least as new as the server."
    try:
        command = [program, "--no-password", f"--dbname={address}", *arguments]
        subprocess.run(command, env=os.environ | secret, capture_output=True, text=True, check=True)
    except FileNotFoundError:
        raise Refusal(Problem("no-postgres-client", f"{program} is not installed.", fix)) from None
    except subprocess.CalledProcessError as error:
        raise Refusal(Problem("postgres-client-failed", f"{program} failed: {error.stderr.strip()}")) from None
