"""Text that is cut by position, in the styles of database shells and ERP lists."""

import pickle

import pandas as pd
import pytest

from ingest import blocks
from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import read, saved

HEADERS = ["id", "item name", "price"]
ROWS = [["1", 'Lamp, 12"', "12.50"], ["2", "Nuts|pins", None], ["30", "Foot rest", "4.00"]]
STYLES = {
    "psql": """\
 id | item name | price
----+-----------+-------
  1 | Lamp, 12" | 12.50
  2 | Nuts|pins |
 30 | Foot rest |  4.00
(3 rows)
""",
    "mysql": """\
mysql> select * from stock;
+----+-----------+-------+
| id | item name | price |
+----+-----------+-------+
|  1 | Lamp, 12" | 12.50 |
|  2 | Nuts|pins |       |
| 30 | Foot rest |  4.00 |
+----+-----------+-------+
3 rows in set (0.00 sec)
""",
    "sqlite3 box": """\
┌────┬───────────┬───────┐
│ id │ item name │ price │
├────┼───────────┼───────┤
│ 1  │ Lamp, 12" │ 12.50 │
│ 2  │ Nuts|pins │       │
│ 30 │ Foot rest │ 4.00  │
└────┴───────────┴───────┘
""",
    "sqlite3 column": """\
id  item name  price
--  ---------  -----
1   Lamp, 12"  12.50
2   Nuts|pins
30  Foot rest  4.00
""",
    "sqlcmd": """\
Changed database context to 'shop'.
id          item name price
----------- --------- -----
          1 Lamp, 12" 12.50
          2 Nuts|pins
         30 Foot rest  4.00

(3 rows affected)
""".replace("\n", "\r\n"),
    "sqlcmd with a separator": """\
id ,item name,price
---,---------,-----
  1,Lamp, 12",12.50
  2,Nuts|pins,
 30,Foot rest, 4.00
""",
    "SQL*Plus": """\
SQL> select * from stock;

\tid item name\t   price
---------- ---------- ----------
\t 1 Lamp, 12"\t   12.50
\t 2 Nuts|pins

\tid item name\t   price
---------- ---------- ----------
\t30 Foot rest\t    4.00

3 rows selected.
*** END OF REPORT ***

SQL> spool off
""",
    "Markdown": """\
| id | item name | price |
|---:|:----------|------:|
|  1 | Lamp, 12" | 12.50 |
|  2 | Nuts|pins |       |
| 30 | Foot rest | 4.00 |
""",
    "a rule under each row": """\
+----+-----------+-------+
| id | item name | price |
+====+===========+=======+
|  1 | Lamp, 12" | 12.50 |
+----+-----------+-------+
|  2 | Nuts|pins |       |
+----+-----------+-------+
| 30 | Foot rest |  4.00 |
+----+-----------+-------+
""",
    "SAP": """\
14.03.2024      Stock list      1
--------------------
|id|item name|price|
|------------------|
| 1|Lamp, 12"|12.50|
| 2|Nuts|pins|     |
--------------------
\f14.03.2024      Stock list      2
--------------------
|id|item name|price|
|------------------|
|30|Foot rest| 4.00|
--------------------
""",
    "spaces alone": """\
Stock at the end of March

id  item name    price
 1  Lamp, 12"    12.50
 2  Nuts|pins
30  Foot rest     4.00
""",
}


@pytest.mark.parametrize("text", STYLES.values(), ids=STYLES)
def test_a_listing_gives_its_rows_and_the_same_with_its_breaks_given(tmp_path, text):
    table = read(tmp_path, text, "a.txt")
    assert (table.headers, table.rows, table.rejects) == (HEADERS, ROWS, [])
    assert read(tmp_path, text, "a.txt", breaks=table.options.breaks).rows == ROWS


def test_the_count_under_a_listing_of_one_column_or_no_rows_is_not_a_row(tmp_path):
    assert read(tmp_path, " name\n-------\n A pen\n Ink\n(2 rows)\n").rows == [["A pen"], ["Ink"]]
    assert read(tmp_path, " id | name\n----+------\n(0 rows)\n").rows == []


def test_a_row_that_is_like_the_title_is_kept(tmp_path):
    text = "Warehouse 7\n\nplace     count\n--------- -----\nWarehouse    12\nShop          3\n"
    assert read(tmp_path, text).rows == [["Warehouse", "12"], ["Shop", "3"]]


def test_given_breaks_cut_packed_records(tmp_path):
    table = read(tmp_path, "0071Pen 12\n0072Lamp07\n", breaks="4, 8", header=False)
    assert table.rows == [["0071", "Pen", "12"], ["0072", "Lamp", "07"]]
    with pytest.raises(Refusal, match="Column breaks must be"):
        read(tmp_path, "a\n", breaks="4-8")


def test_breaks_can_be_turned_off(tmp_path):
    assert read(tmp_path, STYLES["sqlite3 column"], breaks="none").options.breaks == "none"


def test_wide_characters_do_not_shift_a_value(tmp_path):
    table = read(tmp_path, "city      n\n--------  --\n東京都港  12\nOslo      7\nMalmö     3\n")
    assert table.rows == [["東京都港", "12"], ["Oslo", "7"], ["Malmö", "3"]]


def test_a_value_that_runs_over_is_a_bad_row_in_any_block(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 4000)
    text = "item  count\n----- -----\n" + "A pen    12\n" * 900 + "Whiteboard 7\nInk       3\n"
    table = read(tmp_path, text)
    assert (len(table.rows), table.rejects) == (901, [(903, "misaligned-row", "Whiteboard 7")])
    each = open_files([saved(tmp_path, text)], Options()).blocks()
    assert sum(pickle.loads(pickle.dumps(block.read))().height for block in each) == 901


def test_a_value_over_two_lines_does_not_become_two_rows(tmp_path):
    table = read(tmp_path, " id | note | n\n----+------+---\n  1 | one +| 5\n    | two  |\n  2 | C++  | 6\n(2 rows)\n")
    assert (table.rows, [code for _, code, _ in table.rejects]) == ([["2", "C++", "6"]], ["continued-row"] * 2)


@pytest.mark.parametrize("mark", "#!§¦@/*\x1c")
def test_any_regular_mark_is_a_delimiter(tmp_path, mark):
    table = read(tmp_path, "id#item#price\n1#Desk lamp#12,5\n2#Pen#3\n".replace("#", mark))
    assert table.rows == [["1", "Desk lamp", "12,5"], ["2", "Pen", "3"]]


@pytest.mark.parametrize(
    "text", ["a@x.example\nb@x.example\n", "colour\n#fff\n#000\n", "1/2\n3/4\n", "ref\nA#1\nB#2\nC#3\nD#4\n"]
)
def test_a_mark_inside_values_is_not(tmp_path, text):
    assert len(read(tmp_path, text).headers) == 1


@pytest.mark.parametrize("count", [3, 5000])
def test_tabs_around_cells_do_not_change_the_delimiter(tmp_path, count):
    table = read(tmp_path, "item,sum,unit\n" + 'Rent,"1,500.25"\t,EUR\n' * count)
    assert table.rows == [["Rent", "1,500.25", "EUR"]] * count
    assert read(tmp_path, "item,sum,unit\n" + "Rent,\t15\t,EUR\n" * count).options.delimiter == ","


@pytest.mark.parametrize("mark", "#!§^~")
def test_a_regular_mark_under_a_header_of_names_parts_words_too(tmp_path, mark):
    table = read(tmp_path, "name#town#qty\nAnn#Leeds#3\nBob#York#15\n".replace("#", mark))
    assert table.rows == [["Ann", "Leeds", "3"], ["Bob", "York", "15"]]


READINGS = "  1959  315.98  0.12\n  1960  316.91  0.12\n  1961  317.64  0.25\n"
COMMENTS = "# Yearly means,  in parts per million\n#\n" + "# Revised in 2024  by station 12 (see the notes)\n" * 7


@pytest.mark.parametrize(
    ("above", "headers"),
    [
        ("  year    mean   unc\n", ["year", "mean", "unc"]),
        ("# year    mean   unc\n", ["# year", "mean", "unc"]),
        ("#  When and how much\n#\n", ["t__c0", "t__c1", "t__c2"]),
    ],
)
def test_comments_neither_hide_the_gaps_nor_shift_the_header(tmp_path, above, headers):
    table = read(tmp_path, COMMENTS + above + READINGS, "means.txt")
    assert (table.headers, table.rows) == (headers, [line.split() for line in READINGS.splitlines()])


def test_a_column_may_be_named_like_a_comment(tmp_path):
    table = read(tmp_path, "#  name   qty\n1  Ann      3\n2  Bob     15\n3  Cy       4\n", "list.txt")
    assert (table.headers, len(table.rows)) == (["#", "name", "qty"], 3)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        {
            "name": ["Ann Lee", "Bob Ray", "Cy Young"],
            "town": ["Oslo", "New York", "Rome"],
            "job": ["IT", "-", "Day care"],
        },
        {"city": ["New York", "Rome", "Los Angeles"], "when": ["2024-01-02 10:30:00"] * 3, "n": ["1200", "3", "10"]},
        {"A": [0.25, -1.75, 0.55], "B": [0.85, 0.15, -0.35]},
    ],
)
def test_a_listing_that_pandas_has_aligned_right_keeps_each_value_in_its_column(tmp_path, columns, index):
    frame = pd.DataFrame(columns)
    table = read(tmp_path, frame.to_string(index=index) + "\n", "list.txt")
    assert table.headers == [""] * index + list(columns)
    assert table.rows == [[str(value) for value in row] for row in frame.itertuples(index=index)]


@pytest.mark.parametrize("index", [["city"], ["city", "kind"]])
@pytest.mark.parametrize("values", [["sales"], ["kind", "sales", "n"]])
def test_the_line_that_names_an_index_is_part_of_the_header(tmp_path, index, values):
    frame = pd.DataFrame(
        {"city": ["Oslo", "New York", "Rome"], "kind": list("aba"), "sales": [1.25, 22.75, -3.25], "n": [7, 2, 4]}
    )
    frame = frame[list(dict.fromkeys(index + values))]
    table = read(tmp_path, frame.set_index(index).to_string() + "\n", "list.txt")
    assert table.headers == list(frame)
    assert table.rows == [[str(value) for value in row] for row in frame.itertuples(index=False)]


def test_the_first_of_several_headings_is_no_name_of_an_index(tmp_path):
    text = "         Plan   Real\nAssets\nCash       12     15\nStock      31     44\nDebts\nLoans      27     19\n"
    assert read(tmp_path, text, "list.txt").rows[0][0] == "Assets"
