"""A filter means what it says, and a deletion takes the rows that were shown."""

import pytest

from ingest.problems import Refusal
from scrydon.cli.tables import delete_rows
from scrydon.tables import deciding, purging, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.reading import Query, TableView

OSLO = {"column": "city", "test": "eq", "value": "Oslo"}
SWAP = "id,city\n1,Rome\n2,Oslo\n"
"""Upserted into `people`, it leaves two rows in Oslo as before, but not the same two."""


def ids(table, *filters):
    return TableView(reader=None, table=table).page(Query(filters)).rows["id"].to_list()


@pytest.mark.parametrize("page", ["data", "delete_rows"])
@pytest.mark.parametrize(
    ("test", "typed", "chip", "found"),
    [
        ("ne", "NULL", "city is not NULL", ["1", "3", "4"]),
        ("eq", " null", "city is NULL", ["2"]),
        ("eq", '"NULL"', 'city is "NULL"', ["3"]),
        ("ne", "'NULL'", 'city is not "NULL"', ["1", "2", "4"]),
        ("eq", "not NULL", 'city is "not NULL"', ["4"]),
    ],
)
def test_a_typed_null_finds_what_its_chip_says(visit, load, owner, page, test, typed, chip, found):
    table = load("id,city\n1,Oslo\n2,\n3,NULL\n4,not NULL\n").table
    shown = visit(owner, page, table, column="city", test=test, value=typed)
    assert [text.removesuffix("×") for text in shown.texts("//*[@class='chip']")] == [chip]
    assert [row[0] for row in shown.grid] == found


def test_taking_off_one_filter_leaves_the_text_null_as_text(visit, load, owner):
    table = load("id,city\n1,\n2,NULL\n3,Oslo\n").table
    shown = visit(owner, "data", table, column=["city", "id"], test=["eq", "gt"], value=['"NULL"', "0"])
    assert [row[0] for row in shown.follow("Take off the filter id is more than 0").grid] == ["2"]


def test_a_written_test_must_say_which_null_it_means():
    with pytest.raises(Refusal, match="city is not null"):
        Filter.parse("city!=NULL")
    assert Filter.parse("name='Null'") == Filter("name", "eq", "Null")


@pytest.mark.parametrize("offset", ["", "Z"])
def test_a_day_stands_for_all_of_its_moments(load, offset):
    moments = ["03-30T23:59:59", "03-31T00:00:00", "03-31T23:59:59.999999", "04-01T00:00:00"]
    table = load("id,at\n" + "".join(f"{n},2026-{at}{offset}\n" for n, at in enumerate(moments, 1)) + "5,\n").table
    expected = {"eq": [2, 3], "ne": [1, 4, 5], "lt": [1], "le": [1, 2, 3], "gt": [4], "ge": [2, 3, 4]}
    assert {test: ids(table, Filter("at", test, "2026-03-31")) for test in expected} == expected
    assert ids(table, Filter("at", "le", f"2026-03-31T00:00:00{offset}")) == [1, 2]


def test_other_rows_in_the_same_number_are_not_deleted(visit, people, load, admin):
    asked = visit(admin, "delete_rows", people, **OSLO)
    load(SWAP, mode="upsert")
    asked_again = asked.press("Delete 2 rows")
    assert "have changed since they were shown" in asked_again.errors[0]
    assert [row[0] for row in asked_again.grid] == ["2", "3"]
    assert [row[0] for row in asked_again.press("Delete 2 rows").grid] == ["1"]


def test_a_change_to_other_rows_does_not_stop_a_deletion(visit, people, load, admin):
    asked = visit(admin, "delete_rows", people, **OSLO)
    load("id,city,note\n4,Rome,new\n")
    assert [row[0] for row in asked.press("Delete 2 rows").grid] == ["2", "4"]


def test_a_waiting_deletion_is_void_once_its_rows_are_others(people, load, analyst, admin, refused, rows):
    change = undoing.delete_rows(actor=analyst, table=people, filters=[Filter("city", "eq", "Oslo")], count=2)
    load(SWAP, mode="upsert")
    assert refused(deciding.approve, actor=admin, change=change, fingerprint=change.fingerprint) == ["change-void"]
    assert len(rows(people)) == 3


def test_the_command_deletes_only_the_rows_that_it_asked_about(people, load, rows, monkeypatch):
    monkeypatch.setattr("click.confirm", lambda *_, **__: load(SWAP, mode="upsert"))
    with pytest.raises(Refusal, match="have changed since they were shown"):
        delete_rows.main(["people", "--where=city=Oslo"], standalone_mode=False)
    assert len(rows(people)) == 3


def test_rows_shown_in_a_purged_version_are_shown_again(visit, people, load, admin):
    asked = visit(admin, "delete_rows", people, **OSLO)
    purging.purge_history(actor=None, table=load(SWAP, mode="upsert").table)
    assert "have changed since they were shown" in asked.press("Delete 2 rows").errors[0]


def test_a_deletion_tells_nothing_of_masked_values(people, load, analyst):
    """Were it refused here, an analyst could try guesses against the masked values of an earlier version."""
    load("id,code\n1,guess\n", mode="upsert")
    oslo = [Filter("city", "eq", "Oslo")]
    assert undoing.delete_rows(actor=analyst, table=people, filters=oslo, count=2, version=1).status == "waiting"
