"""Storage belongs to one catalog. Another one's worker would clear away its drafts and reviews as leftovers."""

from contextlib import suppress

from django.conf import settings
from django.db.migrations.recorder import MigrationRecorder

from ingest import disk
from ingest.problems import Problem, Refusal
from ingest.storage import StoragePath


def mark() -> StoragePath:
    """Return the path of the file that says which catalog the storage belongs to."""
    root: StoragePath = settings.STORAGE_ROOT
    return root / "catalog"


def claim() -> None:
    """Mark the storage as this catalog's if it has no mark yet. Raise a Refusal if it is another's."""
    if not mark().exists():
        with disk.refusing_when_full(), suppress(FileExistsError):
            mark().parent.mkdir(parents=True, exist_ok=True)
            disk.write_once(mark(), _identity())
    require_own()


def require_own() -> None:
    """Raise a Refusal if the storage belongs to another catalog."""
    if mark().exists() and mark().read_bytes() != _identity():
        message = f"{mark().parent} belongs to another catalog, whose drafts and reviews this one would clear away."
        fix = f"Check DATABASE_URL and SCRYDON_HOME. If that catalog is gone for good, remove {mark()}."
        raise Refusal(Problem("foreign-storage", message, fix))


def _identity() -> bytes:
    """Return the microsecond at which the catalog was made, which its backups keep."""
    made_at = MigrationRecorder.Migration.objects.values_list("applied", flat=True).earliest("id")
    return str(made_at.isoformat()).encode()
