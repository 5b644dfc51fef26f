"""Finding and removing the files that no version of a table needs."""

import re

from ingest import disk
from ingest.storage import StoragePath
from ingest.store import log
from ingest.store.snapshot import Snapshot

_MEANT_FOR = re.compile(r"[._]?(\d+)(?:\.checkpoint)?-")


def orphans(folder: StoragePath, published: Snapshot | None, *, idle: bool = False) -> list[StoragePath]:
    """Return the files that crashed changes left behind. `destroy` removes them.

    Files meant for a version that is still free may belong to a change under way, so they count only if the caller
    knows the table to be `idle`. Once another program has written to it, any file may be theirs, so none counts.
    Nor does any if the log lacks an entry up to the `published` snapshot, since that entry may have named it.
    """
    try:
        entries = list(log.entries_from(folder, 0))
    except log.ForeignCommitFound:
        return []
    if published and len(entries) <= published.version:
        return []
    needed = {part.file for entry in entries for part in entry.patch.new_parts}
    paths = [path for place in (folder, folder / log.FOLDER) if place.exists() for path in place.iterdir()]
    unneeded = (
        path
        for path in paths
        if path.name not in needed and (found := _MEANT_FOR.match(path.name)) and (idle or int(found[1]) < len(entries))
    )
    return sorted(unneeded, key=str)


def destroy(path: StoragePath) -> None:
    """Remove a table's folder, or an orphan, for good."""
    disk.remove(path)
