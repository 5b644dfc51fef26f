"""Steps on a table: next month's file, the review of a change, protection, receipts and purges."""

from contextlib import nullcontext

import pytest
from django.db import connection
from django.template.loader import render_to_string

from ingest import documents
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.steps import (
    CleanText,
    ColumnsIntoRows,
    DropRows,
    FillDown,
    JoinColumns,
    MergeSpellings,
    RowsIntoColumns,
    SpellingGroup,
    SplitColumn,
    SwapRowsAndColumns,
)
from scrydon.tables import deciding, purging, schemas
from scrydon.tables.models import Receipt, Status
from scrydon.tables.reading import ChangeView, TableView

MONTHS = (ColumnsIntoRows(("team",), "month", "amount"),)
RESTRICTED = Edit(classification="restricted")


def levels(table):
    table.refresh_from_db()
    return {column.name: column.classification for column in table.schema.included}


def test_next_months_column_follows_by_itself_and_the_receipt_adds_up(load, rows):
    load("team,Jan,Feb\na,5,6\n", steps=MONTHS)
    change = load("team,Jan,Feb,Mar\na,5,6,7\nb,,,\n", mode="replace")
    assert rows(change.table) == [("a", "Jan", 5), ("a", "Feb", 6), ("a", "Mar", 7)]
    assert render_to_string("tables/counts.html", {"receipt": change.receipt}).strip() == (
        "The file had 2 rows. The steps turned them into 3 rows. All 3 were loaded."
    )


@pytest.mark.parametrize("by", [[], ["team", "month"]])
def test_a_later_file_without_a_steps_column_is_stopped_with_both_named(load, by):
    load("team,Jan,Feb\na,5,6\n", steps=MONTHS, by=by)
    with pytest.raises(Refusal) as refusal:
        load("unit,Jan,Feb\na,5,6\n")
    first = refusal.value.problems[0]
    assert (first.code, first.column) == ("step-column-missing", "team")
    assert MONTHS[0].describe() in first.message


def test_a_change_of_steps_waits_for_a_review_that_shows_it(load, analyst, admin):
    load("a,n\nx,2\n,3\n", steps=(FillDown(("a",)),))
    assert load("a,n\nw,4\n", analyst).status == Status.APPLIED
    assert load("a,n\nw,5\n", analyst, steps=(FillDown(("a",)),)).status == Status.APPLIED
    change = load("a,n\nw,6\n", analyst, steps=(DropRows("a", values=("z",)),))
    view = ChangeView(reader=admin, change=change)
    assert (change.status, view.reasons) == (Status.WAITING, ("The steps that the file goes through are changed.",))
    assert [(state, str(shown)) for state, shown in view.steps] == [
        ("New", 'Drop the rows where a equals a given value. Values: "z".'),
        ("Removed", "Fill a down."),
    ]
    assert load("a,n\nw,7\n", analyst, steps=()).status == Status.WAITING


def test_a_column_keeps_the_protection_of_one_that_a_step_has_used_up(load):
    load("id,pay,note\n1,a/b,c\n", edits={"pay": RESTRICTED, "note": Edit(masks={"viewer": "null"})})
    steps = (SplitColumn("pay", "/", ("x", "w")), JoinColumns(("id", "note"), "both", keep_originals=True))
    table = load("id,pay,note\n2,c/d,e\n", steps=steps, edits={"x": Edit(classification="public")}).table
    assert (levels(table)["x"], levels(table)["w"]) == ("restricted", "restricted")
    assert table.classified.columns["both"].masks == {"viewer": "null"}


@pytest.mark.parametrize(
    ("edit", "step", "header", "is_shown"),
    [
        (RESTRICTED, ColumnsIntoRows(("id",)), "Name", False),
        (Edit(masks={"analyst": "deny"}), ColumnsIntoRows(("id",)), "Name", False),
        (Edit(classification="confidential"), ColumnsIntoRows(("id",)), "Name", True),
        (RESTRICTED, SwapRowsAndColumns(), "id", False),
    ],
)
def test_a_header_that_becomes_a_value_is_withheld_if_its_column_is(load, analyst, edit, step, header, is_shown):
    text = "id,secret,x\na,5,6\nb,7,8\n"
    load(text, edits={"secret": edit})
    table = load(text, mode="replace", steps=(step,), again=True).table
    assert "secret" in TableView(reader=None, table=table).page().rows[header]
    assert any("secret" in row for row in TableView(reader=analyst, table=table).page().rows.rows()) == is_shown


def test_a_later_load_raises_a_column_whose_parent_has_been_raised(load):
    table = load("id,pay\n1,a/b\n", steps=(SplitColumn("pay", "/", ("x", "w"), keep_original=True),)).table
    schemas.edit_schema(actor=None, table=table, edits={"pay": RESTRICTED})
    assert levels(load("id,pay\n2,c/d\n").table)["x"] == "restricted"


def test_values_that_other_steps_send_to_a_new_column_keep_their_level(load):
    load("team,Jan,Feb\na,5,6\n", steps=MONTHS, edits={"amount": RESTRICTED})
    table = load("team,Jan,Feb\nb,7,8\n", steps=(ColumnsIntoRows(("team", "Jan"), "month", "sum"),)).table
    assert [name for name, level in levels(table).items() if level == "restricted"] == ["amount", "Jan", "sum"]


def test_the_pieces_of_one_column_keep_their_different_levels(load):
    load("id,who\n1,a/b\n", steps=(SplitColumn("who", "/", ("x", "w")),), edits={"x": RESTRICTED})
    assert levels(load("id,who\n2,c/d\n").table) == {"id": "internal", "x": "restricted", "w": "internal"}


@pytest.mark.parametrize("step", [SwapRowsAndColumns(), RowsIntoColumns("who", "n")])
def test_a_protected_columns_values_do_not_become_headers(load, refused, step):
    load("who,id,n\nada,1,2\n", edits={"who": RESTRICTED})
    assert "protected-values-as-headers" in refused(load, "who,id,n\nbo,3,4\n", steps=(step,))


def test_a_schema_gives_its_steps_only_to_a_reader_who_may_see_their_values(load, analyst):
    steps = (DropRows("who", values=("ada",)),)
    table = load("who,n\nbo,2\n", steps=steps, edits={"who": Edit(classification="confidential")}).table
    assert documents.parse(TableView(reader=None, table=table).contract("yaml")).steps == steps
    assert documents.parse(TableView(reader=analyst, table=table).contract("yaml")).steps is None


def test_a_declared_table_applies_its_steps_to_its_first_file(team, load, rows):
    columns = "{name: team, type: STRING}, {name: month, type: STRING}, {name: amount, type: BIGINT}"
    schema = documents.parse(f"columns: [{columns}]").schema()
    schemas.declare_table(actor=None, team=team, name="people", schema=schema, steps=MONTHS)
    assert rows(load("team,Jan\na,5\n").table) == [("a", "Jan", 5)]


def is_in_catalog(text):
    with connection.cursor() as cursor:
        for name in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{name}"')
            if text in str(cursor.fetchall()).lower():
                return True
    return False


def test_a_purge_erases_the_values_of_steps_that_the_table_no_longer_has(load):
    load("who,n\nbo,2\n", steps=(DropRows("who", values=("zq_held",)),))
    table = load("who,n\ncy,3\n", steps=()).table
    assert is_in_catalog("zq_held")
    purging.purge_history(actor=None, table=table)
    assert not is_in_catalog("zq_held")


def test_a_purge_takes_a_removed_persons_spellings_out_of_the_present_steps(load, rows):
    groups = (SpellingGroup("Zq Smith", ("Zq Smyth",)), SpellingGroup("Bo", ("Beau",)), SpellingGroup("Al", ("Hal",)))
    steps = (MergeSpellings("who", groups), CleanText(("who",), letter_case="upper"))
    load("who,n\nZq Smyth,1\nBeau,2\n", steps=steps)
    purging.purge_history(actor=None, table=load("who,n\nBeau,2\n", mode="replace").table)

    assert not is_in_catalog("zq sm")
    assert rows(load("who,n\nBeau,3\nHal,4\n").table) == [("BO", 2), ("BO", 3), ("AL", 4)]


def test_a_step_that_has_lost_its_value_to_a_purge_stops_the_next_load(load):
    load("who,n\nzq_gone,1\nbo,2\n")
    table = load("who,n\nzq_gone,1\nbo,2\n", mode="replace", steps=(DropRows("who", values=("zq_gone",)),)).table
    purging.purge_history(actor=None, table=table)

    assert not is_in_catalog("zq_gone")
    with pytest.raises(Refusal, match="A purge has erased a value"):
        load("who,n\nzq_gone,3\n")


@pytest.mark.parametrize(
    ("step", "may_load"),
    [
        (MergeSpellings("who", (SpellingGroup("Ann Lee", ("P17",)),)), False),
        (CleanText(("who",), find="P17", replace_with="Ann Lee"), False),
        (MergeSpellings("who", (SpellingGroup("P17", ("p17 ",)),)), True),
        (CleanText(("who",), find=",", replace_with="."), True),
    ],
)
def test_a_step_does_not_write_a_masked_value_into_somebody_elses_file(load, analyst, admin, step, may_load):
    load("who,n\nP17,1\n", steps=(step,), edits={"who": Edit(classification="confidential")})
    assert load("who,n\nP17,2\n", admin).status == Status.APPLIED
    with nullcontext() if may_load else pytest.raises(Refusal, match="masked for you"):
        load("who,n\nP17,3\n", analyst)


def test_the_person_who_added_such_a_step_goes_on_using_it(load, analyst, admin):
    step = CleanText(("who",), find="P17", replace_with="Ann Lee")
    change = load("who,n\nP17,1\n", analyst, steps=(step,), edits={"who": Edit(classification="confidential")})
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert load("who,n\nP17,2\n", analyst).status == Status.APPLIED


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        (
            {"skipped": 4},
            "The file had 10 rows. 4 were left out (titles, totals and the like). The other 6 were loaded.",
        ),
        (
            {"skipped": 1, "added": 5, "filtered": 1, "bad_rows": 1},
            "The file had 4 rows. 1 was left out (titles, totals and the like). "
            "The steps turned the other 3 into 7 rows. 6 were loaded and 1 was set aside as bad.",
        ),
    ],
)
def test_a_receipt_tells_what_happened_in_its_order(counts, words):
    assert Receipt(**{"rows_loaded": 6, "bad_rows": 0} | counts).in_words == words
