"""What counts as the person, and the guards against values that are not one person's."""

import gzip
import io
from unittest import mock

import polars as pl
import pytest

from ingest.schema import Edit
from ingest.types import ColumnType
from scrydon.erasure import cells, erasing, sealing
from scrydon.erasure.places import Kind
from scrydon.erasure.search import Search
from scrydon.tables import undoing
from scrydon.uploads.models import Draft
from tests.scrydon.erasure.conftest import ANN, traces


@pytest.mark.parametrize(
    ("value", "same", "mentioning", "other"),
    [
        ("a@b.no", [" A@B.NO\xa0"], ["Ann <a@b.no>.", "a@b.no.csv"], ["ja@b.no", "m.a@b.no", "a@b.no.uk", "a@bxno"]),
        ("Ann Lee", ["ann lee"], ["Ann  Lee's dog"], ["Ann Lee-Smith", "Joann Lee"]),
        ("İpek Özé", ["İPEK ÖZÉ", "İpek O\u0308ze\u0301"], ["For İpek Özé"], ["Apek Özé"]),
        ("01042", ["1042", " 001042", "1042.00"], [], ["10420", "1042.5", "1042 High Street", "-1042"]),
        ("47123456", ["+47123456"], ["Ring 47123456."], ["147123456", "0.47123456"]),
    ],
)
def test_a_cell_is_the_value_or_mentions_it_or_neither(value, same, mentioning, other):
    found = Search.of([value]).in_column(pl.Series([*same, *mentioning, *other, None]))
    assert list(map(sorted, found)) == [sorted(same), sorted(mentioning)]


@pytest.mark.parametrize("dtype", [pl.Int32, pl.Int64, pl.Float64, pl.Decimal(9, 2)])
def test_a_value_is_found_where_it_is_stored_as_a_number(dtype):
    assert len(Search.of(["048213"]).in_column(pl.Series([48213, 48214, None]).cast(dtype))[0]) == 1


def test_a_value_that_would_take_too_much_is_refused_until_it_is_narrowed(load, erase, refused, rows):
    staff = "id,email,region,boss\n1042,a@b.no,Upper Vale,\n7,c@b.no,Upper Vale,a@b.no\n8,d@b.no,South,a@b.no\n"
    people = load(staff, edits={"boss": Edit(type=ColumnType("VARCHAR", length=6))}).table
    orders = load("no,customer\n1042,7\n1043,1042\n", name="orders").table
    load("n,size\n" + "1,Large\n2,Small\n3,Large\n", name="stock")
    for value in ("Upper Vale", "1042", "large"):
        assert refused(erase, value) == ["too-many-rows"]
    assert [refused(erase, each) for each in ("1", " ", "nobody")] == [
        ["value-too-short"],
        ["wrong-value"],
        ["nothing-found"],
    ]
    assert refused(erase, "1042", columns=["custmer"]) == ["unknown-column"]

    erasure = erase("1042", "a@b.no", columns=["people.id", "customer"])

    assert (rows(orders), rows(people)) == (
        [(1042, 7)],
        [(7, "c@b.no", "Upper Vale", "***"), (8, "d@b.no", "South", "***")],
    )
    assert "In orders, rows that have a value in no stay, as was chosen." in erasure.not_reached
    assert erase("large", many=True).places[0].count == 2


def test_the_row_of_somebody_whom_they_manage_does_not_go_unasked(load, erase, find, refused):
    load(f"id,email,boss\n1,{ANN},cy@example.com\n2,bo@example.com,{ANN}\n")
    assert refused(erase, ANN) == ["too-many-rows"]
    assert "(email in 1 row, boss in 1 row)" in find(ANN).doubts[0].message
    narrowed = find(ANN, columns=["email"])
    assert (narrowed.doubts, narrowed.not_reached) == ([], [])


def test_nor_do_those_rows_if_the_manager_has_none(load, erase, refused):
    load(f"id,email,boss\n1,bo@example.com,{ANN}\n2,cy@example.com,{ANN}\n")
    assert refused(erase, ANN) == ["too-many-rows"]


def test_nor_does_a_single_row_that_only_refers_to_the_person(load, erase, find, refused):
    load(f"id,email,second,manager\n1,bo@example.com,{ANN},Cy Example\n2,di@example.com,,\n")
    assert refused(erase, ANN) == ["too-many-rows"]
    assert "only in manager, so the 1 row" in find("Cy Example").doubts[0].message
    assert find("bo@example.com").doubts == find(ANN, columns=["second"]).doubts == []


def test_a_deleted_draft_tells_only_its_uploader_why(upload, erase, owner, analyst, client_of):
    address = upload(f"id,who\n1,{ANN}\n", actor=analyst).draft.get_absolute_url()
    erase(ANN)
    own, other = client_of(analyst).get(address), client_of(owner).get(address)
    assert own.status_code == other.status_code == 404
    assert "had to be erased" in own.text
    assert "erased" not in other.text


def test_an_address_and_a_customer_number_raise_no_doubt(load, find):
    load(f"customer,email\n48213,{ANN}\n48214,bo@example.com\n")
    load("customer,total\n48213,5\n48214,6\n", name="orders")
    assert find(ANN, "48213").doubts == []


def test_mentions_can_be_kept(load, erase, rows):
    table = load("id,name\n1,Ann Lee\n2,Mary Ann Lee\n").table
    erase("Ann Lee", keeps_mentions=True)
    assert rows(table) == [(2, "Mary Ann Lee")]


def test_a_key_that_was_another_person_s_before_is_not_followed(load, erase, rows):
    table = load("id,email\n1,bo@example.com\n", by=["id"]).table
    load(f"id,email\n1,{ANN}\n2,cy@example.com\n", mode="replace")
    erase(ANN)
    undoing.restore(actor=None, table=table, version=1)
    assert rows(table) == [(1, "bo@example.com")]


def test_the_certificate_names_what_could_not_be_erased(load, erase, upload, owner, other_team, settings):
    load(f"id,email\n1,{ANN}\n", by=["id"], file=f"{ANN}.csv")
    load("id,email\n1,new@example.com\n", mode="upsert")
    load(f"day,{ANN}\nMonday,8\nTuesday,7\n", name="hours")
    upload(b"PK\x03\x04 cut off", "broken.zip")
    owner.email = ANN
    owner.save()

    erasure = erase(ANN)

    said = " ".join(erasure.not_reached)
    for words in ("1 row had a value", "name of a column", "cannot be read", "audit log", "member of the team"):
        assert words in said
    assert "Erasure" not in traces(settings, ANN)


def test_a_draft_is_searched_in_any_format(upload, find, erase):
    pl.DataFrame({"who": [ANN]}).write_parquet(parquet := io.BytesIO())
    text = f"id,who\n1,{ANN}\n"
    upload(parquet.getvalue(), "a.parquet")
    upload(gzip.compress(text.encode()), "a.csv.gz")
    upload(text.encode("utf-16"), "a.txt")
    upload('[{"who": {"mail": "' + ANN.replace("@", "\\u0040") + '"}}]', "a.json")
    upload(f'<rows><row who="{ANN}"/><row who="bo"/></rows>', "a.xml")
    innocent = upload(f"id,who\n1,jo{ANN}\n")
    assert [place.kind for place in find(ANN).places] == [Kind.DRAFT] * 5
    erase(ANN)
    assert list(Draft.objects.all()) == [innocent.draft]


def test_an_erasure_whose_pad_is_lost_with_a_restore_certifies_nothing(load, team, run_jobs):
    load(f"id,email\n1,{ANN}\n")
    erasure = erasing.erase(actor=None, team=team, search=Search.of([ANN]))
    sealing.destroy(erasure.pk)
    run_jobs()
    erasure.refresh_from_db()
    assert (erasure.state, erasure.places) == ("cut short", [])


def test_small_parts_are_searched_together_and_each_loses_only_its_own_rows(load, find, erase, rows):
    load(f"id,email,note\n1,bo@example.com,first\n2,{ANN},own\n")
    load("id,email,note\n3,cy@example.com,none\n")
    load(f"id,email,note\n4,di@example.com,ask {ANN}\n5,{ANN},ask {ANN}\n")
    table = load(f"id,email,note\n6,{ANN},own\n7,ed@example.com,tell {ANN}\n").table

    with mock.patch.object(cells, "matches", side_effect=cells.matches) as searches:
        found = find(ANN)
    assert searches.call_count == 1
    assert {place.kind: place.count for place in found.rows} == {Kind.ROWS: 3, Kind.MENTIONS: 2}
    assert next(each for place, each in found.rows.items() if place.kind == Kind.ROWS)["id"].to_list() == list("256")

    erase(ANN, many=True)
    assert [row[::2] for row in rows(table)] == [(1, "first"), (3, "none"), (4, "ask [erased]"), (7, "tell [erased]")]
    assert [row[0] for row in rows(table, version=3)] == [1, 3, 4]
