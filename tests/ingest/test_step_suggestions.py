"""An untidy file gets the steps that tidy it as its first suggestion, and a tidy one gets none."""

import json
import random

import pytest

import ingest
from ingest.documents import parse_steps

BUDGET = """Department,Account,Jan 2026,Feb 2026,Mar 2026
Sales,Salaries,100,110,125
,Travel,20,25,15
Legal,Salaries,90,90,95
,Books,5,7,6
"""
COUNTRIES = ["USA", "usa ", "U.S.A.", "USA", "France", "France", "Peru", "USA", "Peru", "France"]
ORDERS = [{"id": 1, "lines": [{"sku": "A", "n": 2}, {"sku": "B", "n": 3}]}, {"id": 2, "lines": [{"sku": "C", "n": 4}]}]
XML_ORDERS = (
    "<orders><order><id>1</id><lines><line><sku>A</sku></line><line><sku>B</sku></line></lines></order>"
    "<order><id>2</id><lines><line><sku>C</sku></line></lines></order></orders>"
)

UNTIDY = {
    "months and groups": (
        BUDGET,
        ["Department", "Account", "Month", "Value"],
        ["Legal", "Books", "Mar 2026", "6"],
    ),
    "a unit under the first month only": (
        "Team,June 2026,July 2026,August 2026\n,(EUR),,\nRed,10,11,12\nBlue,21,22,25\nGold,31,35,32\n",
        ["Team", "Month", "Value"],
        ["Gold", "August 2026", "32"],
    ),
    "a measure for each month": (
        "Shop,Sales Jan,Sales Feb,Sales Mar\nLeeds,10,12,14\nYork,20,21,25\n",
        ["Shop", "Name", "Value"],
        ["York", "Sales Mar", "25"],
    ),
    "months and their total": (
        "Category,Jan,Feb,Mar,Total\nSales,100,110,120,330\nCost of sales,40,44,50,134\nTax,10,11,12,33\n",
        ["Category", "Month", "Value"],
        ["Tax", "Mar", "12"],
    ),
    "spellings in a short list": (
        "Name,Country\nAda,USA\nBo,UK\nCy,Peru\nDi,usa\n",
        ["Name", "Country"],
        ["Di", "USA"],
    ),
    "repeating groups": (
        "Team,Q1 Hours,Q1 Cost,Q2 Hours,Q2 Cost\nRed,10,900.50,12,950.25\nBlue,14,700.75,11,810.20\n",
        ["Team", "Quarter", "Hours", "Cost"],
        ["Blue", "Q2", "11", "810.20"],
    ),
    "section headings": (
        "Item,Price,Stock\nFruit,,\nApple,3,40\nPear,4,25\nBread,,\nRye,2,12\nBagel,1,30\n",
        ["Section", "Item", "Price", "Stock"],
        ["Bread", "Bagel", "1", "30"],
    ),
    "lists in cells": (
        'Name,Skills\nAda,"sql, python, excel"\nBo,sql\nCy,"excel, sql"\n',
        ["Name", "Skills"],
        ["Cy", "sql"],
    ),
    "nested JSON": (json.dumps(ORDERS), ["id", "lines_sku", "lines_n"], ["2", "C", "4"]),
    "nested XML": (XML_ORDERS, ["id", "lines_line_sku"], ["2", "C"]),
    "spellings": (
        "Id,Country\n" + "".join(f"{n},{name}\n" for n, name in enumerate([*COUNTRIES, "U.S.A."])),
        ["Id", "Country"],
        ["10", "USA"],
    ),
    "on its side": (
        "Name,Ada,Bo,Cy\nAge,36,41,29\nTown,Oslo,Rome,Lima\nJoined,2020-01-05,2021-03-09,2019-11-30\n",
        ["Name", "Age", "Town", "Joined"],
        ["Cy", "29", "Lima", "2019-11-30"],
    ),
    "a field a line": (
        "Name,Ada\nAge,36\nTown,Oslo\nName,Bo\nAge,41\nTown,Rome\n",
        ["Name", "Age", "Town"],
        ["Bo", "41", "Rome"],
    ),
    "a field a line, with colons": ("Name: Ada\nAge: 36\nName: Bo\nAge: 41\n", ["Name", "Age"], ["Bo", "41"]),
    "names and values of records": (
        "Id,Field,Value\n1,Town,Oslo\n1,Age,36\n2,Town,Rome\n2,Age,41\n3,Town,Lima\n3,Age,29\n",
        ["Id", "Town", "Age"],
        ["3", "Lima", "29"],
    ),
}
TIDY = {
    "orders": (
        "Id,Day,Product,Qty,Price,Total\n"
        "1,2026-01-05,Lamp,2,10,20\n"
        "2,2026-01-06,Desk,3,30,90\n"
        "3,2026-01-08,Pen,9,2,18\n"
    ),
    "long": "Team,Month,Value\nRed,Jan,1\nRed,Feb,2\nBlue,Jan,3\nBlue,Feb,4\n",
    "towns with their country": 'Name,Town\nAda,"Leeds, UK"\nBo,"York, UK"\nCy,"Lyon, France"\nDi,"Bath, UK"\n',
    "surname first": 'Name,Age\n"Lee, Ada",36\n"Kim, Bo",41\n"Roy, Cy",29\n"Fox, Di",50\n',
    "addresses": 'Name,Address\nAda,"1 High St, Leeds"\nBo,"Flat 2, 9 Mill Rd, York"\nCy,"7 Park Ln, Bath"\n',
    "address lines": "Name,Address 1,Address 2,Address 3\nAda,Mill House,Leeds,UK\nBo,The Barn,York,UK\n",
    "dates and amounts with commas": 'Day,Amount\n"May 1, 2026","1,200"\n"May 9, 2026","12,400"\n"June 2, 2026",90\n',
    "prose": 'Id,Comment\n1,"Late, but well packed, thanks"\n2,Fine\n3,"Broken, so I sent it back"\n',
    "an optional column": "Id,Title,Name,Age\n1,Dr,Ada,36\n2,,Bo,41\n3,,Cy,29\n4,Prof,Di,50\n5,,Ed,33\n",
    "starts and ends": (
        "Id,Start date,Start time,End date,End time\n"
        "1,2026-01-05,09:00,2026-01-06,10:00\n"
        "2,2026-02-05,11:00,2026-02-07,12:30\n"
    ),
    "billing and shipping": (
        "Id,Billing street,Billing town,Billing country,Shipping street,Shipping town,Shipping country\n"
        "1,Mill Rd,York,UK,Park Ln,Bath,UK\n"
        "2,High St,Leeds,UK,High St,Leeds,UK\n"
    ),
    "coordinates": "Point,x,y,z\nA,1.5,2.5,3.5\nB,2.5,1.5,4.5\nC,3.5,6.5,1.5\n",
    "switches": "Name,Active,Verified,Admin\nAda,yes,no,no\nBo,no,yes,no\nCy,yes,yes,yes\n",
    "phones": (
        "Name,Email,Phone,Mobile,Fax\n"
        "Ada,a@example.org,555-0101,555-0102,555-0103\n"
        "Bo,b@example.org,555-0111,555-0112,555-0113\n"
    ),
    "durations": 'Film,Length\nUp,"1 hour, 36 min"\nHeat,"2 hours, 50 min"\nShort,12 min\nJaws,"2 hours, 4 min"\n',
    "paths": "Page,Visits\n/,10\n/shop/lamps,4\n/shop/desks/oak,2\n/help,7\n",
    "numbered columns": "Column1,Column2,Column3,Column4\nAda,Oslo,red,tea\nBo,Rome,blue,milk\n",
    "companies": 'Company,Town\n"Acme, Inc.",Leeds\nGlobex,York\n"Initech, LLC",Bath\n"Hooli, Inc.",Ely\n',
    "German orders": "Artikel,Menge,Preis,Betrag,Steuer\nLampe,2,10.50,21.00,3.99\nStift,10,1.20,12.00,2.28\n",
    "one column": "Name\nAda\nBo\n",
}


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / "data").write_text(text)
        return path

    return write


@pytest.mark.parametrize(("text", "columns", "last_row"), UNTIDY.values(), ids=UNTIDY)
def test_the_first_suggestion_tidies_the_file_and_leaves_nothing_to_suggest(file, text, columns, last_row):
    path = file(text)
    steps = ingest.suggest_steps(path)[0]["steps"]
    table = ingest.read(path, steps=steps, all_strings=True)
    assert (list(table.columns), list(table.iloc[-1])) == (columns, last_row)
    assert ingest.suggest_steps(path, steps=steps) == []


@pytest.mark.parametrize("text", TIDY.values(), ids=TIDY)
def test_a_tidy_file_gets_no_suggestion(file, text):
    assert [each["says"] for each in ingest.suggest_steps(file(text))] == []


def test_a_suggestion_shows_rows_before_and_after_and_its_parts_are_alternatives(file):
    first, *others = ingest.suggest_steps(file(BUDGET))
    assert first["says"] == "Fill Department down. Turn Jan 2026 … Mar 2026 into rows."
    assert first["before"]["rows"][1] == [None, "Travel", "20", "25", "15"]
    assert first["after"]["rows"][3] == ["Sales", "Travel", "Jan 2026", "20"]
    assert [each["steps"] for each in others] == [first["steps"][:1], first["steps"][1:]]


def test_with_steps_given_the_suggestions_are_about_their_result(file):
    found = ingest.suggest_steps(file(BUDGET), steps=[{"step": "fill_down", "columns": ["Department"]}])
    assert found[0]["says"] == "Turn Jan 2026 … Mar 2026 into rows."
    assert found[0]["before"]["rows"][1][0] == "Sales"


def test_a_total_that_is_not_the_sum_of_the_months_is_kept(file):
    first = ingest.suggest_steps(file("Team,Jan,Feb,Mar,Total\nRed,1,2,3,6\nBlue,4,5,6,99\n"))[0]
    assert first["after"]["headers"] == ["Team", "Total", "Month", "Value"]


def test_the_rows_shown_are_those_where_the_flaw_is(file):
    countries = ["Peru"] * 30 + ["USA", "usa", "USA"] + ["Peru"] * 9
    (found,) = ingest.suggest_steps(file("Id,Country\n" + "".join(f"{n},{c}\n" for n, c in enumerate(countries))))
    assert (found["before"]["rows"][1], found["after"]["rows"][1]) == (["31", "usa"], ["31", "USA"])


def test_a_table_without_a_header_is_swapped_without_its_column_numbers(file):
    path = file("Load,100%,75%\nPower,9,7\n")
    table = ingest.read(path, steps=[{"step": "swap_rows_and_columns"}], header=False, all_strings=True)
    assert table.to_dict("list") == {"Load": ["100%", "75%"], "Power": ["9", "7"]}


@pytest.mark.parametrize("seed", range(20))
def test_every_suggestion_for_an_odd_table_can_be_applied(file, seed):
    chance = random.Random(seed)
    headers = ["", "Jan", "Feb", "Name", "Value", "Section", "a 1", "a 2", "b 1", "b 2", "2020", "#", "Q1 é", "Q2 é"]
    cells = [
        "",
        "",
        " ",
        "1",
        "2.5",
        "a, b, c",
        "b, a",
        ",",
        "USA",
        "usa ",
        "n/a",
        "[1, 2]",
        '{"a": [1, 2]}',
        "k: v",
        "²",
    ]
    cells = chance.sample(cells, chance.randint(2, 6))
    width = chance.randint(1, 6)
    rows = [chance.choices(headers, k=width), *(chance.choices(cells, k=width) for _ in range(chance.randint(1, 9)))]
    path = file(
        "".join(",".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in [*rows, ["x"] * width])
    )
    settings = {"format": "csv", "delimiter": ",", "header": chance.random() < 0.8}
    found = ingest.suggest_steps(path, **settings)
    assert len(found) <= 3
    for each in found:
        assert ingest.infer(path, steps=each["steps"], **settings).rows > 0


def test_a_unit_under_the_first_month_is_no_part_of_that_month(tmp_path):
    (path := tmp_path / "spent.csv").write_text(UNTIDY["a unit under the first month only"][0])
    steps = ingest.suggest_steps(path)[0]["steps"]
    assert ingest.read(path, steps=steps).iloc[0].tolist() == ["Red", "June 2026", 10]


@pytest.mark.parametrize(
    ("key", "items", "is_suggested"),
    [("coordinates", [[1, 2], [3, 4]], False), ("at", [-116.7, 33.4], False), ("scores", [3, 4], True)],
)
def test_the_numbers_of_a_position_are_not_made_into_rows(tmp_path, key, items, is_suggested):
    (path := tmp_path / "places.json").write_text(json.dumps([{"id": n, "geometry": {key: items}} for n in range(4)]))
    assert bool(ingest.suggest_steps(path)) == is_suggested


def test_a_column_with_no_header_is_named_in_words(tmp_path):
    (path := tmp_path / "budget.csv").write_text(BUDGET.removeprefix("Department"))
    best = ingest.suggest_steps(path)[0]
    assert best["says"].startswith("Fill the unnamed column down.")
    assert "blank" not in " ".join(step.describe() for step in parse_steps(best["steps"]))
