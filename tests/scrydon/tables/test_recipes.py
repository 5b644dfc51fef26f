"""A table keeps a recipe for each kind of file that feeds it."""

import pytest

from ingest import documents
from ingest.options import Options
from ingest.problems import refuse
from ingest.recipe.resolve import NamedColumns
from ingest.schema import Edit
from ingest.types import BIGINT, DOUBLE, STRING
from scrydon.tables import deciding, lifecycle, undoing
from scrydon.tables.loading import Load, load_files
from scrydon.tables.reading import ChangeView, TableView

FILL = documents.parse("steps: [{step: fill_down, columns: [region]}]")


@pytest.fixture
def load_with(team, write_files):
    def run(text, document, **chosen):
        load = Load(name="people", **chosen)
        result = load_files(actor=None, team=team, files=write_files(text), load=load, document=document)
        refuse(result.problems)
        return result.change

    return run


def test_each_of_three_senders_keeps_its_mapping(load, rows):
    load("id,city\n1,Oslo\n")
    load("Nr,Ort\n2,Bonn\n", edits={"Nr": Edit(name="id"), "Ort": Edit(name="city")})
    load("no,ville\n3,Lyon\n", edits={"no": Edit(name="id"), "ville": Edit(name="city")})
    for text in ("id,city\n4,Moss\n", "Nr,Ort\n5,Ulm\n", "no,ville\n6,Metz\n"):
        table = load(text).table
    assert [city for _, city in rows(table)] == ["Oslo", "Bonn", "Lyon", "Moss", "Ulm", "Metz"]
    assert len(table.recipes) == 3


def test_a_column_that_was_left_out_stays_out_of_that_senders_files_only(load):
    load("id,city\n1,Oslo\n")
    load("Nr,city,memo\n2,Bonn,x\n", edits={"Nr": Edit(name="id"), "memo": Edit(include=False)})
    assert load("Nr,city,memo\n3,Ulm,y\n", dry_run=True).drift.ignored == ("memo",)
    assert load("id,city,memo\n3,Moss,y\n", dry_run=True).drift.ignored == ()
    taken_in = load("Nr,city,memo\n3,Ulm,y\n", edits={"memo": Edit(include=True)}).table
    assert [column.name for column in taken_in.schema.included] == ["id", "city", "memo"]


def test_each_sender_keeps_its_date_order_and_its_decimal_mark(load, rows):
    load("id,day,kg\n1,12/31/2024,1.5\n")
    answers = {"Tag": Edit(name="day", date_order="dmy"), "kg": Edit(decimal_mark=",")}
    load("id;Tag;kg\n2;31/12/2024;2,5\n", edits=answers)
    load('id,day,kg\n3,03/04/2024,"1,250"\n')
    table = load("id;Tag;kg\n4;03/04/2024;1,250\n").table
    assert [(str(day), kg) for _, day, kg in rows(table)[2:]] == [("2024-03-04", 1250), ("2024-04-03", 1.25)]


def test_each_sender_keeps_its_rows_to_skip(load, rows):
    load("x,y\nid,city\n1,Oslo\n", read={"skip_rows": 1})
    load("x,y\nz,w\nid,city\n2,Bonn\n", read={"skip_rows": 2})
    load("x,y\nid,city\n3,Moss\n")
    assert [row[0] for row in rows(load("x,y\nz,w\nid,city\n4,Ulm\n").table)] == [1, 2, 3, 4]


def test_a_restore_brings_back_the_recipes_of_its_version(load, rows):
    table = load("a;b\n1;2\n").table
    load("x;y\na;b\n3;4\n", read={"skip_rows": 1})
    undoing.restore(actor=None, table=table, version=1)
    assert table.remembered_settings == []
    assert rows(load("a;b\n7;8\n9;10\n").table) == [(1, 2), (7, 8), (9, 10)]


def test_versions_share_their_recipes_until_one_changes(load):
    for number in range(3):
        table = load(f"a,b\n{number},x\n").table
    assert table.recipe_versions.count() == 1


def test_steps_apply_to_next_months_file_and_outlast_forgotten_settings(load, load_with, rows):
    table = load_with("region,town\nNorth,Oslo\n,Moss\n", FILL).table
    load("region,town\nSouth,Rome\n,Bari\n", read={"null_words": ["?"]})
    lifecycle.forget_options(actor=None, table=table)
    load("region,town\nWest,Cork\n,Bray\n")
    assert [region for region, _ in rows(table)] == ["North", "North", "South", "South", "West", "West"]
    load_with("region,town\nEast,Riga\n,Oulu\n", documents.parse("steps: []"))
    assert rows(load("region,town\nMid,Graz\n,Linz\n").table)[-1] == (None, "Linz")


def test_steps_are_not_applied_again_to_bad_rows_or_to_an_export(load, load_with, rows):
    text, edits = "region,n\n,1\nNorth,x\n,2\n", {"n": Edit(type=BIGINT)}
    change = load_with(text, FILL, bad_rows="skip", edits=edits)
    mended = b"".join(ChangeView(reader=None, change=change).bad_rows()).replace(b",x", b",3") + b"new,,4\n"
    table = load(mended).table
    assert rows(table) == [(None, 1), ("North", 2), ("North", 3), (None, 4)]
    export = b"".join(TableView(reader=None, table=table).export("csv"))
    assert rows(load(export, mode="replace").table) == [(None, 1), ("North", 2), ("North", 3), (None, 4)]
    assert rows(load("region,n\nSouth,5\n,6\n").table)[-1] == ("South", 6)


def test_a_column_that_a_step_makes_is_as_protected_as_its_parent(load):
    load('[{"id": 1, "pay": {"net": 5}}]', file="a.json", edits={"pay": Edit(classification="restricted")})
    table = load('[{"id": 2, "pay": {"net": 6}}]', file="a.json", read={"expand": ["pay"]}).table
    assert table.classified.columns["pay_net"].classification == "restricted"


def test_a_load_that_retypes_a_column_reads_its_stored_text_by_its_own_spelling(load, rows):
    load("id;kg;other\n1;2.037;1,5\n", edits={"kg": Edit(type=STRING)})
    change = load("id,kg,other\n2,2.5,2\n", edits={"kg": Edit(type=DOUBLE)})
    assert [row[1] for row in rows(change.table)] == [2037, 2.5]


def test_a_waiting_review_outlasts_a_release_that_stores_or_words_it_otherwise(load, rows, analyst, admin):
    load("a\n1\n")
    change = load("a\n2\n", analyst, mode="replace")
    del change.request["load"]["steps"], change.request["checked"]["findings"]["added"]
    change.request["load"]["since_removed"] = True
    change.stored_risks = [risk | {"reason": "As an earlier release said it."} for risk in change.stored_risks]
    change.save()
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert rows(change.table) == [(2,)]


def test_a_sender_who_changes_the_delimiter_keeps_their_date_order(load, rows):
    load("No,Date\n1,04/15/2024\n")
    load("Id;Day\n2;13/04/2024\n", edits={"Id": Edit(name="No"), "Day": Edit(name="Date", date_order="dmy")})
    load("No,Date\n3,04/16/2024\n")
    assert str(rows(load("Id,Day\n4,05/06/2024\n").table)[-1][1]) == "2024-06-05"


def test_a_file_that_may_be_from_either_of_two_senders_is_a_question(load, rows, refused):
    first = load("Id;Day\n1;13/04/2024\n1;05/06/2024\n", by=["Id"], bad_rows="skip", read={"delimiter": ";"})
    load("Id,Day\n2,04/15/2024\n", read={"date_order": "mdy"})
    mended = b"".join(ChangeView(reader=None, change=first).bad_rows()).replace(b",1,", b",9,")
    assert b" [Read with: day first]" in mended
    without_note = mended.replace(b" [Read with: day first]", b"")
    assert refused(load, without_note) == refused(load, "Id\tDay\n3\t05/06/2024\n") == ["open-question"]
    load("Id;Day\n4;05/06/2024\n")
    assert [str(day) for _, day in rows(load("Id,Day\n5,05/06/2024\n").table)[2:]] == ["2024-06-05", "2024-05-06"]
    assert str(rows(load(mended).table)[-1][1]) == "2024-06-05"


def test_a_file_that_has_lost_its_title_keeps_its_steps(load, load_with, rows):
    load_with("Report,x\nregion,n\nNorth,1\n,2\n", FILL, options=Options(skip_rows=1))
    assert rows(load("region,n\nSouth,3\n,4\n").table)[-1] == ("South", 4)


def test_one_senders_steps_are_not_applied_to_another(load, load_with, rows):
    load_with("region,n\nNorth,1\n,2\n", FILL)
    load("Area;No\nSouth;3\n;4\n", edits={"Area": Edit(name="region"), "No": Edit(name="n")})
    assert [region for region, _ in rows(load("region,n\nWest,5\n,6\n").table)[2:]] == ["South", None, "West", "West"]


def test_steps_are_applied_to_what_may_be_an_edited_export_only_if_a_person_says(load, load_with, rows, refused):
    load_with("region,n\nNorth,1\n", FILL)
    table = load("region,n\n,2\nSouth,3\n").table
    edited = b"".join(TableView(reader=None, table=table).export("csv")).replace(b"South", b"West")
    assert refused(load, edited, mode="replace") == ["maybe-an-export"]
    assert rows(load(edited, mode="replace", read={"edited_export": True}).table) == [
        ("North", 1),
        (None, 2),
        ("West", 3),
    ]
    assert rows(load("region,n\nEast,4\n,5\n").table)[-1] == ("East", 5)


@pytest.mark.parametrize("read", [{"range": "A3:B"}, {"skip_rows": 2}])
def test_a_new_sender_whose_columns_are_all_mapped_keeps_its_own_layout(load, rows, team, write_files, read):
    table = load("Stock\n\nItem,Count\nPen,4\nInk,5\n", read=read).table
    files, named = write_files("Name,Number\nCup,3\nMug,7\n"), NamedColumns(mapping={"Name": "Item", "Number": "Count"})
    load_files(actor=None, team=team, files=files, load=Load(name=table.name), named=named).require_change()
    assert rows(table) == [("Pen", 4), ("Ink", 5), ("Cup", 3), ("Mug", 7)]
