"""The commits that another program has added to a table's log. Scrydon neither reads their rows nor builds on them."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import msgspec

from ingest.store import log
from ingest.store.table import StoredTable


@dataclass(frozen=True)
class ForeignCommit:
    """What another program did in one commit, as far as its entry tells."""

    operation: str
    """The program's own word for it, such as `WRITE` or `OPTIMIZE`."""
    new_files: tuple[str, ...]
    """The files with rows that it added or changed. A compaction has none, since it only moves rows."""


def foreign_commits(table: StoredTable) -> list[ForeignCommit]:
    """Return the commits that follow a table's version, oldest first, if another program wrote the first of them."""
    commits: list[ForeignCommit] = []
    first = table.snapshot.version + 1
    if not log.is_foreign(table.folder, first):
        return commits
    while (entry := log.entry(table.folder, first + len(commits))).exists():
        actions = msgspec.json.Decoder().decode_lines(entry.read_bytes())
        info: dict[str, Any] = next((each["commitInfo"] for each in actions if each.get("commitInfo")), {})
        added = (each["add"] for each in actions if each.get("add"))
        new_files = tuple(unquote(each["path"]) for each in added if each.get("dataChange", True))
        commits.append(ForeignCommit(info.get("operation") or "unnamed", new_files))
    return commits
