"""Compaction changes where the rows are, and nothing that anyone can tell."""

from contextlib import suppress

import polars as pl
import pytest
from deltalake import DeltaTable

from ingest.store import checkpoints, compaction, log
from scrydon.tables import applying, compacting, correcting, deciding, purging, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.loading import unusual
from scrydon.tables.models import Status, Table
from scrydon.tables.reading import TableView
from scrydon.upkeep import doctor, leftovers, needs, reclaiming
from tests.faults.killing.trials import scrydon
from tests.scrydon.erasure.conftest import erase, traces  # noqa: F401
from tests.scrydon.retention.conftest import ago, keep  # noqa: F401

NAMES = ["ann", "bo", "zq-cy", "dee"]


@pytest.fixture
def table(load, monkeypatch):
    """Four loads of one row, which are due for compaction and a checkpoint."""
    monkeypatch.setattr(compaction, "FEWEST_SAVED", 1)
    monkeypatch.setattr(checkpoints, "INTERVAL", 2)
    for name in NAMES:
        load(f"who,seen\n{name},{ago(400 if name == 'zq-cy' else 1)}\n", accept=("unusual",))
    return Table.objects.get()


@pytest.fixture
def names(rows):
    return lambda table, **more: [row[0] for row in rows(table, **more)]


def sizes(table):
    table.refresh_from_db()
    return [part.rows for part in table.current.snapshot.parts]


def assert_sound(table):
    table.refresh_from_db()
    assert list(doctor.examine(deep=True)) == []
    assert set(table.location.glob("*.parquet")) == {need.path for need in needs.of_table(table) if need.rows}
    assert sorted(pl.read_delta(str(table.location)).rows()) == sorted(table.stored.rows().collect().rows())


def test_history_undo_and_waiting_reviews_are_as_they_were(table, load, names, analyst, admin):
    restoring = undoing.restore(actor=analyst, table=table, version=2)
    replacing = load(f"who,seen\nbo,{ago(2)}\n", analyst, mode="replace", where=("who=bo",))
    assert (restoring.status, replacing.status) == (Status.WAITING, Status.WAITING)

    assert (compacting.compact_all(), compacting.compact_all(), leftovers.sweep()) == (1, 0, 0)

    assert (sizes(table), table.current.number, table.changes.count()) == ([3, 1], 4, 6)
    assert [names(table, version=number) for number in (2, 4)] == [NAMES[:2], NAMES]
    earlier, appended = TableView(reader=None, table=table).appended_since(2, to="postgres")
    assert (earlier, pl.concat(appended)["who"].to_list()) == (2, NAMES[2:])
    deciding.void_outdated()
    assert table.changes.waiting().count() == 2
    deciding.approve(actor=admin, change=replacing, fingerprint=replacing.fingerprint)
    assert names(table) == ["ann", "zq-cy", "dee", "bo"]
    compared = unusual._rows_added(table, [table.version(number) for number in (1, 2, 3, 4)])
    assert [version.number for version in compared] == [1, 3, 4]
    load(f"who,seen\neve,{ago(1)}\n", mode="replace", replaces=3)
    assert names(table) == ["ann", "dee", "bo", "eve"]
    undoing.restore(actor=None, table=table, version=2)
    assert names(table) == NAMES[:2]
    assert_sound(table)


def test_undoing_a_load_keeps_the_joined_parts_and_a_purge_leaves_no_deleted_row(table, load, names, settings):
    compacting.compact(table)
    undoing.restore(actor=None, table=table, version=3)
    assert (sizes(table), table.current.patch.new_parts) == ([3], ())
    undoing.delete_rows(actor=None, table=table, filters=[Filter.parse("who=zq-cy")], count=1)
    for name in ("eve", "fay"):
        load(f"who,seen\n{name},{ago(1)}\n")
    assert compacting.compact_all() == 1

    purging.purge_history(actor=None, table=table)

    assert not {each for each in traces(settings, "zq-cy") if "sqlite3" not in each}
    load(f"who,seen\ngus,{ago(1)}\n", mode="replace", replaces=table.current.number)
    assert names(table) == ["ann", "bo", "eve", "gus"]
    assert_sound(table)


def test_an_erasure_follows_a_correction_back_through_a_joined_part(erase, table, names, settings):  # noqa: F811
    compacting.compact(table)
    correction = correcting.Correction(4, 3, "who", "zq-cy", "zq-cyril@example.com")
    correcting.correct_cell(actor=None, table=table, correction=correction)

    erase("zq-cyril@example.com")

    assert traces(settings, "zq-cy") == set()
    assert [names(table, version=number) for number in (3, 5)] == [["ann", "bo"], ["ann", "bo", "dee"]]
    assert compacting.compact(table)
    assert_sound(table)


def test_retention_counts_no_copy_and_leaves_none(table, keep, names, settings):  # noqa: F811
    compacting.compact(table)
    went = keep(table, "365 days", "seen")
    assert (went.rows, went.earlier_rows, names(table)) == (1, 0, ["ann", "bo", "dee"])
    assert not {each for each in traces(settings, "zq-cy") if "sqlite3" not in each}
    assert [table.version(number).receipt.rows_gone for number in (2, 3)] == [0, 1]
    assert_sound(table)


def test_a_table_that_another_program_wrote_to_is_left_alone_until_it_is_reclaimed(table, load, names, tmp_path):
    compacting.compact(table)
    for name in ("eve", "fay"):
        load(f"who,seen\n{name},{ago(1)}\n")
    DeltaTable(table.location).delete("who = 'ann'")
    assert compacting.compact_all() == 0
    assert len(list(reclaiming.reclaim_all(tmp_path / "saved"))) == 1
    assert (compacting.compact_all(), names(table)) == (1, [*NAMES, "eve", "fay"])
    assert_sound(table)


def test_the_doctor_compacts_a_table_while_another_is_in_trouble(table, load):
    other = load("id\n2\n", name="other").table
    DeltaTable(other.location).alter.set_table_description("Theirs")
    result = scrydon("doctor", "--clean")
    assert (result.exit_code, "by another program" in result.stderr) == (1, True)
    assert sizes(table) == [3, 1]


@pytest.mark.parametrize("has_landed", [False, True])
def test_the_next_write_settles_a_compaction_that_was_cut_short(table, load, names, monkeypatch, has_landed):
    def die(*arguments):
        raise SystemExit

    with monkeypatch.context() as dying, suppress(SystemExit):
        dying.setattr(applying, "settle_compaction", die)
        dying.setattr(log, "settle", die)
        if not has_landed:
            dying.setattr(log, "write", die)
        compacting.compact(table)
    assert (sizes(table), len(list(table.location.glob("*.parquet")))) == ([1, 1, 1, 1], 5)
    load(f"who,seen\neve,{ago(1)}\n")
    assert (sizes(table), names(table)) == ([3, 1, 1] if has_landed else [1] * 5, [*NAMES, "eve"])
    assert_sound(table)
