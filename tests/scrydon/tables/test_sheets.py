"""Several sheets of one structure as one table, through every interface."""

import io
import json

import msgspec
import pytest
from click.testing import CliRunner

from ingest import documents, exports
from ingest.options import Options
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.types import INT
from scrydon.cli import main
from scrydon.tables.reading import ChangeView
from tests.workbooks import budget

HEADER = ("Account", "Amount")
NORTH, SOUTH = [HEADER, ("Rent", 1), ("Fuel", 2)], [("South",), (), HEADER, ("Rent", 4)]
NOTES = [("Who", "Says"), ("Ann", "Draft")]
BOOK = exports.workbook({"North": NORTH, "Notes": NOTES, "South": SOUTH})
ALL = {"all_sheets": True, "sheet_name_column": "Region"}


def test_next_months_workbook_follows_with_its_new_sheet(load, rows):
    table = load(BOOK, file="a.xlsx", read=ALL).table
    assert rows(table) == [("Rent", 1, "North"), ("Fuel", 2, "North"), ("Rent", 4, "South")]
    load(exports.workbook({"East": [HEADER, ("Tax", 8)], "South": SOUTH, "North": NORTH}), file="a.xlsx", again=True)
    assert [row[2] for row in rows(table)[3:]] == ["East", "South", "North", "North"]


def test_named_sheets_are_read_once_each_in_the_order_given(load, rows):
    table = load(BOOK, file="a.xlsx", read={"sheet": ["south", "North", "South"]}).table
    assert [row[1] for row in rows(table)] == [4, 1, 2]


def test_all_sheets_outranks_the_sheet_that_the_table_remembers(load, rows):
    load(BOOK, file="a.xlsx", read={"sheet": "North"})
    assert len(rows(load(BOOK, file="a.xlsx", mode="replace", read={"all_sheets": True}).table)) == 3


def test_a_sheet_that_differs_a_little_is_refused_and_not_passed_over(load):
    book = exports.workbook({"North": NORTH, "South": [(*HEADER, "Tax"), ("Rent", 4, 1)]})
    with pytest.raises(Refusal, match=r"sheet (South|North) does not have the columns of sheet .*'Tax'"):
        load(book, file="a.xlsx", read=ALL)


def test_a_sheet_that_is_loaded_already_is_not_loaded_again_among_others(load, refused):
    load(BOOK, file="a.xlsx", read={"sheet": "North"})
    assert refused(load, BOOK, file="a.xlsx", read={"sheet": ["South", "North"]}) == ["already-loaded"]


def test_a_bad_row_names_its_sheet_and_keeps_it_when_mended(load, rows):
    book = exports.workbook({"North": NORTH, "South": [*SOUTH, ("Fuel", "tbc"), ("Tax", 5)]})
    change = load(book, file="a.xlsx", read=ALL, edits={"Amount": Edit(type=INT)}, bad_rows="skip")
    bad_rows = b"".join(ChangeView(reader=None, change=change).bad_rows())
    assert b"sheet South, row 5" in bad_rows
    assert rows(load(bad_rows.replace(b"tbc", b"6")).table)[-1] == ("Fuel", 6, "South")


def test_the_command_line_repeats_the_flag_and_names_the_sheets_it_leaves(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes(BOOK)
    flags = ["--sheet", "North", "--sheet", "South", "--sheet-name-column", "Region"]
    read = CliRunner().invoke(main, ["read", str(path), *flags])
    assert [json.loads(line)["Region"] for line in io.StringIO(read.stdout)] == ["North", "North", "South"]
    inferred = CliRunner().invoke(main, ["infer", str(path), "--all-sheets", "--json"]).stdout
    assert json.loads(inferred)["options"]["sheet"] == ["North", "South"]
    assert "There is also data in 'Notes', which is not read." in inferred
    assert documents.parse(inferred).options == Options(all_sheets=True)


@pytest.mark.parametrize(("written", "sheet"), [("A", "A"), (["A"], "A"), (["A", "B"], ("A", "B")), ([], None)])
def test_sheet_may_be_one_text_or_a_list_wherever_it_is_written(written, sheet):
    assert Options(sheet=written).sheet == sheet
    assert msgspec.json.decode(json.dumps({"sheet": written}), type=Options).sheet == sheet
    document = {"options": {"sheet": written}, "columns": [{"name": "a", "type": "INT"}]}
    assert documents.parse(json.dumps(document)).options.sheet == sheet


def test_a_row_may_be_left_out_of_one_sheet_alone(load, rows, refused):
    book = exports.workbook({"North": NORTH, "South": NORTH})
    table = load(book, file="a.xlsx", read=ALL | {"leave_out_rows": ["south!2"]}).table
    assert rows(table) == [("Rent", 1, "North"), ("Fuel", 2, "North"), ("Fuel", 2, "South")]
    assert refused(load, book, file="a.xlsx", read=ALL | {"leave_out_rows": ["West!2"]}) == ["wrong-setting"]


def test_a_range_that_leaves_nothing_of_the_cover_does_not_refuse_all_sheets(load, rows):
    table = load(budget(), file="a.xlsx", read={"all_sheets": True, "range": "A7:C8", "header": False}).table
    assert [row[2] for row in rows(table)] == [300, 400, 51, 68]
