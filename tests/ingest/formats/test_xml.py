import json
import re
from contextlib import suppress
from itertools import cycle
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from ingest.blocks import SAMPLE_BYTES
from ingest.formats.xml.fields import ElementFields
from ingest.formats.xml.learn_pattern import PatternLearner
from ingest.problems import Refusal
from tests.ingest.formats.documents import opened, read, refusal

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
ROW = f'<row id="1"><a>{"x" * 200}</a></row>'
MANY = SAMPLE_BYTES // 180


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ('<row id="007"><a> x </a><b/><c>\n </c></row>', {"_id": "007", "a": " x ", "b": None, "c": None}),
        ('<row id="1">text</row>', {"_id": "1", "value": "text"}),
        ("<row>own<value>child</value></row>", {"value_1": "own", "value": "child"}),
        ('<row><price in="EUR">5</price></row>', {"price": "5", "price_in": "EUR"}),
        ('<row id="1"><_id>2</_id></row>', {"_id_1": "1", "_id": "2"}),
        ('<row><a k="1"><b>2</b><c/></a></row>', {"a": '{"_k":"1","b":"2","c":null}'}),
        ('<row><a>1</a><a k="é">2</a></row>', {"a": '["1",{"_k":"é","value":"2"}]'}),
        ("<row><p>A <b>bold</b> word</p></row>", {"p": '{"value":"A bold word","b":"bold"}'}),
        ('<row><a xsi:nil="true"/><x:b x:k="1">2</x:b></row>', {"a": None, "b": "2", "b_k": "1"}),
        ("<row><a>1</a><x:a>2</x:a></row>", {"a": "1", "a_1": "2"}),
        ("<row><a>&amp;lt; <!-- no --><![CDATA[<row>]]>&#13;&own;</a></row>", {"a": "&lt; <row>\rmine"}),
    ],
)
def test_a_row_as_cells(row, cells):
    text = f'<!DOCTYPE r [<!ENTITY own "mine">]><r {XSI} xmlns:x="urn:x" xmlns="urn:r">{row * 3}</r>'
    table = read(text, "a.xml")
    assert (table.headers, table.rows, table.notices) == (list(cells), [list(cells.values())] * 3, [])


def test_a_child_that_ever_repeats_is_always_an_array():
    text = "<r><row><t>1</t><n><u>1</u></n></row><row><t>2</t><t>3</t><n><u>2</u><u>3</u></n></row></r>"
    assert read(text, "a.xml").columns == {"t": ['["1"]', '["2","3"]'], "n": ['{"u":["1"]}', '{"u":["2","3"]}']}


@pytest.mark.parametrize("first", ["", '<row><t k="0">0</t></row>'])
def test_the_attributes_of_a_repeating_child_are_in_its_array_alone(first):
    table = read(f'<r>{first}<row><t k="1">1</t><t k="2">2</t></row><row><t k="3">3</t></row></r>', "a.xml")
    assert (table.headers, table.rows[-1]) == (["t"], ['[{"_k":"3","value":"3"}]'])


def test_text_between_the_rows_gets_a_notice():
    assert read("<r><a>1</a>and<a>2</a></r>", "a.xml").notices == ["outside-the-rows"]


def test_the_notice_names_an_attribute_that_the_rows_parent_has(tmp_path):
    text = '<rates><set day="2026-07-08"><set rate="1.01"/><set rate="0.84"/></set></rates>'
    (notice,) = opened(tmp_path, text, "a.xml").sample.notices
    assert notice.problem.message.endswith('is left out: <set day="…">.')


def test_attributes_can_be_left_out_or_named_otherwise():
    text = '<r><row id="1"><a k="2">3</a></row><row><a>4</a></row></r>'
    assert read(text, "a.xml", attributes=False).columns == {"a": ["3", "4"]}
    assert read(text, "a.xml", attribute_prefix="@").headers == ["@id", "a", "a@k"]


@pytest.mark.parametrize(
    "text", ["<r><a>1</a><b>2</b></r>", "<list><r><a>1</a><b>2</b></r></list>", '<list><r a="1" b="2"/></list>']
)
def test_a_document_with_nothing_repeating_is_one_row(text):
    assert read(text, "a.xml", attribute_prefix="").columns == {"a": ["1"], "b": ["2"]}


def test_other_row_tags_are_offered_with_their_counts():
    text = "<r><by>me</by><van><box>1</box><box>2</box></van><van><box>3</box></van></r>"
    table = read(text, "a.xml")
    assert (table.reader.options.row_tag, table.notices) == ("van", ["outside-the-rows"])
    assert [(c.value, c.count) for c in table.reader.choices["row_tag"]] == [("r", 1), ("van", 2), ("box", 3)]
    assert read(text, "a.xml", row_tag="box").columns == {"value": ["1", "2", "3"]}
    assert refusal(text, "a.xml", row_tag="bag").fix == "Choose one of: r, van, box."


@pytest.mark.parametrize(
    ("last", "headers", "restarts"),
    [
        ("<row><b>1</b></row>", ["_id", "a", "b"], 0),
        ("<row><a>1</a><a>2</a></row>", ["_id", "a"], 1),
        ("<row><_id>1</_id></row>", ["_id_1", "a", "_id"], 1),
    ],
)
def test_a_late_row_can_change_the_columns(last, headers, restarts):
    table = read(f"<r>{ROW * MANY}{last}</r>", "a.xml", block_bytes=100_000)
    assert (table.headers, table.restarts, len(table.rows)) == (headers, restarts, MANY + 1)
    assert table.rows[0][1].startswith("[") == ("<a>" in last)


def test_a_nearer_element_that_repeats_late_makes_the_rows():
    table = read(f"<r><day>{ROW * MANY}</day><day>{ROW}<n>1</n><n>2</n></day></r>", "a.xml")
    assert (table.reader.options.row_tag, table.restarts) == ("day", 1)
    assert [len(json.loads(cell)) for cell in table.columns["row"]] == [MANY, 1]


def test_the_first_chunk_of_an_upload_gives_its_whole_rows(tmp_path):
    assert opened(tmp_path, f"<r>{ROW * 3}<row><a>cu", "a.xml", partial=True).sample.height == 3


def test_a_feeds_entries_are_its_rows_though_it_has_more_links():
    text = "<feed>" + '<link href="a"/>' * 3 + "<entry><id>1</id></entry><entry><id>2</id></entry></feed>"
    assert read(text.encode(), "a.xml").columns == {"id": ["1", "2"]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_the_declared_encoding_is_used(encoding):
    text = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?><r><a>é€</a><a>2</a></r>'
    assert read(text.encode(encoding), "a.xml").columns == {"value": ["é€", "2"]}


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("<r>\n<a>1</a>\n<a>2", "cut-off-xml", "line 3"),
        ("<r>\n<a>1</b>\n</r>", "broken-xml", "line 2"),
        ("<r>\n<a>R & D</a><a>;</a>\n</r>", "broken-xml", "&amp;"),
        (b"<r>\n<a>caf\xe9 noir</a></r>", "wrong-encoding", "UTF-8"),
        ('<!DOCTYPE r SYSTEM "r.dtd"><r><a>&nbsp;</a></r>', "external-entity", "never fetched"),
        (f'<!DOCTYPE r [<!ENTITY e0 "boom">{BOMB}]><r><a>&e9;</a></r>', "xml-blows-up", "entities"),
        (f'<!DOCTYPE r [<!ATTLIST a k CDATA "{"x" * 50_000}">]><r>{"<a/>" * 50_000}</r>', "xml-blows-up", "expand"),
        ("<a>" * 200 + "</a>" * 200, "past-a-limit", "nesting"),
        ("<r></r>", "no-records", "no records"),
    ],
    ids=range(9),
)
def test_a_refusal_names_the_cause(text, code, words):
    problem = refusal(text, "a.xml")
    assert (problem.code, words in problem.message) == (code, True)


@pytest.mark.parametrize("doctype", ['SYSTEM "{}"', 'PUBLIC "-//A//EN" "file://{}"'])
def test_an_external_dtd_is_never_read(tmp_path, doctype):
    (dtd := tmp_path / "r.dtd").write_text('<!ENTITY e "secret"><!ATTLIST a k CDATA "secret">')
    start = f"<!DOCTYPE r {doctype.format(dtd)}>"
    assert refusal(f"{start}<r><a>&e;</a><a>2</a></r>", "a.xml").code == "external-entity"
    assert read(f"{start}<r><a>1</a><a>2</a></r>", "a.xml").rows == [["1"], ["2"]]


def test_an_attribute_that_is_left_out_has_the_default_that_the_file_declares():
    text = '<!DOCTYPE r [<!ATTLIST a in CDATA "EUR">]><r><a>1</a><a in="USD">2</a></r>'
    assert read(text, "a.xml").rows == [["EUR", "1"], ["USD", "2"]]


def test_an_external_entity_is_never_read(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("secret")
    text = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]><r><a>&e;</a><a>2</a></r>'
    assert refusal(text, "a.xml").code == "external-entity"


@pytest.mark.parametrize(
    ("variable", "row"),
    [
        ("SCRYDON_MAX_CELL_BYTES", "<a>12345</a>"),
        ("SCRYDON_MAX_COLUMNS", "<a/><b/><c/><d/>"),
        ("SCRYDON_MAX_NESTING", "<a>" * 6 + "</a>" * 6),
    ],
)
def test_limits(monkeypatch, variable, row):
    monkeypatch.setenv(variable, "3")
    assert variable in refusal(f"<r><row/><row>{row}</row></r>", "a.xml").fix


TEXT = st.text(st.sampled_from("ab <>&\"'\r\n\té😀;"), max_size=6)
FIELDS = st.dictionaries(st.sampled_from(["a", "b", "{urn:x}c", "{urn:r}d"]), TEXT)
ROWS = st.lists(st.tuples(FIELDS, FIELDS), min_size=2, max_size=8)


def tree(rows, in_order):
    root = etree.Element("{urn:r}r", nsmap={"x": "urn:x", "r": "urn:r"})
    for attributes, children in rows:
        arrange = sorted if in_order else list
        row = etree.SubElement(root, "row", {"id": "1", **dict(arrange(attributes.items()))})
        for tag, text in arrange(children.items()):
            etree.SubElement(row, tag).text = text
    return root


@given(ROWS, st.booleans(), st.booleans(), st.integers(1, 400))
def test_what_is_written_is_read_back(rows, in_order, indented, block_bytes):
    table = read(etree.tostring(tree(rows, in_order), pretty_print=indented), "a.xml", block_bytes, sample_rows=1)
    for cells, (attributes, children) in zip(table.rows, rows, strict=True):
        written = {"_" + tag[-1]: text for tag, text in attributes.items()} | {t[-1]: x for t, x in children.items()}
        found = {header: cell for header, cell in zip(table.headers, cells, strict=True) if cell}
        assert found == {"_id": "1"} | {header: text for header, text in written.items() if text.strip()}


def markup(children):
    def written(tag, attribute, inside):
        return f"<{tag}{attribute}/>" if inside is None else f"<{tag}{attribute}>{inside}</{tag}>"

    attributes = ["", "", ' k="§"', ' k=""', " k='\"'", ' x:k="§" j="/>"', ' xsi:nil="true"', ' xmlns="urn:y"']
    element = st.builds(written, st.sampled_from(["a", "b", "x:a"]), st.sampled_from(attributes), children)
    return st.lists(element | st.sampled_from(["\n ", "\n ", "\n", "§"]), max_size=4).map("".join)


MARKUP = st.recursive(st.sampled_from([None, "", "§", "§"]), markup, max_leaves=8).map(lambda text: text or "")
VALUES = ["1", " é ", "%s {0}", "\\", "&quot;&lt;&amp;", " ", "&#13;", "a\r\n\tb", "x=&apos;y", ">", ""]


@settings(max_examples=100)
@given(st.lists(MARKUP, min_size=1, max_size=3), st.lists(st.sampled_from(VALUES), min_size=1), st.integers(40, 400))
def test_the_quick_ways_agree_with_the_plain_one(insides, values, block_bytes):
    rows = [f'<row id="§"><p>§</p><n>{inside}</n>{"<t>§</t>" * count}</row>' for count, inside in enumerate(insides)]
    endless = cycle(values)
    text = re.sub("§", lambda _: next(endless), f'<r {XSI} xmlns:x="urn:x">{"".join(rows * 12)}</r>')
    quick = read(text, "a.xml", block_bytes, sample_rows=1)
    with mock.patch.object(PatternLearner, "fit", return_value=None):
        plain = read(text, "a.xml", block_bytes, sample_rows=1)
    assert quick.columns == plain.columns


@pytest.mark.parametrize(
    "rows",
    [
        ['<row><n k="1"><a>é "2"</a><b/></n><t>3</t><t>4</t></row>', "<row><n><a>5 &amp; 6</a></n></row>"],
        ["<row><n><a>1</a></n></row>", "<row><n/></row>"],
        ["<row><a>1</a><c>3</c></row>", "<row><a>1</a><b>2</b><c>3</c></row>"],
    ],
    ids=["nested", "nested or empty", "a child left out at first"],
)
def test_regular_rows_are_not_read_element_by_element(rows):
    with mock.patch.object(ElementFields, "members", autospec=True, side_effect=ElementFields.members) as members:
        table = read(f"<r>{''.join(rows * 2000)}</r>", "a.xml", 2000, sample_rows=1)
    assert table.rows == table.rows[:2] * 2000
    assert members.call_count < 1000


@pytest.mark.parametrize("block_bytes", range(40, 90, 7))
def test_an_element_with_the_row_tag_inside_a_row_is_no_row(block_bytes):
    rows = "".join(f"<row><n><row>{number}</row></n></row>" for number in range(200))
    table = read(f"<r>{rows}</r>", "a.xml", block_bytes, sample_rows=1)
    assert table.columns == {"n": [f'{{"row":"{number}"}}' for number in range(200)]}


SOME = "".join(f'<row id="{number}"><a>é{number}</a></row>\n' for number in range(30))
ODD_TEXTS = ["&amp;lt;&apos;", "&#233;", "&nope;", "&", "]]>", "\x01", "\uffff", "x\r\ny\rz", "\t", "<", "\udcff", ">"]
ODDITIES = [
    *(f'<row id="1"><a>{text}</a></row>' for text in ODD_TEXTS),
    *(f'<row id="{text}" />' for text in ODD_TEXTS),
    f"<!--{SOME}-->",
    f"<row><a><![CDATA[{SOME}]]></a></row>",
    f"<group>{SOME}</group>",
    f"<row>{SOME}</row>",
    f"</rows>{SOME}<rows>",
    "<row><a>1</b></row>",
]


@pytest.mark.parametrize("oddity", ODDITIES, ids=range(len(ODDITIES)))
@pytest.mark.parametrize("start", ["", '<?xml version="1.0" encoding="ISO-8859-1"?>'])
@pytest.mark.parametrize("nested", [False, True])
def test_rows_that_pass_the_parser_by_are_read_as_it_would(oddity, start, nested):
    rows = SOME + oddity + SOME
    if nested:
        rows = rows.replace("<a>", '<n><a k="1">').replace("</a>", "</a></n>")

    def outcome(doctype, size):
        text = f"{start}{doctype}<rows>{rows}</rows>".encode(errors="surrogateescape")
        try:
            return read(text, "a.xml", size, sample_rows=1, format="xml")
        except Refusal as refused:
            return refused.problems

    assert outcome("", 40) == outcome("", 70) == outcome("<!DOCTYPE rows>", 40)


def elements(inside):
    parts = st.tuples(st.sampled_from(["a", "b", "_k"]), st.sampled_from(["", ' k="1"']), st.lists(inside, max_size=4))
    return parts.map(lambda part: f"<{part[0]}{part[1]}>{''.join(part[2])}</{part[0]}>")


@settings(max_examples=150)
@given(elements(st.recursive(st.sampled_from(["", "x", "\n", "<a/>"]), elements, max_leaves=30)), st.integers(1, 30))
def test_any_tree_gives_one_table_wherever_it_is_cut(text, block_bytes):
    def outcome(size):
        with suppress(Refusal):
            return read(f"<!--{' ' * 64}-->{text}", "a.xml", size, sample_rows=1)

    assert outcome(block_bytes) == outcome(1_000_000)


def test_records_of_another_name_are_named_as_left_out():
    table = read(f"<r>{'<debit><id>1</id></debit>' * 2}<credit><id>3</id></credit></r>", "a.xml")
    assert table.reader.sample.notices[0].problem.message.endswith("left out: <credit>.")


ORDERS = """<orders made="May"><order id="1"><to><name>Acme</name></to><line>a</line><line>b</line><paid>yes</paid>
<tag>x</tag></order><order id="2"/><order id="3"><line>c</line><tag>y</tag><tag>z</tag></order></orders>"""


def test_each_row_can_have_the_values_of_the_elements_around_it():
    (offer,) = read(ORDERS, "a.xml", row_tag="line").reader.sample.notices
    assert offer.problem.setting == "parent_fields"
    table = read(ORDERS, "a.xml", row_tag="line", parent_fields=True)
    assert table.columns == {
        "orders._made": ["May"] * 3,
        "order._id": ["1", "1", "3"],
        "order.to.name": ["Acme", "Acme", None],
        "order.paid": ["yes", "yes", None],
        "value": ["a", "b", "c"],
    }
    assert "is left out: <tag>, <order>." in table.reader.sample.notices[0].problem.message


@pytest.mark.parametrize("block_bytes", [70, 113, 900])
def test_the_values_around_the_rows_do_not_depend_on_where_the_file_is_cut(block_bytes):
    counts = [1, 40, 2, 0, 90, 3, 2, 2, 1, 4]
    order = '<order id="{0}"><to><name>{0}</name></to>{1}<end>{0}</end></order>'
    orders = "".join(order.format(n, f"<line><n>{n}</n></line>" * size) for n, size in enumerate(counts))
    with mock.patch("ingest.blocks.SAMPLE_BYTES", 300):
        table = read(f"<orders>{orders}<by>Ada</by></orders>", "a.xml", block_bytes, row_tag="line", parent_fields=True)
    numbers = [str(n) for n, size in enumerate(counts) for _ in range(size)]
    of_orders = dict.fromkeys(["order._id", "order.to.name", "order.end", "n"], numbers)
    assert table.columns == {"orders.by": ["Ada"] * len(numbers)} | of_orders
