"""Three partners feed one table, which shows what it remembers of each and can forget one."""

import pytest

from ingest.schema import Edit
from ingest.steps import DropRows, FillDown
from scrydon.tables import deciding, undoing
from scrydon.tables.models import Status
from scrydon.tables.sources import forget_source, list_sources

NORTH, SOUTH, WEST = "id,city\n{},Oslo\n", "Nr;Ort\n{};Bonn\n0;Test\n", "no,ville\n{0},Lyon\n{0}0,\n"


@pytest.fixture
def table(load):
    load(NORTH.format(1), file="north.csv")
    edits, steps = {"Nr": Edit(name="id"), "Ort": Edit(name="city")}, (DropRows("Ort", values=("Test",)),)
    load(SOUTH.format(2), file="south.csv", edits=edits, steps=steps)
    edits = {"no": Edit(name="id"), "ville": Edit(name="city")}
    return load(WEST.format(3), file="west.csv", edits=edits, steps=(FillDown(("ville",)),)).table


def test_each_partner_keeps_its_mapping_and_its_steps(table, load, rows, viewer):
    for number, text in enumerate((SOUTH, NORTH, WEST), 4):
        load(text.format(number), file=f"{number}.csv")
    assert rows(table)[4:] == [(4, "Bonn"), (5, "Oslo"), (6, "Lyon"), (60, "Lyon")]
    shown = [(each.last_file, each.columns, len(each.steps)) for each in list_sources(reader=viewer, table=table)]
    assert shown == [
        ("6.csv", {"id": "no", "city": "ville"}, 1),
        ("5.csv", {"id": "id", "city": "city"}, 0),
        ("4.csv", {"id": "Nr", "city": "Ort"}, 1),
    ]


def test_a_forgotten_source_is_a_new_sender_until_a_restore(table, load, refused, analyst, admin, client_of):
    west = list_sources(reader=None, table=table)[0]
    address = f"/tables/{table.pk}/sources/"
    assert "Files like west.csv" in client_of(analyst).get(address).text
    client_of(analyst).post(f"{address}{west.id}/forget/")
    change = table.changes.get(status=Status.WAITING)  # It has steps.
    assert "no longer goes through its steps" in client_of(admin).get(change.get_absolute_url()).text
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    table.refresh_from_db()
    assert [each.last_file for each in list_sources(reader=None, table=table)] == ["south.csv", "north.csv"]
    assert refused(load, WEST.format(7)) == ["no-matching-column"]
    assert refused(forget_source, actor=None, table=table, source_id=west.id) == ["no-such-source"]
    undoing.restore(actor=None, table=table, version=3)
    assert load(WEST.format(7)).version.rows == 6
