import csv
import io
import pickle
import subprocess
import sys

import pytest

from ingest import blocks
from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import read, saved, table_of

FILLER = "".join(f"{number},Stapler,2\n" for number in range(70_000))


@pytest.mark.parametrize(
    ("text", "delimiter", "first_row"),
    [
        ("a,b\n1,2\n", ",", ["1", "2"]),
        ("Item;Price\nPen;1,50\nInk;2,75\n", ";", ["Pen", "1,50"]),
        ("1,5;33,33\n2,5;25,44\n", ";", ["1,5", "33,33"]),
        ("Dish;Parts\nDal;lentils, cumin\nPesto;basil, oil\n", ";", ["Dal", "lentils, cumin"]),
        ("File\tColour\na.jpg\t51,47,45\nb.jpg\t37,25,24\n", "\t", ["a.jpg", "51,47,45"]),
        ("Id;Tags\n1;a|b|c\n2;d|e|f\n", ";", ["1", "a|b|c"]),
        ("n,a\n" + "0,pen\tink\n" * 50, ",", ["0", "pen\tink"]),
        ("a|b\n1|x, y\n", "|", ["1", "x, y"]),
        ("a||b\n1||x|y\n2||z\n", "||", ["1", "x|y"]),
        ("site height rain\nALD 112 4.2\nBRK 87 0.0\n", " ", ["ALD", "112", "4.2"]),
        ("site   height  rain\nALD       112   4.2\nBRKS       87  10.0\n", " ", ["ALD", "112", "4.2"]),
        ('name, city\nAda, "Leeds, UK"\nBram, York\n', ",", ["Ada", "Leeds, UK"]),
        ("Readings\nHall B\n\nx,y\n1,2\n3,4\n", ",", ["1", "2"]),
        ("tags\na|b\nc|d\n", ",", ["a|b"]),
        ("tags\nName|Town\nAda|Leeds\n", "|", ["Ada", "Leeds"]),
        ("Mitarbeiter\nVorname;Ort\nAda;Ulm\n", ";", ["Ada", "Ulm"]),
        ('event\n{"a":1,"b":2}\n{"a":3,"b":4}\n', ";", ['{"a":1,"b":2}']),
        ("a~|~b\n1~|~x\n", "~|~", ["1", "x"]),
        ("1::Heat::a|b\n2::Up::c\n", "::", ["1", "Heat", "a|b"]),
        ("Tags\na;b\nc\nd;e;f\n", ",", ["a;b"]),
        ('a, b, c\n1,"x, y", 2\n', ",", ["1", "x, y", "2"]),
        ("sep=;\na;b,c\n1;2,3\n", ";", ["1", "2,3"]),
        ("Sales, by branch\n\nBranch;Units\nMill;4\nQuay;5\n", ";", ["Mill", "4"]),
        ("'a','b'\n'x, y','z'\n", ",", ["x, y", "z"]),
        ("Full name\nAda Quill\nBram Tolley\n", ",", ["Ada Quill"]),
        ("When\n2024-03-04 10:00\n2024-03-05 11:30\n", ",", ["2024-03-04 10:00"]),
        ("Name\nQuill, Ada\nTolley, Bram\nVenn, Cora\n", ";", ["Quill, Ada"]),
        ("Amount\n1,5\n2,25\n3,75\n", ";", ["1,5"]),
        ('Name\n"Quill, Ada"\n"Tolley, Bram"\n', ",", ["Quill, Ada"]),
    ],
)
def test_the_delimiter_is_the_one_that_gives_the_best_table(tmp_path, text, delimiter, first_row):
    table = read(tmp_path, text)
    assert (table.options.delimiter, table.rows[0], table.rejects) == (delimiter, first_row, [])


@pytest.mark.parametrize("filler", ["", FILLER], ids=["small", "late in a large file"])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"a, ""b"""', 'a, "b"'),
        ('"two\r\nlines"', "two\r\nlines"),
        ('5" pipe', '5" pipe'),
        ('"Big" Jim', '"Big" Jim'),
        ('"She said "no" twice"', 'She said "no" twice'),
        (r'"She said \"no\", twice"', 'She said "no", twice'),
        (r'"C:\new\table\"', "C:\\new\\table\\"),
        ('="007"', "007"),
        ('""', None),
        ("  as written ", "  as written "),
    ],
)
def test_a_cell_is_read_as_it_was_meant(tmp_path, filler, written, meant):
    table = read(tmp_path, f"id,item,count\n{filler}1,{written},3\n2,Lamp,4\n")
    assert (table.rows[-2:], table.rejects) == ([["1", meant, "3"], ["2", "Lamp", "4"]], [])


def test_a_quoted_text_formula_is_its_text(tmp_path):
    assert read(tmp_path, 'code,n\n"=""007""",1\n').rows == [["007", "1"]]


@pytest.mark.parametrize("filler", ["", FILLER], ids=["small", "large"])
@pytest.mark.parametrize(
    ("row", "after", "code"),
    [
        ("1,Chair, swivel,3", "2,Lamp,4\n", "surplus-cells"),
        ('1,"Chair,3', '2,"Lamp",4\n', "unclosed-quote"),
        ('1,"Chair,3', "2,Lamp,4\n", "unclosed-quote"),
        ('1,"Chair,3', '2,Screen 24",4\n', "unclosed-quote"),
        ("1,Cha", None, "cut-off-row"),
        ('1,Chair,"3', None, "unclosed-quote"),
    ],
)
def test_a_bad_row_is_kept_as_written_and_harms_no_other(tmp_path, filler, row, after, code):
    table = read(tmp_path, f"id,item,count\n{filler}0,Pen,1\n{row}" + (f"\n{after}" if after else ""))
    good = filler.count("\n") + 1
    assert table.rejects == [(good + 2, code, row)]
    assert len(table.rows) == good + bool(after)


@pytest.mark.parametrize("filler", ["", FILLER], ids=["small", "large"])
def test_short_rows_are_filled_up_and_counted_and_empty_surplus_cells_are_dropped(tmp_path, filler):
    table = read(tmp_path, f"id,item,count\n{filler}1,Pen\n2,Ink,\n3,Lamp,4,,\n")
    assert table.rows[-3:] == [["1", "Pen", None], ["2", "Ink", None], ["3", "Lamp", "4"]]
    assert table.notices == {"short-rows": 1}


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("a,b\r1,2\r3,4\r", {}, [["1", "2"], ["3", "4"]]),
        ("a,b\r\n1,2\n3,4\r5,6", {}, [["1", "2"], ["3", "4"], ["5", "6"]]),
        ("a,b,c\r\n1,x\ny,2\r\n3,z,4\r\n", {}, [["1", "x\ny", "2"], ["3", "z", "4"]]),
        ("a|b~1|x\ny~3|4~", {"row_delimiter": "~"}, [["1", "x\ny"], ["3", "4"]]),
        ("a|b~1|x~3|4~\n", {"row_delimiter": "~"}, [["1", "x"], ["3", "4"]]),
        ("a<>b\n1<>x>y\n", {"delimiter": "<>"}, [["1", "x>y"]]),
        ('a§b\n1§"x§y"\n', {"delimiter": "§"}, [["1", "x§y"]]),
        ('a,b\n"1,2"\n', {"quote": ""}, [['"1', '2"']]),
        ("a,b\n1,'Mo\\'s, up'\n", {"quote": "'", "escape": "\\"}, [["1", "Mo's, up"]]),
        ('a,b\n1,"x\n2,y"\n', {"multiline": False}, [["2", 'y"']]),
        ("a;b\n1;2\n", {"delimiter": ","}, [["1;2"]]),
    ],
)
def test_line_ends_and_given_settings(tmp_path, text, options, rows):
    assert read(tmp_path, text, **options).rows == rows


def test_the_settings_in_force_are_reported_and_give_the_same_table(tmp_path):
    text = 'Stock\r\nItem;Count\r\n"a \\"b\\"";1\r\nc;2\r\n'
    table = read(tmp_path, text)
    assert table.options.given() == {
        "format": "csv",
        "encoding": "utf-8",
        "delimiter": ";",
        "row_delimiter": "\r\n",
        "quote": '"',
        "escape": "\\",
        "multiline": True,
        "header": True,
        "skip_rows": 1,
    }
    assert read(tmp_path, text, **table.options.given()) == table


@pytest.mark.parametrize(
    ("options", "setting"),
    [
        ({"delimiter": ""}, "delimiter"),
        ({"delimiter": "\n"}, "delimiter"),
        ({"delimiter": "~", "row_delimiter": "~"}, "delimiter"),
        ({"row_delimiter": "~"}, "row_delimiter"),
        ({"quote": "<<"}, "quote"),
        ({"quote": ",", "delimiter": ","}, "quote"),
        ({"escape": "x"}, "escape"),
        ({"encoding": "klingon"}, "encoding"),
        ({"encoding": "base64"}, "encoding"),
        ({"skip_rows": 5}, "skip_rows"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, options, setting):
    with pytest.raises(Refusal) as refusal:
        read(tmp_path, "a,b\n1,2\n", **options)
    assert [(each.code, each.setting) for each in refusal.value.problems] == [("wrong-setting", setting)]


@pytest.mark.parametrize(
    ("variable", "text"),
    [
        ("SCRYDON_MAX_COLUMNS", "a," * 100 + "b\n"),
        ("SCRYDON_MAX_CELL_BYTES", "a,b\n1," + "x" * 101 + "\n"),
        ("SCRYDON_MAX_CELL_BYTES", "a,b\n1," + "x" * 2_000_000),
        ("SCRYDON_MAX_FILE_BYTES", "a,b\n" + "1,2\n" * 100),
    ],
    ids=["columns", "cell", "endless row", "file"],
)
def test_a_limit_is_named(tmp_path, monkeypatch, variable, text):
    monkeypatch.setenv(variable, "100")
    with pytest.raises(Refusal, match=variable):
        read(tmp_path, text)


def test_short_rows_under_a_wide_header_do_not_make_one_huge_block(tmp_path):
    text = ",".join(f"c{number}" for number in range(2000)) + "\n" + "1,2\n" * 20_000
    reader = open_files([saved(tmp_path, text)], Options())
    assert reader.sample.height < 5000
    assert len(list(reader.blocks())) > 4


def test_the_sample_has_the_rows_asked_for(tmp_path):
    reader = open_files([saved(tmp_path, "id,item,count\n" + FILLER)], Options(sample_rows=7))
    assert reader.sample.row_numbers().to_list() == list(range(2, 9))


@pytest.mark.parametrize("tail", [b"3,Wh", b'3,"two\nli', "3,é".encode()[:-1]])
def test_a_file_that_is_still_arriving_shows_only_whole_rows(tmp_path, tail):
    source = saved(tmp_path, "id,item\n1,Café\n2,Ink\n".encode() + tail, partial=True)
    sample = open_files([source], Options()).sample
    assert (sample.height, sample.rejects) == (2, ())


def test_blocks_can_be_sent_to_another_process(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300_000)
    reader = open_files([saved(tmp_path, "id,item,count\n" + FILLER)], Options())
    sent = pickle.loads(pickle.dumps(list(reader.blocks())))
    assert sum(block.read().height for block in sent) == len(table_of(reader).rows) == 70_000
    assert [block.progress for block in sent] == sorted({block.progress for block in sent})
    assert sent[-1].progress == 1


def test_a_small_file_needs_no_heavy_library(tmp_path):
    script = (
        "import sys, pathlib; from ingest import formats, input_file, options\n"
        "reader = formats.open_files([input_file.InputFile(pathlib.Path(sys.argv[1]), 'a.csv')], options.Options())\n"
        "[block.read() for block in reader.blocks()]\n"
        "print({'numpy', 'pyarrow', 'pandas', 'chardet'} & set(sys.modules))"
    )
    path = saved(tmp_path, "id,item,count\n" + FILLER[:10_000]).path
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"


def test_an_unclosed_quote_is_given_up_after_the_longest_cell(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_CELL_BYTES", "1000")
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100_000)
    table = read(tmp_path, 'id,item,count\n1,"Pen,2\n' + FILLER)
    assert (len(table.rows), table.rejects) == (70_000, [(2, "unclosed-quote", '1,"Pen,2')])


def test_quotes_that_never_untangle_are_refused_quickly(tmp_path):
    text = "id,item\n" + 'a","b\n' * 300_000
    with pytest.raises(Refusal, match="not closed for hundreds of lines"):
        read(tmp_path, text, delimiter=",")


@pytest.mark.parametrize("short", ["Bram\n", "Bram,4\n"])
def test_a_short_row_that_ends_with_a_line_feed_joins_no_other(tmp_path, short):
    table = read(tmp_path, f"name,age,town\r\nAda,3,Leeds\r\n{short}Cora,5,York\r\n")
    assert ([row[0] for row in table.rows], table.notices) == (["Ada", "Bram", "Cora"], {"short-rows": 1})


def test_line_feeds_that_are_read_as_part_of_cells_get_a_notice(tmp_path):
    assert read(tmp_path, "a,b,c\r\n1,x\ny,2\r\n3,z,4\r\n").notices == {"line-feeds-in-cells": 1}


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('"x" "y"\n"1" 1.5 "a"\n"2" 2.5 "b"\n', ["1", "1.5", "a"]),
        ("x\ty\nMill\t1.5\t6\nQuay\t2.5\t4\n", ["Mill", "1.5", "6"]),
    ],
)
def test_row_names_as_r_writes_them_are_a_column(tmp_path, text, row):
    table = read(tmp_path, text)
    assert (table.headers, table.rows[0], table.notices) == (["", "x", "y"], row, {"row-names": 1})


@pytest.mark.parametrize("text", ["x,y\n1,a,b\n2,c,d\n", "name\tage\nAda\t36\t5\nBram\t4\t7\n"])
def test_other_short_headers_shift_no_column(tmp_path, text):
    assert [code for _, code, _ in read(tmp_path, text).rejects] == ["surplus-cells"] * 2


@pytest.mark.parametrize("filler", ["", FILLER], ids=["small", "large"])
@pytest.mark.parametrize("row", ['",Chair,3', '1,",3', '1,Chair,"'])
def test_ditto_marks_do_not_swallow_the_rows_between_them(tmp_path, filler, row):
    table = read(tmp_path, f"id,item,count\n{filler}0,Pen,1\n{row}\n2,Lamp,4\n{row}\n3,Desk,5\n")
    assert [(code, text) for _, code, text in table.rejects] == [("unclosed-quote", row)] * 2
    assert table.rows[-2:] == [["2", "Lamp", "4"], ["3", "Desk", "5"]]


@pytest.mark.parametrize("filler", [0, 3000], ids=["small", "large"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "row",
    [
        ["1", "Ann", "Main St 5\nBerlin 10115", "3", "paid"],
        ["1", "Ann", "Main St 5, Flat 2\nBerlin 10115", "", ""],
        ["1", "Main St 5,Flat 2\r\nBerlin 10115", "3", "paid"],
        ["1", "Main St 5\nBerlin 10115", "Elm St 1\nBonn 53111", "paid"],
    ],
)
def test_an_address_over_two_lines_that_ends_in_a_digit_is_one_cell(tmp_path, filler, quoting, row):
    rows = [*[["0", *["Stapler"] * (len(row) - 1)]] * (filler + 3), row]
    csv.writer(text := io.StringIO(), quoting=quoting).writerows(["abcde"[: len(row)], *rows])
    table = read(tmp_path, text.getvalue())
    assert (table.rejects, len(table.rows), table.rows[-1]) == ([], len(rows), [cell or None for cell in row])


@pytest.mark.parametrize(
    "lines", ['1,"Big,3\n2,Pipe 12",4', '1,Pen,"Big\n2,Pipe 12",4', '1,Pen,"Big\n12",Pipe,4', '1,"Big,3\n12",,']
)
def test_a_stray_quote_that_runs_on_to_an_inch_mark_makes_a_bad_row(tmp_path, lines):
    table = read(tmp_path, "id,item,count\n" + "0,Pen,1\n" * 5 + f"{lines}\n3,Desk,5\n")
    assert len(table.rejects) == 1
    assert not any("Big" in (cell or "") for row in table.rows for cell in row)
    assert table.rows[-1] == ["3", "Desk", "5"]
