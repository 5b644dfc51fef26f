"""Where a table's files are. Only ids choose a path."""

from uuid import UUID

from django.conf import settings

from ingest.storage import StoragePath

CHANGES = "changes"


def of_tables() -> StoragePath:
    root: StoragePath = settings.STORAGE_ROOT
    return root / "tables"


def of_table(table_id: UUID) -> StoragePath:
    """Holds all of the below, so that removing it leaves nothing."""
    return of_tables() / str(table_id)


def of_rows(table_id: UUID, generation: int) -> StoragePath:
    """The Delta table. A purge of history begins the next generation."""
    return of_table(table_id) / f"delta-{generation}"


def of_change(table_id: UUID, change_id: UUID) -> StoragePath:
    """A load's rows while it waits, and its bad rows afterwards."""
    return of_table(table_id) / CHANGES / str(change_id)
