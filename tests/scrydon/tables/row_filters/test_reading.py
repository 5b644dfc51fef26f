"""A role or a person gets only the rows that pass their filter, and no change to the table opens the others."""

from ingest.schema import Edit
from ingest.types import ColumnType
from scrydon.tables import schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Table
from scrydon.tables.reading import Query, TableView
from scrydon.tables.row_filters import sees_some_rows_only
from scrydon.tables.rules.reports import other_columns


def test_every_way_of_reading_gives_only_the_rows_that_pass(sales, only, load, viewer, analyst, ids):
    load("id,region,amount\n6,South,60\n7,North,70\n", name="sales")
    only("viewer", "region=North")
    assert TableView(reader=analyst, table=sales).profiles()["amount"].rows == 7
    view = TableView(reader=viewer, table=sales)
    assert (view.is_filtered, view.total, view.count([Filter("amount", "gt", "20")])) == (True, 3, 2)
    assert view.page(offset=1, limit=2).rows["id"].to_list() == [4, 7]
    assert view.page(Query(sort="amount", descending=True)).rows["id"].to_list() == [7, 4, 2]
    assert b"South" not in b"".join(view.export("csv", Query(sort="amount")))
    assert view.profiles()["amount"].rows == 3
    assert TableView(reader=analyst, table=sales).profiles()["amount"].rows == 7
    assert ids(viewer, version=1) == [2, 4]


def test_another_table_is_not_offered_rules_that_may_quote_hidden_rows(team, sales, only, analyst, admin):
    schemas.edit_schema(actor=None, table=sales, edits={"region": Edit(allowed=("North", "South", "West"))})
    only("analyst", "region=North")
    offered = ["South" in str(other_columns(each, team, None, sales.schema.included)) for each in (analyst, admin)]
    assert offered == [False, True]


def test_whom_a_filter_holds_for(sales, only, viewer, analyst, admin, owner, outsider, ids):
    schemas.edit_schema(actor=None, table=sales, edits={"id": Edit(classification="public")}, level="public")
    only("viewer", "region=North", "region=West")
    only("person:viewer", "amount>20")
    only("person:analyst", "region!=North")
    assert [ids(each) for each in (viewer, analyst, outsider)] == [[3, 4], [1, 3], [2, 3, 4]]
    assert ids(admin) == ids(owner) == ids() == [1, 2, 3, 4, 5]
    assert [ids(admin, view_as=each) for each in ("viewer", "person:viewer")] == [[2, 3, 4], [3, 4]]
    for person in (viewer, analyst, admin, owner):
        assert Table.objects.filtered_for(person).exists() == sees_some_rows_only(person, sales)


def test_a_dropped_or_retyped_column_closes_the_rows_until_the_filter_is_set_again(
    sales, only, load, viewer, analyst, ids
):
    only("viewer", "region!=South")
    only("analyst", "amount<30")
    wider = {"region": Edit(display_name="Area"), "amount": Edit(type=ColumnType.parse("DECIMAL(9,2)"))}
    schemas.edit_schema(actor=None, table=sales, edits=wider)
    assert (ids(viewer), ids(analyst)) == ([2, 3, 4], [1, 2])
    other = {"region": Edit(include=False), "amount": Edit(type=ColumnType("STRING"))}
    schemas.edit_schema(actor=None, table=sales, edits=other)
    assert ids(viewer) == ids(analyst) == ids(viewer, version=1) == []
    undoing.restore(actor=None, table=sales, version=1)
    assert ids(viewer) == ids(analyst) == []
    only("viewer", "region!=South")
    assert ids(viewer) == [2, 3, 4]


def test_a_version_without_the_column_has_no_rows_and_a_restore_keeps_the_filter(sales, only, load, viewer, ids):
    load("id,region,amount,secret\n6,North,60,yes please\n", name="sales")
    only("viewer", "secret is null")
    assert (ids(viewer), ids(viewer, version=1)) == ([1, 2, 3, 4, 5], [])
    undoing.restore(actor=None, table=sales, version=2)
    assert ids(viewer) == [1, 2, 3, 4, 5]
