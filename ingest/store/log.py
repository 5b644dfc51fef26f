"""Delta's log. Each entry also holds its patch, so a catalog that missed it can catch up.

A request to a bucket that got no clear answer may still be carried out later, so a missing entry does not prove that
its change failed. In a bucket, each entry is therefore first saved under a name of its own, as a pending entry.
`settle` sends a pending entry again until the version is taken, after which no late request can change anything.
"""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import msgspec

from ingest import disk
from ingest.outages import StorageUnavailable
from ingest.problems import Problem, Refusal
from ingest.storage import StoragePath
from ingest.store import actions, patches
from ingest.store.patches import Patch
from ingest.store.snapshot import Snapshot

FOLDER = "_delta_log"
COMPACTION = "OPTIMIZE"
"""Delta's name for the operation that only moves rows."""
_ENTRY_NAME = re.compile(r"(\d{20})\.json")
_SETTLE_PAUSES = (0.1, 0.4, 1.5)
"""The seconds to wait between attempts to write a pending entry."""


@dataclass(frozen=True)
class Stamp:
    """What a commit records about the change that made it."""

    change_id: str
    payload: Any = None
    """Any JSON that the caller needs to finish after a crash. It stays in the log, so it must hold no cell."""


@dataclass(frozen=True)
class Commit:
    """A change that has landed: its stamp, and the snapshot that it made."""

    stamp: Stamp
    snapshot: Snapshot


class Entry(msgspec.Struct, frozen=True):
    """What Scrydon keeps in an entry of the log, beside Delta's actions."""

    stamp: Stamp
    patch: Patch = msgspec.field(name="snapshot")


class ForeignCommitFound(Refusal):
    """The log has an entry that another program wrote."""


class TableChanged(Refusal):
    """Another change has already been made to the snapshot that this one began from."""


def table_changed() -> TableChanged:
    """Return the refusal for a change that another one has overtaken."""
    message = "The table has changed since the plan was made, so nothing was written."
    return TableChanged(Problem("table-changed", message, "Look at the new plan, then try again."))


def foreign_commit() -> ForeignCommitFound:
    """Return the refusal for a change to a table that another program has written to."""
    message = "Another program has written to this table's storage, so its rows and columns cannot be changed for now."
    fix = "Ask the operator to run `scrydon doctor`, which shows the way back. Then try again."
    return ForeignCommitFound(Problem("foreign-commit", message, fix))


def entry(folder: StoragePath, version: int) -> StoragePath:
    """Return the path of a version's entry in the log."""
    return folder / FOLDER / f"{version:020}.json"


def read(folder: StoragePath, version: int) -> Entry | None:
    """Return the entry of a version, or None if there is none. Refuse one that another program wrote."""
    try:
        found = _entry_in(entry(folder, version))
    except FileNotFoundError:
        return None
    if found is None:
        raise foreign_commit()
    return found


def is_foreign(folder: StoragePath, version: int) -> bool:
    """Tell whether another program has taken a version."""
    try:
        return _entry_in(entry(folder, version)) is None
    except FileNotFoundError:
        return False


def versions(folder: StoragePath) -> set[int]:
    """Return the versions that have an entry in the log."""
    paths = (folder / FOLDER).iterdir() if (folder / FOLDER).exists() else ()
    return {int(found[1]) for path in paths if (found := _ENTRY_NAME.fullmatch(path.name))}


def first_foreign(folder: StoragePath, version: int) -> int | None:
    """Return the first version after this one that the log has, if another program has taken it.

    It is the very next one, unless that program has since pruned the log.
    """
    following = version + 1
    if not entry(folder, version).exists():
        following = min((each for each in versions(folder) if each > version), default=following)
    return following if is_foreign(folder, following) else None


def entries_from(folder: StoragePath, first: int) -> Iterator[Entry]:
    """Yield the entries from a version on, oldest first."""
    for version in count(first):
        if not (found := read(folder, version)):
            return
        yield found


def commits_after(folder: StoragePath, snapshot: Snapshot | None) -> list[Commit]:
    """Return the commits that follow a snapshot, oldest first. With no snapshot, return all of them."""
    commits: list[Commit] = []
    for each in entries_from(folder, _following(snapshot)):
        commits.append(Commit(each.stamp, snapshot := patches.applied(snapshot, [each.patch])))
    return commits


def write(folder: StoragePath, base: Snapshot, commit: Commit, operation: str) -> None:
    """Try to write the commit's entry. Only `settle` tells whether this or another commit has taken the version."""
    now = time.time_ns() // 1_000_000
    info = {"timestamp": now, "operation": operation, "operationParameters": {}, "engineInfo": "Scrydon"}
    lines = [
        {"commitInfo": info | {"scrydon": Entry(commit.stamp, patches.between(base, commit.snapshot))}},
        *actions.between(base, commit.snapshot, now, is_data_change=operation != COMPACTION),
    ]
    version, content = commit.snapshot.version, msgspec.json.Encoder().encode_lines(lines)
    if not disk.is_local(folder):
        _pending(folder, version, commit.stamp.change_id).write_bytes(content)
    with suppress(FileExistsError, StorageUnavailable):
        disk.write_once(entry(folder, version), content)


def settle(folder: StoragePath, base: Snapshot | None, change_id: str) -> Commit | None:
    """Return the commit that has taken the version after `base`, or None if this change can no longer take it.

    The version is then free, or another program's. While that is not known, this raises StorageUnavailable, and the
    caller must delete none of the change's files.
    """
    version = _following(base)
    pending = _pending(folder, version, change_id)
    if pending.exists():
        if not entry(folder, version).exists() and _has_its_parts(folder, pending):
            _write_patiently(entry(folder, version), pending.read_bytes())
        pending.unlink()
    try:
        found = read(folder, version)
    except ForeignCommitFound:
        return None
    return Commit(found.stamp, patches.applied(base, [found.patch])) if found else None


def _following(snapshot: Snapshot | None) -> int:
    return snapshot.version + 1 if snapshot else 0


def _pending(folder: StoragePath, version: int, change_id: str) -> StoragePath:
    return folder / FOLDER / f"_{version}-{change_id}.pending"


def _has_its_parts(folder: StoragePath, pending: StoragePath) -> bool:
    """Tell whether every part that a pending entry names is stored.

    A pending entry can itself arrive late, after its change has given up and removed its parts.
    """
    found = _entry_in(pending)
    stored = {path.name for path in folder.iterdir()}
    return found is not None and all(part.file in stored for part in found.patch.new_parts)


def _write_patiently(path: StoragePath, content: bytes) -> None:
    """Return once the file exists, whoever wrote it."""
    with suppress(FileExistsError):
        for pause in _SETTLE_PAUSES:
            with suppress(StorageUnavailable):
                return disk.write_once(path, content)
            time.sleep(pause)
        disk.write_once(path, content)
    return None


def _entry_in(path: StoragePath) -> Entry | None:
    """Return the entry in a file, or None if another program wrote it."""
    with path.open("rb") as file:
        ours = msgspec.json.decode(file.readline()).get("commitInfo", {}).get("scrydon")
    return None if ours is None else msgspec.convert(ours, Entry)
