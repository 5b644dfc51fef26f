"""Failures that are no fault of the input: a full disk, and a bucket that does not answer."""

import errno
import os

from ingest.problems import Problem

DISK_FULL = Problem("disk-full", "The disk is full.", "Have some space freed, then try again.")

# Polars and PostgreSQL pass on the system's words, but not its number. SQLite has words of its own.
_DISK_FULL_WORDS = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "database or disk is full")

STORAGE_UNAVAILABLE = Problem(
    "storage-unavailable",
    "The storage bucket cannot be reached, or has refused.",
    "Try again shortly. If you were changing a table, look at its history first, since the change may have been saved. "
    "If it persists, the operator should check SCRYDON_STORAGE_URL and the AWS_* variables.",
)

# Polars reads Parquet files from the bucket by itself, and reports each failure as an OSError with these words.
_POLARS_BUCKET_ERROR = "object-store error"


class StorageUnavailable(Exception):
    """A request to the bucket failed. If it was a write, it may still have been carried out.

    This is neither a `Refusal` nor an `OSError`, because code that catches those concludes that a file is at fault.
    """


def is_disk_full(error: Exception) -> bool:
    """Tell whether the error says that a disk or a quota is full."""
    return any(words in str(error) for words in _DISK_FULL_WORDS)


def problem_of(error: BaseException) -> Problem | None:
    """Return what to tell the person if the error is an outage, or None if it is anything else."""
    if isinstance(error, StorageUnavailable):
        return STORAGE_UNAVAILABLE
    if isinstance(error, OSError) and not isinstance(error, FileNotFoundError) and _POLARS_BUCKET_ERROR in str(error):
        return STORAGE_UNAVAILABLE
    if isinstance(error, Exception) and is_disk_full(error):
        return DISK_FULL
    return None
