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
    with _held(folder), disk.refusing_when_full():
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            store.destroy(folder)


def folder_named(name: str) -> StoragePath:
    """Return a scratch folder that another process holds."""
    return _root() / name


def sweep() -> None:
    """Remove the scratch folders whose process was killed."""
    for folder in _root().iterdir() if _root().exists() else ():
        with suppress(TimeoutError), _held(folder, wait=False):
            store.destroy(folder)


@contextmanager
def _held(folder: StoragePath, *, wait: bool = True) -> Iterator[None]:
    """Hold a folder's lock, and leave no file of it behind, even if the folder could not be made or removed."""
    with locked(folder.name, wait=wait):
        try:
            yield
        finally:
            forget(folder.name)


def _root() -> StoragePath:
    root: StoragePath = settings.STORAGE_ROOT
    return root / "checks"
