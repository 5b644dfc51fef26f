"""Going through all the versions of a table in one pass. To ask each for its snapshot would replay its past again."""

from collections.abc import Iterator

from django.db.models import QuerySet

from ingest.store.patches import Patch, Replay
from ingest.store.snapshot import Snapshot, StoredPart
from scrydon.tables.models import Table, Version


def uncompacted(table: Table, first: int = 1) -> Iterator[tuple[int, Snapshot]]:
    """Yield the number and `Version.uncompacted` of each version from `first` on that is not purged, oldest first."""
    replay = Replay()
    for version in _unpurged(table).iterator():
        if patch := version.patch:
            replay.apply(patch)
        if version.number >= first:
            yield version.number, replay.snapshot


def all_patches(table: Table) -> Iterator[tuple[Version, Patch]]:
    """Yield the patch of each entry in the table's log, with the version that made it or that it compacted."""
    for version in _unpurged(table).iterator():
        yield from ((version, patch) for patch in (version.patch, *version.compactions) if patch)


def all_parts(table: Table) -> Iterator[tuple[int, StoredPart]]:
    """Yield each of the table's stored parts once, with the number of the first version that had it."""
    seen: set[str] = set()
    for version, patch in all_patches(table):
        for part in patch.new_parts:
            if part.file not in seen:
                seen.add(part.file)
                yield version.number, part


def _unpurged(table: Table) -> QuerySet[Version]:
    found = table.versions.filter(purged=False).order_by("number")
    return found.only("table", "number", "rows", "stored_patch", "stored_compactions")
