"""The store, which keeps a table's rows as a Delta table in a folder or a bucket."""

from ingest.store.checks import check, check_new_keys
from ingest.store.foreign import foreign_commits
from ingest.store.log import Commit, Stamp, TableChanged, commits_after, settle
from ingest.store.operations import (
    alter,
    append,
    correct,
    create,
    delete,
    purge,
    replace,
    replace_some,
    restore,
    upsert,
)
from ingest.store.snapshot import Snapshot, StoredColumn, StoredPart, columns_of
from ingest.store.sorting import reordered
from ingest.store.table import CheckedRows, StoredTable
from ingest.store.upkeep import destroy, orphans

__all__ = [
    "CheckedRows",
    "Commit",
    "Snapshot",
    "Stamp",
    "StoredColumn",
    "StoredPart",
    "StoredTable",
    "TableChanged",
    "alter",
    "append",
    "check",
    "check_new_keys",
    "columns_of",
    "commits_after",
    "correct",
    "create",
    "delete",
    "destroy",
    "foreign_commits",
    "orphans",
    "purge",
    "reordered",
    "replace",
    "replace_some",
    "restore",
    "settle",
    "upsert",
]
