"""Reading a table's rows, versions and exports through each reader's masks."""

import pytest
from django.core.exceptions import PermissionDenied

from ingest.schema import Edit
from ingest.types import INT
from scrydon.audit.models import Entry
from scrydon.tables import lifecycle, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Table
from scrydon.tables.reading import ChangeView, Query, TableView, history
from scrydon.tables.schemas import edit_schema


def test_each_role_sees_what_its_level_allows(people, rows, viewer, analyst, admin, owner):
    assert rows(people, viewer)[0] == rows(people, analyst)[0] == (1, "Oslo", "[REDACTED]")
    assert rows(people, admin)[0] == (1, "Oslo", "first-code-1111")
    assert rows(people, owner)[0] == rows(people)[0] == (1, "Oslo", "first-code-1111", 51000)


def test_view_as_never_shows_more_than_ones_own_sight(people, rows, admin, analyst):
    assert rows(people, admin, view_as="viewer")[0] == (1, "Oslo", "[REDACTED]")
    assert rows(people, admin, view_as="owner") == rows(people, admin)
    with pytest.raises(PermissionDenied):
        rows(people, analyst, view_as="viewer")


def test_other_teams_see_only_the_public_columns_of_public_tables(people, rows, outsider):
    with pytest.raises(PermissionDenied):
        rows(people, outsider)
    assert not Table.objects.search(outsider, "people")
    edit_schema(actor=None, table=people, edits={"city": Edit(classification="public")}, level="public")
    assert rows(people, outsider) == [("Oslo",), ("Bergen",), ("Oslo",)]
    assert [bool(Table.objects.search(outsider, word)) for word in ("CIT", "code")] == [True, False]
    for forbidden in (lambda: rows(people, outsider, version=1), lambda: history(reader=outsider, table=people)):
        with pytest.raises(PermissionDenied):
            forbidden()
    lifecycle.archive(actor=None, table=people)
    assert not Table.objects.visible_to(outsider)


def test_a_withheld_column_is_not_in_search_history_or_schema(people, admin, owner):
    assert [bool(Table.objects.search(user, "pay")) for user in (admin, owner, None)] == [False, True, True]
    assert [each.column for each in history(reader=admin, table=people)[0].differences] == ["id", "city", "code"]
    assert "pay" not in TableView(reader=admin, table=people).contract("yaml")


def test_filters_and_sorting_see_only_the_mask(people, viewer, refused):
    view = TableView(reader=viewer, table=people)
    assert view.count([Filter("code", "contains", "first")]) == 0
    assert view.count([Filter("code", "eq", "[REDACTED]")]) == 3
    assert view.page(Query(sort="code", descending=True)).rows["id"].to_list() == [1, 2, 3]
    assert (
        refused(view.page, Query(sort="pay")) == refused(view.count, [Filter("pay", "gt", "1")]) == ["unknown-column"]
    )
    assert view.page(Query(sort="city"), names=["id", "pay"]).rows.rows() == [(2,), (1,), (3,)]
    assert set(view.profiles()) == {"id", "city"}


def test_a_table_that_is_wholly_masked_keeps_its_row_count(load, viewer):
    view = TableView(reader=viewer, table=load("a\n1\n2\n", level="confidential").table)
    for query in (Query(), Query(sort="a"), Query((Filter("a", "filled"),))):
        page = view.page(query)
        assert (page.rows.rows(), page.total) == ([("[REDACTED]",)] * 2, 2)
    assert view.page(names=["a"]).rows.height == 2
    assert b"".join(view.export("jsonl")).count(b"\n") == 2


@pytest.mark.parametrize(
    ("tests", "ids"),
    [
        (["city=Oslo", "pay > 45000"], [1]),
        (["city~BERG"], [2]),
        (["pay~300"], [3]),
        (["id!=2", "code is not null"], [1, 3]),
        (["city is null"], []),
    ],
)
def test_filters_choose_the_same_rows_for_pages_and_exports(people, tests, ids):
    view, query = TableView(reader=None, table=people), Query(tuple(map(Filter.parse, tests)))
    assert view.page(query).rows["id"].to_list() == ids
    assert [n for batch in view.batches(query, to="test") for n in batch["id"]] == ids


def test_pages_are_sorted_and_end_where_the_rows_do(people, refused):
    view = TableView(reader=None, table=people)
    assert view.page(Query(sort="pay", descending=True), offset=1, limit=1).rows["id"].to_list() == [1]
    assert [n for batch in view.batches(Query(sort="pay"), to="test") for n in batch["id"]] == [3, 1, 2]
    assert view.page(Query(sort="pay"), offset=10**30).rows.is_empty()
    assert refused(view.count, [Filter("pay", "gt", "lots")]) == ["wrong-filter-value"]


def test_an_old_version_is_under_the_stricter_of_then_and_now(people, rows, viewer):
    edit_schema(actor=None, table=people, edits={"code": Edit(classification="internal")})
    edit_schema(actor=None, table=people, edits={"city": Edit(classification="restricted")})
    assert rows(people, viewer, version=1)[0] == (1, "[REDACTED]")
    assert rows(people, viewer, version=2)[0] == (1, "first-code-1111")


def test_dropping_a_column_does_not_lift_its_protection(people, load, rows, viewer):
    edit_schema(actor=None, table=people, edits={"city": Edit(classification="restricted")})
    edit_schema(actor=None, table=people, edits={"city": Edit(include=False)})
    load("id,city\n4,Paris\n", edits={"city": Edit(include=True)})
    assert rows(people, viewer)[-1] == (4, "[REDACTED]", "Paris")
    assert rows(people, viewer, version=1)[0] == (1, "[REDACTED]")
    undoing.restore(actor=None, table=people, version=1)
    assert rows(people, viewer)[0] == (1, "[REDACTED]")


def test_hashes_differ_between_tables(load, rows, viewer):
    edits = {"a": Edit(classification="confidential", masks={"viewer": "hash"})}
    one, other = (rows(load("a\nx\nx\ny\n", name=name, edits=edits).table, viewer) for name in ("one", "other"))
    assert one[0] == one[1] != one[2]
    assert one[0] != other[0]


def test_reads_in_clear_and_exports_are_audited_without_values(people, rows, viewer, admin):
    rows(people, viewer)
    assert not Entry.objects.filter(action="table.read_in_clear").exists()
    rows(people, admin)
    list(TableView(reader=viewer, table=people).export("csv", Query((Filter("city", "eq", "Bergen"),))))
    assert Entry.objects.get(action="table.read_in_clear").details["confidential_columns"] == ["code"]
    assert Entry.objects.get(action="table.exported").actor == viewer
    assert "Bergen" not in str(list(Entry.objects.values()))


def test_bad_rows_are_in_clear_for_their_uploader_alone(people, load, analyst, viewer):
    text = "id,city,code,pay\n4,Rome,marker-1,marker-2\n5,Rome,marker-3,1,surplus\n6,Rome,x,2\n7,Rome,x,2\n"
    edit_schema(actor=None, table=people, edits={"pay": Edit(type=INT)})
    change = load(text, analyst, bad_rows="skip")

    def seen(reader):
        view = ChangeView(reader=reader, change=change)
        return b"".join(view.bad_rows()).decode() + str(view.problems())

    assert all(f"marker-{n}" in seen(analyst) for n in (1, 2, 3))
    assert "Rome" not in seen(viewer)
    assert "marker" not in seen(viewer)
    assert "pay" not in seen(viewer)


def test_a_plan_neither_compares_nor_names_what_is_masked(people, load, analyst):
    proposal = load("id,city,code\n1,Oslo,guess\n2,Paris,second-code-2222\n", analyst, mode="upsert", dry_run=True)
    assert (proposal.plan.changed, proposal.plan.uncompared) == (1, ("code",))
    assert "pay" not in str((proposal.drift, proposal.plan, proposal.reasons))


@pytest.mark.parametrize("mask", ["redact", "partial", "hash", "null"])
@pytest.mark.parametrize("column", ["code", "pay"])
def test_a_masked_export_cannot_overwrite_real_values(people, load, rows, refused, analyst, mask, column):
    other = "pay" if column == "code" else "code"
    edits = {column: Edit(masks={"analyst": mask}), other: Edit(masks={"analyst": "deny"})}
    edit_schema(actor=None, table=people, edits=edits)
    edited = b"".join(TableView(reader=analyst, table=people).export("csv")).replace(b"Bergen", b"Paris")
    assert "masked-values" in refused(load, edited, analyst, mode="upsert", bad_rows="skip")
    load(edited, analyst, mode="upsert", edits={column: Edit(include=False)})
    assert rows(people)[1] == (2, "Paris", "second-code-2222", 72000)


def test_a_replace_cannot_erase_a_column_that_is_withheld(people, load, refused, admin):
    export = b"".join(TableView(reader=admin, table=people).export("csv"))
    assert refused(load, export, admin, mode="replace") == ["replace-would-erase"]


def test_a_column_that_was_never_masked_may_say_redacted(load):
    load("note\nplain\n")
    assert load("note\n[REDACTED]\n").table.rows == 2


def test_a_sorted_export_and_its_pages_agree_across_parts(load):
    for start in (0, 20, 40):
        table = load("id,rest\n" + "".join(f"{n},{n % 7 or ''}\n" for n in range(start, start + 20))).table
    view, query = TableView(reader=None, table=table), Query((Filter("id", "ge", "5"),), "rest", descending=True)
    expected = sorted(range(5, 60), key=lambda n: -(n % 7))
    assert [n for batch in view.batches(query, to="test") for n in batch["id"]] == expected
    assert [n for at in (0, 25, 50) for n in view.page(query, offset=at, limit=25).rows["id"]] == expected


@pytest.mark.parametrize(
    ("typed", "operator", "value"),
    [
        ("city==Oslo", "eq", "Oslo"),
        ("city <> Oslo", "ne", "Oslo"),
        ("city != 'Oslo'", "ne", "Oslo"),
        ('city="=A1 "', "eq", "=A1 "),
        ("city='s-Hertogenbosch", "eq", "'s-Hertogenbosch"),
    ],
)
def test_a_filter_may_be_typed_as_in_sql_or_python(typed, operator, value):
    assert Filter.parse(typed) == Filter("city", operator, value)


@pytest.mark.parametrize("typed", ["city>=", "city~ ", "city=>Oslo", "city~=Oslo"])
def test_a_mistyped_sign_is_not_taken_for_a_value(typed, refused):
    assert refused(Filter.parse, typed) == ["wrong-filter"]
