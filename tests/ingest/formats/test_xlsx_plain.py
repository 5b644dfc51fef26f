"""The shortcut for plain cells gives the sheet that calamine gives."""

import re
from dataclasses import replace
from io import BytesIO
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.formats.excel import opening, overflow, xlsx, xlsx_pieces
from ingest.formats.excel.refusals import refuse_if_damaged
from ingest.formats.excel.workbook import Workbook
from ingest.formats.excel.xlsx_markup import column_of
from ingest.problems import Refusal
from tests.ingest.formats.test_excel import zipped

FORMATS = ["0.00", "yyyy-mm-dd", "d/m/yy h:mm", "h:mm:ss", "[h]:mm:ss", "00000", "0.00 [$€-1]", "0%", "mm", "0 \\d"]
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RAISED = '<r><t>2022</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>'


def workbook(rows, strings=(), after="", from_1904=False, change=lambda xml: xml):
    """Each row is its attributes and its cells by column. A cell is its XML after the address."""
    sheet = "".join(
        f'<row r="{number}"{attributes}>'
        + "".join(
            f'<c r="{column}{number}"{cell}' for column in sorted(cells, key=column_of) if (cell := cells[column])
        )
        + "</row>"
        for number, (attributes, cells) in rows.items()
    )
    formats = "".join(f'<numFmt numFmtId="{164 + n}" formatCode="{code}"/>' for n, code in enumerate(FORMATS))
    styles = "".join(f'<xf numFmtId="{164 + n}"/>' for n in range(len(FORMATS)))
    link = '<Relationships><Relationship Id="r" Type="{}/{}" Target="{}"/></Relationships>'.format
    parts = {
        "_rels/.rels": link(LINKS, "officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{LINKS}"><workbookPr date1904="{int(from_1904)}"/>'
        '<sheets><sheet name="S" r:id="r"/></sheets><calcPr fullCalcOnLoad="1"/></workbook>',
        "xl/_rels/workbook.xml.rels": link(LINKS, "worksheet", "worksheets/s.xml"),
        "xl/styles.xml": f"<styleSheet><numFmts>{formats}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>",
        "xl/sharedStrings.xml": change("<sst>" + "".join(f"<si>{each}</si>" for each in strings) + "</sst>"),
        "xl/worksheets/s.xml": change(f"<worksheet><sheetData>{sheet}</sheetData>{after}</worksheet>"),
    }
    return zipped(BytesIO(), parts).getvalue()


def outcome(data, *, shortcut, piece_bytes=1000):
    """All that is known of the sheet, or the code of its refusal."""
    sizes = {"_SHORT_SHEET_BYTES": 0 if shortcut else 10**9, "_PIECE_BYTES": piece_bytes if shortcut else 10**9}
    try:
        with patch.multiple(xlsx, **sizes), refuse_if_damaged():
            sheet = opening._open_zipped(data, stored_values=False).read("S")
    except Refusal as refusal:
        return refusal.problems[0].code
    columns = [column.to_list() for column in sheet.columns]
    marks, labelled = (sorted(each.rows(), key=repr) for each in (sheet.marks, sheet.labelled))
    return vars(replace(sheet, columns=columns, marks=marks, labelled=labelled, times={}))


NUMBERS = st.one_of(
    st.integers(-2, 70),
    st.integers(-(10**9), 10**18),
    st.floats(-1e9, 1e300),
    st.floats(0, 1),
    st.integers(0, 80_000) | st.integers(0, 10**8),
    st.floats(900, 80_000).map("{:.17G}".format),
    st.integers(0, 13 * 10**12).map(lambda halves: halves / 2 / 86_400_000),
    st.sampled_from(["-0", "7.0", "+7", "007", "1E3", ".5", "0.999999999", "45000.999999999", "45000.000000001", ""]),
)
BITS = [
    "a",
    "é😀",
    "7",
    " ",
    "\n",
    "\r\n",
    "\xa0",
    ">",
    '"',
    "&amp;",
    "&lt;",
    "&quot;",
    "amp;",
    "&#10;",
    "&#233;",
    "&#x1F600;",
    "&#95;x0041_",
    "_x0041_",
    "_x",
]
TEXT = st.lists(st.sampled_from(BITS), max_size=4).map("".join)
STRINGS = st.one_of(
    st.builds("<t{}>{}</t>".format, st.sampled_from(["", ' xml:space="preserve"']), TEXT),
    st.sampled_from(["<t>Lamp</t>", "<t/>", "", RAISED, "<t>a</t><rPh><t>b</t></rPh>"]),
)
STYLE = st.sampled_from(["", *(f' s="{n}"' for n in range(len(FORMATS) + 1))])
FORMULA = st.sampled_from(["", "", "", "<f>SUM(B1:B2)</f>", '<f t="shared" si="0"/>'])
CELLS = st.one_of(
    st.builds("{}{}>{}<v>{}</v></c>".format, STYLE, st.sampled_from(["", ' t="n"']), FORMULA, NUMBERS),
    st.builds(' t="n"{}><v>{}</v></c>'.format, STYLE, NUMBERS),
    st.builds(' s="{}"><v>{}</v></c>'.format, st.integers(0, 4), NUMBERS),
    st.builds('{} t="s"><v>{}</v></c>'.format, STYLE, st.integers(0, 2)),
    st.builds(' t="inlineStr"{}><is>{}</is></c>'.format, STYLE, STRINGS),
    st.builds(' t="str">{}<v>{}</v></c>'.format, FORMULA, TEXT),
    st.builds(' t="b"><v>{}</v></c>'.format, st.sampled_from(["0", "1", "true"])),
    st.sampled_from(
        [
            *(' s="1"/>', "></c>", "><f>1+1</f></c>", "><f>1+1</f><v>0</v></c>", ">\n<v>1</v>\n</c>\n"),
            *(' t="e"><v>#N/A</v></c>', ' t="d"><v>2024-03-04</v></c>', "><v>words</v></c>", "><v> 1</v></c>"),
            *(' cm="1" s="1"><v>45000</v></c>', ' s="01"><v>45000</v></c>', ' s="1" ><v>45000</v></c>'),
        ]
    ),
)
ROWS = st.dictionaries(
    st.integers(1, 12),
    st.tuples(
        st.sampled_from(["", ' hidden="1"']),
        st.fixed_dictionaries(dict.fromkeys(["A", "B", "C", "AB"], st.one_of(CELLS, CELLS.map(str), st.none()))),
    ),
    min_size=1,
    max_size=6,
).map(lambda rows: dict(sorted(rows.items())))
MERGED = st.sampled_from(["", '<mergeCells><mergeCell ref="A2:B3"/></mergeCells>'])


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.builds(workbook, ROWS, st.lists(STRINGS, min_size=3, max_size=3), MERGED, st.booleans()))
def test_any_cells_are_read_as_calamine_reads_them(data):
    with patch.object(Workbook, "read", side_effect=AssertionError("The shortcut was not taken.")):
        quick = outcome(data, shortcut=True)
    assert quick == outcome(data, shortcut=False)


ORDERS = {row: ("", {"A": ' t="s"><v>0</v></c>', "B": f' s="1"><v>4500{row}</v></c>'}) for row in range(1, 5)}


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: xml.replace('"', "'"),
        lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml),
        lambda xml: xml.replace("><", ">\n  <"),
        lambda xml: xml.replace('<row r="2"', '<row hidden="1" r="2"'),
        lambda xml: xml.replace("</row>", '<!--<c r="C1"><v>1</v></c>--></row>', 1),
        lambda xml: xml.replace("<si>", "<!--<si><t>Desk</t></si>--><si>"),
        lambda xml: xml.replace("<si>", "<si/><si>"),
        lambda xml: xml.replace("Café", "<![CDATA[<b>]]>"),
        *(
            lambda xml, text=text: xml.replace("Café", text)
            for text in ("&#32;a&#9;", "&#38;lt;", "&#0;", "&#xD800;", "&#x110000;", "&#XE9;", "&eacute;", "a & b&amp;")
        ),
        lambda xml: xml.replace('s="1"', 's="07"'),
        lambda xml: '<?xml version="1.0" encoding="ISO-8859-1"?>' + xml,
        lambda xml: xml.encode("cp1252"),
        lambda xml: xml.replace('"B2"', '"A2"'),
        lambda xml: xml.replace('"B2"', '"B7"'),
        lambda xml: xml.replace('4"', '1"'),
        lambda xml: xml.replace('"B2"', '"?"'),
        lambda xml: xml.replace('"B4"', '"CA4"').replace('4"', '1000000"'),
        lambda xml: xml.replace("<v>0<", "<v>9<"),
        lambda xml: xml.replace("</sheetData>", "").replace('<row r="3"', '</sheetData><row r="3"'),
        lambda xml: xml.partition('<row r="4"')[0],
        lambda xml: xml.partition("45004")[0],
    ],
)
def test_unusual_or_damaged_xml_gives_the_same_sheet_or_refusal(change):
    data = workbook(ORDERS, ["<t>Café</t>"], change=change)
    assert outcome(data, shortcut=True, piece_bytes=200) == outcome(data, shortcut=False)


def test_a_sheet_that_overflows_into_a_temporary_file_is_the_same(monkeypatch):
    long = {9: ("", {"C": ' t="inlineStr"><is><t>A text that is too long to be held inline</t></is></c>'})}
    data = workbook(
        ORDERS | long | {11: ("", {"A": ' t="e"><v>#N/A</v></c>', "B": "><v>1e20</v></c>"})}, ["<t>Café</t>"]
    )
    held = outcome(data, shortcut=False)
    monkeypatch.setattr(xlsx_pieces, "_CELLS_FOR_CALAMINE", 1)
    monkeypatch.setattr(overflow, "_MOST_HELD_BYTES", 0)
    monkeypatch.setattr(overflow, "_MOST_HELD_CELLS", 2)
    assert outcome(data, shortcut=True, piece_bytes=100) == outcome(data, shortcut=False) == held


def test_ordinary_cells_do_not_go_through_calamine(monkeypatch):
    cells = {
        "A": ' t="s"><v>0</v></c>',
        "B": ' t="inlineStr"><is><t xml:space="preserve"> R&amp;D Z&#252;rich &#x20AC;</t></is></c>',
        "C": ' s="2"><v>45000.5</v></c>',
        "D": ' s="3"><v>0.25</v></c>',
        "E": ' s="5"><f>A1</f><v>42</v></c>',
        "F": "><v>0.10000000000000001</v></c>",
    }
    monkeypatch.setattr(xlsx_pieces, "_add_others", None)
    monkeypatch.setattr(Workbook, "read", None)
    columns = outcome(workbook({1: ("", cells)}, ["<t>Caf&#233;</t>"]), shortcut=True)["columns"]
    assert columns == [["Café"], [" R&D Zürich €"], ["2023-03-15T12:00:00"], ["06:00:00"], ["00042"], ["0.1"]]


def test_each_number_has_its_label_once_and_in_the_order_of_the_rows():
    cells = [' s="6"><f>1+1</f><v>2</v></c>', ' s="7"><v>0.5</v></c>', ' s="6"><v>1e20</v></c>', ' s="6"><v>3</v></c>']
    cells += [' s="6" t="s"><v>0</v></c>', ' s="0"><v>4</v></c>']
    data = workbook({row: ("", {"A": cell}) for row, cell in enumerate(cells, 1)}, ["<t>Lamp</t>"])
    with patch.object(xlsx, "_SHORT_SHEET_BYTES", 0):
        sheet = opening._open_zipped(data, stored_values=False).read("S")
    labels = [(row, sheet.labels[label].kind) for row, _, label in sheet.labelled.rows()]
    assert labels == [(0, "currency"), (1, "fraction"), (2, "currency"), (3, "currency")]


@pytest.mark.parametrize("shortcut", [True, False])
def test_a_number_too_large_for_its_date_or_time_format_is_read_as_that_number(shortcut):
    stored = ["-1E+15", "-1000000000", "123456789012.5"]
    rows = {
        number: ("", {"A": f' s="1"><v>{value}</v></c>', "B": f' s="4"><f>A1</f><v>{value}</v></c>'})
        for number, value in enumerate([*stored, 45000], 1)
    }
    dates, durations = outcome(workbook(rows), shortcut=shortcut)["columns"]
    assert [float(each) for each in dates[:3]] == [float(each) for each in durations[:3]] == list(map(float, stored))
    assert (dates[3], durations[3]) == ("2023-03-15", "1080000:00:00")


@pytest.mark.parametrize("shortcut", [True, False])
def test_values_in_cdata_sections_are_read(shortcut):
    def sheet(text, day):
        cells = {"A": f' t="str"><v>{text}</v></c>', "B": f' s="2"><v>{day}</v></c>'}
        return workbook(dict.fromkeys((1, 2), ("", cells)))

    wrapped = sheet("R<![CDATA[&D <b>]]>", "<![CDATA[45000]]>")
    assert outcome(wrapped, shortcut=shortcut) == outcome(sheet("R&amp;D &lt;b&gt;", "45000"), shortcut=shortcut)
    assert opening._open_zipped(sheet("<![CDATA[a]]>", "<![CDATA[1]]>"), stored_values=False).has_data("S")
