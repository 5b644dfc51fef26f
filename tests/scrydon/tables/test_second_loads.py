"""Loads into a table that has rows: overlaps, damaged keys, shifted columns, and replacing some of the rows."""

import io
import random
from importlib import import_module

import openpyxl
import pytest

from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.store import equal_rows
from scrydon.tables import purging, reading, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.loading import Load, load_files


def days(first, last, month=3):
    return "day,shop,takings\n" + "".join(f"2024-{month:02}-{n:02},Quay,{37 * n}\n" for n in range(first, last + 1))


def workbook(values, number_format):
    content = io.BytesIO()
    book = openpyxl.Workbook()
    book.active.append(["shop", "margin"])
    for row, value in enumerate(values, 2):
        book.active.append([f"Shop {value}", value])
        book.active.cell(row, 2).number_format = number_format
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (days(1, 20), days(20, 30)),
        (days(1, 20), days(3, 5)),
        ("id,total\nA1,5\nA2,6\nA3,7\n", "id,total\nA3,7\nA2,6\nA4,7\nA5,1\nA6,2\n"),
        ("answer\n" + "Yes\nNo\nNo\nMaybe\n" * 3, "answer\r\n" + "Yes\r\nNo\r\nNo\r\nMaybe\r\n" * 3),
    ],
)
def test_an_overlap_stops_the_load_unless_the_rows_are_wanted_twice(load, refused, first, second):
    load(first)
    assert refused(load, second) == ["rows-exist"]
    assert load(second, again=True).receipt.rows_loaded == second.count("\n") - 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("answer,size\nYes,S\nNo,S\nYes,S\nNo,M\n", "answer,size\nNo,M\nNo,S\n"),
        ("branch,units\nMill,1\nQuay,2\nDock,3\nPark,4\n", "branch,units\nMill,1\nQuay,2\nDock,7\nPark,9\n"),
        ("day,item\n2024-03-01,Tea\n2024-03-01,Tea\n2024-03-01,Bun\n", "day,item\n2024-03-01,Bun\n2024-03-02,Tea\n"),
    ],
)
def test_rows_that_repeat_by_nature_are_no_overlap(load, first, second):
    load(first)
    assert load(second).receipt.rows_loaded == second.count("\n") - 1


@pytest.fixture
def as_if_large(monkeypatch):
    """A thousand rows are then treated as millions are."""
    monkeypatch.setattr("ingest.doubts.comparison.SAMPLE_CELLS", 1)
    monkeypatch.setattr("ingest.doubts.copies.BATCH_ROWS", 300)
    monkeypatch.setattr(import_module("ingest.doubts.overlap"), "_MOST_LISTED", 0)


def with_in_the_middle(row, odd):
    """Return a thousand rows that follow the table's, with the odd ones where no sample looks."""
    return "".join([*map(row, range(1000, 1500)), *odd, *map(row, range(1500, 2000))])


@pytest.mark.parametrize("prefix", ["", "INV-"])
def test_an_overlap_anywhere_in_a_large_file_is_found(load, as_if_large, prefix):
    def invoice(n):
        return f"{prefix}{n},{n * 7 % 100},Quay,open\n"

    header = "id,total,shop,state\n"
    load(header + "".join(map(invoice, range(1000))))
    with pytest.raises(Refusal, match="already has 3 of this file's 1,003 rows"):
        load(header + with_in_the_middle(invoice, map(invoice, (5, 400, 999))))
    assert load(header + with_in_the_middle(invoice, ())).version.rows == 2000


def test_answers_that_repeat_in_a_large_file_are_no_overlap(load, refused, as_if_large):
    def answers(seed):
        chance = random.Random(seed)
        return "answer,size\n" + "".join(
            f"{chance.choice(['Yes', 'Maybe'])},{chance.choice('SML')}\n" for _ in range(999)
        )

    load(answers(1))
    assert load(answers(2)).version.rows == 1998
    assert refused(load, answers(2).replace("\n", "\r\n")) == ["rows-exist"]


@pytest.mark.parametrize(("prefix", "damaged"), [("AB", "ab700"), ("0401234567", "4.01235E+11")])
def test_one_damaged_key_anywhere_in_a_large_file_is_found(load, as_if_large, prefix, damaged):
    def row(n):
        return f"{prefix}{n:03},1\n"

    load("code,n\n" + "".join(map(row, range(1000))), by=["code"])
    problems = load(
        "code,n\n" + with_in_the_middle(row, [row(3), f"{damaged},2\n"]), mode="upsert", dry_run=True
    ).problems
    assert [(each.code, each.message[:6], each.value) for each in problems] == [("similar-keys", "1 key ", damaged)]


def test_one_list_anywhere_in_a_large_file_is_found(load, refused, as_if_large):
    def row(n):
        return f'{{"id": {n}, "tag": "a"}}\n'

    load(row(1), file="a.jsonl")
    later = with_in_the_middle(row, ['{"id": 2, "tag": ["a", "b"]}\n'])
    assert refused(load, later, file="b.jsonl") == ["lists-as-text"]


def test_skipping_leaves_out_a_row_only_as_often_as_the_table_has_it(load, rows, monkeypatch):
    monkeypatch.setattr(equal_rows, "BUCKET_ROWS", 2)
    load("item,price\nTea,2\nBun,\n")
    change = load("item,price\nTea,2\nBun,\nTea,2\nPie,4\n", skip_existing=True)
    assert rows(change.table) == [("Tea", 2), ("Bun", None), ("Tea", 2), ("Pie", 4)]
    assert (change.receipt.existing, change.receipt.rows_loaded, change.receipt.rows_in_file) == (2, 2, 4)
    assert load("item,price\nPie,4\n", skip_existing=True).version.rows == 4


def test_skipping_does_not_hide_a_changed_row_with_a_stored_key(load, refused):
    load("id,total\n1,5\n2,6\n", by=["id"])
    assert refused(load, "id,total\n1,5\n2,7\n", skip_existing=True) == ["key-taken"]
    assert load("id,total\n2,6\n3,7\n", skip_existing=True).version.rows == 3


def test_no_comparison_tells_whether_a_guess_at_a_masked_value_is_right(load, refused, analyst):
    load("day,pay\n2024-03-01,500\n2024-03-02,600\n", edits={"pay": Edit(classification="confidential")})
    right, wrong = (load(f"day,pay\n2024-03-01,{pay}\n", analyst, dry_run=True).problems for pay in (500, 501))
    assert right == wrong
    assert refused(load, "day,pay\n2024-03-01,500\n", analyst, skip_existing=True) == ["masked-comparison"]
    assert refused(load, "day,pay\n2024-03-01,500\n", analyst, mode="replace", where=("pay=500",)) == ["masked-filter"]


def test_a_masked_key_is_not_compared_with_similar_ones(load, analyst):
    load("code,n\nAB1,1\nCD2,2\n", by=["code"], edits={"code": Edit(classification="confidential")})
    assert not load("code,n\nab1,1\n", analyst, mode="upsert", dry_run=True).problems


@pytest.mark.parametrize(
    ("stored", "damaged"),
    [
        (("00417", "00502"), "417"),
        (("AB1", "CD2"), "ab1"),
        (("AB1", "CD2"), "AB1  "),
        (("4012345678901", "5098765432109"), "4012350000000"),
        (("04012345678901", "05098765432109"), "4.01235E+12"),
        (("4000123456789017", "4000123456789025"), "4000123456789010"),
    ],
)
def test_a_damaged_key_stops_the_load_until_it_is_accepted(load, refused, stored, damaged):
    load("code,n\n" + "".join(f"{key},1\n" for key in stored), by=["code"])
    assert refused(load, f"code,n\n{damaged},2\n", mode="upsert") == ["similar-keys"]
    assert load(f"code,n\n{damaged},2\n", mode="upsert", accept=("similar-keys",)).version.rows == 3


def test_a_table_that_tells_keys_apart_by_case_takes_more_of_them(load):
    load("code,n\nab,1\nAb,2\n", by=["code"])
    assert load("code,n\nAB,3\n").version.rows == 3


def test_a_key_does_not_widen_to_double(load, refused):
    load("number,n\n1,1\n2,1\n", by=["number"])
    assert refused(load, "number,n\n3.5,1\n") == ["bad-rows"]


def test_shifted_columns_are_mapped_once(load, refused, rows):
    header = "Kind,Bought,Unit,Sold,Unit,Fee,Unit\n"
    load("Kind,Bought,Unit,Fee,Unit\nBuy,1,BTC,2,EUR\n")
    assert refused(load, header + "Swap,1,BTC,500,USD,4,EUR\n") == ["shifted-columns"]
    load(header + "Swap,1,BTC,500,USD,4,EUR\n", edits={"Unit (3)": Edit(name="Unit_2")})
    assert rows(load(header + "Swap,2,ETH,9,GBP,5,CHF\n").table)[-1] == ("Swap", 2, "ETH", 5, "CHF", 9, "GBP")


def test_a_new_last_column_shifts_nothing(load):
    load("Bought,Unit,Fee,Unit\n1,BTC,2,EUR\n")
    assert load("Bought,Unit,Fee,Unit,Note\n3,ETH,2,EUR,late\n").version.rows == 2


def test_per_cent_that_comes_or_goes_as_a_cell_format_stops_the_load(load, refused):
    load(workbook([0.125, 0.2], "0.0%"), file="a.xlsx")
    assert refused(load, workbook([12.5, 30], "0.0"), file="b.xlsx") == ["changed-scale"]
    assert load("shop,margin\nQuay,0.31\n").version.rows == 3
    load(workbook([12.5, 30], "0.0"), name="plain", file="a.xlsx")
    assert refused(load, workbook([0.125, 0.2], "0.0%"), name="plain", file="b.xlsx") == ["changed-scale"]


def test_codes_go_into_a_column_of_numbers_only_on_somebodys_word(load, refused):
    load("title,n\nA,1.25\nB,2.75\n")
    assert refused(load, "title,n\nC,1.9\nD,1.10\nE,1.1\n") == ["codes-as-numbers"]
    load("title,n\nC,1.9\nD,1.10\nE,1.1\n", read={"convert_codes": True})
    assert load("title,n\nF,2.9\nG,2.10\nH,2.1\n").version.rows == 8


def test_a_filter_replaces_its_rows_and_makes_the_files_others_bad(load, refused, rows):
    load(days(1, 4))
    chosen = {"mode": "replace", "where": ("day>=2024-03-02", "day<2024-03-04")}
    corrected = "day,shop,takings\n2024-03-02,Quay,1.5\n2024-03-09,Quay,2\n"
    assert refused(load, corrected, **chosen) == ["bad-rows"]
    change = load(corrected, bad_rows="skip", **chosen)
    assert [row[2] for row in rows(change.table)] == [37, 148, 1.5]
    assert (change.receipt.removed, change.receipt.bad_rows) == (2, 1)


def test_a_filter_without_replace_is_refused(load, refused):
    assert refused(load, days(1, 2), where=("shop=Quay",)) == ["wrong-setting"]


def test_a_partial_replace_keeps_the_key_unique(load, refused):
    load("id,shop\n1,Quay\n2,Mill\n", by=["id"])
    assert refused(load, "id,shop\n2,Quay\n", mode="replace", where=("shop=Quay",)) == ["key-taken"]
    assert load("id,shop\n1,Quay\n3,Quay\n", mode="replace", where=("shop=Quay",)).version.rows == 3


@pytest.mark.parametrize("later", ["3", "3.5"])
def test_one_load_is_replaced_even_after_its_rows_were_converted(load, refused, rows, later):
    for text in ("a,1", "b,2\nc,2", f"d,{later}"):
        load(f"item,n\n{text}\n")
    change = load("item,n\nb,9\n", mode="replace", replaces=2)
    assert rows(change.table) == [("a", 1), ("d", float(later)), ("b", 9)]
    assert refused(load, "item,n\nb,8\n", mode="replace", replaces=2) == ["not-replaceable"]
    assert load("item,n\nb,2\nc,2\n").version.rows == 5


def test_a_load_whose_rows_have_changed_is_not_half_replaced(load, refused):
    load("id,n\n1,1\n2,2\n", by=["id"])
    load("id,n\n2,5\n", mode="upsert")
    assert refused(load, "id,n\n7,7\n", mode="replace", replaces=1) == ["load-changed"]


def test_an_upserts_changed_count_is_kept_for_those_who_see_every_column(load, people, owner, analyst):
    load("id,city,code,pay\n1,Oslo,first-code-1111,51000\n2,Bergen,second-code-2222,1\n4,Rome,x,2\n", mode="upsert")
    people.refresh_from_db()
    receipts = (reading.history(reader=reader, table=people)[0].document()["receipt"] for reader in (owner, analyst))
    assert [(each["inserted"], each["changed"]) for each in receipts] == [(1, 1), (1, None)]


def test_a_deletions_filter_is_in_the_history_under_the_masks_until_a_purge(people, owner, analyst):
    def shown(reader):
        people.refresh_from_db()
        return " ".join(reading.history(reader=reader, table=people)[0].document()["where"])

    undoing.delete_rows(actor=None, table=people, filters=[Filter.parse("code=second-code-2222")], count=1)
    assert shown(owner) == "code is second-code-2222"
    assert "code is" in shown(analyst)
    assert "2222" not in shown(analyst)
    purging.purge_history(actor=owner, table=people)
    assert shown(owner) == ""


def test_a_doubt_names_its_evidence(load):
    load(days(1, 20))
    with pytest.raises(Refusal, match="already has 6 of this file's 11 rows"):
        load(days(15, 25))


@pytest.mark.parametrize(
    ("stored", "damaged"),
    [
        ("C-007,1\nC-008,1", "C-7,1"),
        ("X,001\nY,002", "x,1"),
        ("X,1.2345\nY,2.3456", "X,1.23"),
        ("X,2024-03-01 10:15:42\nY,2024-03-01 10:16:07", "X,2024-03-01 10:15:00"),
    ],
)
def test_damage_is_found_in_every_column_of_a_key(load, refused, stored, damaged):
    load(f"a,b\n{stored}\n", by=["a", "b"], read={"header": True})
    assert refused(load, f"a,b\n{damaged}\n") == ["similar-keys"]


def test_replacing_the_wrong_load_does_not_double_the_right_one(load, refused):
    load(days(1, 9))
    load(days(1, 5, month=4))
    assert refused(load, days(1, 6, month=4), mode="replace", replaces=1) == ["rows-remain"]
    assert load(days(1, 6, month=4), mode="replace", replaces=2).version.rows == 15


def test_a_partial_replace_is_stopped_by_keys_like_those_that_remain(load, refused):
    load("id,shop\n001,Quay\n002,Mill\n", by=["id"])
    assert refused(load, "id,shop\n1,Mill\n", mode="replace", where=("shop=Mill",)) == ["similar-keys"]


def test_a_new_name_does_not_hide_a_file_that_was_saved_again(load, refused):
    load(days(1, 9), file="march.csv", read={"file_name_column": "file"})
    assert refused(load, days(1, 10), file="march (1).csv") == ["rows-exist"]
    assert load(days(1, 10), file="march (1).csv", skip_existing=True).version.rows == 10


def test_columns_without_a_header_that_have_changed_places_stop_the_load(load, refused):
    load("1,Oslo,SO-11\n2,Moss,SO-12\n")
    assert refused(load, "3,SO-13,Ulm\n4,SO-14,Kiel\n") == ["shifted-columns"]
    assert load("3,Ulm,SO-13\n").version.rows == 3  # Its one line is no header.


def test_per_cent_that_is_kept_as_text_does_not_lose_its_sign(load, refused):
    load("shop,margin\nQuay,12%\nMill,15%\n")
    assert refused(load, "shop,margin\nDock,0.12\n") == ["changed-scale"]


def test_each_of_several_files_is_judged_by_itself(load, team, write_files):
    def problems(name, *contents):
        files = [file for content in contents for file in write_files(content)]
        return [each.code for each in load_files(actor=None, team=team, files=files, load=Load(name=name)).problems]

    load(workbook([0.125, 0.2], "0.0%"), name="margins")
    assert problems("margins", workbook([0.1, 0.3, 0.4], "0.0%"), workbook([12], "0")) == ["changed-scale"]
    load(days(1, 3))
    assert problems("people", days(4, 9), days(4, 9).replace("\n", "\r\n")) == ["repeated-file"]
    load("name,town\nAnn,Oslo\n", name="members", read={"header": True})
    assert problems("members", "Members,April\nname,town\nBo,Ulm\n", "Members,May\nname,town\nCy,Bonn\n") == []
