import pickle
import re
import struct
import zipfile
from datetime import date, datetime, time, timedelta
from itertools import starmap
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from ingest.blocks import Restart
from ingest.formats.excel import sheet_table
from ingest.problems import Refusal
from tests.ingest.formats.test_parquet import opened
from tests.ingest.formats.text_tables import table_of

SHEET = "xl/worksheets/sheet1.xml"
ORDERS = [["Item", "Count"], ["Lamp", 4], ["Desk", 7], ["Tray", 9]]


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(folder, book, change=None):
    """`change` rewrites the first sheet's XML, to make what other programs write."""
    path = folder / "a.xlsx"
    book.save(path)
    if change:
        with zipfile.ZipFile(path) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        zipped(path, parts | {SHEET: change(parts[SHEET].decode())})
    return path


def zipped(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return path


def read(path, **options):
    """The columns by header, and the notices as code, row, column and count."""
    columns, notices, above = {}, [], 0
    try:
        blocks = list(opened(path, **options).blocks())
    except Restart as restart:
        blocks = restart.reader.blocks()
    for block in blocks:
        cells = pickle.loads(pickle.dumps(block.read))()
        for field, values in cells.columns.items():
            columns.setdefault(field.header, []).extend(values)
        for notice in cells.notices:
            problem = notice.problem
            notices.append((problem.code, problem.row and problem.row + above, problem.column, notice.count))
        above += cells.span
    return columns, notices


def refusal_of(path, **options):
    with pytest.raises(Refusal) as refusal:
        read(path, **options)
    return refusal.value.problems[0].code


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (3.0, "0.00", "3"),
        (0.125, "0%", "0.125"),
        (1e-7, None, "0.0000001"),
        (9.5e-6, None, "0.0000095"),
        (1.5e-5, None, "0.000015"),
        (9.1e15, None, "9100000000000000"),
        (1e17, None, "100000000000000000"),
        (1.5e300, None, "1.5e+300"),
        (True, None, "true"),
        (" 007 ", None, " 007 "),
        ("a_x0001_", None, "a\x01"),
        (datetime(2024, 3, 4, 23, 59, 59, 999000), None, "2024-03-04T23:59:59.999000"),
        (date(1850, 6, 1), None, "1850-06-01"),
        (59, "d-mmm-yy", "1900-02-28"),
        (60, "d-mmm-yy", "1900-02-29"),
        (60.25, "d-mmm-yy h:mm", "1900-02-29T06:00:00"),
        (-400, "mmm", "1898-11-25"),
        ("PT36H00M01S", None, "PT36H00M01S"),
        (time(12, 18), None, "12:18:00"),
        (timedelta(hours=36, seconds=1), None, "36:00:01"),
        (-0.25, "[h]:mm", "-06:00:00"),
        (1.5, "h:mm", "36:00:00"),
        (45355.5, "h:mm", "2024-03-04T12:00:00"),
        (-1.5, '0.0 "days"', "-1.5"),
        (501, "00000", "00501"),
        (123456, "00000", "123456"),
        (1.5, "00000", "1.5"),
        ("7", "00000", "7"),
        (19701234, r"00000\-0000", "01970-1234"),
    ],
)
def test_a_cell_is_its_stored_value_in_the_plain_spelling(tmp_path, value, number_format, text):
    book = book_of([["a", "b"], [value, value], [None, "words"]])
    for cell in book.active[2] if number_format else ():
        cell.number_format = number_format
    assert read(saved(tmp_path, book), header=True, skip_rows=0, keep=("notes",))[0] == {
        "a": [text, None],
        "b": [text, "words"],
    }


def test_a_whole_number_keeps_more_digits_than_a_double_holds(tmp_path):
    path = saved(tmp_path, book_of(ORDERS), lambda xml: xml.replace("<v>7<", "<v>340434161094042557<"))
    assert read(path)[0]["Count"] == ["4", "340434161094042557", "9"]


VALUES = st.one_of(
    st.integers(-(10**15), 10**15).map(lambda number: (number, int)),
    st.floats(-1e200, 1e200).map(lambda number: (float(f"{number:.15g}"), float)),
    st.dates(date(1904, 1, 2)).map(lambda day: (day, date.fromisoformat)),
    st.datetimes(datetime(1904, 1, 2)).map(lambda moment: (moment.replace(microsecond=0), datetime.fromisoformat)),
    st.times().map(lambda clock: (clock.replace(microsecond=0), time.fromisoformat)),
    st.text('aé <>&"\n😀', min_size=1).map(lambda text: ("a" + text, str)),
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(VALUES, min_size=1, max_size=10), st.booleans())
def test_any_column_reads_back_the_same_in_either_date_system(tmp_path_factory, values, from_1904):
    book = book_of([["n", "value"], *([1, value] for value, _ in values)])
    if from_1904:
        book.epoch = CALENDAR_MAC_1904
    texts = read(saved(tmp_path_factory.mktemp("excel"), book), header=True)[0]["value"]
    assert [parse(text) for text, (_, parse) in zip(texts, values, strict=True)] == [value for value, _ in values]


@pytest.mark.parametrize(
    "change",
    [
        None,
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: re.sub(r'<c( r="\w+")([^>/]*)', r"<c\2\1", xml).replace('"', "'"),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="),
    ],
    ids=["usual", "no places", "other order and quotes", "prefixed"],
)
def test_errors_unsaved_formulas_hidden_rows_and_padding_however_the_xml_is_written(tmp_path, change):
    book = book_of([*ORDERS, ["Mat", "#DIV/0!"], ["Rug", "=1+1"], ["Bin", "=2+2"]])
    book.active["B2"].number_format = "000"
    book.active.row_dimensions[3].hidden = True
    columns, notices = read(saved(tmp_path, book, change))
    assert columns["Count"] == ["004", "7", "9", None, None, None]
    assert notices == [("hidden-rows", 3, None, 1), ("error-cells", 5, "Count", 1), ("unsaved-formulas", 6, "Count", 2)]


def test_a_formula_that_gave_empty_text_was_saved(tmp_path):
    book = book_of([*ORDERS, ["Mat", '=""'], ["Rug", 1]])
    assert read(saved(tmp_path, book, lambda xml: xml.replace('<c r="B5"', '<c r="B5" t="str"')))[1] == []


def test_a_merged_range_gives_its_value_once(tmp_path):
    merged = '</sheetData><mergeCells><mergeCell ref="B2:B3"/></mergeCells>'
    path = saved(tmp_path, book_of(ORDERS), lambda xml: xml.replace("</sheetData>", merged))
    assert read(path)[0]["Count"] == ["4", None, "9"]


def test_only_fractions_in_number_cells_below_the_header_settle_the_decimal_mark(tmp_path):
    path = saved(tmp_path, book_of([["a", 2.5, "c"], [1.234, "1.234", "6,45"], [1, 2, 89]]))
    assert opened(path, header=True).sample.numbers == {"a"}


def test_a_long_sheet_is_sampled_from_its_start_and_checked_to_its_end(tmp_path):
    last = 60_001
    rows = "".join(
        f'<row r="{row}" hidden="{int(row == last)}"><c r="A{row}" t="inlineStr"><is><t>Lamp</t></is></c>'
        f'<c r="Z{row}"><v>1</v></c></row>'
        for row in range(2, last + 1)
    )
    total = f'<row><c t="inlineStr"><is><t>Total</t></is></c><c r="Z{last + 1}"><v>{last - 1}</v></c></row>'
    book = book_of([["Item", *(f"c{number}" for number in range(25))]])
    path = saved(tmp_path, book, lambda xml: xml.replace("</sheetData>", rows + total + "</sheetData>"))
    assert opened(path, sample_rows=500).sample.height == 500
    columns, notices = read(path)
    assert pl.Series(columns["c24"]).cast(pl.Int64).sum() == last - 1
    assert {(code, row) for code, row, *_ in notices} == {("hidden-rows", last), ("total-skipped", last + 1)}


def test_the_sheet_is_the_first_visible_one_with_data_unless_one_is_named(tmp_path):
    book = book_of([])
    for name in ("Lists", "Orders"):
        sheet = book.create_sheet(name)
        sheet.append([name])
    book["Lists"].sheet_state = "hidden"
    path = saved(tmp_path, book)
    choices = [(choice.value, choice.note) for choice in opened(path).choices["sheet"]]
    assert choices == [("Sheet", "empty"), ("Lists", "hidden"), ("Orders", "")]
    assert read(path) == ({"Orders": []}, [("other-sheets", None, None, 1)])
    assert opened(path, sheet="lists").options.sheet == "Lists"
    assert (refusal_of(path, sheet="Sheet"), refusal_of(path, sheet="Other")) == ("empty-sheet", "unknown-sheet")


def ods(folder, rows, manifest=""):
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="S">'
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    return zipped(folder / "a.ods", parts | {"META-INF/manifest.xml": f"<manifest>{manifest}</manifest>"})


@pytest.mark.parametrize(
    ("kind", "value", "text"),
    [
        ("date", "2024-03-04T11:30:00", "2024-03-04T11:30:00"),
        ("date", "1850-06-01", "1850-06-01"),
        ("time", "PT08H30M00S", "08:30:00"),
        ("time", "PT36H00M01S", "36:00:01"),
        ("time", "-PT06H00M00S", "-06:00:00"),
        ("string", "PT36H00M01S", "PT36H00M01S"),
        ("boolean", "true", "true"),
    ],
)
def test_opendocument_cells(tmp_path, kind, value, text):
    cell = f'<table:table-cell office:value-type="{kind}" office:{kind}-value="{value}"/>'
    assert read(ods(tmp_path, [cell]), header=False)[0] == {"t__c0": [text]}


def test_a_workbook_with_no_data_is_refused(tmp_path):
    assert refusal_of(saved(tmp_path, book_of([]))) == "empty-workbook"


@pytest.mark.parametrize("place", ["XFD1048576", "CA1000000"])
def test_one_far_away_cell_is_refused_before_memory_is_taken(tmp_path, place):
    book = book_of(ORDERS)
    book.active[place] = 1
    assert refusal_of(saved(tmp_path, book)) == "sheet-too-large"


def test_the_limit_is_on_the_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_WORKBOOK_BYTES", "100000")
    assert refusal_of(saved(tmp_path, book_of(ORDERS), lambda xml: xml + " " * 100_000)) == "past-a-limit"


@pytest.mark.parametrize("change", [lambda xml: xml[: xml.index('<row r="4"')], lambda xml: xml.replace("B3", "?")])
def test_a_damaged_sheet_is_refused(tmp_path, change):
    assert refusal_of(saved(tmp_path, book_of(ORDERS), change)) == "damaged-workbook"


@pytest.mark.parametrize(
    ("stream", "code"),
    [("EncryptedPackage", "encrypted-workbook"), ("WordDocument", "not-a-workbook"), ("Workbook", "damaged-workbook")],
)
def test_old_containers_are_refused_by_what_they_hold(tmp_path, stream, code):
    path = tmp_path / "a.xls"
    path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + f"{stream}\0".encode("utf-16-le"))
    assert refusal_of(path) == code


def test_zips_are_refused_by_what_they_hold(tmp_path):
    assert refusal_of(ods(tmp_path, [], "<manifest:encryption-data/>")) == "encrypted-workbook"
    document = zipped(tmp_path / "a.docx", {"[Content_Types].xml": "", "word/document.xml": ""})
    assert refusal_of(document) == "not-a-workbook"


def xlsb(folder, rows):
    """Each cell is text, or a number with a built-in format."""

    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind % 128 + 128, kind // 128]) + bytes([len(data)]) + data

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def cell(column, value):
        if isinstance(value, str):
            return record(6, struct.pack("<II", column, 0) + text(value))
        return record(5, struct.pack("<IId", column, value[1], value[0]))

    styles = b"".join(record(47, struct.pack("<HH12x", 0, number_format)) for number_format in range(50))
    cells = b"".join(
        record(0, struct.pack("<I13x", number)) + b"".join(starmap(cell, enumerate(row)))
        for number, row in enumerate(rows)
    )
    parts = {
        "[Content_Types].xml": "<Types/>",
        "xl/workbook.bin": record(156, bytes(8) + text("r1") + text("S")) + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": '<Relationship Id="r1" Target="worksheets/s.bin"/>',
        "xl/styles.bin": record(617, struct.pack("<I", 50)) + styles,
        "xl/worksheets/s.bin": record(129) + record(148, bytes(16)) + record(145) + cells + record(146),
    }
    return zipped(folder / "a.xlsb", parts)


DAY, CLOCK, HOURS = 14, 20, 46
SHIFTS = [
    ["Day", "Start", "Balance"],
    [(45355, DAY), (0, CLOCK), (-0.25, HOURS)],
    [(-18109, DAY), (0.5, CLOCK), (1.5, HOURS)],
    [(45356, DAY), (-0.25, CLOCK), (1.5, HOURS)],
    [(45357, DAY), (0.75, CLOCK), (1.5, HOURS)],
]


@pytest.mark.parametrize("kind", ["xls", "xlsb"])
def test_a_day_before_1900_or_a_negative_time_makes_a_bad_row(tmp_path, kind):
    path = xlsb(tmp_path, SHIFTS) if kind == "xlsb" else Path(__file__).with_name("shifts.xls")
    assert read(path)[0] == {
        "Day": ["2024-03-04", "2024-03-06"],
        "Start": ["00:00:00", "18:00:00"],
        "Balance": ["-06:00:00", "36:00:00"],
    }
    assert [(each.row, each.problem.code, each.problem.column, each.text) for each in opened(path).sample.rejects] == [
        (3, "negative-date", "Day", "-18109,12:00:00,36:00:00"),
        (4, "negative-date", "Start", "2024-03-05,-0.25,36:00:00"),
    ]


def test_xlsb_keeps_long_durations_among_times_and_the_leap_day_that_never_was(tmp_path):
    rows = [["Day", "Worked", "Due"]]
    rows += [[(59, DAY), (0.5, CLOCK), (0, DAY)], [(60, DAY), (1.5, CLOCK), (1, DAY)]]
    rows += [[(61, DAY), (1, CLOCK), (45355, DAY)]]
    assert read(xlsb(tmp_path, rows))[0] == {
        "Day": ["1900-02-28", "1900-02-29", "1900-03-01"],
        "Worked": ["12:00:00", "36:00:00", "24:00:00"],
        "Due": ["00:00:00", "1900-01-01", "2024-03-04"],
    }


def test_the_first_day_of_the_1904_date_system_is_a_date(tmp_path):
    book = book_of([["Day"], [date(1904, 1, 1)], [datetime(1904, 1, 1, 6)], [date(1903, 12, 31)]])
    book.epoch = CALENDAR_MAC_1904
    assert read(saved(tmp_path, book))[0] == {"Day": ["1904-01-01", "1904-01-01T06:00:00", "1903-12-31"]}


def test_a_second_table_is_set_aside_to_the_end_of_the_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_table, "_BLOCK_CELLS", 100)
    rows = [*ORDERS, *[["Mat", 1]] * 300, ["Total", 320], [], ["Town", "Shops"], *[["Hull", 2]] * 300]
    table = table_of(opened(saved(tmp_path, book_of(rows)), sample_rows=1))
    assert (len(table.rows), len(table.rejects), table.blocks > 1) == (303, 301, True)


def test_a_column_in_several_currencies_gets_a_notice(tmp_path):
    book = book_of([["Mixed", "Euros"], [1, 1], [2, 2], [3, 3], [4, None]])
    formats = {"A2": '"$"#,##0.00', "A3": "[$€-407] 0.00", "A4": "[$$-409]0", "A5": "[$CHF] 0"}
    formats |= {"B2": r"0.00\ [$€-1]", "B3": '0 "€"', "B4": "[$-409]0_$", "B5": '"$"0'}
    for place, number_format in formats.items():
        book.active[place].number_format = number_format
    assert read(saved(tmp_path, book))[1] == [("mixed-currencies", 3, "Mixed", 2)]
