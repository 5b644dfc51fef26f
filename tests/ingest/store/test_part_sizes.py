"""A table with a primary key has small parts, so that a change to a few rows writes little."""

import polars as pl
import pytest

from ingest import disk, part_sizes, store
from ingest.schema import Edit
from ingest.store import progress
from tests.ingest.store.loaded_table import LoadedTable, stamp

ROWS = [(number, "old") for number in range(1, 44)]
TEXT = "id,note\n" + "".join(f"{number},{note}\n" for number, note in ROWS)


@pytest.fixture(autouse=True)
def _parts_of_ten_rows(monkeypatch):
    monkeypatch.setattr(part_sizes, "KEYED_PART_ROWS", 10)


def sizes(live):
    return [part.rows for part in live.snapshot.parts]


def test_an_upsert_writes_only_the_small_parts_that_it_changes(tmp_path):
    live = LoadedTable(tmp_path, TEXT, id=Edit(primary_key=True))
    before, reports = live.snapshot.parts, []
    assert (sizes(live), live.rows()) == ([11, 11, 11, 10], ROWS)
    with progress.reported_to(lambda *report: reports.append(report)):
        live.load("id,note\n43,new\n12,new\n13,old\n30,old\n", "upsert")
    assert [part in before for part in live.snapshot.parts] == [True, False, True, False]
    assert live.rows() == [(number, "new" if number in (12, 43) else "old") for number, _ in ROWS]
    assert [share for stage, share in reports if stage == "writing"] == [0, 0.25, 0.5, 0.75, 1]


def test_a_first_load_and_an_upsert_encode_only_what_is_new(tmp_path, monkeypatch):
    encoded, encode = [], disk.encode_parquet
    monkeypatch.setattr(disk, "encode_parquet", lambda rows, file: (encoded.append(rows.shape), encode(rows, file)))
    text = "id,note,town\n" + "".join(f"{number},old{number},Oslo\n" for number in range(1, 44))
    live = LoadedTable(tmp_path, text, id=Edit(primary_key=True))
    live.load("id,note,town\n12,new,Oslo\n", "upsert")
    assert set(encoded) == {(43, 3), (1, 3), (11, 1)}
    assert live.rows() == [(number, "new" if number == 12 else f"old{number}", "Oslo") for number in range(1, 44)]
    assert all(part.size == (live.table.folder / part.file).stat().st_size for part in live.snapshot.parts)


@pytest.mark.parametrize("change", ["upsert", "delete", "correct"])
def test_a_large_part_is_cut_when_it_is_written_again_with_a_key(tmp_path, change):
    live = LoadedTable(tmp_path, TEXT)
    live.edit("id", primary_key=True, nullable=False)
    assert sizes(live) == [43]
    if change == "upsert":
        live.load("id,note\n1,new\n", "upsert")
    elif change == "delete":
        live.snapshot = store.delete(live.table, pl.col("id") == 1, stamp())
    else:
        live.snapshot = store.correct(live.table, 0, pl.Series("note", ["new"]), stamp())
    assert len(sizes(live)) == 4
    assert live.rows() == [(1, "new")] * (change != "delete") + ROWS[1:]
