"""Fills an empty place from a backup. The catalog goes in last, so a restore that was cut short can be run again."""

import shutil
from pathlib import Path

from django.conf import settings
from django.db import connection

from ingest import disk
from ingest.problems import Problem, Refusal
from scrydon.upkeep import dumps, manifest


def restore(*, folder: Path) -> manifest.Manifest:
    """Restore a backup into an empty catalog, and return its manifest.

    The process must not have migrated the catalog.
    """
    root = manifest.storage_root()
    if connection.introspection.table_names():
        sqlite = connection.vendor == "sqlite"
        message = f"{settings.HOME if sqlite else 'The database'} already holds a catalog, which is never overwritten."
        fix = "Set SCRYDON_HOME to a new folder, or stop Scrydon and move this one away."
        raise Refusal(Problem("restore-over-data", message, fix if sqlite else "Set DATABASE_URL to an empty one."))
    contents = manifest.verified(folder)
    if contents.database != connection.vendor:
        fix = "Unset DATABASE_URL." if contents.database == "sqlite" else "Set DATABASE_URL to an empty database."
        raise Refusal(Problem("other-database", f"This is a backup of a catalog on {contents.database}.", fix))
    prefix = f"{manifest.STORAGE}/"
    stored = {root / name.removeprefix(prefix): folder / name for name in contents.files if name.startswith(prefix)}
    if any(path not in stored for path in root.rglob("*") if path.is_file()):
        message = f"{root} already holds other files than this backup's."
        raise Refusal(Problem("restore-over-files", message, "Restore into empty storage."))

    for target, original in stored.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, target)
    disk.flush([root, *root.rglob("*")])
    if manifest.SECRET_KEY in contents.files:
        fresh = Path(shutil.copy(folder / manifest.SECRET_KEY, settings.HOME / f".{manifest.SECRET_KEY}"))
        disk.flush([fresh])
        fresh.replace(settings.HOME / manifest.SECRET_KEY)
    dumps.load(folder / dumps.FILES[contents.database])
    return contents
