"""Tables that JSON, XML and Parquet hold in some other way than as plain records."""

import json
import pickle

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ingest import types
from ingest.formats import open_files
from ingest.input_file import InputFile
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import read, saved, table_of

PEN, INK = {"item": "Pen", "count": 1}, {"item": "Ink", "count": 2}
ROWS = [["Pen", 1], ["Ink", 2]]
NAMED = [{"name": "item"}, {"name": "count"}]


def read_json(folder, document, **options):
    return read(folder, json.dumps(document), "a.json", **options)


@pytest.mark.parametrize(
    "document",
    [
        {"columns": ["item", "count"], "index": [0, 1], "data": ROWS},
        {"data": ROWS, "fields": NAMED},
        {"meta": {"view": {"columns": NAMED}}, "data": ROWS},
        {"dataset": {"column_names": ["item", "count"], "data": ROWS}},
        {"meta": NAMED, "data": [PEN, INK], "rows": 2},
        [{"page": 1}, [PEN, INK]],
    ],
)
def test_records_are_found_beside_their_columns_and_after_a_paging_object(tmp_path, document):
    table = read_json(tmp_path, document)
    assert (table.headers, table.rows) == (["item", "count"], [["Pen", "1"], ["Ink", "2"]])
    assert read_json(tmp_path, document, records_path=table.options.records_path).rows == table.rows


def test_what_follows_a_page_of_records_is_not_lost(tmp_path):
    assert len(read_json(tmp_path, [{"page": 1}, [PEN, INK], PEN]).rows) == 3


@pytest.mark.parametrize("wrap", [lambda records: records, lambda records: {"ok": True, "stock": records}])
def test_records_keyed_by_id_have_their_key_first(tmp_path, wrap):
    table = read_json(tmp_path, wrap({"a1": PEN | {"key": [{"x": 1}]}, "a2": INK}))
    assert table.headers == ["record_key", "item", "count", "key"]
    assert [row[:2] for row in table.rows] == [["a1", "Pen"], ["a2", "Ink"]]


def test_a_late_member_that_is_no_record_is_a_bad_row(tmp_path):
    records = {f"k{number}": {"text": "x" * 1000} for number in range(1500)}
    table = read_json(tmp_path, records | {"count": 1500})
    assert (len(table.rows), [code for _, code, _ in table.rejects]) == (1500, ["not-an-object"])


@pytest.mark.parametrize(
    "document",
    [
        {"billing": PEN, "shipping": INK},
        {key: {"0": 1, "1": 2} for key in "abc"},
        {"a": {"x": 1}, "b": {"y": 1}, "c": {"z": 1}},
    ],
)
def test_one_record_with_parts_stays_one_row(tmp_path, document):
    assert read_json(tmp_path, document).headers == list(document)


@pytest.mark.parametrize(
    ("wrapped", "plain"),
    [
        ({"$date": "2024-03-14T09:30:00Z"}, "2024-03-14T09:30:00Z"),
        ({"$date": {"$numberLong": "-1000"}}, "1969-12-31T23:59:59Z"),
        ({"$date": 1500}, "1970-01-01T00:00:01.500Z"),
        ("/Date(86400000+0100)/", "1970-01-02T00:00:00Z"),
        ({"$numberDecimal": "1.250"}, "1.250"),
        ({"$oid": "65f2c1"}, "65f2c1"),
        ("/Date(999999999999999999)/", "/Date(999999999999999999)/"),
        ({"$date": 1, "by": 2}, '{"$date": 1, "by": 2}'),
    ],
)
def test_a_wrapped_value_is_the_value(tmp_path, wrapped, plain):
    assert read_json(tmp_path, [{"at": wrapped}, {"at": None}]).rows == [[plain], [None]]
    kept = wrapped if isinstance(wrapped, str) else json.dumps(wrapped)
    assert read_json(tmp_path, [{"at": wrapped}], unwrap_values=False).rows == [[kept]]


@pytest.mark.parametrize("count", [1, 3, 9000])
def test_an_inline_schema_and_the_earlier_values_of_a_data_set_are_not_rows(tmp_path, count):
    schema = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:element name="a"/><xs:element name="b"/>'
    row = "<Line><a>{}</a><b>2</b></Line>"
    before = f"<d:before>{row.format('old') * count}</d:before>" * (count > 1)
    rows = f'<d:diffgram xmlns:d="urn:schemas-microsoft-com:xml-diffgram-v1"><Set>{row.format(1) * count}</Set>'
    table = read(tmp_path, f"<Stock>{schema}</xs:schema>{rows}{before}</d:diffgram></Stock>", "a.xml")
    assert (table.headers, table.rows) == (["a", "b"], [["1", "2"]] * count)


def parquet_column(path):
    [block] = open_files([InputFile.at(path)], Options()).blocks()
    [(field, values)] = block.read().columns.items()
    return field.type, values.to_list()


@pytest.mark.parametrize("first", ["{'a': 1, 'b': [1.5]}", "7", "[true]"], ids=["objects", "numbers", "lists"])
def test_a_variant_is_json_however_it_is_shredded(tmp_path, first):
    values = [first] * 5 + ["{'a': 'z', 'd': date '2024-01-02', 'e': [-2.50]}", "repeat('é', 70)", "'nan'::double"]
    rows = ", ".join(f"({value}::variant)" for value in [*values, "null"])
    duckdb.sql(f"copy (values {rows}) to '{tmp_path}/a.parquet'")
    kind, texts = parquet_column(tmp_path / "a.parquet")
    assert (kind, texts[-1]) == (types.JSON, None)
    assert json.loads(texts[0]) == json.loads(first.replace("'", '"'))
    assert list(map(json.loads, texts[5:8])) == [{"a": "z", "d": "2024-01-02", "e": [-2.5]}, "é" * 70, "NaN"]


def test_a_damaged_variant_is_refused(tmp_path):
    kind = pa.struct([pa.field("metadata", pa.binary(), nullable=False), ("value", pa.binary())])
    values = pa.array([{"metadata": b"\x01\0\0", "value": b"\x03\xff"}], kind)
    pq.write_table(pa.table({"v": values}), tmp_path / "a.parquet")
    with pytest.raises(Refusal, match="damaged"):
        parquet_column(tmp_path / "a.parquet")


@pytest.mark.parametrize(("frequency", "text"), [("M", "2024-03"), ("Q", "2024Q1"), ("D", "2024-03-14")])
def test_a_period_is_named_and_not_counted(tmp_path, frequency, text):
    pd.DataFrame({"p": pd.PeriodIndex(["2024-03-14", None], freq=frequency)}).to_parquet(tmp_path / "a.parquet")
    _, (period, missing) = parquet_column(tmp_path / "a.parquet")
    assert (str(period), missing) == (text, None)


@pytest.mark.parametrize(("writer", "kind"), [("org.apache.spark.version", types.TIMESTAMP), ("other", types.DATETIME)])
def test_sparks_timestamps_are_instants(tmp_path, writer, kind):
    table = pa.table({"at": pa.array([0], pa.timestamp("us"))})
    path = tmp_path / "a.parquet"
    with pq.ParquetWriter(path, table.schema, use_deprecated_int96_timestamps=True, store_schema=False) as file:
        file.write_table(table)
        file.add_key_value_metadata({writer: "3.5.1"})
    assert parquet_column(path)[0] == kind


def test_blocks_of_such_records_can_be_pickled(tmp_path):
    reader = open_files([saved(tmp_path, json.dumps({"columns": ["item", "count"], "rows": ROWS}))], Options())
    assert sum(pickle.loads(pickle.dumps(each.read))().height for each in reader.blocks()) == len(table_of(reader).rows)
