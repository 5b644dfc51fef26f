"""Erasing a person from tables in a bucket."""

import scrydon
from ingest import disk
from ingest.store import foreign, log
from scrydon.tables.models import Table
from tests.scrydon.erasure.conftest import ANN, traces


def test_no_object_holds_an_erased_person(transactional_db, team, bucket, settings, tmp_path):
    settings.STORAGE_ROOT = bucket
    for text in ("1,bo@example.com,5\n", f"2,{ANN},6\n3,{ANN},old\n4,cy@example.com,7\n5,di@example.com,young\n"):
        (tmp_path / "people.csv").write_text(f"id,email,age\n{text}")
        scrydon.load(tmp_path / "people.csv", table="people", bad_rows="skip")
    assert any("bad-" in each for each in traces(settings, ANN))
    table = Table.objects.get()  # Another program appends a copy of each row.
    disk.write_parquet(table.stored.rows().collect(), table.location / "theirs.parquet")
    log.entry(table.location, table.current.snapshot.version + 1).write_bytes(b'{"add": {"path": "theirs.parquet"}}')

    assert scrydon.erase_person(scrydon.find_person(ANN))["finished_at"]

    assert traces(settings, ANN) == set()
    assert [list(scrydon.read_table("people", version=each)["id"]) for each in (1, 2)] == [[1], [1, 4]]
    assert list(disk.scan_parquet(foreign.kept_files(Table.objects.get().location)).collect()["id"]) == [1, 4]
