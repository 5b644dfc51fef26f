"""Telling a full disk from other failures."""

import errno
import os

from ingest.problems import Problem

DISK_FULL = Problem("disk-full", "The disk is full.", "Have some space freed, then try again.")

# Polars and PostgreSQL pass on the system's words, but not its number. SQLite has words of its own.
_WORDS = (*map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)), "database or disk is full")


def is_disk_full(error: Exception) -> bool:
    return any(words in str(error) for words in _WORDS)
