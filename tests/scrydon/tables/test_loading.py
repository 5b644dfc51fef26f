"""Loading files into new and existing tables, through the service that every interface calls."""

import hashlib
import io
import re

import openpyxl
import polars as pl
import pytest
from deltalake import DeltaTable
from django.core.exceptions import PermissionDenied

from ingest import documents
from ingest.blocks import fields_for
from ingest.exports.bad_rows import stream_bad_rows
from ingest.problems import Refusal
from ingest.recipe.sources import InputFiles
from ingest.schema import Edit
from ingest.types import INT
from scrydon.tables import lifecycle, loading, names, undoing
from scrydon.tables.loading import Load
from scrydon.tables.models import Table
from scrydon.tables.reading import ChangeView, TableView
from scrydon.tables.schemas import declare_table
from scrydon.uploads import matching_tables

EMAILS = "id,contact\n" + "".join(f"{n},person{n}@example.com\n" for n in range(20))


def test_a_first_load_makes_a_delta_table_and_a_receipt(load, analyst):
    text = "Report\n\nid,day\n1,2024-01-31\n2,2024-02-29,surplus\n3,2024-03-31\n4,2024-04-30\n5,2024-05-31\n"
    change = load(text, analyst, bad_rows="skip")
    receipt, table = change.receipt, change.table
    assert (receipt.rows_loaded, receipt.bad_rows, receipt.skipped, receipt.rows_in_file) == (4, 1, 2, 7)
    assert receipt.sha256 == hashlib.sha256(text.encode()).hexdigest()
    assert (table.responsible, table.pending, table.rows) == (analyst, False, 4)
    assert "people" not in str(table.location)
    assert DeltaTable(table.location).to_pyarrow_table(engine="datafusion")["id"].to_pylist() == [1, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "chosen", "code"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", {}, "bad-rows"),
        ("day\n03/04/2024\n", {}, "open-question"),
        ("a\n1\n", {"name": "../up"}, "wrong-table-name"),
        ("a\n1\n", {"mode": "upsert"}, "upsert-without-key"),
        ("a\n1\n", {"by": ["b"]}, "unknown-column"),
        ("a\n1\n", {"level": "secret"}, "wrong-field"),
        ("a\n1\n", {"edits": {"a": Edit(classification="secret")}}, "wrong-field"),
        ("a\n1\n", {"edits": {"a": Edit(masks={"owner": "deny"})}}, "wrong-field"),
    ],
)
def test_a_refused_load_leaves_nothing(load, refused, settings, text, chosen, code):
    assert refused(load, text, **chosen) == [code]
    assert not Table.objects.exists()
    assert not [path for path in settings.STORAGE_ROOT.rglob("*") if path.is_file()]


def test_viewers_and_other_teams_cannot_load(load, viewer, outsider):
    for actor in (viewer, outsider):
        with pytest.raises(PermissionDenied):
            load("a\n1\n", actor)


def test_a_retried_request_loads_once_and_its_key_serves_no_other_file(load, refused, analyst):
    first = load("a\n1\n", analyst, key="one")
    assert load("a\n1\n", analyst, key="one") == first
    assert refused(load, "a\n2\n", analyst, key="one") == ["key-reused"]
    assert Table.objects.get().rows == 1


def test_a_file_is_refused_for_as_long_as_the_table_holds_it(load, refused):
    table = load("a\n1\n").table
    assert refused(load, "a\n1\n") == ["already-loaded"]
    assert load("a\n1\n", again=True).table.rows == 2
    load("a\n2\n", mode="replace")
    load("a\n3\n")
    undoing.restore(actor=None, table=table, version=3)
    assert load("a\n3\n").table.rows == 2
    undoing.restore(actor=None, table=table, version=1)
    assert refused(load, "a\n1\n") == ["already-loaded"]


def test_a_key_stays_unique_when_appending(load, rows, refused):
    table = load("id,v\n1,a\n", by=["ID"]).table
    assert refused(load, "id,v\n1,b\n2,c\n") == ["bad-rows"]
    assert load("id,v\n1,b\n2,c\n", bad_rows="skip").receipt.bad_rows == 1
    assert rows(table) == [(1, "a"), (2, "c")]


def test_a_key_that_comes_with_a_later_file_is_checked_against_the_stored_rows(load, refused):
    load("id,v\n1,a\n")
    assert refused(load, "id,v\n1,b\n", by=["id"]) == ["key-taken"]


def test_drift_makes_a_schema_version_with_a_diff(load, rows, analyst):
    table = load("id,n,gone\n1,5,x\n", by=["id"]).table
    change = load("ID ,n,fresh\n1,2.5,y\n2,3,z\n", analyst, mode="upsert")
    assert rows(table) == [(1, 2.5, "x", "y"), (2, 3.0, None, "z")]
    schema_version = change.version.schema_version
    assert (schema_version.number, schema_version.author) == (2, analyst)
    assert {("n", "type"), ("gone", "nullable"), ("fresh", "added")} <= {
        (each.column, each.field) for each in schema_version.differences
    }


def test_the_tables_policy_beats_the_teams(load, refused, team):
    table = load("a\n1\n").table
    team.new_columns = "reject"
    team.save()
    assert refused(load, "a,b\n2,3\n") == ["new-column-rejected"]
    lifecycle.set_drift_policy(actor=None, table=table, new_columns="drop", type_drift="")
    assert [column.name for column in load("a,b\n2,3\n").table.schema.included] == ["a"]


def test_a_dry_run_plans_and_writes_nothing(load):
    table = load("id,v\n1,a\n2,b\n", by=["id"]).table
    plan = load("id,v\n2,c\n3,d\n", mode="upsert", dry_run=True).plan
    assert (plan.inserted, plan.changed, plan.unchanged) == (1, 1, 1)
    assert [(cell.old, cell.new) for cell in plan.sample] == [("b", "c")]
    assert table.versions.count() == 1


def test_what_a_person_set_applies_again_and_the_rest_is_detected_afresh(load, rows):
    table = load("junk;junk\na;day\n1;03/04/2024\n", read={"skip_rows": 1, "date_order": "dmy"}).table
    load("junk,junk\na,day\n2,05/06/2024\n")
    assert [str(day) for _, day in rows(table)] == ["2024-04-03", "2024-06-05"]
    assert [recipe.read.given() for recipe in table.recipes] == [{"skip_rows": 1}] * 2


@pytest.mark.parametrize("read", [{"skip_rows": 1, "delimiter": ";", "encoding": "cp1252"}, {"header": False}])
def test_an_export_loads_whatever_layout_the_table_remembers(load, rows, read):
    table = load("x;y\nname;price\n=A1;é\n".encode("cp1252"), read=read).table
    before = rows(table)
    load(b"".join(TableView(reader=None, table=table).export("csv")), mode="replace")
    assert rows(table) == before


def test_bad_rows_can_be_mended_and_loaded_as_they_are(load, rows, refused):
    text = "skip;me\nid;qty;note\n1;2;fine\n2;many;=SUM(A1)\n3;4;a;b\n4;5;fine\n"
    change = load(text, bad_rows="skip", edits={"qty": Edit(type=INT)}, read={"skip_rows": 1, "delimiter": ";"})
    download = b"".join(ChangeView(reader=None, change=change).bad_rows()).decode()
    assert ",'=SUM(A1)" in download
    assert load(download, dry_run=True).plan.inserted == 0
    load(download.replace(",many,", ",7,").replace(',,,,"3;4;a;b"', ",3,4,a b"))
    assert rows(change.table) == [(1, 2, "fine"), (4, 5, "fine"), (2, 7, "=SUM(A1)"), (3, 4, "a b")]


def test_a_suggested_level_is_applied_also_to_a_column_added_later(load):
    load("id\n100\n")
    assert load(EMAILS).table.classified.columns["contact"].classification == "confidential"


def test_a_column_that_is_empty_in_the_sample_is_examined(load):
    table = load("id,contact\n" + "0,\n" * 30 + EMAILS.partition("\n")[2], read={"sample_rows": 10}).table
    assert table.classified.columns["contact"].classification == "confidential"


def test_a_dismissal_is_remembered(load, admin, analyst):
    table = load("id,email\n1,\n", admin, edits={"email": Edit(classification="internal")}).table
    load(EMAILS.replace("contact", "email"), admin)
    change = load(EMAILS.replace("contact", "email").replace("person", "other"), analyst)
    table.refresh_from_db()
    assert (change.status, table.dismissed["email"].by) == ("applied", "admin")
    assert table.classified.columns["email"].classification == "internal"


def test_a_declared_table_is_pending_and_enforces_its_types(load, refused, team):
    schema = documents.parse("columns: [{name: id, type: INT}, {name: contact, type: STRING}]").schema()
    table = declare_table(actor=None, team=team, name="people", schema=schema).table
    assert table.pending
    assert refused(load, "id,contact\n1.5,x\n") == ["bad-rows"]
    table = load(EMAILS).table
    assert not table.pending
    assert table.classified.columns["contact"].classification == "confidential"


def test_labels_need_no_new_check_but_other_edits_do(team, write_files, tmp_path, refused):
    load = Load(name="people", edits={"a": Edit(description="first")})
    checked = loading.check(
        actor=None, files=InputFiles(write_files("a\n1\n")), table=None, load=load, folder=tmp_path / "scan"
    )
    steps = {"actor": None, "team": team, "table": None, "checked": checked, "folder": tmp_path / "scan"}
    assert refused(loading.submit_load, load=load.edited({"a": Edit(name="b")}), **steps) == ["stale-check"]
    relabelled = Load(name="people", edits={"a": Edit(display_name="Amount")})
    (column,) = loading.submit_load(load=relabelled, **steps).table.schema.columns
    assert (column.display_name, column.description) == ("Amount", "")


def test_a_load_checked_before_another_landed_follows_it_or_is_told_to_plan_again(
    load, team, write_files, tmp_path, refused
):
    table = load("id,n\n1,1\n", by=["id"]).table

    def checked(text, name):
        steps = {"actor": None, "table": table, "load": Load(), "folder": tmp_path / name}
        return steps | {"team": team, "checked": loading.check(files=InputFiles(write_files(text)), **steps)}

    apart, clashing, late = checked("id,n\n2,1\n", "a"), checked("id,n\n3,1\n", "b"), checked("id,n\n4,1\n", "c")
    load("id,n\n3,9\n")
    assert loading.submit_load(**apart).version.rows == 3
    assert refused(loading.submit_load, **clashing) == ["key-taken"]
    load("id,n\n5,1.5\n")
    assert refused(loading.submit_load, **late) == ["stale-check"]


def test_a_file_is_offered_the_tables_that_it_fits(load, team, analyst):
    orders = load("Order ID,Total,Day\n1,2,x\n", name="orders").table
    load("Order ID,Street,Town,Zone\n1,2,x,y\n", name="places")
    assert matching_tables.by_columns(analyst, team, fields_for(["day", "order id", "Total", "New"])) == [orders]
    assert names.free_name(team, "Orders.csv.gz") == "orders_2"


def test_a_nul_in_a_header_or_a_cell_can_be_kept_in_the_catalog(load, rows):
    assert rows(load('[{"a\\u0000b": "c\\u0000d"}]', file="data.json").table) == [("c\0d",)]


def test_a_draft_can_download_its_bad_rows(write_files, tmp_path, db):
    load = Load(edits={"a": Edit(type=INT)})
    checked = loading.check(
        actor=None, files=InputFiles(write_files("a\n1\nx\n")), table=None, load=load, folder=tmp_path / "s"
    )
    header, row = b"".join(stream_bad_rows(tmp_path / "s", checked.findings)).decode("utf-8-sig").splitlines()
    assert (header, row[-2:], "row 3" in row) == ("Why it was set aside,a", ",x", True)


@pytest.mark.parametrize(
    ("first", "second", "file"),
    [
        ("item,kg\nA,1.5\n", "item;kg\nC;1,250\nD;2,375\n", "b.csv"),
        ("item,kg\nA,1.5\n", "item;kg\nC;1.250\nD;2.375\n", "b.csv"),
        ("item;kg\nA;1,5\n", 'item,kg\nC,"1,250"\nD,"2,375"\n', "b.csv"),
        ("item;kg\nA;1,5\n", '[{"item": "C", "kg": "1.250"}]', "b.json"),
    ],
)
def test_a_saved_decimal_mark_does_not_settle_a_file_of_another_kind(load, refused, first, second, file):
    load(first)
    assert refused(load, second, file=file) == ["open-question"]
    load(re.sub("[.,](?=[0-9]{3})", "", second), file=file)  # One of that kind which shows no mark settles nothing.
    assert refused(load, second, file=file) == ["open-question"]


def test_a_saved_decimal_mark_settles_a_file_like_the_last_delimited_one(load, rows):
    load("item;kg\nA;1,5\n")
    load('[{"item": "B", "kg": 2.5}]', file="b.json")
    assert rows(load("item;kg\nC;1.250\n").table) == [("A", 1.5), ("B", 2.5), ("C", 1250)]


def order(number, *lines):
    return f"<order><id>{number}</id><to>Oslo</to>{''.join(f'<line><id>{n}</id></line>' for n in lines)}</order>"


@pytest.mark.parametrize(
    ("first", "second", "answer"),
    [
        (f"<all>{order(1, 7, 8)}{order(2, 9)}</all>", f"<all>{order(3, 1, 2)}</all>", {"row_tag": "order"}),
        (
            "<r><c><id>1</id></c><c><id>2</id></c></r>",
            f"<r><c><id>3</id>{'<d><id>1</id></d>' * 2}</c></r>",
            {"row_tag": "c"},
        ),
        ("id,to\n1,Rome\n2,Bern\n", f"<all>{order(3, 1, 2)}</all>", {"row_tag": "order"}),
        ("id,to\n1,Rome\n2,Bern\n", '{"id": 3, "to": "Oslo", "lines": [{"id": 1}]}', {"records_path": "$"}),
        ('{"data": [{"id": 1}, {"id": 2}]}', '{"data": [{"id": 3}], "errors": [{"id": 7}]}', {"records_path": "data"}),
        ('{"data": [{"id": 1}, {"id": 2}]}', '{"data": [], "more": [{"id": 3}]}', {"records_path": "more"}),
    ],
)
def test_a_document_that_suggests_other_rows_than_its_table_is_a_question(load, refused, rows, first, second, answer):
    load(first, file="a", by=["id"])
    assert refused(load, second, file="a", mode="upsert") == ["which-rows"]
    assert [row[0] for row in rows(load(second, file="a", mode="upsert", read=answer).table)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"<all>{order(1)}{order(2)}</all>", f"<all>{order(3)}</all>"),
        (f"<all>{order(1)}{order(2)}</all>", f"<all>{order(3)}</all>".replace("order", "sale")),
        ('[{"id": 1, "a": 1}, {"id": 2, "a": 1}]', '{"page": 2, "data": [{"id": 3}]}'),
        ('[{"id": 1}, {"id": 2}]', '{"id": 900, "data": [{"id": 3}]}'),
    ],
)
def test_a_document_that_leaves_no_doubt_about_its_rows_loads(load, rows, first, second):
    load(first, file="a")
    assert [row[0] for row in rows(load(second, file="a").table)] == [1, 2, 3]


def workbook(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, (header, value) in sheets.items():
        sheet = book.create_sheet(name)
        for row in ([header], [value]):
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_sheet_that_has_moved_is_a_question_and_next_months_is_not(load, refused, rows):
    load(workbook(May=("sum", 1), Budget=("sum", 8)), file="a.xlsx")
    assert refused(load, workbook(Budget=("sum", 9), May=("sum", 2)), file="a.xlsx") == ["which-rows"]
    assert refused(load, workbook(People=("by", "Ann"), May=("sum", 2)), file="a.xlsx") == ["which-rows"]
    assert rows(load(workbook(June=("sum", 2), May=("sum", 1)), file="a.xlsx").table) == [(1,), (2,)]


def test_a_new_cover_sheet_before_the_usual_one_is_passed_over(load, rows):
    load(workbook(May=("sum", 1), Budget=("sum", 8)), file="a.xlsx")
    assert rows(load(workbook(Notes=("by", "Ann"), May=("sum", 2)), file="a.xlsx").table) == [(1,), (2,)]


def test_mended_bad_rows_neither_raise_nor_leave_a_question_about_the_decimal_mark(load, rows):
    load("id;kg;day\n1;2,5;2024-01-01\n")
    change = load("id;kg;day\n2;1,250;2024-13-01\n3;3,75;2024-01-02\n", bad_rows="skip")
    load(b"".join(ChangeView(reader=None, change=change).bad_rows()).replace(b"2024-13", b"2024-12"))
    table = load("id;kg;day\n4;1.250;2024-02-01\n").table
    assert [row[1] for row in rows(table)] == [2.5, 3.75, 1.25, 1250]


def test_an_empty_first_column_keeps_its_place_in_a_file_with_no_header(load, rows):
    load("1,10,20\n2,11,21\n")
    assert rows(load(",12,22\n,13,23\n").table)[2:] == [(None, 12, 22), (None, 13, 23)]


@pytest.mark.parametrize("later", ['[{"id": 2}]', '[{"id": 2, "at": null}]', "id,at.shelf\n2,\n"])
def test_a_column_that_the_table_expands_may_be_absent_or_empty(load, rows, later):
    load('[{"id": 1, "at": {"shelf": "A"}}]', file="a", read={"expand": ["at"]})
    assert rows(load(later, file="a").table) == [(1, "A"), (2, None)]


@pytest.mark.parametrize("other", ['"tags": ["x"]', '"tags": "x"', '"tags": ["x"], "tags.n": 1'])
def test_a_column_that_is_newly_named_to_expand_must_hold_objects(load, other):
    text = f'[{{"id": 1, "at": {{"shelf": "A"}}, {other}}}]'
    load(text, file="a.json", read={"expand": ["at"]})
    with pytest.raises(Refusal, match="'tags', which holds"):
        load(text.replace("A", "B"), file="a.json", read={"expand": ["at", "tags"]})


@pytest.mark.parametrize("at", ["null", "{}", '{"bin": null}'])
def test_an_upsert_of_an_empty_object_empties_its_expanded_columns(load, rows, at):
    first = '[{"id": 1, "at": {"shelf": "A", "bin": {"n": 2}}}]'
    load(first, file="a", by=["id"], read={"expand": ["at", "at.bin"]})
    assert rows(load(f'[{{"id": 1, "at": {at}}}]', file="a", mode="upsert").table) == [(1, None, None)]


def test_whole_floats_update_a_text_key_with_a_notice(load, rows):
    load("k,v\n1,a\nB2,b\n", by=["k"])
    pl.DataFrame({"k": [1.0], "v": ["c"]}).write_parquet(file := io.BytesIO())
    change = load(file.getvalue(), file="a.parquet", mode="upsert")
    assert rows(change.table) == [("1", "c"), ("B2", "b")]
    assert [each["problem"]["code"] for each in change.request["checked"]["findings"]["notices"]] == ["respelled"]
