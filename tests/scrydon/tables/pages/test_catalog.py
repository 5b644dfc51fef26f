"""The page that lists the tables."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from scrydon.tables import lifecycle
from scrydon.tables.models import Change, Table

SCHEMA = 'columns:\n  - {name: id, type: BIGINT, primary_key: true}\n  - {name: total, type: "DECIMAL(12,2)"}\n'


def names(page):
    return page.texts("//tbody//a")


def test_search_finds_tables_by_the_columns_that_the_person_may_know_of(visit, people, load, viewer, owner, outsider):
    load("sku\n1\n", name="stock")
    assert names(visit(viewer, "list")) == ["people", "stock"]
    assert names(visit(viewer, "list", q="CITY")) == ["people"]
    assert names(visit(owner, "list", q="pay")) == ["people"]
    assert "No table matches" in visit(viewer, "list", q="pay").text
    assert "No tables yet" in visit(outsider, "list").text


def test_archived_tables_are_listed_on_request(visit, people, viewer):
    lifecycle.archive(actor=None, table=people)
    page = visit(viewer, "list")
    assert (names(page), names(page.follow("Archived"))) == ([], ["people"])


def test_the_list_is_paged_and_sorted(visit, team, viewer):
    Table.objects.bulk_create(Table(team=team, name=f"t{number:03}", rows=number) for number in range(120))
    page = visit(viewer, "list")
    assert names(page.follow("Next"))[0] == "t050"
    assert names(page.follow("Rows").follow("Last"))[-1] == "t000"


def test_a_table_is_declared_in_the_form_and_a_double_click_makes_one(visit, analyst):
    form = visit(analyst, "new", "finance")
    first = {"columns-0-header": "Order ID", "columns-0-type": "BIGINT", "columns-0-primary_key": "on"}
    third = {"columns-2-header": "Total", "columns-2-type": "DECIMAL", "columns-2-precision": "12"}
    for _ in range(2):
        assert "Waiting for its first load" in form.press("Create table", name="orders", **first, **third).text
    table = Table.objects.get()
    assert table.pending
    assert [(c.name, c.header, str(c.type), c.nullable, c.primary_key) for c in table.schema.columns] == [
        ("Order_ID", "Order ID", "BIGINT", False, True),
        ("Total", "Total", "DECIMAL(12,2)", True, False),
    ]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({}, "Name at least one column."),
        ({"columns-0-type": "DATE"}, "Give it a name."),
        ({"columns-0-header": "a", "columns-0-type": "DECIMAL", "columns-0-precision": "39"}, "1 to 38 digits"),
        ({"columns-0-header": "a", "columns-1-header": "A"}, "Another column has this name"),
        ({"columns-0-header": "a", "name": "no spaces"}, "cannot be a table's name"),
        ({"columns-0-header": "a", "columns-TOTAL_FORMS": "100000"}, "at most 100"),
    ],
)
def test_a_wrong_entry_is_named_and_the_form_is_kept(visit, analyst, entries, message):
    page = visit(analyst, "new", "finance").press("Create table", **{"name": "orders", "description": "Kept"} | entries)
    assert (page.status, page.texts("//textarea")) == (422, ["Kept"])
    assert message in " ".join(page.errors)
    assert not Table.objects.exists()


def test_a_table_is_declared_from_a_schema_typed_or_chosen(visit, analyst):
    form = visit(analyst, "new_from_document", "finance")
    form.press("Create table", name="typed", text=SCHEMA)
    form.press("Create table", name="chosen", file=SimpleUploadedFile("s.yaml", SCHEMA.encode("utf-8-sig")))
    assert [table.schema.primary_key for table in Table.objects.all()] == [("id",), ("id",)]
    assert "'MONEY' is not a type" in form.press("Create table", name="t", text=SCHEMA.replace("BIGINT", "MONEY")).text
    assert "Either write the schema" in form.press("Create table", name="t").errors[0]
    assert form.press("Create table", name="t", file=SimpleUploadedFile("s.png", b"\x89PNG\xff\0")).status == 422


def test_an_analysts_confidential_table_waits_for_review(visit, analyst):
    page = visit(analyst, "new_from_document", "finance")
    assert page.press("Create table", name="t", text=SCHEMA, level="confidential").address.startswith("/reviews/")
    assert (Table.objects.count(), Change.objects.waiting().count()) == (0, 1)
