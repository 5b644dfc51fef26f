"""Putting batches of rows in another order."""

import polars as pl
import pytest

from ingest import store


@pytest.mark.parametrize("size", [1, 7, 100])
def test_rows_come_back_in_their_new_order_and_leave_no_file(tmp_path, size):
    rows = pl.DataFrame({"n": [n * 17 % 40 for n in range(40)]}).with_columns(text=pl.format("row {}", "n"))
    given = [rows[:15], rows[:0], rows[15:16], rows[16:]]
    batches = list(store.reordered(given, rows["n"], size, tmp_path))
    assert pl.concat(batches).equals(rows.sort("n"))
    assert max(batch.height for batch in batches) == min(size, 40)
    assert not list(tmp_path.iterdir())
