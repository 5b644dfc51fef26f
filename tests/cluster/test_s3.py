"""Keeping tables and uploads in a bucket."""

import gzip
import io
import json
import uuid
from pathlib import PurePosixPath

import polars as pl
import pytest
from click.testing import CliRunner
from deltalake import DeltaTable

from ingest import disk, exports, store
from ingest.outages import StorageUnavailable
from ingest.s3 import S3Path
from ingest.schema import Edit
from ingest.store import log
from ingest.store.matching import KeyMatching
from ingest.store.transaction import commit
from scrydon.cli import main
from scrydon.uploads import confirming, staging
from scrydon.uploads.models import Draft
from tests.ingest.store.loaded_table import LoadedTable, refused, stamp

ROWS = pl.DataFrame({"id": range(1, 201), "city": ["Oslo", "Bergen"] * 100})


def files_in(folder):
    with folder.store() as bucket:
        return [each["path"] for each in bucket.list(str(folder.key)).collect()]


def _parquet():
    ROWS.write_parquet(out := io.BytesIO())
    return out.getvalue()


@pytest.fixture
def scrydon(db, bucket, settings, tmp_path):
    settings.STORAGE_ROOT = bucket

    def run(line, text=""):
        (tmp_path / "file.csv").write_text(text)
        result = CliRunner().invoke(main, line.format(tmp_path / "file.csv").split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_the_life_of_a_table(scrydon, bucket):
    scrydon("load {} --table t --primary-key id", "id,city\n1,Oslo\n2,Bergen\n")
    scrydon("load {} --table t --bad-rows skip", "id,city\n2,Again\n3,Turku\n")
    scrydon("load {} --table t --mode upsert", "id,city,size\n1,Paris,2.5\n4,Rome,3\n")
    expected = [(1, "Paris", 2.5), (2, "Bergen", None), (3, "Turku", None), (4, "Rome", 3.0)]
    assert pl.read_csv(scrydon("export t --format csv").encode()).rows() == expected
    assert "Again" in scrydon("table bad-rows t 2")
    (listed,) = json.loads(scrydon("tables --json"))
    assert listed["location"].startswith(f"{bucket}/")
    assert sorted(pl.DataFrame(DeltaTable(listed["location"]).scan().read_all()).rows()) == expected

    scrydon("doctor")

    scrydon("table restore t 1")
    scrydon("table purge t --history --yes")
    assert pl.read_csv(scrydon("export t --format csv").encode()).rows() == [(1, "Oslo"), (2, "Bergen")]
    assert [name.rpartition(".")[2] for name in files_in(bucket / "tables")] == ["parquet", "json"]
    scrydon("table purge t --yes")
    assert files_in(bucket / "tables") == files_in(bucket / "checks") == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv.gz", lambda: gzip.compress(ROWS.write_csv().encode())),
        ("t.parquet", _parquet),
        ("t.xlsx", lambda: exports.workbook({"Sheet": [ROWS.columns, *ROWS.rows()]})),
    ],
)
def test_a_file_that_arrives_in_chunks_becomes_a_table(scrydon, bucket, owner, team, run_jobs, name, content):
    content = content()
    draft = staging.start(actor=owner, team=team, files=[staging.Announced(name, len(content))])
    size = len(content) // 3 + 1
    for at in range(0, len(content), size):
        staging.receive(actor=owner, file=draft.files[0], offset=at, stream=io.BytesIO(content[at : at + size]))
    run_jobs()
    change = confirming.confirm(actor=owner, draft=Draft.objects.get())
    run_jobs()
    assert change.table.stored.rows().collect().equals(ROWS)
    assert files_in(bucket / "drafts") == []


def test_pieces_read_as_one_file_and_a_gap_is_not_its_end(bucket):
    path = bucket / "file"
    for offset, piece in [(0, b""), (0, b"abc"), (3, b"left by a crash"), (3, b"de"), (5, b"fgh")]:
        disk.write_at(path, offset, piece)
    assert (path.stat().st_size, path.read_bytes()) == (8, b"abcdefgh")
    with path.open("rb") as file:
        file.seek(-6, io.SEEK_END)
        assert (file.read(4), file.tell()) == (b"cdef", 6)
    sorted(path.iterdir())[1].unlink()
    with refused("piece-missing"):
        path.read_bytes()


@pytest.fixture
def live(bucket, tmp_path):
    """A table in the bucket, whose files are checked locally."""
    live = LoadedTable(tmp_path, "id,n\n1,a\n2,b\n", id=Edit(primary_key=True))
    live.folder = bucket / "table"
    live.snapshot = store.create(live.folder, live.schema, live.first, stamp())
    return live


def test_of_two_writers_that_hold_no_lock_one_wins_and_the_other_leaves_nothing(live):
    def overtaken(writer):
        writer.write(pl.DataFrame({"id": [9], "n": ["lost"]}))
        live.load("id,n\n3,c\n")
        return live.snapshot

    with pytest.raises(store.TableChanged):
        commit(live.table, stamp(), "WRITE", overtaken)
    assert log.commits_after(live.folder, None)[-1].snapshot == live.snapshot
    assert pl.read_delta(str(live.folder))["id"].sort().to_list() == [1, 2, 3]
    assert store.orphans(live.folder, live.snapshot, idle=True) == []


def test_a_large_upsert_spills_into_the_bucket_and_clears_up(live):
    live.load("id,n\n3,c\n4,d\n")
    before = files_in(live.folder)
    _, rows = live.check("id,n\n4,x\n1,y\n", "upsert")
    with KeyMatching(live.table, live.schema, rows.table, group_bytes=1).groups() as groups:
        assert len(files_in(live.folder)) > len(before)
        assert [match.rows.rows() for group in groups for match in group] == [[(1, "y")], [(4, "x")]]
    assert files_in(live.folder) == before


def test_a_bucket_that_is_not_there_is_named(bucket):
    path = S3Path(uuid.uuid4().hex, PurePosixPath("scrydon/file"))
    for use in (path.touch, path.exists, path.read_bytes):
        with pytest.raises(StorageUnavailable):
            use()
