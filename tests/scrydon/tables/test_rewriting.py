"""Rows and old versions leave a table's history, and the rest of it goes on working."""

import polars as pl
from deltalake import DeltaTable

from ingest.store.rewriting import without_rows
from scrydon.tables import filtering, purging, undoing
from scrydon.tables.applying import write_lock
from scrydon.tables.filters import Filter
from scrydon.tables.rewriting import Rewritten, rewriting_history
from scrydon.upkeep import doctor


def rewrite(table, *revise, **more):
    with write_lock(table.team, table), rewriting_history(table, *revise, actor=None, summary="Erase", **more) as done:
        pass
    purging.finish()
    return done


def test_rows_leave_every_version_and_undo_still_works(load, rows):
    table = load("id,city\n1,Oslo\n2,Bergen\n").table
    load("id,city,size\n3,Bergen,7\n4,Bodø,8\n")
    filtering.set_row_filter(actor=None, table=table, audience="viewer", tests=[Filter.parse("id>0")])
    old = table.location

    assert rewrite(table, without_rows(lambda _: pl.col("city") == "Bergen")) == Rewritten(2, 2, 0)

    assert not old.exists()
    assert (table.rows, table.current.change.summary) == (2, "Erase")
    assert rows(table) == [(1, "Oslo", None), (4, "Bodø", 8)]
    assert pl.read_delta(DeltaTable(str(table.location), version=0)).rows() == [(1, "Oslo")]
    load("id,city,size\n5,Alta,9\n", mode="replace", replaces=2)
    assert rows(table) == [(1, "Oslo", None), (5, "Alta", 9)]
    undoing.restore(actor=None, table=table, version=1)
    assert rows(table) == [(1, "Oslo")]
    assert list(doctor._log(table)) == []


def test_old_versions_go_and_later_ones_stay(load, rows, refused):
    table = load("id\n1\n").table
    load("id\n2\n", mode="replace")
    load("id\n3\n")

    assert rewrite(table, first_version=2) == Rewritten(0, 0, 1)

    assert sorted(pl.read_parquet(table.location / "*.parquet")["id"]) == [2, 3]
    assert refused(undoing.restore, actor=None, table=table, version=1) == ["version-purged"]
    undoing.restore(actor=None, table=table, version=2)
    assert rows(table) == [(2,)]
