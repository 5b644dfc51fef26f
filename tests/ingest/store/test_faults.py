"""The store under competing writers, crashes and failing disks."""

import resource
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest
from deltalake import DeltaTable

from ingest import store
from ingest.schema import Edit
from tests.ingest.store.loaded_table import LoadedTable, refused, stamp


@pytest.fixture
def live(tmp_path):
    return LoadedTable(tmp_path, "id,name\n1,Quokka\n2,Wombat\n", id=Edit(primary_key=True))


def test_a_commit_that_the_catalog_missed_is_found_and_never_lands_twice(live):
    _, rows = live.check("id,name\n3,c\n")
    mark = store.Stamp("load-7", {"rows": 1})
    landed = store.append(live.table, live.schema, rows, mark)
    assert store.commits_after(live.folder, live.snapshot) == [store.Commit(mark, landed)]
    assert store.append(live.table, live.schema, rows, mark) == landed
    live.snapshot = landed
    assert store.append(live.table, live.schema, rows, mark) == landed
    assert store.commits_after(live.folder, landed) == []
    assert len(live.rows()) == 3


def test_of_racing_changes_one_lands_and_the_rest_leave_nothing(live):
    _, rows = live.check("id,name\n1,c\n", "upsert")

    def race(_):
        try:
            return store.upsert(live.table, live.schema, rows, stamp())
        except store.TableChanged:
            return None

    with ThreadPoolExecutor(6) as pool:
        (live.snapshot,) = filter(None, pool.map(race, range(6)))
    assert live.rows() == [(1, "c"), (2, "Wombat")]
    assert store.orphans(live.folder, live.snapshot, idle=True) == []


def test_keys_gained_since_the_scan_are_noticed(live):
    _, rows = live.check("id,name\n3,c\n")
    live.load("id,name\n3,d\n")
    with refused("key-taken"):
        store.check_new_keys(live.table, live.schema, rows)


def test_a_commit_by_another_program_is_not_built_on(live):
    DeltaTable(live.folder).delete("id = 1")
    with refused("foreign-commit"):
        live.load("id,name\n3,c\n")


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("operation", [store.upsert, store.replace])
def test_with_no_room_nothing_changes_and_a_retry_works(live, operation):
    _, rows = live.check("id,name\n1,c\n2,d\n", "upsert")
    before, mark = live.files(), stamp()
    with refused("disk-full"), room_for(100):
        operation(live.table, live.schema, rows, mark)
    assert live.files() == before
    live.snapshot = operation(live.table, live.schema, rows, mark)
    assert live.rows() == [(1, "c"), (2, "d")]


@pytest.mark.skipif(not Path("/dev/shm").is_dir(), reason="needs a second file system")
def test_parts_are_linked_or_else_copied(live):
    (part,) = live.first.findings.parts
    assert (live.folder / live.snapshot.parts[0].file).samefile(live.first.folder / part.file)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        live.folder = Path(elsewhere)
        live.snapshot = store.create(live.folder, live.schema, live.first, stamp())
        assert live.rows() == [(1, "Quokka"), (2, "Wombat")]


KILLED_BEFORE_THE_LOG_ENTRY = """
import os, pathlib, sys
import polars as pl
from ingest import store
folder = pathlib.Path(sys.argv[1])
table = store.StoredTable(folder, store.commits_after(folder, None)[-1].snapshot)
sys.addaudithook(lambda event, arguments: event == "os.link" and os.kill(os.getpid(), 9))
assert "deltalake" not in sys.modules
store.delete(table, pl.col("id") == 1, store.Stamp("killed"))
"""


def test_a_killed_change_leaves_only_orphans(live):
    live.load("id,name\n1,a\n2,b\n", "replace")
    before = live.files()
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_LOG_ENTRY, live.folder], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert live.rows() == [(1, "a"), (2, "b")]
    left = sorted(set(live.files()) - set(before))
    assert len(left) == 2
    assert store.orphans(live.folder, live.snapshot) == []
    assert store.orphans(live.folder, live.snapshot, idle=True) == left
    live.load("id,name\n3,c\n")
    assert store.orphans(live.folder, live.snapshot) == left


def test_the_log_holds_no_value_and_a_purge_leaves_no_deleted_byte(live, tmp_path):
    def holders(folder, word):
        return {path.suffix for path in folder.rglob("*.*") if word in path.read_bytes()}

    old, first = live.folder, live.table
    live.snapshot = store.delete(live.table, pl.col("name") == "Wombat", stamp())
    assert holders(old, b"Wombat") == {".parquet"}
    with refused("table-changed"):
        store.purge(first, tmp_path / "early", stamp())
    live.snapshot, live.folder = store.purge(live.table, tmp_path / "fresh", stamp()), tmp_path / "fresh"
    store.destroy(old)
    assert (holders(live.folder, b"Wombat"), holders(live.folder, b"Quokka")) == (set(), {".parquet"})
    assert live.rows() == [(1, "Quokka")]
    with refused("version-gone"):
        store.restore(live.table, first.snapshot, stamp())
    with refused("table-changed"):
        store.alter(first, live.schema, stamp())
    assert not old.exists()
