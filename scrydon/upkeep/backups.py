"""A copy of the catalog at one moment, with exactly the files that it then needed. Nobody waits for it.

Stored files never change, and staged ones only grow, so they can be copied after that moment. One may have gone by
then, with its draft, its review or a purge: the backup then moves on to a later moment, and copies only what is new.
"""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from ingest.problems import Problem, Refusal
from scrydon import audit
from scrydon.accounts.models import Team
from scrydon.upkeep import dumps, manifest, needs
from scrydon.uploads.models import Check

MOST_ROUNDS = 20
# A draft is checked again when it is next opened, and a stolen backup must sign nobody in.
EMPTIED = (Check._meta.db_table, Session._meta.db_table)


def back_up(*, folder: Path) -> list[Problem]:
    """Write a backup into an empty folder, and return a problem for each file that the storage has lost.

    Everything else is saved even so.
    """
    root = manifest.storage_root()
    if folder.resolve().is_relative_to(root):
        raise Refusal(Problem("backup-in-storage", f"{folder} lies within the storage.", "Choose another place."))
    if folder.exists() and any(folder.iterdir()):
        raise Refusal(Problem("backup-exists", f"{folder} is not empty.", "Give each backup a new folder."))
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o700)
    try:
        lost = _fill(folder, root)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    for team in Team.objects.all():
        audit.record(action="team.backed_up", actor=None, team=team, subject=team)
    return [Problem("not-backed-up", message) for message in _described(lost)]


def _described(lost: list[needs.NeededFile]) -> Iterator[str]:
    """Yield a sentence for each lost file, and one for all that a Delta log has lost."""
    for need in lost:
        if not need.is_log_entry:
            yield f"{need.path} is missing, so the backup lacks part of {need.purpose}."
    for folder, count in Counter(need.path.parent for need in lost if need.is_log_entry).items():
        yield f"{folder} has lost {count:,} of its entries, which the backup lacks too. Run `scrydon doctor`."


def _fill(folder: Path, root: Path) -> list[needs.NeededFile]:
    missed: set[needs.NeededFile] = set()
    for _ in range(MOST_ROUNDS):
        with dumps.frozen():
            moment = timezone.now()
            needed = {folder / manifest.STORAGE / _local(need).relative_to(root): need for need in needs.everything()}
            dumps.dump(folder / dumps.FILES[connection.vendor], EMPTIED)
        missing = {need for target, need in needed.items() if not _copy(_local(need), target)}
        if missing <= missed:  # What a later catalog still needs did not just go: it is lost.
            break
        missed = missing
    else:
        message = "Files kept going away before they could be copied."
        raise Refusal(Problem("backup-overtaken", message, "Try again when the server is less busy."))
    for path in [path for path in folder.glob(f"{manifest.STORAGE}/**/*") if path.is_file() and path not in needed]:
        path.unlink()
    if not os.environ.get("SCRYDON_SECRET_KEY"):
        shutil.copy(settings.HOME / manifest.SECRET_KEY, folder)
    files = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    checksums = {name: manifest.checksum(path) for name, path in files.items()}
    manifest.write(folder, manifest.Manifest(moment, connection.vendor, checksums))
    return sorted(missing, key=str)


def _local(need: needs.NeededFile) -> Path:
    """Return the file's path on this machine. A backup of a bucket has been refused by now."""
    assert isinstance(need.path, Path)
    return need.path


def _copy(original: Path, target: Path) -> bool:
    try:
        if not target.exists() or target.stat().st_size != original.stat().st_size:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, target)
    except FileNotFoundError:
        return False
    return True
