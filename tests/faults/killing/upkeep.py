"""Rounds that kill what Scrydon does by itself: a compaction, or the migration of a catalog."""

import os
import sqlite3
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from deltalake import DeltaTable
from django.db.migrations.recorder import MigrationRecorder

from ingest.store import log
from scrydon.tables import snapshots
from scrydon.tables.models import Table
from scrydon.tables.reading import TableView
from scrydon.tables.records import plain
from tests.faults import capped, releases
from tests.faults.killing.processes import Process
from tests.faults.killing.trials import assert_no_stray_file, succeed

LOADS, ROWS = 9, 300
COMPACTING = """
from scrydon import bootstrap
bootstrap.start()
from scrydon.tables import compacting
compacting.checkpoints.INTERVAL = 5
print("ready", flush=True)
compacting.compact_all()
"""
# Later migrations stay applied while this one is done again, so Django is kept from seeing them.
ONLY_THE_PATCHES = """
from django.db.migrations.graph import MigrationGraph
from django.db.migrations.loader import MigrationLoader
MigrationGraph.leaf_nodes = lambda *_: [("tables", "0018_fill_patches")]
MigrationLoader.check_consistent_history = lambda *_: None
"""
MIGRATING = """
from django.db.models.signals import pre_migrate
from scrydon import bootstrap
pre_migrate.connect(lambda **_: print("ready", flush=True), weak=False)
bootstrap.start()
"""


def _kill(folder, program, has_begun, seconds, environment=None):
    process = Process(folder / "upkeep.log", program, environment=environment, program=[sys.executable, "-c"]).start()
    with closing(process):
        while not ("ready" in process.log.read_text() and has_begun()) and process.running.poll() is None:
            time.sleep(0.001)
        time.sleep(seconds)
        assert not process.running.poll(), process.log.read_text()


def _load(folder, number):
    keys = range(number * ROWS, (number + 1) * ROWS)
    (folder / "rows.csv").write_text("id,mark\n" + "".join(f"{key},m{key}\n" for key in keys))
    succeed("load", folder / "rows.csv", "--table=t")


def _many_loads(folder):
    for number in range(LOADS):
        _load(folder, number)
    return Table.objects.get()


def _assert_whole(loads):
    table = Table.objects.get()
    assert table.current.number == loads
    for version in (1, loads // 2, loads):
        rows = TableView(reader=None, table=table, version=version).page(limit=loads * ROWS).rows
        assert rows.rows() == [(key, f"m{key}") for key in range(version * ROWS)]
    assert sorted(pl.DataFrame(DeltaTable(str(table.location)).scan().read_all()).rows()) == rows.rows()


def _assert_goes_on(folder):
    _load(folder, LOADS)
    succeed("doctor", "--deep", "--clean")
    _assert_whole(LOADS + 1)
    assert len(Table.objects.get().current.snapshot.parts) <= 3
    assert_no_stray_file()
    succeed("table", "purge", "t", "--yes")


def kill_compaction(folder, chance):
    """Gives how far it had come."""
    table = _many_loads(folder)
    entry, begun = log.entry(table.location, LOADS), Table.objects.exclude(compaction=None)
    has_begun = chance.choice([lambda: begun.exists() or entry.exists(), entry.exists])
    _kill(folder, COMPACTING, has_begun, chance.choice([0.003, 0.04]) * chance.random())
    how_far = {
        (False, False): "before the commit",
        (True, False): "in the commit",
        (True, True): "between the commits",
        (False, True): "after both commits",
    }[begun.exists(), entry.exists()]
    _assert_whole(LOADS)
    _assert_goes_on(folder)
    return how_far


def kill_migration(folder, chance):
    """A release's data folder has SQLite, so half the rounds migrate the catalog in use, which may be on PostgreSQL."""
    return chance.choice([_of_a_release, _of_this_catalog])(folder, chance)


def _of_this_catalog(folder, chance):
    table = _many_loads(folder)
    for number, snapshot in list(snapshots.uncompacted(table)):
        table.versions.filter(number=number).update(stored_snapshot=plain(snapshot), stored_patch={})
    recorded = MigrationRecorder.Migration.objects.filter(app="tables")
    filling = recorded.get(name__endswith="_fill_patches")
    program = ONLY_THE_PATCHES + MIGRATING
    filling.delete()
    _kill(folder, program, lambda: True, 0.04 * chance.random())
    how_far = "after the patches" if recorded.filter(name=filling.name).exists() else "before the patches"
    done = capped.run("-c", program, megabytes=8000)
    assert done.returncode == 0, done.stderr
    assert table.versions.exclude(stored_snapshot={}).count() == 1
    _assert_whole(LOADS)
    _assert_goes_on(folder)
    return how_far


def _of_a_release(folder, chance):
    with TemporaryDirectory(dir=folder) as unpacked:
        releases.unpack(chance.choice(releases.ARCHIVES), unpacked)
        home, all_applied = Path(unpacked, "home"), MigrationRecorder.Migration.objects.count()
        environment = os.environ | {"SCRYDON_HOME": str(home), "DATABASE_URL": "", "SCRYDON_STORAGE_URL": ""}
        with closing(sqlite3.connect(home / "catalog.sqlite3", timeout=0)) as catalog:

            def applied():
                with suppress(sqlite3.OperationalError):
                    return catalog.execute("SELECT count(*) FROM django_migrations").fetchone()[0]
                return 0

            awaited = chance.randrange(applied(), all_applied)
            _kill(folder, MIGRATING, lambda: applied() >= awaited, 0.05 * chance.random(), environment)
            how_far = "in a release's migrations" if applied() < all_applied else "after a release's migrations"
        done = capped.run("-m", "tests.faults.releases.opening", unpacked, "--only-read", megabytes=8000)
    assert done.returncode == 0, done.stderr
    return how_far
