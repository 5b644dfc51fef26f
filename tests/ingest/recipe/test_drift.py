"""Loading a file whose columns differ from its table's."""

from datetime import date

import pytest

from ingest.recipe.drift import ColumnDrift, ColumnPair
from ingest.schema import DriftPolicy, Edit
from ingest.types import BIGINT, DATE, DOUBLE, STRING, TIMESTAMP, decimal
from tests.ingest.store.loaded_table import LoadedTable, refused

REJECT, WIDEN = DriftPolicy(types="reject"), DriftPolicy(types="widen")


@pytest.fixture
def live(tmp_path):
    edits = {"Order no": Edit(primary_key=True), "Weight (kg)": Edit(display_name="Mass", classification="restricted")}
    return LoadedTable(tmp_path, "Order no,Weight (kg),City\n1,5,Oslo\n", **edits)


@pytest.mark.parametrize("header", ["CITY, weight (KG) ,order no", "City,Mass,Order no", "City,Weight_kg,Order_no"])
def test_headers_match_in_any_order_and_naming_and_the_schema_stays(live, header):
    before = live.schema
    differences = live.load(f"{header}\nRome,6,2\n")
    assert live.rows() == [(1, 5, "Oslo"), (2, 6, "Rome")]
    assert live.schema == before
    assert (differences.new, differences.missing, differences.drifting) == ((), (), ())


def test_headers_that_repeat_or_differ_only_in_case_stay_apart(tmp_path):
    live = LoadedTable(tmp_path, "id,ID,x,x\n1,2,3,4\n")
    live.load("x,ID,x,id\n7,6,8,5\n")
    assert live.rows() == [(1, 2, 3, 4), (5, 6, 7, 8)]


def test_a_display_name_that_is_another_columns_header(tmp_path):
    live = LoadedTable(tmp_path, "Price,Next\n1,2\n", Price=Edit(display_name="Old"), Next=Edit(display_name="Price"))
    live.load("Old,Price\n3,4\n")
    live.load("Price,Next\n5,6\n")
    with refused("ambiguous-header"):
        live.load("Price\n8\n")
    assert live.rows() == [(1, 2), (3, 4), (5, 6)]


def test_a_rename_is_never_assumed_and_is_remembered_once_chosen(live):
    text = "Order no,Weight (kg),Town\n2,6,Rome\n"
    differences, _ = live.check(text)
    assert differences.new == (ColumnPair("Town", "Town"),)
    assert differences.missing == ("City",)
    live.load(text, mapping={"Town": "City"})
    live.load("Order no,Town\n3,Bern\n")
    assert live.rows() == [(1, 5, "Oslo"), (2, 6, "Rome"), (3, None, "Bern")]


def test_a_new_column_is_nullable_and_takes_a_free_name(live):
    differences = live.load("Order no,Mass,weight-kg\n2,6,x\n")
    assert differences.new == (ColumnPair("weight-kg", "weight_kg_2"),)
    assert differences.drifting == (ColumnDrift("City", STRING, STRING, True, 0),)
    assert live.rows() == [(1, 5, "Oslo", None), (2, 6, None, "x")]
    assert live.column("weight_kg_2").declared == frozenset()


def test_new_columns_may_be_dropped_or_rejected(live):
    text = "Order no,Mass,City,Extra\n2,6,Rome,x\n"
    with refused("new-column-rejected"):
        live.load(text, team=DriftPolicy(new_columns="reject"))
    assert live.load(text, team=DriftPolicy(new_columns="reject"), table=DriftPolicy(new_columns="drop")).ignored == (
        "Extra",
    )
    assert live.rows() == [(1, 5, "Oslo"), (2, 6, "Rome")]


@pytest.mark.parametrize(
    ("text", "mapping", "code"),
    [
        ("a,b\n1,2\n", {}, "no-matching-column"),
        ("City,Mass\nRome,2\n", {}, "missing-column"),
        ("Order no,a\n2,x\n", {"a": "Nowhere"}, "unknown-column"),
        ("Order no,a,b\n2,x,y\n", {"a": "City", "b": "City"}, "wrong-mapping"),
    ],
)
def test_a_file_that_cannot_be_matched_is_refused(live, text, mapping, code):
    with refused(code):
        live.check(text, mapping=mapping)


@pytest.mark.parametrize(
    ("edit", "policies", "widens"),
    [
        (Edit(), {}, True),
        (Edit(), {"team": REJECT}, False),
        (Edit(), {"team": REJECT, "table": WIDEN}, True),
        (Edit(drift="widen"), {"table": REJECT}, True),
        (Edit(drift="reject"), {"table": WIDEN}, False),
        (Edit(type=BIGINT, nullable=False), {}, False),
    ],
)
def test_only_what_was_inferred_widens_and_the_most_specific_policy_wins(tmp_path, edit, policies, widens):
    live = LoadedTable(tmp_path, "id,v\n1,5\n", v=edit)
    declared = live.column("v").declared
    differences = live.load("id,v\n2,2.5\n3,\n", **policies)
    assert differences.drifting == (ColumnDrift("v", BIGINT, DOUBLE if widens else BIGINT, widens, 0 if widens else 2),)
    assert live.rows() == ([(1, 5), (2, 2.5), (3, None)] if widens else [(1, 5)])
    assert live.column("v").declared == declared


def test_a_key_that_widens_still_finds_its_rows(live):
    live.load(f"Order no,City\n1,Bonn\n{10**20},Rome\n")
    assert live.rows() == [(1, 5, "Oslo"), (10**20, None, "Rome")]


def test_only_a_person_widens_to_string(live):
    text = "Order no,Mass,City\n2,heavy,Rome\n"
    assert live.check(text)[1].findings.bad_rows == 1
    live.load(text, choices={"Mass": Edit(type=STRING)})
    assert live.rows() == [(1, "5", "Oslo"), (2, "heavy", "Rome")]
    assert live.column("Weight_kg").declared == {"type", "display_name", "classification"}


def test_a_column_that_never_held_a_value_takes_its_first_real_type(tmp_path):
    live = LoadedTable(tmp_path, "id,day,code\n1,,007\n")
    live.load("id,day,code\n2,,\n", "replace")
    live.load("id,day,code\n3,2024-01-31,12\n")
    assert (live.column("day").type, live.column("code").type) == (DATE, STRING)
    assert live.rows() == [(2, None, None), (3, date(2024, 1, 31), "12")]


def test_a_saved_date_order_applies_again_and_a_contradiction_is_a_question(tmp_path):
    live = LoadedTable(tmp_path, "id,day\n1,31/01/2024\n")
    live.load("id,day\n2,03/04/2024\n")
    assert live.rows()[1] == (2, date(2024, 4, 3))
    text = "id,day\n3,04/30/2024\n4,05/01/2024\n"
    with refused("open-question"):
        live.load(text)
    live.load(text, choices={"day": Edit(date_order="mdy")})
    assert live.rows()[3] == (4, date(2024, 5, 1))
    assert live.column("day").spelling.date_order == "mdy"


def test_a_file_that_shows_no_spelling_does_not_erase_the_saved_one(tmp_path):
    live = LoadedTable(tmp_path, "id;day;sum\n1;31/01/2024;1.200,50\n")
    live.load("id;day;sum\n2;;\n")
    live.load("id;day;sum\n3;2024-02-01;7\n")
    live.load("id;day;sum\n4;03/04/2024;1.234\n")
    assert live.rows()[2:] == [(3, date(2024, 2, 1), 7), (4, date(2024, 4, 3), 1234)]


@pytest.mark.parametrize(
    ("edit", "cell"),
    [
        (Edit(type=BIGINT, leading_zeros=True), "007"),
        (Edit(type=DOUBLE, percent=True), "12.5%"),
        (Edit(type=TIMESTAMP, zone="Europe/Oslo"), "2024-01-31 09:30"),
        (Edit(type=decimal(5, 1), rounding=True), "1.26"),
        (Edit(type=DATE, date_format="%Y%m%d"), "20240131"),
        (Edit(century="past"), "31/01/60"),
        (Edit(null_words=("?",)), "?"),
    ],
)
def test_a_persons_way_of_reading_applies_again(tmp_path, edit, cell):
    live = LoadedTable(tmp_path, f"id,v\n1,{cell}\n", v=edit)
    before = live.schema
    live.load(f"id,v\n1,{cell}\n")
    first, second = live.rows()
    assert (second, live.schema) == (first, before)


def test_columns_that_first_appear_after_the_sample_follow_the_table(tmp_path):
    live = LoadedTable(tmp_path, "id,code\n1,007\n")
    text = '{"id": 2}\n' * 5 + '{"id": 3, "CODE": "12", "late": 1}\n'
    live.load(text, suffix="jsonl", options={"sample_rows": 2}, table=DriftPolicy(new_columns="drop"))
    assert live.rows()[-2:] == [(2, None), (3, "12")]


def test_an_unknown_policy_is_refused():
    with refused("wrong-policy"):
        DriftPolicy(types="sometimes")


def test_dates_that_mean_the_same_either_way_settle_nothing_for_later_loads(tmp_path):
    live = LoadedTable(tmp_path, "id,day\n1,01/01/2024\n")
    with refused("open-question"):
        live.load("id,day\n2,02/01/2024\n")


@pytest.mark.parametrize(("first", "later"), [("03/25/2024", "03.04.2024"), ("05.06.2024", "03/04/2024")])
def test_the_order_of_dotted_dates_and_of_others_do_not_settle_each_other(tmp_path, first, later):
    live = LoadedTable(tmp_path, f"id,day\n1,{first}\n")
    with refused("open-question"):
        live.load(f"id,day\n2,{later}\n")


@pytest.mark.parametrize(("text", "suffix"), [('{"id": 2, "sum": 1.5}\n', "jsonl"), ("id;sum\n2;1 500\n", "csv")])
def test_true_numbers_and_spaced_thousands_leave_the_saved_decimal_comma(tmp_path, text, suffix):
    live = LoadedTable(tmp_path, "id;sum\n1;1.200,50\n")
    live.load(text, suffix=suffix)
    live.load("id;sum\n3;1.234\n")
    assert live.rows()[-1] == (3, 1234)


def test_a_column_that_began_empty_has_no_decimal_mark_to_go_by(tmp_path):
    live = LoadedTable(tmp_path, "id;sum\n1;\n")
    live.load("id;sum\n2;7\n")
    with refused("open-question"):
        live.load("id;sum\n3;1.234\n")


def test_a_date_format_given_now_beats_the_saved_one(tmp_path):
    live = LoadedTable(tmp_path, "id,day\n1,31_01_2024\n", day=Edit(date_format="%d_%m_%Y"))
    live.load("id,day\n2,03_04_2024\n", options={"date_formats": ["%m_%d_%Y"]})
    assert live.rows()[-1] == (2, date(2024, 3, 4))
