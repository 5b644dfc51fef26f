"""Web pages, web archives and Excel 2003 XML, which are read as workbooks."""

import pickle
import quopri

import pytest

from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import read, saved

TABLE = "<table><tr><th>Code<th>Item<tr><td>0071<td>Caf&eacute;\n  <b>noir</b><tr><td>0072<td>Thé<br>vert</table>"
ARCHIVE = (
    b'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\n'
    b'Content-Transfer-Encoding: quoted-printable\r\nContent-Type: text/html; charset="windows-1252"\r\n\r\n%s\r\n--b--'
)


def workbook(*rows):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = f'<Worksheet ss:Name="Stock"><Table>{"".join(rows)}</Table></Worksheet>'
    return f'<?xml version="1.0"?><Workbook xmlns="{space}" xmlns:ss="{space}">{sheet}</Workbook>'


def cell(value, kind="String", attributes=""):
    return f'<Cell {attributes}><Data ss:Type="{kind}">{value}</Data></Cell>'


@pytest.mark.parametrize(
    "data",
    [
        TABLE,
        TABLE.encode("utf-16"),
        f'<html><meta charset="iso-8859-1"><script>"<table>"</script>{TABLE}'.encode("cp1252"),
        f"<!DOCTYPE html><table><tr><td>{TABLE}</td></tr></table>",
        ARCHIVE % quopri.encodestring(TABLE.encode("cp1252")),
    ],
    ids=["bare", "utf-16", "declared", "inside a layout", "web archive"],
)
def test_a_web_page_gives_its_table_as_a_browser_shows_it(tmp_path, data):
    table = read(tmp_path, data, "a.xls")
    assert (table.headers, table.rows) == (["Code", "Item"], [["0071", "Café noir"], ["0072", "Thé\nvert"]])


def test_spans_keep_cells_in_their_columns_and_count_a_number_once(tmp_path):
    rows = "<tr><td rowspan=2>North<td>Pen<td rowspan=2>5<td>1<tr><td>Ink<td>2<sup>1</sup>"
    rows += "<tr><td>South<td colspan=2>Mug<td>3"
    table = read(tmp_path, f"<table><tr><th>area<th>item<th>fee<th>count{rows}</table>")
    assert table.rows == [["North", "Pen", "5", "1"], ["North", "Ink", None, "2¹"], ["South", "Mug", None, "3"]]


def test_each_table_is_a_sheet_whose_blocks_can_be_pickled(tmp_path):
    source = saved(tmp_path, TABLE + TABLE.replace("<table>", "<table><caption>Drinks</caption>"))
    reader = open_files([source], Options(sheet="Drinks"))
    assert [choice.value for choice in reader.choices["sheet"]] == ["Table 1", "Drinks"]
    assert [pickle.loads(pickle.dumps(block.read))().height for block in reader.blocks()] == [2]


def test_excel_2003_cells_keep_their_places_and_types(tmp_path):
    header = f"<Row>{cell('item')}{cell('day')}{cell('price')}</Row>"
    pen = f"<Row>{cell('Pen')}{cell('2024-03-14T00:00:00.000', 'DateTime')}{cell('19.989999999999998', 'Number')}</Row>"
    ink = "<Row>" + cell("Ink") + cell("1E-3", "Number", 'ss:Index="3"') + "</Row>"
    rows = read(tmp_path, workbook(header, *[pen, ink] * 400)).rows
    assert rows == [["Pen", "2024-03-14", "19.99"], ["Ink", None, "0.001"]] * 400


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (TABLE[:-20], "cut off"),
        ("<table><tr><td colspan=60000>1</table>", "limit"),
        ("<table><tr><td colspan=4000 rowspan=9999>1" + "<tr>" * 9000 + "</table>", "spread too widely"),
        (workbook(f'<Row ss:Index="2000000000">{cell(1)}</Row>'), "spread too widely"),
        (
            workbook(f"<Row>{cell('&e;')}</Row>").replace("?>", '?><!DOCTYPE w [<!ENTITY e SYSTEM "e.txt">]>'),
            "never fetched",
        ),
    ],
    ids=["cut off", "wide", "spans", "far row", "external entity"],
)
def test_markup_that_is_cut_off_or_asks_too_much_is_refused(tmp_path, data, words):
    with pytest.raises(Refusal, match=words):
        read(tmp_path, data)
