"""The step that splits columns of objects."""

import io
import json

import polars as pl
import pytest

from tests.ingest.formats.documents import read, refusal

TEXT = '{"id": 1, "to": {"n": 1.10, "at": {"town": "Oslo"}}, "z": 1}\n{"id": 2, "to": null, "z": 2}\n'


def test_keys_become_columns_in_place():
    table = read(TEXT, "a.json", expand=("to",))
    assert table.headers == ["id", "to.n", "to.at", "z"]
    assert table.rows == [["1", "1.10", '{"town": "Oslo"}', "1"], ["2", None, None, "2"]]
    assert (table.numbers, table.restarts) == ({"id", "to.n", "z"}, 0)


def test_a_new_column_can_be_expanded_again():
    assert read(TEXT, "a.json", expand=("to.at", "to")).headers == ["id", "to.n", "to.at.town", "z"]


def test_keys_come_from_the_whole_file():
    text = TEXT + '{"to": {"late": {"k": true}}}'
    table = read(text, "a.json", block_bytes=20, expand=("to", "to.late"), sample_rows=1)
    assert table.headers == ["id", "to.n", "to.at", "to.late.k", "z"]
    assert table.columns["to.late.k"] == [None, None, "true"]


def test_values_that_are_not_sound_objects_stay_in_their_column():
    table = read('[{"a": {"k": 1}}, {"a": "{oops"}, {"a": [1]}, {"a": {"k": 1, "k": 2}}]', "a.json", expand=("a",))
    assert table.columns == {"a": [None, "{oops", "[1]", '{"k": 1, "k": 2}'], "a.k": ["1", None, None, None]}


def test_a_column_with_the_same_header_is_kept():
    table = read('[{"a": {"k": 1}, "a.k": 2}]', "a.json", expand=("a",))
    assert (table.headers, table.rows) == (["a.k", "a.k"], [["1", "2"]])


def test_nested_xml_is_expanded_too():
    table = read('<r><row><to id="1"><town>Oslo</town></to></row><row/></r>', "a.xml", expand=("to",))
    assert table.columns == {"to._id": ["1", None], "to.town": ["Oslo", None]}


def test_an_unknown_column_is_refused():
    assert refusal(TEXT, "a.json", expand=("nope",)).setting == "expand"


def test_a_column_of_another_type_cannot_be_expanded():
    pl.DataFrame({"n": [1]}).write_parquet(file := io.BytesIO())
    assert "holds BIGINT values" in refusal(file.getvalue(), "a.parquet", expand=("n",)).message


@pytest.mark.parametrize(
    ("values", "held"),
    [
        ([[1], [{"k": 2}]], "lists, not objects"),
        (["x", 1], "no object"),
        ([None, None], "no object"),
        ([{}], "no object"),
    ],
)
def test_a_column_that_holds_no_object_is_refused(values, held):
    problem = refusal(json.dumps([{"id": 1, "a": value} for value in values]), "a.json", expand=("a",))
    assert problem.setting == "expand"
    assert f"'a', which holds {held}" in problem.message


def test_a_column_whose_first_object_comes_after_the_sample_is_expanded():
    table = read('{"a": [1]}\n{"a": null}\n{"a": {"k": 1}}', "a.json", block_bytes=20, expand=("a",), sample_rows=1)
    assert table.columns == {"a": ["[1]", None, None], "a.k": [None, None, "1"]}
