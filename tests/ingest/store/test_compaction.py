"""Joining small parts, and the checkpoints that other programs read."""

from dataclasses import replace

import polars as pl
from deltalake import DeltaTable

from ingest import store
from ingest.schema import Schema
from ingest.store import checkpoints, compaction, log
from tests.ingest.store.loaded_table import LoadedTable, stamp


def test_hourly_loads_stay_in_few_parts_and_each_row_is_copied_a_few_times(tmp_path):
    snapshot, copied, most = replace(LoadedTable(tmp_path, "n\n1\n").snapshot, parts=()), 0, 0
    for hour in range(3000):
        snapshot = replace(snapshot, parts=(*snapshot.parts, store.StoredPart(str(hour), 10, 100)))
        if compaction.is_due(snapshot):
            groups = compaction._groups(snapshot, 0)
            joined = [store.StoredPart("", sum(part.rows for part in group), 100) for group in groups]
            copied += sum(part.rows for part, group in zip(joined, groups, strict=True) if len(group) > 1)
            snapshot = replace(snapshot, parts=tuple(joined))
        most = max(most, len(snapshot.parts))
    assert (snapshot.rows, most <= 15, copied <= 8 * snapshot.rows) == (30_000, True, True)
    large = store.StoredPart("", compaction.SMALL_ROWS, 100), store.StoredPart("", 1, compaction.SMALL_BYTES)
    assert not compaction.is_due(replace(snapshot, parts=large * 10))


def test_other_programs_read_a_compacted_table_from_its_checkpoint_alone(tmp_path):
    live = LoadedTable(tmp_path, "n,word,at\n0,Quokka,2024-01-02 10:00\n")
    live.alter(Schema(live.schema.columns[:2]))  # The protocol that it needed stays.
    checkpoints.write(live.table)
    live.load("n,word\n1,Wombat\n")
    live.load("n,word,more\n2,Emu,7\n")
    checkpoints.write(live.table)
    before, protocol = live.rows(), str(DeltaTable(live.folder).protocol())

    live.snapshot = compaction.compact(live.table, stamp(), apart=1)
    checkpoints.write(live.table)

    assert [part.rows for part in live.snapshot.parts] == [2, 1]
    assert pl.read_parquet(live.folder / live.snapshot.parts[0].file).columns == ["n", "word"]
    assert b'"dataChange":true' not in log.entry(live.folder, 4).read_bytes()
    assert pl.read_delta(str(live.folder), version=2).height == 2
    written = sorted(live.folder.glob("_delta_log/*.checkpoint.parquet"))
    assert [int(path.name[:20]) for path in written] == [3, 4]
    assert "Quokka" not in str([pl.read_parquet(path).rows() for path in written])
    for version in range(4):
        log.entry(live.folder, version).unlink()
    assert live.rows() == before == sorted(pl.read_delta(str(live.folder)).rows())
    assert str(DeltaTable(live.folder).protocol()) == protocol
    live.load("n,word,more\n3,Dingo,8\n")
    assert live.rows() == [*before, (3, "Dingo", 8)]
