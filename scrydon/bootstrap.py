"""Makes Django ready outside manage.py, creating or upgrading the catalog on first use."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import django
from django.apps import apps
from django.conf import settings
from django.db import DatabaseError, connection, transaction

from ingest.problems import Problem, Refusal

MIGRATION_LOCK = 0x5C27D0


@cache
def start() -> None:
    """Set up Django and bring the catalog up to date, once in each process."""
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "scrydon.settings"
        django.setup()
    try:
        if not _is_migrated():
            _migrate()
    except DatabaseError as error:
        fix = "Check SCRYDON_HOME and DATABASE_URL, and that the disk has room."
        raise Refusal(Problem("catalog-unavailable", f"The catalog cannot be opened: {error}", fix)) from error


def _is_migrated() -> bool:
    """Tell whether every migration has been applied.

    It compares file names, since every command pays for this and Django's planner imports each migration.
    """
    shipped = {
        (app.label, file.stem) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/0*.py")
    }
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT app, name FROM django_migrations")
            return shipped <= set(cursor.fetchall())
    except DatabaseError:  # A new catalog. Any other cause is met again, and reported, by the migration.
        return False


def _migrate() -> None:
    from django.core.management import call_command
    from django.core.management.commands import migrate

    class Migrate(migrate.Command):
        """Django's command, with each migration and the record of it in one transaction.

        Left to itself, it records one that makes an index afterwards. A kill in between would fail every later start.
        """

        def migration_progress_callback(self, action: str, migration: object = None, fake: bool = False) -> None:
            if action == "apply_start":
                one_migration.enter_context(connection.constraint_checks_disabled())  # Django checks them at its end.
                one_migration.enter_context(transaction.atomic())
            elif action == "apply_success":
                one_migration.close()

    with _alone(), ExitStack() as one_migration:
        if not _is_migrated():
            call_command(Migrate(), verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        from filelock import FileLock

        with FileLock(settings.HOME / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()  # Which releases the lock.
