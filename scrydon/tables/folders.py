"""Where a table's files are. Only ids choose a path."""

from uuid import UUID

from django.conf import settings

from ingest.storage import StoragePath

CHANGES = "changes"


def of_tables() -> StoragePath:
    """Return the folder that holds a folder for each table."""
    root: StoragePath = settings.STORAGE_ROOT
    return root / "tables"


def of_table(table_id: UUID) -> StoragePath:
    """Return the folder that holds all of a table's files, so that removing it leaves nothing."""
    return of_tables() / str(table_id)


def of_rows(table_id: UUID, generation: int) -> StoragePath:
    """Return the folder of the Delta table. A purge of history begins the next generation."""
    return of_table(table_id) / f"delta-{generation}"


def of_change(table_id: UUID, change_id: UUID) -> StoragePath:
    """Return the folder that holds a load's rows while it waits, and its bad rows afterwards."""
    return of_table(table_id) / CHANGES / str(change_id)
