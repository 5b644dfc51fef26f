"""The commits that another program has added to a table's log. Scrydon neither shows their rows nor builds on them.

When a table moves to a fresh folder, those rows move with it, into a folder of their own that no version reads.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import unquote

import msgspec
import polars as pl

from ingest import disk, outages
from ingest.outages import PART_NAME
from ingest.storage import StoragePath
from ingest.store import log
from ingest.store.table import StoredTable

KEPT_FOLDER = "_foreign"
"""Delta's readers and VACUUM pass over a folder whose name begins with an underscore."""

ReviseRows: TypeAlias = Callable[[pl.DataFrame], pl.DataFrame]
"""A function that returns what may remain of another program's rows. They need not have the table's columns."""


@dataclass(frozen=True)
class ForeignCommit:
    """What another program did in one commit, as far as its entry tells."""

    operation: str
    """The program's own word for it, such as `WRITE` or `OPTIMIZE`."""
    new_files: tuple[str, ...]
    """The files with rows that it added or changed. A compaction has none, since it only moves rows."""
    moved_files: tuple[str, ...]
    """The files into which it moved rows without changing them."""
    removes_files: bool
    """It replaced files, so that its new ones may have rows that were there before."""


@dataclass(frozen=True)
class KeptRows:
    """What became of another program's rows when their table moved."""

    rows: int = 0
    lost_files: int = 0
    """The files that could not be read, and so could not be cleared of what had to go."""


def foreign_commits(table: StoredTable) -> list[ForeignCommit]:
    """Return the commits that follow a table's version, oldest first, if another program wrote the first of them."""
    commits: list[ForeignCommit] = []
    if not (first := log.first_foreign(table.folder, table.snapshot.version)):
        return commits
    while (entry := log.entry(table.folder, first + len(commits))).exists():
        actions = msgspec.json.Decoder().decode_lines(entry.read_bytes())
        info: dict[str, Any] = next((each["commitInfo"] for each in actions if each.get("commitInfo")), {})
        added = [each["add"] for each in actions if each.get("add")]
        commits.append(
            ForeignCommit(
                operation=info.get("operation") or "unnamed",
                new_files=tuple(unquote(each["path"]) for each in added if each.get("dataChange", True)),
                moved_files=tuple(unquote(each["path"]) for each in added if not each.get("dataChange", True)),
                removes_files=any(each.get("remove") for each in actions),
            )
        )
    if first > table.snapshot.version + 1:
        commits.insert(0, _pruned_commits(table.folder, commits))
    return commits


def _pruned_commits(folder: StoragePath, later: list[ForeignCommit]) -> ForeignCommit:
    """Return as one commit those whose entries are gone. They wrote each data file that nothing else accounts for."""
    named = {name for commit in later for name in (*commit.new_files, *commit.moved_files)}
    theirs = sorted(name for name in _data_files(folder) if name not in named and not PART_NAME.fullmatch(name))
    return ForeignCommit("pruned from the log", new_files=tuple(theirs), moved_files=(), removes_files=True)


def _data_files(folder: StoragePath) -> Iterator[str]:
    """Yield the paths, within a folder, of the Parquet files that Delta does not hide. Some writers use subfolders."""
    for path in (each for each in folder.iterdir() if not each.name.startswith(("_", "."))):
        if path.name.endswith(".parquet"):
            yield path.name
        elif path.is_dir():
            yield from (f"{path.name}/{name}" for name in _data_files(path))


def kept_files(folder: StoragePath) -> list[StoragePath]:
    """Return the files in a table's folder that `keep_rows` wrote."""
    kept = folder / KEPT_FOLDER
    return sorted(kept.iterdir(), key=str) if kept.exists() else []


def has_foreign_rows(table: StoredTable) -> bool:
    """Tell whether the table's folder has rows that another program added or changed."""
    return bool(kept_files(table.folder)) or any(commit.new_files for commit in foreign_commits(table))


def keep_rows(table: StoredTable, fresh_folder: StoragePath, revise: ReviseRows = lambda rows: rows) -> KeptRows:
    """Write into a table's next folder the rows that another program added or changed, and those kept before."""
    written: list[StoragePath] = []
    count = lost = 0
    for path, has_own_rows in _files_to_keep(table):
        try:
            rows = disk.scan_parquet([path]).collect()
            rows = revise(_without_own_rows(rows, table) if has_own_rows else rows)
        except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            if outages.problem_of(error):
                raise
            lost += 1
            continue
        if rows.height:
            written.append(fresh_folder / KEPT_FOLDER / f"{len(written) + 1:06}.parquet")
            with disk.refusing_when_full():
                written[-1].parent.mkdir(parents=True, exist_ok=True)
                disk.write_parquet(rows, written[-1])
            count += rows.height
    if written:
        disk.flush([*written, fresh_folder / KEPT_FOLDER, fresh_folder])
    return KeptRows(count, lost)


def _files_to_keep(table: StoredTable) -> Iterator[tuple[StoragePath, bool]]:
    """Yield each file with another program's rows, and whether it may also have copies of the table's own."""
    yield from ((path, False) for path in kept_files(table.folder))
    # A restore only brings back files: the program's, which are listed already, or those of the table's history.
    commits = [commit for commit in foreign_commits(table) if commit.operation != "RESTORE"]
    files = {name: commit.removes_files for commit in commits for name in commit.new_files if _is_inside(name)}
    if not all((table.folder / name).exists() for name in files):  # It has compacted them, and then vacuumed.
        files |= {name: True for commit in commits for name in commit.moved_files if _is_inside(name)}
    paths = ((table.folder / name, has_own_rows) for name, has_own_rows in files.items())
    yield from ((path, has_own_rows) for path, has_own_rows in paths if path.exists())


def _is_inside(name: str) -> bool:
    """Tell whether a path in the log is within the table's folder. Any other is not Scrydon's to read or to delete."""
    return not name.startswith("/") and ":/" not in name and ".." not in name.split("/")


def _without_own_rows(rows: pl.DataFrame, table: StoredTable) -> pl.DataFrame:
    """Return the rows that the table lacks. A copy of one of its own would outlast that row's deletion and purge."""
    own, theirs = table.rows(), rows.lazy()
    if not rows.schema.items() <= own.collect_schema().items():
        return rows
    shared = own.select(rows.columns).join(theirs, on=rows.columns, how="semi", nulls_equal=True)
    others = theirs.join(shared, on=rows.columns, how="anti", nulls_equal=True, maintain_order="left")
    return others.collect(engine="streaming")
