"""A backup's list of contents. It is written last, so a folder without one is no backup."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

import msgspec
from django.conf import settings

from ingest import disk
from ingest.problems import Problem, Refusal

NAME = "backup.json"
STORAGE, SECRET_KEY = "storage", "secret-key"


@dataclass(frozen=True)
class Manifest:
    """When a backup was made, from which kind of database, and the files in it."""

    made_at: datetime
    database: str
    files: dict[str, str]
    """The SHA-256 of each file, by its path within the backup."""


def storage_root() -> Path:
    """Return the storage folder, or raise a Refusal if the storage is a bucket."""
    root = settings.STORAGE_ROOT
    if not isinstance(root, Path):
        message = "Backups are for tables in a folder, and these are in a bucket."
        raise Refusal(Problem("backup-of-bucket", message, "Use pg_dump and then the bucket's own tools."))
    return root


def checksum(path: Path) -> str:
    """Return a file's SHA-256 in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write(folder: Path, manifest: Manifest) -> None:
    """Flush a backup's files to disk, and then write its manifest. One that is cut off does not decode."""
    disk.flush([*folder.rglob("*"), folder.parent])
    (folder / NAME).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))
    disk.flush([folder / NAME, folder])


def verified(folder: Path) -> Manifest:
    """Return a backup's manifest, or raise a Refusal unless every file that it lists is there and unchanged."""
    try:
        manifest = msgspec.json.decode((folder / NAME).read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError):
        message = f"{folder} is not a finished backup: its {NAME} is missing or damaged."
        raise Refusal(Problem("not-a-backup", message, "Name a folder that `scrydon backup` made.")) from None
    for name, expected in manifest.files.items():
        inside = not name.startswith("/") and ".." not in PurePosixPath(name).parts
        if not (inside and (folder / name).is_file() and checksum(folder / name) == expected):
            message = f"In this backup, {name} is missing or damaged, so nothing was restored."
            raise Refusal(Problem("backup-damaged", message, "Use another backup, or another copy of this one."))
    return manifest
