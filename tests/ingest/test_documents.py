"""Reading and writing schema documents."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import documents
from ingest.blocks import fields_for
from ingest.problems import Refusal
from ingest.schema import Schema
from ingest.types import BIGINT, DATE, Spelling, decimal


def test_a_name_and_a_type_are_enough():
    document = documents.parse(
        """
        primary_key: id
        options: {delimiter: tab, header: yes, skip_rows: 2, encoding: null}
        columns:
          - {name: id, type: long}
          - name: Total (€)
            type: decimal(9, 2)
            nullable: no
            decimal_mark: ","
        """
    )
    key, total = document.schema().columns
    assert (key.type, key.primary_key, key.nullable) == (BIGINT, True, False)
    assert (total.name, total.header, total.type, total.nullable) == ("Total_EUR", "Total (€)", decimal(9, 2), False)
    assert total.spelling.decimal_mark == ","
    assert document.options.given() == {"delimiter": "\t", "header": True, "skip_rows": 2}


@pytest.mark.parametrize("name", ["no", "on", "null", "010", "1.10", "2024-01-02"])
def test_yaml_leaves_a_name_as_it_is_written(name):
    assert documents.parse(f"columns:\n- name: {name}\n  type: text").schema().columns[0].header == name


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ['{\n\t"columns": [{"name": "é", "type": "int"}]}', "columns: [{name: é, type: int}]"])
def test_a_document_may_be_saved_with_a_byte_order_mark(text, encoding):
    assert documents.parse(text.encode(encoding)).columns[0].header == "é"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "keys and values"),
        (b"\xff\x00\x01", "neither JSON nor YAML"),
        ("columns:\n- name: a\n type: [", "line 3"),
        ("[" * 5000, "nested too deeply"),
        ("columns: &a [*a]", "neither JSON nor YAML"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "expand to too much text",
        ),
        ('columns: [{name: "\\U00110000"}]', "not a valid character"),
        ("columns: []", "no columns"),
        ("colums: []", "Did you mean 'columns'"),
        ("columns: [a]", "Column 1 must be"),
        ("columns: [{type: int}]", "no name"),
        ("columns: [{name: a, type: money}]", "'money' is not a type.*column 'a'"),
        ("columns: [{name: a, type: DECIMAL(9,2)}]", "needs quotes"),
        ("columns: [{name: a, type: int, nulable: no}]", "Did you mean 'nullable'"),
        ("columns: [{name: a, type: int, nullable: maybe}]", "`nullable`"),
        ("columns: [{name: a, type: int, type: text}]", "twice"),
        ("columns: [{name: a, type: date, date_order: ydm}]", "'dmy'"),
        ("columns: [{name: a, type: int, classification: secret}]", "confidential"),
        ("columns: [{name: a, type: int}, {name: A, type: int}]", "Another column"),
        ("{columns: [{name: a, type: int}], primary_key: [b]}", "primary key"),
        ("{columns: [{name: a, type: int}], options: {format: pdf}}", "Format must be"),
        ('{"columns": [{"name": "\\ud800", "type": "int"}]}', "`header`"),
        ("columns: [{name: a}]", "no type"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_faulty_document_is_refused_with_its_cause(text, said):
    with pytest.raises(Refusal, match=said):
        documents.parse(text).schema()


def test_columns_may_share_a_value_by_an_alias():
    document = documents.parse("columns: [{name: a, masks: &usual {viewer: hash}}, {name: b, masks: *usual}]")
    assert [column.edit.masks for column in document.columns] == [{"viewer": "hash"}] * 2


def test_columns_are_matched_by_header_or_name_ignoring_case():
    document = documents.parse(
        "columns: [{name: order_date, type: date}, {name: n, header: QTY, type: long}, {name: b}, {name: late}]"
    )
    edits = document.edits(fields_for(["B", "b", "Qty", "Order date", "other"]))
    assert {key: edit.name for key, edit in edits.items()} == {
        "Order date": "order_date",
        "Qty": "n",
        "b": "b",
        "late": "late",
    }
    assert edits["Order date"].type == DATE


@given(text=st.text(), write=st.sampled_from([json.dumps, documents.to_yaml]))
def test_a_schema_comes_back_whatever_its_headers(column, text, write):
    spelling = Spelling(decimal_mark=",", currency="€", null_words=("null", "no"))
    (field,) = fields_for([text])
    first = column("a", "DECIMAL(9,2)", key=field.key, header=text, display_name=text, spelling=spelling)
    schema = Schema((replace(first, masks={"viewer": "null"}, description=f"about {text}"),))
    (back,) = documents.parse(write(documents.describe_schema(schema))).schema().columns
    assert replace(back, declared=frozenset(), display_name=text) == schema.columns[0]
