"""Exporting rows in each format."""

import csv
import io
import json
import tempfile
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from ingest import exports
from ingest.problems import Refusal

TEXTS = st.lists(st.text(min_size=1) | st.text("'=+-@ \t\r\n\x01_x0A", min_size=1), min_size=1)


def exported(rows, columns, format, **options):
    out = io.BytesIO()
    out.writelines(exports.stream([rows[:1], rows[:0], rows[1:]], columns, format, **options))
    return out.getvalue()


def sheet(content):
    return openpyxl.load_workbook(io.BytesIO(content)).worksheets[0]


def test_json_lines_spell_every_type(every_type):
    first, second, third = exported(*every_type, "jsonl").decode().splitlines()
    assert first == (
        '{"boolean":true,"smallint":1,"int":2,"bigint":123456789012,"float":0.1,"double":0.30000000000000004,'
        '"decimal":"1.10","date":"2024-04-03","time":"09:30:00","datetime":"2024-04-03T09:30:00",'
        '"timestamp":"2024-04-03T09:30:00Z","json":{"a":1.10,"b":12345678901234567890123},"array":[],"object":{},'
        '"varchar":"007","binary":"+/8=","string":"=SUM(A1)"}'
    )
    assert json.loads(second)["float"] == "Infinity"
    assert set(json.loads(third).values()) == {None, "'=1"}


def test_json_that_spans_lines_is_written_on_one(column):
    rows = pl.DataFrame({"a": ['{\r\n  "b": "c\\n  d"\n}']})
    assert exported(rows, [column("a", "JSON")], "jsonl") == b'{"a":{"b": "c\\n  d"}}\n'


@given(texts=TEXTS)
def test_any_text_survives_json_lines(column, texts):
    lines = exported(pl.DataFrame({"a": texts}), [column("a")], "jsonl").split(b"\n")[:-1]
    assert [json.loads(line)["a"] for line in lines] == texts


def test_csv_guards_text_and_headers_but_never_numbers(column):
    rows = pl.DataFrame({"a": ["=1", "-1", "'@x", "'tis", " +1"], "b": [-1] * 5})
    columns = [column("a", display_name="=A1"), column("b", "BIGINT")]
    assert exported(rows, columns, "csv").decode() == "\ufeff'=A1,b\n'=1,-1\n'-1,-1\n''@x,-1\n'tis,-1\n' +1,-1\n"
    assert exported(rows, columns, "csv", raw=True).decode() == "=A1,b\n=1,-1\n-1,-1\n'@x,-1\n'tis,-1\n +1,-1\n"


@given(texts=TEXTS)
def test_no_csv_cell_begins_like_a_formula(column, texts):
    content = exported(pl.DataFrame({"a": texts}), [column("a")], "csv").decode()
    cells = [cell for (cell,) in csv.reader(io.StringIO(content, newline=""))][1:]
    assert len(cells) == len(texts)
    assert not any(cell.lstrip(" ").startswith(tuple("=+-@\t\r")) for cell in cells)


def test_a_workbook_has_numbers_and_dates_only_where_they_are_exact(every_type):
    header, first, second, _ = sheet(exported(*every_type, "xlsx")).values
    cells = dict(zip(header, zip(first, second, strict=True), strict=True))
    assert cells["bigint"] == (123456789012, "-9223372036854775808")
    assert cells["float"] == (0.1, "Infinity")
    assert cells["double"] == (0.1 + 0.2, -1e-300)
    assert cells["decimal"] == (1.1, "-123456789012345678901234567890.12")
    assert cells["date"] == (datetime(2024, 4, 3), "1899-12-31")
    assert cells["datetime"] == (datetime(2024, 4, 3, 9, 30), "2024-04-03T09:30:00.000001")
    assert cells["timestamp"][0] == "2024-04-03T09:30:00Z"
    assert cells["varchar"] == ("007", "+44")


@given(texts=TEXTS)
def test_any_text_stays_text_in_a_workbook(column, texts):
    texts = [*texts, "=1+1", "#N/A", "_x0041_"]
    (cells,) = sheet(exported(pl.DataFrame({"a": texts}), [column("a", display_name="=A1")], "xlsx")).columns
    assert {cell.data_type for cell in cells} == {"s"}
    assert [unescape(cell.value) for cell in cells] == ["=A1", *texts]


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "emoji"])
def test_a_cell_too_long_for_excel_is_refused_before_any_byte_and_leaves_no_file(column, text, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(Refusal, match="row 3, column 'a'"):
        exports.stream([pl.DataFrame({"a": ["x" * 32_767, text]})], [column("a")], "xlsx")
    assert list(tmp_path.iterdir()) == []


def test_too_many_rows_for_excel_are_refused():
    exports.check_size("xlsx", 1_048_575)
    exports.check_size("csv", 1_048_576)
    with pytest.raises(Refusal, match="1,048,575 rows"):
        exports.check_size("xlsx", 1_048_576)


def test_the_template_keeps_typed_text_as_text(column):
    page = sheet(exports.template([column("zip", display_name="Zip"), column("total", "DECIMAL(9,2)")]))
    assert list(page.values) == [("Zip", "total")]
    assert [page.column_dimensions[letter].number_format for letter in "AB"] == ["@", "0.00"]


def test_a_column_is_as_wide_as_its_text():
    page = sheet(exports.workbook({"a": [["short", "long"], ["x", "x" * 60], ["y"]]}))
    assert ([page.column_dimensions[letter].width for letter in "AB"], page.max_row) == ([21, 63], 3)


def test_plain_rows_make_a_safe_workbook():
    row = ["=1", 2, Decimal("1.5"), None, date(2024, 1, 2), datetime(2024, 1, 2, tzinfo=UTC)]
    book = openpyxl.load_workbook(io.BytesIO(exports.workbook({"a/b" * 20: [["=h"], row], "Empty": []})))
    assert [len(title) <= 31 for title in book.sheetnames] == [True, True]
    assert list(book.worksheets[0].values)[1] == ("=1", 2, 1.5, None, datetime(2024, 1, 2), "2024-01-02T00:00:00+00:00")
    assert [cell.data_type for cell in book.worksheets[0]["A"]] == ["s", "s"]


def test_parquet_holds_the_values_and_our_types(every_type):
    rows, columns = every_type
    content = exported(rows, columns, "parquet")
    assert pl.read_parquet(content).drop("time").equals(rows.drop("time"))
    fields = pq.read_schema(io.BytesIO(content))
    assert [field.metadata[b"scrydon.type"].decode() for field in fields] == [str(c.type) for c in columns]


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
def test_a_stream_reads_no_further_than_it_has_to(column, format):
    batches = iter([pl.DataFrame({"a": ["x"]})] * 5)
    assert next(exports.stream(batches, [column("a")], format))
    assert len(list(batches)) >= 4


def test_no_rows_still_give_a_file(every_type):
    _, columns = every_type
    assert b"".join(exports.stream([], columns, "jsonl")) == b""
    assert pl.read_parquet(b"".join(exports.stream([], columns, "parquet"))).shape == (0, len(columns))
