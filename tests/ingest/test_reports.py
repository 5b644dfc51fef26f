"""Reports: several tables in a file, totals as proof, ranges and single rows."""

import openpyxl
import pytest

from ingest import blocks
from ingest.formats import open_files
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.pipeline import run_without_table
from ingest.problems import Refusal
from ingest.recipe import Choices
from tests.ingest.formats.text_tables import read, saved

BUDGET = """Budget 2026
Department,Account,Jan,Feb
Sales,Salaries,100,110
Sales,Travel,20,25
Total Sales,,120,135
Office,Rent,300,300
Office,Power,41,47
Total Office,,341,347
Grand total,,461,482
Source: the ledger
"""
STACKED = "Item,Count\nPen,4\nInk,5\nPad,6\n\nBy day\nDay,Sold\n2024-03-04,5\n2024-03-05,7\n"


def findings_of(source, **options):
    with run_without_table([source], Choices(options=Options(**options)), keep_rows=False) as (result, _):
        return result.findings


def listed(findings):
    return [(table.sheet, table.range, table.rows) for table in findings.outline.tables]


def test_subtotals_are_left_out_and_prove_the_rows(tmp_path):
    findings = findings_of(saved(tmp_path, BUDGET))
    assert (findings.rows, listed(findings)) == (4, [(None, "A2:D9", 4)])
    assert [(each.row, each.first_row, each.last_row) for each in findings.outline.totals] == [
        (5, 3, 4),
        (8, 6, 7),
        (9, 3, 8),
    ]
    assert (findings.proven_total.row, findings.proven_total.adds_up) == (9, ("Jan", "Feb"))


@pytest.mark.parametrize(
    ("wrong", "rows", "warned", "asked"),
    [("Total Office,,341,390", 4, [("total-mismatch", 8)], []), ("Total Office,,900,901", 5, [], [8])],
)
def test_a_total_that_does_not_add_up_needs_attention_or_an_answer(tmp_path, wrong, rows, warned, asked):
    findings = findings_of(saved(tmp_path, BUDGET.replace("Total Office,,341,347", wrong)))
    attention = [(each.problem.code, each.problem.row) for each in findings.notices if each.needs_attention]
    assert (findings.rows, attention, [question.row for question in findings.questions]) == (rows, warned, asked)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Shop,Sales\nMill,120\nQuay,45\n,165\n", ["Mill", "Quay"]),
        ("Shop,In,Out\nMill,1200.5,310\nQuay,450.25,1270\nAll shops,1650.75,1580\n", ["Mill", "Quay"]),
        ("Shop;Betrag\nMill;1.200,50\nQuay;45,00-\nSumme;1.155,50 €\n", ["Mill", "Quay"]),
        (
            "Shop,Sales\nTotal north,30\nMill,10\nQuay,20\nTotal south,9\nDock,4\nYard,5\nTotal,39\n",
            ["Mill", "Quay", "Dock", "Yard"],
        ),
        ("Firm,Sales\nShell,10\nTotal Energies,7\nEni,20\nTotal,37\n", ["Shell", "Total Energies", "Eni"]),
        ("Step,Size\na,1\nb,1\nc,2\nd,4\ne,8\n", ["a", "b", "c", "d", "e"]),
        ("Shop,Sales\nNo data found\n", []),
    ],
)
def test_the_sums_decide_what_is_a_total(tmp_path, text, labels):
    assert [row[0] for row in read(tmp_path, text).rows] == labels


def test_single_rows_can_be_kept_or_left_out(tmp_path):
    assert read(tmp_path, BUDGET, keep_rows=("5",), leave_out_rows=("6-7",)).numbers == [3, 4, 5]
    assert findings_of(saved(tmp_path, BUDGET), leave_out_rows=("6",)).proven_total is None


def test_each_table_is_listed_and_can_be_read_by_its_range(tmp_path):
    assert listed(findings_of(saved(tmp_path, STACKED))) == [(None, "A1:B4", 3), (None, "A7:B9", 2)]
    assert read(tmp_path, STACKED, range="A7:B").numbers == [8, 9]
    assert read(tmp_path, STACKED, range="A1:B").numbers == [2, 3, 4]
    table = read(tmp_path, STACKED, range="B1:B3")
    assert (table.headers, table.rows) == (["Count"], [["4"], ["5"]])


@pytest.mark.parametrize("cells", ["A", "B3:A1", "A0:B2", "A50:B60"])
def test_a_wrong_range_is_refused(tmp_path, cells):
    with pytest.raises(Refusal, match="Range"):
        read(tmp_path, STACKED, range=cells)


def test_tables_side_by_side_are_told_apart(tmp_path):
    text = "Item,Count,,Band,Rate\nPen,4,,Low,0.05\nInk,5,,High,0.2\nPad,6,,,\nCup,7,,,\n"
    assert listed(findings_of(saved(tmp_path, text))) == [(None, "A1:B5", 4), (None, "D1:E3", 2)]


@pytest.mark.parametrize("size", [700, 1500, 10**6])
def test_a_long_report_is_read_alike_wherever_blocks_are_cut(tmp_path, monkeypatch, size):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
    monkeypatch.setattr(blocks, "SAMPLE_BYTES", 600)
    group = "North,Mill,3\n" * 150 + "North total,,450\n"
    text = "Region,Shop,Units\n" + group * 3 + "Total,,1350\n\nDay,Sold,Kept,Lost\n" + "2024-03-04,5,1,2\n" * 200
    findings = findings_of(saved(tmp_path, text))
    assert (findings.rows, findings.bad_rows, findings.proven_total.row) == (450, 0, 455)
    assert listed(findings) == [(None, "A1:C455", 450), (None, "A457:D657", 200)]
    assert read(tmp_path, text, range="A457:D").numbers == list(range(458, 658))


def test_the_view_gives_each_row_its_role_and_reason(tmp_path):
    rows = open_files([saved(tmp_path, BUDGET)], Options()).view(False).rows
    roles = ["title", "header", "data", "data", "total", "data", "data", "total", "total", "note"]
    assert [row.role for row in rows] == roles
    assert (rows[4].cells, rows[4].reason) == (("Total Sales", "", "120", "135"), "It sums rows 3–4.")


def test_a_workbook_opens_past_its_cover_and_repeats_labels_but_not_amounts(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Budget of the year"], [], ["Prepared by", "Finance"], ["Status", "Draft"]):
        book.active.append(row)
    sheet = book.create_sheet("North")
    for row in (["Region", "Shop", "Rent"], ["North", "Mill", 10], [None, "Quay", None], ["East", "Dock", 5]):
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    sheet.merge_cells("C2:C3")
    book.save(tmp_path / "a.xlsx")
    reader = open_files([InputFile.at(tmp_path / "a.xlsx")], Options())
    assert (reader.options.sheet, reader.outline.tables[0].range) == ("North", "A1:C4")
    region, _, rent = (cells.to_list() for cells in reader.sample.columns.values())
    assert (region, rent) == (["North", "North", "East"], ["10", None, "5"])
