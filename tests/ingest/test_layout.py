import polars as pl
import pytest

import ingest
from ingest import blocks
from ingest.documents import describe
from ingest.layout import Grid, GridSource, survey
from ingest.options import Options
from tests.ingest.formats.text_tables import read, saved

HEADER = "Branch,Units,Area\n"
ROWS = "Mill,12,40.5\nQuay,4,12.25\nHill,7,8.0\n"
TABLE = [["Mill", "12", "40.5"], ["Quay", "4", "12.25"], ["Hill", "7", "8.0"]]


@pytest.mark.parametrize(
    ("above", "skipped"),
    [
        ("Stock\n", 1),
        ("Stock,,\n,,\n", 2),
        (",Stock,\n", 1),
        ("Stock, by branch\nPrinted 2 April 2024\n\n", 3),
        ('# Pipe: 6" steel\n# "Draft\n# a, b, c\n', 3),
        ("Account,1234\nCurrency,GBP\n\n", 3),
        ("Account:,1234,\nFrom:,2024-03-04,\n", 2),
        ("Report,Stock,,\n,,\n", 2),
        ("Exported by Ada, Monday, March 4, 2024\n", 1),
        ("sep=,\n", 1),
        ("#Setting:,on\n" * 25 + "\n", 26),
        ("\n\n", 2),
    ],
)
def test_what_stands_above_the_header_is_skipped(tmp_path, above, skipped):
    table = read(tmp_path, above + HEADER + ROWS)
    assert (table.headers, table.rows, table.rejects) == (["Branch", "Units", "Area"], TABLE, [])
    assert table.notices == {"titles-skipped": skipped}
    assert table.numbers[0] == skipped + 2


@pytest.mark.parametrize(
    ("text", "headers", "count"),
    [
        (ROWS, ["t__c0", "t__c1", "t__c2"], 3),
        ("Stock\n" + ROWS, ["t__c0", "t__c1", "t__c2"], 3),
        ("1,2\n", ["t__c0", "t__c1"], 1),
        ("1,,\n2,5,6\n3,7,8\n", ["t__c0", "t__c1", "t__c2"], 3),
        ("#41,Door,3\n#42,Tap,4\n#43,Light,5\n", ["t__c0", "t__c1", "t__c2"], 3),
        ("2019,5\n2020,6\n2021,7\n", ["t__c0", "t__c1"], 3),
        ("Ada,ada@example.com\nBram,bram@example.com\n", ["t__c0", "t__c1"], 2),
        (HEADER, ["Branch", "Units", "Area"], 0),
        ("Name,Town\nAda,Leeds\nBram,York\n", ["Name", "Town"], 2),
        ("Branch,2022,2023\nMill,1980,2011\nQuay,2104,2190\n", ["Branch", "2022", "2023"], 2),
        ("Branch,2024-01,2024-02\nMill,5,6\nQuay,7,8\n", ["Branch", "2024-01", "2024-02"], 2),
        (",0,1\n0,5,6\n1,7,9\n", ["", "0", "1"], 2),
        (",Units\nMill,5\nQuay,7\n", ["", "Units"], 2),
        ("#,Item\n1,Pen\n2,Ink\n", ["#", "Item"], 2),
        (HEADER + "Dock,tbc,tbc\n" + ROWS, ["Branch", "Units", "Area"], 4),
        (HEADER + "Dock,,\n" + ROWS, ["Branch", "Units", "Area"], 4),
        ("A001,Leeds\nA002,York\nA003,Hull\n", ["t__c0", "t__c1"], 3),
        ("10.0.0.1,up\n10.0.0.2,down\n", ["t__c0", "t__c1"], 2),
        ("Pen;12,50 EUR\nInk;3,00 EUR\n", ["t__c0", "t__c1"], 2),
        (",0\nMill,5\nQuay,7\n", ["", "0"], 2),
        ("Mesh,10,20,50\nA,1.5,2.5,3.5\nB,2.5,3.1,4.4\n", ["Mesh", "10", "20", "50"], 2),
        ("Customer list\n\nName\nAda\nBram\n", ["Name"], 2),
        ("Stock of March 2024\nUnits\n1\n2\n3\n", ["Units"], 3),
        ('#TYPE Process\n"Program"\n"a"\n"b"\n', ["Program"], 2),
        ("Product type\nPhone\nLaptop\n", ["Product type"], 2),
        ("Full legal name\n\nAda\nBram\n", ["Full legal name"], 2),
        ("Where do you live?\nLeeds\nYork\n", ["Where do you live?"], 2),
        (",Men,Women\n,Count,Count\n" + ROWS, ["", "Men Count", "Women Count"], 3),
        (",x,x\n,min,max\nkey,,\n" + ROWS, ["key", "x min", "x max"], 3),
        (
            "Branch,In,,Out,\n,2023,2024,2023,2024\nMill,1,2,3,4\nQuay,5,6,7,8\n",
            ["Branch", "In 2023", "In 2024", "Out 2023", "Out 2024"],
            2,
        ),
        ("```csv\nName\nAda\nBram\n```\n", ["Name"], 2),
        (HEADER + ",,%\n" + ROWS, ["Branch", "Units", "Area %"], 3),
        ("Units\ntbc\n1\n2\n3\n", ["Units"], 4),
        (HEADER + ",(each),(m2)\n" + ROWS, ["Branch", "Units (each)", "Area (m2)"], 3),
        ("Time,Heat\ns,K\n1,280\n2,281\n3,283\n", ["Time s", "Heat K"], 3),
        (",Sales,\n" + HEADER.replace("Area", "Units") + ROWS, ["Branch", "Sales Units", "Sales Units"], 3),
        ("Branch,Size,\n,Units,Area\n" + ROWS, ["Branch", "Size Units", "Size Area"], 3),
        (
            ",2023,,2024,\nBranch,In,Out,In,Out\nMill,1,2,3,4\nQuay,5,6,7,8\n",
            ["Branch", "2023 In", "2023 Out", "2024 In", "2024 Out"],
            2,
        ),
    ],
)
def test_the_first_row_is_the_header_unless_it_is_evidently_data(tmp_path, text, headers, count):
    table = read(tmp_path, text)
    assert (table.headers, len(table.rows), table.rejects) == (headers, count, [])


@pytest.mark.parametrize(
    ("below", "notices"),
    [
        ("Source: the stock book\n", {"notes-skipped": 1}),
        ("Source: the stock book", {"notes-skipped": 1}),
        ("Source: books, tills, shelves, and more\n", {"notes-skipped": 1}),
        (",,\nThese figures may still change,,\n* in part,,\n", {"empty-rows-skipped": 1, "notes-skipped": 2}),
        ("Total,23,60.75\n", {"total-skipped": 1}),
        ("Grand total:,23,60.8\n\nNote: rounded\n", {"total-skipped": 1, "empty-rows-skipped": 1, "notes-skipped": 1}),
        ("Total,23,20.25\n", {"total-skipped": 1}),
        ("-----,--,--\nRazem,23,60.75\n", {"total-skipped": 1, "empty-rows-skipped": 1}),
        ("\nStock\nCopyright 2024 the shop\nLeeds\n", {"empty-rows-skipped": 1, "notes-skipped": 3}),
        (",,\nPrepared by,Ada,\n", {"empty-rows-skipped": 1, "notes-skipped": 1}),
        (HEADER, {"repeated-headers-skipped": 1}),
        ("\ufeff" + HEADER, {"repeated-headers-skipped": 1}),
        (" , ,\n\n", {"empty-rows-skipped": 2}),
    ],
)
def test_what_follows_the_table_is_skipped(tmp_path, below, notices):
    table = read(tmp_path, HEADER + ROWS + below)
    assert (table.rows, table.rejects, table.notices) == (TABLE, [], notices)


@pytest.mark.parametrize("last", ["Total,9,1.5", "Dock,23,60.75", "Dock,,", "Old North Dock Yard,,", "Total,,"])
def test_a_last_row_that_could_be_data_stays(tmp_path, last):
    assert len(read(tmp_path, f"{HEADER}{ROWS}{last}\n").rows) == 4


@pytest.mark.parametrize(("total", "count"), [("1.500,00", 1000), ("1.400,00", 1001)])
def test_a_total_is_checked_against_every_block(tmp_path, monkeypatch, total, count):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1000)
    table = read(tmp_path, "Title\nItem;Price\n" + "Pen;1,50\n" * 1000 + f"Total;{total}\n")
    assert table.blocks > 5
    assert len(table.rows) == count


@pytest.mark.parametrize(
    ("keep", "text", "shape"),
    [
        ("titles", "Stock\n" + HEADER + ROWS, (4, 3)),
        ("empty-rows", HEADER + "\n" + ROWS + ",,\n", (5, 3)),
        ("margins", ",a,b,\n,1,2,\n", (1, 4)),
        ("repeated-headers", HEADER + ROWS + HEADER, (4, 3)),
        ("notes", HEADER + ROWS + "Source: books,,\n", (4, 3)),
        ("total", HEADER + ROWS + "Total,23,60.75\n", (4, 3)),
    ],
)
def test_each_can_be_taken_back_in(tmp_path, keep, text, shape):
    assert f"{keep}-skipped" in read(tmp_path, text).notices
    table = read(tmp_path, text, keep=(keep,))
    assert (len(table.rows), len(table.headers), table.skipped) == (*shape, 0)


def test_given_settings_win(tmp_path):
    assert read(tmp_path, ROWS, header=True).headers == ["Mill", "12", "40.5"]
    assert read(tmp_path, HEADER + ROWS, header=False).rows[0] == ["Branch", "Units", "Area"]
    assert read(tmp_path, "a;b\n" * 300_000 + HEADER + ROWS, skip_rows=300_000).rows == TABLE


def test_a_margin_that_gets_data_late_becomes_a_column(tmp_path):
    table = read(tmp_path, ",a,b,\n" + ",1,2,\n" * 500 + ",3,4,right\nleft,5,6,\n")
    assert table.rows[-2:] == [["3", "4", "right", None], ["5", "6", None, "left"]]


def test_a_sheet_may_grow_wider_or_narrower_from_block_to_block():
    top = Grid(pl.DataFrame([["Stock", None], ["Item", "Count"], ["Pen", "4"]], orient="row"))
    table = survey(GridSource.of(top), Options(), is_whole=False).table
    wider = table.cells(Grid(pl.DataFrame([["Ink", "5", "late"]], orient="row")), 3)
    narrower = table.cells(Grid(pl.DataFrame([["Lamp"]], orient="row")), 4)
    assert [(field.header, cells.item()) for field, cells in wider.columns.items()] == [
        ("Item", "Ink"),
        ("Count", "5"),
        ("", "late"),
    ]
    assert [cells.item() for cells in narrower.columns.values()] == ["Lamp", None]


def test_a_joined_header_can_be_taken_apart(tmp_path):
    table = read(tmp_path, HEADER + ",(each),(m2)\n" + ROWS, keep=("header-rows",))
    assert (table.headers, table.rows[0]) == (["Branch", "Units", "Area"], [None, "(each)", "(m2)"])


@pytest.mark.parametrize(
    "text",
    [
        "| id | item |\n|---|--:|\n| 1 | Pen |\n| 2 | Lamp |\n",
        "id | item\n---|---\n1 | Pen\n2 | Lamp\n",
        "+---+---+\n| id | item |\n+---+---+\n| 1 | Pen |\n| 2 | Lamp |\n+---+---+\n",
        " id | item \n----+------\n  1 | Pen\n  2 | Lamp\n(2 rows)\n",
        "+----+------+\n| id | item |\n+----+------+\n|  1 | Pen  |\n|  2 | Lamp |\n+----+------+\n2 rows in set\n",
        "id,item\n--,----\n1,Pen\n2,Lamp\n\n(2 rows affected)\n",
    ],
)
def test_a_drawn_table_is_read_without_its_lines(tmp_path, text):
    table = read(tmp_path, text)
    assert (table.headers, table.rows) == (["id", "item"], [["1", "Pen"], ["2", "Lamp"]])


@pytest.mark.parametrize(
    "second",
    ["Town,Shops,Staff\nHull,1,2\n", "By day\nDay,Sold\n2024-03-04,5\n", "Who,What,When,Sum\nAda,Pen,2024-03-04,5\n"],
)
@pytest.mark.parametrize("total", ["", "Total,23,60.75\n"])
def test_the_rows_of_a_second_table_are_set_aside(tmp_path, second, total):
    table = read(tmp_path, f"{HEADER}{ROWS}{total}\n{second}")
    assert (table.headers, table.rows, table.notices["other-tables"]) == (["Branch", "Units", "Area"], TABLE, 1)
    assert_set_aside(table, second, is_alike=second.startswith("Town"))


def assert_set_aside(table, second, is_alike):
    """The rows of a table that may be more of the first are bad rows. Those of any other are counted in a notice."""
    lines = second.splitlines()
    assert [each[1:] for each in table.rejects] == [("second-table", line) for line in lines if is_alike]
    assert table.notices.get("rows-outside", 0) == (0 if is_alike else len(lines))


def test_a_long_first_table_is_no_preamble_of_a_wider_one(tmp_path):
    table = read(tmp_path, "Item,Count\n" + "Pen,4\n" * 30 + "\n" + HEADER + ROWS * 20)
    assert (table.headers, len(table.rows), table.notices["rows-outside"]) == (["Item", "Count"], 30, 61)


def test_a_second_table_can_be_read_as_more_rows(tmp_path):
    assert len(read(tmp_path, f"{HEADER}{ROWS}\nTown,Shops,Staff\nHull,1,2\n", keep=("notes",)).rows) == 5


@pytest.mark.parametrize("between", ["North\n", "Dock,tbc,\n", "Dock,tbc,tbc\n", HEADER])
def test_an_empty_row_alone_starts_no_second_table(tmp_path, between):
    table = read(tmp_path, f"{HEADER}{ROWS}\n{between}{ROWS}")
    assert (table.rows[-3:], table.rejects) == (TABLE, [])


def test_a_second_table_in_a_sheet_is_kept_as_csv():
    rows = [["Item", "Count"], ["Pen", "4"], ["Ink", "5"], [None, None], ["Name", "Age"], ["Quill, Ada", "41"]]
    grid = Grid(pl.DataFrame(rows, orient="row"))
    cells = survey(GridSource.of(grid), Options(), is_whole=True).table.cells(grid, 0)
    assert [reject.text for reject in cells.rejects] == ["Name,Age", '"Quill, Ada",41']


PEOPLE = "Name,Town\nAda,Hull\nBo,York\nCy,Bath\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PEOPLE, "Product,Category\nPen,Office\nInk,Office\n"),
        (PEOPLE, "Day,Sold\n2024-03-04,5\n"),
        (PEOPLE, "Town,Shops\nHull,1\nYork,2\n"),
        (HEADER + ROWS, "Name,Role,Town\nAda,Buyer,Hull\n"),
        (HEADER + (ROWS + "\n") * 20 + ROWS, "Town,Shops,Staff\nHull,1,2\n"),
    ],
    ids=range(5),
)
def test_a_second_table_is_told_among_text_and_after_many_gaps(tmp_path, first, second):
    table = read(tmp_path, f"{first}\n{second}")
    assert [table.headers, *table.rows] == [line.split(",") for line in first.split()]
    assert_set_aside(table, second, is_alike=second.startswith(("Product", "Town,Shops,Staff")))


@pytest.mark.parametrize(
    "group", ["Di,Ely\nEd,Rye\n", "name,Ada\nage,3\ntown,Hull\n", "user,user id\nuser,user name\n"]
)
def test_groups_of_text_are_one_table(tmp_path, group):
    table = read(tmp_path, PEOPLE + f"\n{group}" * 3)
    assert (len(table.rows), table.rejects) == (3 + 3 * group.count("\n"), [])


@pytest.mark.parametrize("size", range(300, 312))
def test_a_second_table_never_joins_the_first_wherever_blocks_are_cut(tmp_path, monkeypatch, size):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", size * 2)
    monkeypatch.setattr(blocks, "SAMPLE_BYTES", 500)
    first = HEADER + ROWS * 47
    table = read(tmp_path, first + "\nTown,Shops,Staff\n" + "Hull,1,2\n" * 500)
    assert (len(table.rows), len(table.rejects)) == (141, 501)
    table = read(tmp_path, first + "\nTown,Shops,Staff\nHull,1,2\n")
    assert (len(table.rows), len(table.rejects)) == (141, 2)


@pytest.mark.parametrize("note", ["\nUnaudited figures,,\n", "Draft\n", ",,\n,,unaudited\nSource: the till\n"])
def test_a_total_is_told_above_any_short_note(tmp_path, note):
    assert read(tmp_path, f"{HEADER}{ROWS}Total,23,60.75\n{note}").rows == TABLE


def test_a_row_of_words_in_a_sideways_table_is_data(tmp_path):
    table = read(tmp_path, "Name,Ada,Bo,Cy\nCity,Oslo,Rome,Bern\nAge,31,45,28\nHeight,170,180,165\n")
    assert (table.headers, table.rows[0]) == (["Name", "Ada", "Bo", "Cy"], ["City", "Oslo", "Rome", "Bern"])


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Name,Ada\nCity,Oslo\nName,Bo\nCity,Rome\nName,Ada\nCity,Bern\n", 5),
        ("Kind,Person\nName,Ada\nCity,Oslo\nKind,Person\nName,Bo\nCity,Rome\n", 5),
        ("Field,Value\nName,Ada\nCity,Oslo\nField,Value\nName,Bo\nCity,Rome\n", 4),
        ("Item,Sold\nPen,4\nInk,5\nItem,Sold\nPen,6\nInk,7\n", 4),
    ],
)
def test_the_line_that_opens_each_record_is_no_repeated_header(tmp_path, text, count):
    assert len(read(tmp_path, text).rows) == count


@pytest.mark.parametrize("count", [1, 400])
def test_a_last_phrase_that_may_be_data_is_asked_about(tmp_path, monkeypatch, count):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4000)
    monkeypatch.setattr(blocks, "SAMPLE_BYTES", 4000)
    tasks = "Task,Owner,Hours\n" + "Write plan,Ann,3\nReview,Bob,4\nShip,Cy,9\n" * count
    path, last = saved(tmp_path, tasks + "\nCall the supplier about the order,,\n").path, 3 * count + 3
    assert [question.row for question in ingest.infer(path).questions] == [last]
    assert len(ingest.read(path, keep_rows=(str(last),))) == 3 * count + 1
    assert len(ingest.read(path, leave_out_rows=(str(last),))) == 3 * count
    assert not ingest.infer(saved(tmp_path, tasks + "\nSource: the plan of the week,,\n").path).questions


@pytest.mark.parametrize("more", ["", "Cup,7,,,\nMug,2,,,\n"])
def test_an_empty_column_that_may_part_two_tables_is_asked_about(tmp_path, more):
    path = saved(tmp_path, "Item,Count,,Town,Shops\nPen,4,,Hull,3\nInk,5,,York,8\nPad,6,,Ely,1\n" + more).path
    (question,) = describe(ingest.infer(path))["questions"]
    widths = {each["choice"]: ingest.read(path, range=each["choice"]).shape[1] for each in question["answers"]}
    assert widths == {"A1:E": 5, "A1:B": 2, "D1:E": 2}


@pytest.mark.parametrize(
    "text", ["Item,Count,,In,Out\nPen,4,,1,3\nInk,5,,2,8\n", "Item,Count,,Item,Count\nPen,4,,Cup,3\nInk,5,,Mug,8\n"]
)
def test_an_empty_column_is_no_question_where_the_rows_settle_it(tmp_path, text):
    assert not ingest.infer(saved(tmp_path, text).path).questions
