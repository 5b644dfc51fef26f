"""Folders for a check that is not a draft's. They lie beside the tables, so that parts are linked, not copied."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from django.conf import settings

from ingest import disk, store
from ingest.storage import StoragePath
from scrydon.locks import forget, locked


@contextmanager
def scratch_folder() -> Iterator[StoragePath]:
    """Make a folder for one check, and remove it when the block ends."""
    folder = folder_named(f"check-{uuid4()}")
    with locked(folder.name), disk.refusing_when_full():
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            _remove(folder)


def folder_named(name: str) -> StoragePath:
    """Return a scratch folder that another process holds."""
    return _root() / name


def sweep() -> None:
    """Remove the scratch folders whose process was killed."""
    for folder in _root().iterdir() if _root().exists() else ():
        with suppress(TimeoutError), locked(folder.name, wait=False):
            _remove(folder)


def _remove(folder: StoragePath) -> None:
    store.destroy(folder)
    forget(folder.name)


def _root() -> StoragePath:
    root: StoragePath = settings.STORAGE_ROOT
    return root / "checks"
