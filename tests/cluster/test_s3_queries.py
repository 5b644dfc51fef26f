"""SQL over tables in a bucket."""

import pytest

import scrydon


def test_a_query_joins_masked_tables_in_a_bucket(db, bucket, settings, tmp_path):
    settings.STORAGE_ROOT = bucket
    for text in ("id,email\n1,ann@example.com\n2,bo@example.com\n", "id,email,size\n3,cy@example.com,7\n"):
        (tmp_path / "people.csv").write_text(text)
        scrydon.load(tmp_path / "people.csv", table="people")
    sql = "SELECT a.id, b.email, b.size FROM people a JOIN people b ON b.id = a.id + 2"
    with pytest.warns(UserWarning, match="applies"):
        assert scrydon.query(sql, view_as="viewer").to_numpy().tolist() == [[1, "[REDACTED]", 7]]
