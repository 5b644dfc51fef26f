"""Editing the schema of a table that holds rows."""

import pytest
from django.core.exceptions import PermissionDenied

from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.types import INT, SMALLINT
from scrydon.tables import lifecycle, purging, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Table
from scrydon.tables.reading import history
from scrydon.tables.schemas import edit_schema


@pytest.mark.parametrize(
    ("edits", "code"),
    [
        ({"pay": Edit(type=SMALLINT)}, "value-would-change"),
        ({"id": Edit(primary_key=False), "city": Edit(primary_key=True)}, "stored-key-repeats"),
        ({"id": Edit(nullable=True)}, "wrong-field"),
        ({"city": Edit(name="town")}, "name-is-fixed"),
        ({"city": Edit(drift="maybe")}, "wrong-policy"),
        ({"town": Edit(description="x")}, "unknown-column"),
        ({}, "nothing-to-change"),
    ],
)
def test_an_edit_that_the_rows_do_not_fit_changes_nothing(people, refused, edits, code):
    assert set(refused(edit_schema, actor=None, table=people, edits=edits)) == {code}
    assert people.changes.count() == people.versions.count() == 1


def test_each_edit_is_a_numbered_schema_version(people, owner):
    edit_schema(actor=owner, table=people, edits={"PAY": Edit(type=INT, display_name="Pay")}, key="click")
    edit_schema(actor=owner, table=people, edits={"PAY": Edit(type=INT, display_name="Pay")}, key="click")
    undoing.delete_rows(actor=owner, table=people, filters=[], count=3)
    assert [entry.version.number for entry in history(reader=owner, table=people, schema_only=True)] == [2, 1]
    latest = people.schema_versions.first()
    assert (latest.number, latest.author) == (2, owner)
    assert [str(each) for each in latest.differences] == ["pay: display name pay → Pay", "pay: type BIGINT → INT"]


def test_a_refusal_quotes_no_value_that_is_masked(people, admin):
    edit_schema(actor=None, table=people, edits={"code": Edit(primary_key=True)})
    edit_schema(actor=None, table=people, edits={"code": Edit(classification="restricted")})
    with pytest.raises(Refusal) as refusal:
        edit_schema(actor=admin, table=people, edits={"id": Edit(primary_key=False)})
    assert "code" not in str(refusal.value)


def test_a_dropped_column_does_not_come_back_with_the_next_file(people, load, rows):
    edit_schema(actor=None, table=people, edits={"city": Edit(include=False)})
    load("id,city,code,pay\n4,Rome,x,1\n")
    assert rows(people)[-1] == (4, "x", 1)


def test_raising_a_level_ends_the_looser_masks_chosen_before(people, rows, viewer):
    edit_schema(actor=None, table=people, edits={"code": Edit(masks={"viewer": "clear"})})
    edit_schema(actor=None, table=people, edits={"code": Edit(classification="restricted")})
    assert rows(people, viewer)[0] == (1, "Oslo")


def test_restoring_brings_back_rows_and_schema_but_lowers_nothing(people, load, rows, refused):
    first = rows(people)
    load("id,city,code,pay,more\n9,Rome,x,1.5,y\n", mode="replace")
    edits = {"city": Edit(classification="restricted"), "pay": Edit(classification="internal")}
    edit_schema(actor=None, table=people, edits=edits, level="confidential")
    assert undoing.restore(actor=None, table=people, version=1).version.number == 4
    assert rows(people) == first
    levels = [column.classification for column in people.schema.included]
    assert (people.level, levels) == ("confidential", ["internal", "restricted", "confidential", "restricted"])
    assert refused(undoing.restore, actor=None, table=people, version=9) == ["no-such-version"]


def test_rows_are_deleted_only_as_counted_and_only_by_what_is_in_clear(people, rows, refused, analyst):
    oslo = {"table": people, "filters": [Filter("city", "eq", "Oslo")]}
    assert refused(undoing.delete_rows, actor=None, count=1, **oslo) == ["count-changed"]
    masked = [Filter("code", "contains", "first")]
    assert refused(undoing.delete_rows, actor=analyst, table=people, filters=masked, count=2) == ["masked-filter"]
    undoing.delete_rows(actor=None, count=2, **oslo)
    assert [row[0] for row in rows(people)] == [2]
    undoing.delete_rows(actor=None, table=people, filters=[], count=1)
    assert rows(people) == []


def test_an_archived_table_is_hidden_and_read_only(people, load, rows, refused, admin):
    lifecycle.archive(actor=admin, table=people)
    assert not Table.objects.listed()
    assert (
        refused(load, "id\n9\n") == refused(lifecycle.rename, actor=admin, table=people, name="x") == ["table-archived"]
    )
    assert len(rows(people)) == 3
    lifecycle.unarchive(actor=admin, table=people)
    assert load("id\n9\n").table.rows == 4


def test_the_person_responsible_may_rename(people, load, analyst, viewer, admin, refused):
    location = people.location
    load("a\n1\n", name="taken")
    with pytest.raises(PermissionDenied):
        lifecycle.rename(actor=analyst, table=people, name="staff")
    assert refused(lifecycle.hand_over, actor=admin, table=people, to=viewer) == ["cannot-be-responsible"]
    lifecycle.hand_over(actor=admin, table=people, to=analyst)
    assert refused(lifecycle.rename, actor=analyst, table=people, name="TAKEN") == ["table-name-taken"]
    lifecycle.rename(actor=analyst, table=people, name="staff")
    assert (people.name, people.location) == ("staff", location)


def test_a_purge_of_history_is_an_owners_and_ends_undo(people, load, rows, refused, analyst, admin, owner):
    load("id\n9\n")
    waiting = undoing.restore(actor=analyst, table=people, version=1)
    with pytest.raises(PermissionDenied):
        purging.purge_history(actor=admin, table=people)
    purging.purge_history(actor=owner, table=people)
    waiting.refresh_from_db()
    assert (len(rows(people)), waiting.status) == (4, "void")
    assert refused(undoing.restore, actor=owner, table=people, version=1) == ["version-purged"]
    assert load("id\n10\n").table.rows == 5
