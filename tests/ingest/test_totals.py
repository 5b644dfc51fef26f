"""Which rows are totals, which are data, and which the file leaves open."""

import pytest

import ingest
from ingest.documents import describe
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import saved


def outcome(folder, text, **settings):
    """Return the numbers of the rows that are left out as totals, and of those that are asked about."""
    findings = ingest.infer(saved(folder, text).path, **settings)
    left_out = [total.row for total in findings.outline.totals if total.is_left_out]
    assert findings.rows == text.count("\n") - 1 - len(left_out)
    return left_out, [question.row for question in findings.questions]


def report(groups, label="{} Result", grand="Overall Result"):
    """Return a report with a subtotal below each group, and the numbers of its totals' rows."""
    lines, totals = ["Dept,Item,Amount"], []
    for name, amounts in zip("ABCDEFGH", groups, strict=False):
        lines += [f"{name},item {number},{amount}" for number, amount in enumerate(amounts)]
        lines.append(f"{label.format(name)},,{sum(amounts)}")
        totals.append(len(lines))
    if grand:
        lines.append(f"{grand},,{sum(map(sum, groups))}")
        totals.append(len(lines))
    return "\n".join(lines) + "\n", totals


@pytest.mark.parametrize("grand", ["Overall Result", "Insgesamt", None])
@pytest.mark.parametrize(
    "groups",
    [
        [[1200.5, 300.25], [900.0], [700.5, 120.25]],
        [[900.0], [1200.5, 300.25], [41.5]],
        [[12, 30, 7], [9], [70, 12, 4, 4], [5, 6, 20]],
    ],
)
def test_a_group_of_one_row_has_its_subtotal_too(tmp_path, groups, grand):
    text, totals = report(groups, grand=grand)
    assert outcome(tmp_path, text) == (totals, [])


FUEL = "Date,Station,Driver,Amount\n2024-03-01,Shell,Ann,20.00\n"
SCORES = "Name,Score,Hours\nAnn,71,12\nBob,84,15\nCy,62,9\nDee,93,20\n"
REGIONS = "Region,People,Share\nNorth,1234,17.5\nSouth,2345,33.3\nEast,3456,49.1\n"
REVENUE = "Line,2023,2024\nGoods,1200,1350\nServices,430,515\nTotal revenue,1630,1865\nWages,700,760\nRent,210,225\n"


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (FUEL + "2024-03-03,Total,Cy,20.00\n2024-03-04,Esso,Ann,45.00\n", []),
        (FUEL + "2024-03-02,BP,Bob,30.00\n2024-03-03,Total,Cy,50.00\n2024-03-04,Esso,Ann,45.00\n", []),
        ("Company,Country,Sales\nShell,UK,100\nBP,UK,150\nTotal,France,250\nEni,Italy,90\n", []),
        ("Item,Count\nNuts,2\nBolts,3\nTotal Care paste,5\nSoap,7\nTotal,17\n", [6]),
        ("Shop,Currency,Sales\nMill,EUR,12\nQuay,EUR,4\nTotal,EUR,16\n", [4]),
        ("Shop,Town,Sales\nMill,Hull,12\nQuay,York,4\nTotal,-,16\n", [4]),
        ("Shop,Item,Sales\nMill,Pen,12\nMill,,12\nQuay,Ink,4\nQuay,,9\nDock,Pad,7\nDock,,3\n", []),
        (REGIONS + "All regions,7035,100\n", [5]),
        (REGIONS + "All regions,7036,100\n", [5]),
        (SCORES + "Total,310,56\nAverage,77.5,14\nMax,93,20\n", [6, 7, 8]),
        (SCORES + "Average,77.5,14\nTotal,310,56\n", [6, 7]),
        (SCORES + "Average,78,14\n", [6]),
        (SCORES + "Max,93,20\n", []),
        (REVENUE + "Total costs,910,985\nNet profit,720,880\n", [4, 7, 8]),
        (REVENUE + "Total costs,910,985\nLeft over,720,880\n", [4, 7, 8]),
        (REVENUE + "Gross profit,720,880\n", [4, 7]),
    ],
)
def test_what_the_file_proves_is_done_without_a_question(tmp_path, text, left_out):
    assert outcome(tmp_path, text) == (left_out, [])


WRONG = "Dept,Item,Amount\nA,x,100\nA,y,250\nA,Subtotal,350\nB,x,400\nB,y,120\nB,Subtotal,530\n"


@pytest.mark.parametrize(
    ("text", "left_out", "asked"),
    [
        (WRONG, [4], [7]),
        (WRONG + "C,x,10\nC,y,20\nC,Subtotal,40\n", [4], [7, 10]),
        (report([[1200.5, 300.25], [90, 5], [700.5, 12]], grand=None)[0].replace(",,95", ",,59"), [4, 10], [7]),
        ("Item,Count\nNuts,2\nBolts,3\nTotal Care paste,5\nSoap,7\n", [], [4]),
        (FUEL + "2024-03-02,BP,Bob,30.00\n2024-03-03,Total,Cy,50.00\n", [], [4]),
        (report([[120.5], [310.5], [440.5], [125.5], [905.5]], grand=None)[0], [], [3, 5, 7, 9, 11]),
        (REGIONS + "England,7035,100\n", [], [5]),
        (REGIONS + "Total,7036,n/a\n", [], [5]),
        (SCORES + "Total,310,56\nMedian,77.5,13.5\n", [6], [7]),
        (REVENUE + "Total costs,910,985\nNet profit,610,700\n", [4, 7], [8]),
    ],
)
def test_a_row_that_may_be_a_total_or_data_is_asked_about(tmp_path, text, left_out, asked):
    assert outcome(tmp_path, text) == (left_out, asked)


def test_nothing_is_read_until_the_row_is_kept_or_left_out(tmp_path):
    path = saved(tmp_path, WRONG).path
    with pytest.raises(Refusal, match="Row 7 may be a total or data"):
        ingest.read(path, bad_rows="skip")
    (question,) = describe(ingest.infer(path))["questions"]
    sums = {
        each["setting"]: ingest.read(path, **{each["setting"]: (each["choice"],)}).iloc[:, 2].sum()
        for each in question["answers"]
    }
    assert sums == {"keep_rows": 1400, "leave_out_rows": 870}
    assert outcome(tmp_path, WRONG, keep=("total",)) == ([], [])


STATEMENTS = {
    "below its rows, and negative": (
        "Investing,,,\nPlant,-3512,-2271,-2193\nShares bought,-9814,-4627,-9628\nShares sold,4521,1729,2375\n"
        "Cash used for investing,-8805,-5169,-9446\n",
        ([6], []),
    ),
    "inside a labelled total": (
        "Plant at cost,7517,9041,9595\nDepreciation,-4129,-4909,-5857\nPlant after depreciation,3388,4132,3738\n"
        "Goodwill,571,560,549\nTotal assets,3959,4692,4287\n",
        ([4, 6], []),
    ),
    "above its rows": (
        "Operating,,,\nIncome,2875,2363,2174\nWorking capital,5355,-3779,4697\nDebtors,-1094,859,1031\n"
        "Stock,-950,-276,13\nCreditors,7399,-4362,3653\nOther,25,-499,-215\nCash from operating,8255,-1915,6656\n",
        ([9], [4]),
    ),
    "revenue is no total of its costs and what is left": (
        "Trading,,,\nRevenue,11143,8958,8143\nWages,6711,5151,4617\nRent,516,526,571\nGross profit,3916,3281,2955\n"
        "Interest,63,67,66\n",
        ([], []),
    ),
    "nor is an opening balance that follows a closing one": (
        "Plan,,,\nDone,541,723,1087\nLeft,6663,5941,4862\nActual,,,\nAt the start,7204,6664,5949\nAdded,12,31,7\n",
        ([], []),
    ),
    "columns in proportion count as one": (
        "Tools,,,\nSaw,1201,2402,3603\nAxe,2113,4226,6339\nDrill,3314,6628,9942\nFile,17,34,51\n",
        ([], []),
    ),
}


@pytest.mark.parametrize(("rows", "expected"), STATEMENTS.values(), ids=STATEMENTS)
def test_a_statement_has_subtotals_that_no_word_marks(tmp_path, rows, expected):
    assert outcome(tmp_path, "Line,First,Second,Third\n" + rows) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Plan,Net,Tax,Gross\nBasic,100.00,20.00,120.00\nPlus,200.00,40.00,240.00\nPro,300.00,60.00,360.00\n",
        "Name,Salary,Bonus\nAnn,30000,3000\nBob,40000,5000\nCy,70000,8000\n",
        "Day,Memo,Net,Tax\n2024-01-02,Rent,125.50,25.10\n2024-02-02,Rent,125.50,25.10\n2024-03-02,Arrears,251.00,50.20\n",
    ],
)
def test_round_numbers_and_columns_in_proportion_do_not_prove_an_ordinary_row_to_be_a_total(tmp_path, text):
    assert outcome(tmp_path, text) == ([], [4])


PROFIT = (
    "Line,2024,2023\nSales,125431,110227\nMaterials,-61210,-55870\nGross profit,64221,54357\nWages,-12345,-11876\n"
    "Rent,-20456,-19234\nOperating profit,31420,23247\nInterest earned,512,433\nInterest paid,-2311,-2765\n"
    "Profit before tax,29621,20915\nTax,-7405,-5227\nProfit for the year,22216,15688\n"
)
MONTHS = "Month,Units,Sales\nJan,12,1440\nFeb,10,1140\nMar,14,1716\n"
STAFF = (
    "Team,Name,Pay,Bonus\nSales,Ann,52000,3100\nSales,Bob,48500,2200\nSales Total,,100500,5300\n"
    "Sales Average,,50250,2650\nIT,Cy,61000,1500\nIT,Di,59000,1700\nIT Total,,120000,3200\nIT Average,,60000,1600\n"
    "Grand Total,,220500,8500\n"
)
REPORTS = {
    "each profit carries on from the last": (PROFIT, [4, 7, 10, 12], []),
    "revenue is no subtotal of a cost and a profit": (
        "Line,2024,2023\nRevenue,125430,110220\nMaterials,61210,55870\nGross profit,64220,54350\n"
        "Operating profit,31419,23240\nTax,7405,5227\nNet profit,24014,18013\n",
        [],
        [],
    ),
    "nor is total revenue": (
        "Line,2024,2023\nTotal revenue,125431,110227\nMaterials,61210,55870\nGross profit,64221,54357\nRent,516,526\n",
        [],
        [],
    ),
    "one quarter among months": (MONTHS + "Q1,36,4296\nApr,11,1212\nMay,9,956\n", [5], []),
    "a quarter among quarters": ("Period,Units\nQ1,12\nQ2,24\nQ3,36\nQ4,19\n", [], []),
    "a sum with an ordinary label in a plain table": (
        "Area,Homes,People\nWales,1347,3105\nNorth,1211,2507\nSouth,2363,5780\nEngland,3574,8287\nUlster,768,1905\n",
        [],
        [5],
    ),
    "a total of the first few rows below it": (
        "Country,People,Area\nEU total,187410,1405\nGermany,84360,357\nFrance,68170,544\nSpain,34880,504\n"
        "Norway,5490,385\n",
        [2],
        [],
    ),
    "pages that are carried forward": (
        "Item,Cost\nPaper,120.10\nInk,80.35\nCarried forward,200.45\nBrought forward,200.45\nDesks,900.00\n"
        "Lamps,45.20\nTotal,1145.65\n",
        [4, 5, 8],
        [],
    ),
    "an amount that is brought forward from elsewhere": (
        "Item,Cost\nBrought forward,200.45\nDesks,900.00\nLamps,45.20\nTotal,1145.65\n",
        [5],
        [],
    ),
    "an amount due after a subtotal": (
        "Item,Cost\nDesk,300.00\nChair,182.00\nLamp,36.75\nSubtotal,518.75\nShipping,25.00\nAmount due,543.75\n",
        [5],
        [7],
    ),
    "one subtotal that only the total gives away": (
        "Line,Plan\nStaff,51234\nPay,40111\nPensions,11123\nRent,9000\nPower,3000\nTotal,63234\n",
        [2, 7],
        [],
    ),
    "a round one, which the total may have missed": (
        "Line,Plan\nStaff,50000\nPay,40000\nPensions,10000\nRent,9000\nPower,3000\nTotal,62000\n",
        [],
        [2, 7],
    ),
    "a result of the groups above it": (
        "Line,2024,2023\nFees,12431,10982\nGrants,3412,3633\nTrading,15843,14615\nPlant,-5210,-4877\nSales,317,45\n"
        "Investing,-4893,-4832\nNet change in cash,10950,9783\nCash at start,20100,10317\nCash at end,31050,20100\n",
        [4, 7, 8, 10],
        [],
    ),
    "two such, below their rows": (
        "Line,Plan\nPay,4000\nDues,1000\nStaff,5000\nRent,900\nPower,300\nOffice,1200\nOther,500\nTotal,6700\n",
        [4, 7, 9],
        [],
    ),
    "a chance sum that the total counts": ("Line,Plan\nPay,400\nDues,100\nRent,500\nInk,30\nTotal,1030\n", [6], []),
    "a chance sum that does not explain a wrong total": (
        "Line,Plan\nPay,400\nDues,100\nRent,500\nInk,30\nTotal,1300\n",
        [],
        [],
    ),
    "numbers with and without a thousands mark": (
        'Line,2024,2023\nFees,"12,431","10,982"\nRefunds,(531),(620)\nGrants,"3,412","3,633"\n'
        'Net income,"15,312","13,995"\nReserves,"20,100","1,982"\n',
        [5],
        [],
    ),
    "a ledger's totals that have dates": (
        "Date,Account,Debit,Credit\n2024-01-03,Rent,500.10,\n2024-01-05,Sales,,1250.50\n2024-01-09,Fuel,80.25,\n"
        "2024-01-31,Month total,580.35,1250.50\n2024-02-03,Rent,500.10,\n2024-02-05,Sales,,990.10\n"
        "2024-02-29,Month total,500.10,990.10\n",
        [5, 8],
        [],
    ),
    "one sum does not prove two rows": (
        "Line,Jan,Feb\nGross pay,3200,3200\nTax,640,640\nDues,160,160\nNet pay,2400,2400\n",
        [],
        [2],
    ),
    "a year above amounts of four digits is a header": ("Item,2024\nCash,1243\nPlant,4021\nTotal,5264\n", [4], []),
    "each group's average": (STAFF, [4, 5, 8, 9, 10], []),
    "a total of zeros": (REVENUE + "Total costs,910,985\nTax,0,0\nDuty,0,0\nTotal taxes,0,0\n", [4, 7, 10], []),
    "a total of zeros below a heading": (REVENUE + "Total costs,910,985\nTaxes,,\nTotal taxes,0,0\n", [4, 7, 9], []),
    "zeros that are no total of their rows": (REVENUE + "Total costs,0,0\n", [4], [7]),
    "a ratio of totals": (REVENUE + "Total costs,910,985\nTotal costs to total revenue,0.56,0.53\n", [4, 7], []),
    "a wrong total that is worded like a ratio": (REVENUE + "Total paid to others,901,958\n", [4], [7]),
}


@pytest.mark.parametrize(("text", "left_out", "asked"), REPORTS.values(), ids=REPORTS)
def test_the_rows_that_a_report_works_out_are_told_from_its_data(tmp_path, text, left_out, asked):
    assert outcome(tmp_path, text) == (left_out, asked)


TRADING = "Line,2023,2024\nRevenue,2055,2257\n{}\nRent,211,215\nWages,433,471\nTotal expenses,644,686\n"


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (TRADING.format("Materials,733,801\nGross profit,1322,1456") + "Net profit,678,770\n", [4, 7, 8]),
        (TRADING.format("Materials,700,750\nFreight,33,51\nGross profit,1322,1456"), [5, 8]),
        (TRADING.format("Materials,733,801\nGross profit,1322,1400"), [7]),
    ],
)
def test_a_profit_that_subtracts_costs_is_left_out_beside_proven_totals(tmp_path, text, left_out):
    assert outcome(tmp_path, text) == (left_out, [])


@pytest.mark.parametrize(
    "text",
    [
        "Rating,Count\n*,3\n**,5\n***,8\n****,20\n*****,12\n",
        "Type,Days\nAnnual,20\nCarried over,20\nTaken,2\nSick,5\n",
        "Name,Type,Days\nAl,Annual,10\nAl,Carried over,5\nAl,Taken,5\nBo,Annual,5\nBo,Carried over,25\nBo,Taken,0\n"
        "Cy,Annual,25\nCy,Carried over,25\nCy,Taken,5\n",
        "Date,Text,Amount\n2024-01-01,Fee,250\n2024-01-02,Daily total,200\n2024-01-03,Daily total,150\n"
        "2024-01-04,Daily total,250\n2024-01-05,Daily total,400\n",
    ],
)
def test_entries_that_are_labelled_like_totals_are_data_though_some_add_up(tmp_path, text):
    assert outcome(tmp_path, text) == ([], [])


def test_a_ledger_with_one_wrong_month_total_keeps_its_other_totals(tmp_path):
    text = (
        "Date,Text,Amount\n2024-01-03,Rent,500.15\n2024-01-09,Fuel,80.26\n2024-01-31,Month total,580.41\n"
        "2024-02-03,Rent,500.15\n2024-02-09,Fuel,71.12\n2024-02-29,Month total,571.27\n"
        "2024-03-03,Rent,500.15\n2024-03-09,Fuel,64.50\n2024-03-31,Month total,560.15\n"
    )
    assert outcome(tmp_path, text) == ([4, 7], [10])


@pytest.mark.parametrize(
    ("february", "asked"), [("", []), ("2024-02-03,Rent,180\n2024-02-09,Fuel,70\n2024-02-29,Month total,250\n", [7])]
)
def test_a_wrong_month_total_needs_attention_though_no_other_is_proven(tmp_path, february, asked):
    text = "Date,Text,Amount\n2024-01-03,Rent,180\n2024-01-09,Fuel,150\n2024-01-31,Month total,340\n" + february
    findings = ingest.infer(saved(tmp_path, text).path)
    assert [total.row for total in findings.outline.totals if total.is_doubted] == [4]
    assert [question.row for question in findings.questions] == asked


SHOES = "2024-01-03,Nike,80\n2024-01-04,Puma,70\n2024-01-06,Asics,60\n"


@pytest.mark.parametrize(
    ("rows", "count", "asked"),
    [
        (SHOES + ",New Balance,95\n2024-01-07,Nike,85\n", 5, []),
        (SHOES + ",New Balance,95\n", 4, [5]),
        (",Previous balance,15\n" + SHOES + ",New balance,225\n", 3, []),
    ],
)
def test_new_balance_is_a_balance_only_beside_another(tmp_path, rows, count, asked):
    findings = ingest.infer(saved(tmp_path, "Date,Text,Amount\n" + rows).path)
    assert (findings.rows, [question.row for question in findings.questions]) == (count, asked)


def test_a_ledger_with_one_entry_a_month_is_not_doubled_by_its_totals(tmp_path):
    text = (
        "Date,Text,Amount\n2024-01-03,Rent,500.15\n2024-01-31,Month total,500.15\n"
        "2024-02-09,Fuel,171.12\n2024-02-29,Month total,171.12\n"
    )
    assert outcome(tmp_path, text) == ([3, 5], [])
