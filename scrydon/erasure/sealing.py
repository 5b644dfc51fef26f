"""Keeping a search for as long as its erasure runs, so that the job can go on after a crash.

The search is split in two by a one-time pad. The pad is a file and the rest is in the catalog, and each alone is random
bytes. Once the file is removed, nothing that a database's log or free pages still have can be read.
"""

import secrets
from uuid import UUID

import msgspec
from django.conf import settings

from ingest import disk
from ingest.storage import StoragePath
from scrydon.erasure.search import Search

_ROUNDED_TO = 512
"""The length is rounded up to a multiple of this, so that it says nothing of the values."""


def seal(erasure_id: UUID, search: Search) -> bytes:
    """Write a new pad for the erasure, and return the other half of the search."""
    text = msgspec.json.encode(search)
    text += b" " * (-len(text) % _ROUNDED_TO)
    folder().mkdir(parents=True, exist_ok=True)
    with disk.refusing_when_full():
        disk.write_once(folder() / str(erasure_id), pad := secrets.token_bytes(len(text)))
    return _xor(text, pad)


def unseal(erasure_id: UUID, sealed: bytes) -> Search | None:
    """Return the search, or None if its pad is gone, as it is in a restored backup."""
    try:
        return msgspec.json.decode(_xor(sealed, (folder() / str(erasure_id)).read_bytes()), type=Search)
    except FileNotFoundError:
        return None


def destroy(erasure_id: UUID | str) -> None:
    """Remove the erasure's pad."""
    disk.remove(folder() / str(erasure_id))


def folder() -> StoragePath:
    """Return the folder of the pads."""
    root: StoragePath = settings.STORAGE_ROOT
    return root / "erasures"


def _xor(one: bytes, other: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(one, other, strict=True))
