"""A masked column costs nothing unless it is used."""

import pytest

from ingest.schema import Edit
from scrydon.governance import masks
from scrydon.tables.filters import Filter
from scrydon.tables.reading import Query, TableView


@pytest.fixture
def hashed(monkeypatch):
    """The values that have been hashed."""
    values, real = [], masks._hashed
    monkeypatch.setattr(masks, "_hashed", lambda text, key: (values.extend(text), real(text, key))[1])
    return values


def test_only_the_cells_that_are_shown_are_hashed(load, viewer, hashed):
    edits = {"code": Edit(classification="confidential", masks={"viewer": "hash"})}
    load("id,code\n" + "".join(f"{n},c{n}\n" for n in range(100)), edits=edits)
    table = load("id,code\n" + "".join(f"{n},c{n}\n" for n in range(100, 200))).table
    view, filters = TableView(reader=viewer, table=table), (Filter.parse("id>=99"), Filter.parse("id<=101"))
    hashed.clear()

    assert view.page(Query(sort="id", descending=True), offset=99, limit=2).rows["id"].to_list() == [100, 99]
    assert hashed == ["c100", "c99"]
    hashed.clear()

    assert view.page(Query(filters), offset=1).rows["id"].to_list() == [100, 101]
    assert view.page(Query(sort="id"), names=["id"]).rows.shape == (50, 1)
    assert view.row_number(Query(filters, "id", descending=True), 1) == 102
    assert view.scan(["id"]).read(table.current.snapshot.parts).shape == (200, 1)
    assert hashed == ["c100", "c101"]
    hashed.clear()

    assert sum(batch.height for batch in view.batches(Query(filters), to="csv")) == 3
    assert hashed == ["c99", "c100", "c101"]
