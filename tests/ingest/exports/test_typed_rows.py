"""A spreadsheet is told to make numbers and dates only of the columns in which that changes no value."""

import json
from datetime import date, datetime
from decimal import Decimal

import polars as pl
import pytest

from ingest import column_types
from ingest.exports import typed_rows
from ingest.schema import Column
from ingest.types import ColumnType


def column(name, type, display_name=""):
    return Column(key=name, header=name, name=name, display_name=display_name, type=ColumnType.parse(type))


def fetched(type, values):
    """Each value comes in a batch of its own, after an empty one."""
    frame = pl.DataFrame([pl.Series("a", values, column_types.dtype(ColumnType.parse(type)))])
    return json.loads(b"".join(typed_rows.chunks([frame.clear(), *frame.iter_slices(1)], [column("a", type)])))


@pytest.mark.parametrize(
    ("type", "values", "taken_as", "cells"),
    [
        ("STRING", ["007", "", None, "=1+1", 'Zoë "😀",\n'], "text", ["007", "", None, "=1+1", 'Zoë "😀",\n']),
        ("BIGINT", [-(10**15) + 1, 0, None], "integer", ["-999999999999999", "0", None]),
        ("BIGINT", [9007199254740993, 1], "text", ["9007199254740993", "1"]),
        ("DECIMAL(38,18)", [Decimal("1.5"), None], "number", ["1.500000000000000000", None]),
        ("DECIMAL(20,2)", [Decimal(1), Decimal("12345678901234.56")], "text", ["1.00", "12345678901234.56"]),
        ("DECIMAL(20,0)", [Decimal(10**15)], "text", ["1000000000000000"]),
        ("FLOAT", [0.1, None], "number", ["0.1", None]),
        ("DOUBLE", [1.5, float("inf")], "text", ["1.5", "Infinity"]),
        ("BOOLEAN", [True, None], "boolean", ["true", None]),
        ("DATE", [date(1900, 3, 1), None], "date", ["1900-03-01", None]),
        ("DATE", [date(1900, 2, 28)], "text", ["1900-02-28"]),
        ("DATETIME", [datetime(2024, 4, 3, 1, 2, 3), None], "datetime", ["2024-04-03T01:02:03", None]),
        ("DATETIME", [datetime(2024, 4, 3, 0, 0, 0, 1)], "text", ["2024-04-03T00:00:00.000001"]),
        ("TIMESTAMP", [datetime(2024, 4, 3)], "text", ["2024-04-03T00:00:00Z"]),
        ("BINARY", [b"\xff"], "text", ["/w=="]),
        ("INT", [], "integer", []),
    ],
)
def test_a_column_is_typed_only_if_every_value_fits(type, values, taken_as, cells):
    assert fetched(type, values) == {"rows": [[cell] for cell in cells], "columns": [{"name": "a", "type": taken_as}]}


def test_headers_that_differ_only_in_case_are_told_apart():
    columns = [column("a", "INT", "Total"), column("b", "INT", "TOTAL"), column("c", "INT", " ")]
    document = json.loads(b"".join(typed_rows.chunks([pl.DataFrame({"c": [3], "b": [2], "a": [1]})], columns)))
    assert [each["name"] for each in document["columns"]] == ["Total", "TOTAL (b)", "c"]
    assert document["rows"] == [["1", "2", "3"]]
