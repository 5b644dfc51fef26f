"""Subtotals that no word marks, told by the groups that a table falls into or by a workbook's formulas."""

import random
import re
import zipfile

import pytest

import ingest
from ingest import blocks
from tests.ingest.formats import test_excel
from tests.ingest.formats.text_tables import saved
from tests.ingest.test_totals import outcome

ABOVE = (
    "Team,Item,Budget\nSales,,4350\n,Travel,1200\n,Tools,3150\nIT,,900\n,Desks,900\nHR,,1520\n,Ads,1100\n,Events,420\n"
)
TOWNS = (
    "Region,Town,Sales\nNorth,Oslo,1210\nNorth,Alta,845\nNorth,{},2055\nSouth,Rome,990\nSouth,Bari,415\nSouth,{},1405\n"
)
PIVOT = "Row Labels,Sales\nEast,2055\nApples,1210\nPears,845\nWest,2138\nApples,990\nPlums,1148\n"


def first_column(path, **settings):
    return ingest.read(path, **settings).iloc[:, 0].fillna("").to_list()


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (ABOVE, [2, 5, 7]),
        (TOWNS.format("North", "South"), [4, 7]),
        (TOWNS.format("All", "All"), [4, 7]),
        (PIVOT + "Grand Total,4193\n", [2, 5, 8]),
        (PIVOT.replace("Sales\n", "Sales\nCompany,4193\n"), [2, 3, 6]),
        (
            "Month,Sales\nJan,1440\nFeb,1140\nMar,1716\nQ1,4296\nApr,1212\nMay,-56\nJun,2912\nQ2,4068\nH1,8364\n",
            [5, 9, 10],
        ),
        ("Item,Value\nAssets,150\n  Cash,40\n  Stock,110\nDebts,88\n  Loans,60\n  Bills,28\n", [2, 5]),
        ("Code,Name,Plan\n1,Income,54\n1.1,Fees,30\n1.2,Grants,24\n2,Costs,41\n2.1,Staff,32\n2.2,Rent,9\n", [2, 5]),
    ],
)
def test_rows_that_sum_the_groups_of_a_table_are_left_out(tmp_path, text, left_out):
    assert outcome(tmp_path, text) == (left_out, [])


def test_rows_keep_the_label_that_only_their_subtotal_had(tmp_path):
    path = saved(tmp_path, ABOVE).path
    assert first_column(path) == ["Sales", "Sales", "IT", "HR", "HR"]
    assert first_column(path, keep=("total",)) == ["Sales", "", "", "IT", "", "HR", "", ""]


def test_a_row_that_is_labelled_like_its_parts_is_asked_about(tmp_path):
    assert outcome(tmp_path, TOWNS.format("Norway", "Italy")) == ([], [4, 7])


def test_a_subtotal_that_does_not_add_up_is_asked_about_unless_it_is_a_cent_off(tmp_path):
    assert outcome(tmp_path, ABOVE + "Legal,,800\n,Advice,410\n,Fees,290\n") == ([2, 5, 7], [10])
    cents = "Team,Item,Cost\nA,,30.55\n,Ink,10.21\n,Pens,20.34\nB,,7.01\n,Ink,3.33\n,Pads,3.67\n"
    assert outcome(tmp_path, cents + "C,,9.75\n,Ink,9.5\n,Pins,0.25\n") == ([2, 5, 8], [])


def test_sums_that_neither_labels_nor_the_other_rows_bear_out_are_a_question(tmp_path):
    assert outcome(tmp_path, PIVOT + "Online,77\nExport,310\n") == ([], [2, 5])


def test_a_long_report_is_searched_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "SAMPLE_BYTES", 2_000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 20_000)
    chance, lines, teams = random.Random(1), ["Team,Item,Budget"], []
    for number in range(120):
        amounts = [chance.randrange(100, 9000) for _ in range(chance.randrange(1, 40))]
        lines += [f"Team {number},,{sum(amounts)}", *(f",Item,{amount}" for amount in amounts)]
        teams += [f"Team {number}"] * len(amounts)
    assert first_column(saved(tmp_path, "\n".join(lines) + "\n").path) == teams


@pytest.mark.parametrize(
    "amounts",
    [
        [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610, 987, 1597, 2584],
        [250, 250, 500, 250, 250, 500, 250],
        [19.99, 19.99, 39.98, 5, 19.99, 19.99, 39.98, 7.5, 12, 3, 8],
        [-125, -250, 125, -125, -125, -250, -250, -125, -250, -250, -375, 250, 250, 125],
        [37.47, 12.49, 49.96, 24.98, 12.49, 37.47, 12.49, 12.49, 24.98],
        [3.08e-05, 1.49e-07, 4.77e-07, 3.2e-05, 8.87e-06, 2.88e-05, 5.27e-06, 4.82e-08, 2.24e-05],
        [12333123361233712340, 826, 12333123361233712340, 11044611046015108192, 5160, 11044611046015108192] * 2,
        [3, 1, 2, 5, 1, 4, 6, 2, 4, 9, 4, 5],
    ],
)
def test_numbers_that_add_up_by_chance_are_data(tmp_path, amounts):
    text = "Item,Amount\n" + "".join(f"Item {number},{amount}\n" for number, amount in enumerate(amounts))
    assert outcome(tmp_path, text) == ([], [])


def test_dated_payments_that_add_up_are_data(tmp_path):
    month = "2024-0{0}-01,Salary,25{0}4.50\n2024-0{0}-02,Rent,1200.00\n2024-0{0}-13,Savings,13{0}4.50\n"
    assert outcome(tmp_path, "Date,Memo,Amount\n" + "".join(map(month.format, "123"))) == ([], [])


def test_a_statement_whose_header_names_only_the_amounts_has_a_header(tmp_path):
    text = "Profit and loss\n\n,Total\nIncome,\nSales,1240\nFees,315\nTotal Income,1555\nCosts,\nRent,200\nPay,73\n"
    rows = ingest.read(saved(tmp_path, text).path)
    assert rows["Total"].dropna().to_list() == [1240, 315, 200, 73]


def workbook(folder, rows, results):
    """Save these rows with the `results` of their formulas, in order, as a spreadsheet would."""

    def calculated(sheet):
        values = iter(results)
        return re.sub(r"<v ?/>|<v></v>", lambda _: f"<v>{next(values, '')}</v>", sheet)

    return test_excel.saved(folder, test_excel.book_of(rows), calculated)


TEAMS = [["Team", "Heads"], ["Red", 2], ["Blue", 3]]


@pytest.mark.parametrize(
    ("rows", "results", "read"),
    [
        ([*TEAMS, ["Both", "=SUM(B2:B3)"], ["Gold", 4]], [5], ["Red", "Blue", "Gold"]),
        ([*TEAMS, ["Both", "=$B$2+B3"], ["Gold", 4]], [5], ["Red", "Blue", "Gold"]),
        ([*TEAMS, ["Both", "=SUM(B2:B3)"]], [], ["Red", "Blue"]),
        ([TEAMS[0], ["Both", "=SUBTOTAL(9,B3:B4)"], *TEAMS[1:], ["Gold", 4]], [5], ["Red", "Blue", "Gold"]),
        ([*TEAMS, ["Next", "=SUM(B2:B3)*2"], ["Gold", 4]], [10], ["Red", "Blue", "Next", "Gold"]),
        ([*TEAMS, ["Away", "=SUM(Other!B2:B3)"], ["Gold", 4]], [9], ["Red", "Blue", "Away", "Gold"]),
        ([["Team", "A", "B"], ["Red", 2, "=SUM(B$2:B2)"], ["Blue", 3, "=SUM(B$2:B3)"]], [2, 5], ["Red", "Blue"]),
    ],
)
def test_a_formula_that_adds_up_its_column_proves_a_total(tmp_path, rows, results, read):
    assert first_column(workbook(tmp_path, rows, results)) == read


def test_a_total_whose_formula_misses_a_row_is_left_out_and_needs_attention(tmp_path):
    findings = ingest.infer(workbook(tmp_path, [*TEAMS, ["Late", 4], ["Total", "=SUM(B2:B3)"]], [5]))
    assert findings.rows == 3
    assert [notice.problem.code for notice in findings.notices if notice.needs_attention] == ["total-mismatch"]


def test_ods_has_merged_labels_and_formulas_too(tmp_path):
    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    def text(value, more=""):
        return f'<table:table-cell office:value-type="string" {more}><text:p>{value}</text:p></table:table-cell>'

    def number(value, more=""):
        return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'

    rows = [
        row(text("Region"), text("Town"), text("Sales")),
        row(text("North", 'table:number-rows-spanned="2"'), text("Oslo"), number(2)),
        row("<table:covered-table-cell/>", text("Alta"), number(3)),
        row(text("Norway"), text("Both"), number(5, 'table:formula="of:=SUM([.C2:.C3])"')),
        row(text("South"), text("Rome"), number(7)),
    ]
    names = ("office", "table", "text")
    spaces = " ".join(f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in names)
    with zipfile.ZipFile(path := tmp_path / "sales.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sales">{"".join(rows)}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    for stored_values in (False, True):
        assert first_column(path, stored_values=stored_values) == ["North", "North", "South"]


ROUND_BUDGET = (
    "Line,Plan\n{},50000\nPay,40000\nPensions,10000\n{},12000\nRent,9000\nPower,2000\nPaper,1000\n"
    "{},5000\nFlights,3000\nHotels,2000\n"
)


def test_a_budget_in_round_numbers_has_subtotals_too(tmp_path):
    budget = ROUND_BUDGET.format("Staff", "Office", "Travel")
    assert outcome(tmp_path, budget + "Total,67000\n") == ([2, 5, 9, 12], [])
    assert outcome(tmp_path, budget) == ([], [2, 5, 9])
    assert outcome(tmp_path, ROUND_BUDGET.format("STAFF", "OFFICE", "TRAVEL")) == ([2, 5, 9], [])
