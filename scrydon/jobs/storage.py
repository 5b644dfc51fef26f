"""What storage must be before a server or a worker starts: able to commit, and this catalog's own.

Another catalog's worker would clear away this one's drafts and reviews as leftovers.
"""

from contextlib import suppress
from uuid import uuid4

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


def require_hard_links() -> None:
    """Raise a Refusal if the storage is a folder in which no commit could be made, before anyone has uploaded."""
    if disk.is_local(settings.STORAGE_ROOT):
        trial = settings.STORAGE_ROOT / f".trial-{uuid4().hex}"
        with suppress(OSError):  # On a full disk the server has to start, so that a table can be purged.
            disk.write_once(trial, b"")
            trial.unlink()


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
