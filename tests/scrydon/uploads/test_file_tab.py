"""The File tab, and the settings that pointing at the file gives."""

import pytest

from ingest import exports
from ingest.options import Options
from scrydon.uploads import placing
from scrydon.uploads.models import Draft, drafts_folder
from tests.workbooks import budget, region

STACKED = "item,count\nBolt,4\nNut,5\nWasher,6\n\n\ncity,zip,staff\nOslo,150,7\nBonn,531,9\n"


def test_joined_sheets_are_remembered_for_next_months_workbook(upload):
    page = upload(budget(), name="budget.xlsx")
    assert "The sheets North and South have the same columns." in page.look()
    page.post("place", join_sheets="true")
    table = page.confirm().table
    next_month = upload(budget(East=region("East", 1)), name="budget.xlsx", table=table)
    assert "12 rows will load" in next_month.look()


def test_sheets_are_ticked_one_by_one_before_the_worker_has_caught_up(upload):
    page = upload(budget(East=region("East", 1)), name="budget.xlsx")
    page.look()
    page.post("place", join_sheets="true")
    page.post("place", sheet="South", is_read="false")
    assert page.draft.load.options == Options(sheet=("North", "East"), sheet_name_column="Sheet")
    page.post("place", sheet="North", is_read="false")
    assert page.draft.load.options == Options(sheet="East")
    assert "At least one sheet" in page.post("place", sheet="East", is_read="false")


def test_a_request_never_opens_a_workbook_and_looking_changes_nothing(upload, monkeypatch):
    page = upload(budget(), name="budget.xlsx")
    page.look()
    before = Draft.objects.values().get(), sorted(drafts_folder().rglob("*"))
    monkeypatch.delattr("ingest.formats.excel.reader.open_workbook")
    assert "Budget South" in page.look(tab="file", sheet="South")
    assert "Prepared by the finance team" in page.look(tab="file", sheet="Cover")
    assert "Salaries" in page.first_rows()
    assert (Draft.objects.values().get(), sorted(drafts_folder().rglob("*"))) == before
    assert "Opening the file" in page.post("place", "?tab=file", sheet="South")


def test_a_chosen_table_may_be_longer_next_month(upload):
    page = upload(STACKED)
    page.post("place", table=1)
    table = page.confirm().table
    assert "3 rows will load" in upload(STACKED + "Rome,100,2\n", table=table).look()


def test_a_row_is_made_the_header_and_a_total_is_kept(upload):
    page = upload("a,b\nitem,count\nBolt,4\nNut,5\nTotal,9\n")
    page.post("place", header_row=2)
    assert "count adds up to the file’s total" in page.look()
    page.post("place", keep_row=5)
    assert "3 rows will load" in page.look()
    assert "adds up" not in page.look()


def test_a_total_that_does_not_add_up_needs_attention(upload):
    page = upload("item,count\nBolt,4\nNut,5\nWasher,6\nTotal,19\n")
    assert "The total in row 5 is not the sum of its rows, so it is read as data." in page.look()
    assert page.look().count("not the sum") == 1
    assert "Needs attention." in page.look(tab="file")
    page.post("place", leave_out_row=5)
    assert "3 rows will load, 0 set aside, 1 left out" in page.look()
    assert "not the sum" not in page.look()


def test_a_total_that_is_asked_about_is_told_of_only_in_its_question(upload):
    page = upload("item,count\nA,4\nB,5\nTotal,9\nC,6\nD,2\nTotal,8\nE,6\nF,7\nTotal,19\n")
    assert "Row 10 may be a total or data." in page.look()
    assert page.look().count("not the sum") == 1


def test_one_sheet_that_does_not_add_up_spoils_the_proof(upload):
    wrong = [*region("East", 1)[:-1], ("Grand total", None, 99)]
    page = upload(budget(East=wrong), name="budget.xlsx")
    page.look()
    page.post("place", join_sheets="true")
    shown = page.look()
    assert "adds up" not in shown
    assert "Row 10 of sheet East may be a total or data. It is not the sum" in shown
    page.post("place", sheet="East", leave_out_row=10)
    assert page.draft.load.options.leave_out_rows == ("East!10",)
    shown = page.look()
    assert "12 rows will load" in shown


def test_the_end_of_a_long_file_is_shown_once_a_worker_has_read_it(upload):
    page = upload("item,count\n" + "".join(f"part {n},1\n" for n in range(400)) + "Total,400\n")
    page.post("settings", sample_rows=50)
    assert "Total 400" in page.look(tab="file").replace("Total400", "Total 400")
    assert "rows not shown" in page.look(tab="file")


@pytest.mark.parametrize("entries", [{"table": 9}, {"header_row": 0}, {"keep_row": "x"}, {"range": "nonsense"}, {}])
def test_a_wrong_choice_is_refused_and_changes_nothing(upload, entries):
    page = upload(STACKED)
    page.post("place", **entries)
    assert 'class="callout danger' in page.html
    assert page.draft.load.options == Options()


def test_cells_and_sheet_names_stay_text(upload):
    name = "<i>'\"&"
    page = upload(exports.workbook({name: [("a", "b"), ("<b>x</b>", 1)]}), name="a.xlsx")
    assert "<b>x</b>" in page.look(tab="file")
    assert "<b>x" not in page.html
    assert name not in page.html


def test_keeping_a_row_takes_it_out_of_a_span_that_was_left_out():
    assert placing.keep_row(Options(leave_out_rows=("5-9",)), "", 6) == {"leave_out_rows": ("5", "7-9")}


def test_the_first_rows_are_those_of_the_columns_that_the_search_finds(upload):
    page = upload('{"id": 1, "city": "Oslo"}\n' * 30 + '{"id": 2, "late": "x"}\n', name="a.jsonl")
    page.post("settings", sample_rows=5)
    assert page.first_rows(q="city").startswith("RowcitySTRING 1Oslo")
    assert "first appear further down" in page.first_rows(q="late")


NORTH = [("Item", "Qty"), ("Nuts", 31), ("Pins", 907), ("Bolts", 55), ("Total", 993)]
SOUTH = [("Item", "Qty"), ("Nuts", 4), ("Pins", 15), ("Bolts", 190), ("Caps", 2), ("Total", 211)]


def test_a_kept_row_stays_kept_when_sheets_are_joined_and_parted(upload):
    page = upload(exports.workbook({"North": NORTH, "South": SOUTH}), name="a.xlsx")
    page.look()
    page.post("place", keep_row=5)
    page.look()
    page.post("place", join_sheets="true")
    assert "8 rows will load" in page.look()
    page.post("place", sheet="South", is_read="false")
    assert page.draft.load.options == Options(sheet="North", keep_rows=("5",))


def test_a_typed_range_stays_when_a_sheet_is_ticked_unless_it_would_cut_that_short(upload):
    page = upload(exports.workbook({"North": NORTH, "South": SOUTH}), name="a.xlsx")
    page.look()
    page.post("place", sheet="North", range="A1:B3")
    page.look()
    assert "would cut every other sheet short" in page.post("place", sheet="South", is_read="true")
    page.post("place", sheet="North", range="A1:B4")
    page.look()
    page.post("place", sheet="South", is_read="true")
    assert page.draft.load.options.range == "A1:B"
    assert "7 rows will load" in page.look()


def test_a_summary_sheet_is_left_out_until_it_is_ticked(upload):
    sheets = {"North": NORTH, "South": SOUTH, "Total": [NORTH[0], ("Small", 37), ("Large", 1167)]}
    page = upload(exports.workbook(sheets), name="a.xlsx")
    page.look()
    page.post("place", join_sheets="true")
    assert "7 rows will load" in page.look()
    page.post("place", sheet="Total", is_read="true")
    assert "9 rows will load" in page.look()
