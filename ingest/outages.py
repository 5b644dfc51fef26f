"""Failures that are no fault of the input: a full disk, no hard links, a lost part, and a bucket that is down."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ingest.problems import Problem, Refusal

DISK_FULL = Problem("disk-full", "The disk is full.", "Ask the operator to free some space, then try again.")

# Polars and PostgreSQL pass on the system's words, but not its number. SQLite has words of its own.
_DISK_FULL_WORDS = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "database or disk is full")

# What making a hard link fails with on FAT, exFAT, and some network and FUSE file systems.
_NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)

STORAGE_UNAVAILABLE = Problem(
    "storage-unavailable",
    "The storage bucket cannot be reached, or it refused the request.",
    "Try again shortly. If you were changing a table, look at its history first, since the change may have been saved. "
    "If it persists, the operator should check SCRYDON_STORAGE_URL and the AWS_* variables.",
)

PART_MISSING = Problem(
    "file-missing",
    "A file with some of the table's rows is missing from the storage.",
    "Try again, since a purge may just have moved it. If it persists, the operator should run `scrydon doctor`, "
    "which names the file.",
)

PART_NAME = re.compile(r"\b\d+-[0-9a-f]{32}\.parquet")
"""How the store names a table's parts. Polars gives the name of a missing file only within its error's text."""

# Polars reads Parquet files from the bucket by itself, and reports each failure as an OSError with these words.
_POLARS_BUCKET_ERROR = "object-store error"


class StorageUnavailable(Exception):
    """A request to the bucket failed. If it was a write, it may still have been carried out.

    This is neither a `Refusal` nor an `OSError`, because code that catches those concludes that a file is at fault.
    """


def is_disk_full(error: Exception) -> bool:
    """Tell whether the error says that a disk or a quota is full."""
    return any(words in str(error) for words in _DISK_FULL_WORDS)


@contextmanager
def needing_hard_links(folder: Path) -> Iterator[None]:
    """Turn the failure to make a hard link in this folder into a Refusal, if its file system has none."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS:
            raise
        message = f"The file system of {folder} has no hard links, without which a table cannot be changed safely."
        fix = "Set SCRYDON_HOME to a folder on a file system that has them, such as ext4, XFS, APFS or NFS."
        raise Refusal(Problem("bad-configuration", message, fix)) from error


def problem_of(error: BaseException) -> Problem | None:
    """Return what to tell the person if the error is an outage, or None if it is anything else."""
    if isinstance(error, StorageUnavailable):
        return STORAGE_UNAVAILABLE
    if isinstance(error, FileNotFoundError):
        return PART_MISSING if PART_NAME.search(str(error)) else None
    if isinstance(error, OSError) and _POLARS_BUCKET_ERROR in str(error):
        return STORAGE_UNAVAILABLE
    if isinstance(error, Exception) and is_disk_full(error):
        return DISK_FULL
    return None
