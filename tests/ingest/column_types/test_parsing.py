from datetime import datetime
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.column_types import as_text, dtype, parse, parse_all
from ingest.problems import Refusal
from ingest.types import DATETIME, ColumnType, Reading, Spelling

MISFIT = object()


def read(kind, cell, **spelling):
    values, misfits = parse(pl.Series([cell], dtype=pl.String), Reading(ColumnType.parse(kind), Spelling(**spelling)))
    assert values.dtype == dtype(ColumnType.parse(kind))
    return MISFIT if misfits is not None else as_text(values).item()


@pytest.mark.parametrize(
    ("kind", "cell", "spelling", "expected"),
    [
        ("BIGINT", " 5 ", {}, "5"),
        ("BIGINT", "+5", {}, "5"),
        ("BIGINT", "(3)", {}, "-3"),
        ("BIGINT", "5.0", {}, "5"),
        ("BIGINT", "n/a", {}, None),
        ("BIGINT", "-999", {"null_words": ("-999",)}, None),
        ("BIGINT", "5.5", {}, MISFIT),
        ("BIGINT", "007", {}, MISFIT),
        ("BIGINT", "-07", {}, MISFIT),
        ("BIGINT", "007", {"leading_zeros": True}, "7"),
        ("BIGINT", "+447700900101", {}, MISFIT),
        ("BIGINT", "1.23457E+11", {}, MISFIT),
        ("BIGINT", "9223372036854775808", {}, MISFIT),
        ("BIGINT", "12,34", {"thousands_mark": ","}, MISFIT),
        ("SMALLINT", "32768", {}, MISFIT),
        ("DOUBLE", "0.30000000000000004", {}, "0.30000000000000004"),
        ("DOUBLE", "0.10000000000000001", {}, "0.1"),
        ("DOUBLE", "1.000000000000000001", {}, MISFIT),
        ("DOUBLE", "1.000000000000000001", {"rounding": True}, "1.0"),
        ("DOUBLE", "1e999", {}, MISFIT),
        ("DOUBLE", "1e-999", {}, MISFIT),
        ("DOUBLE", "-inf", {}, "-Infinity"),
        ("DOUBLE", "1\u202f234,5", {"decimal_mark": ",", "thousands_mark": " "}, "1234.5"),
        ("DOUBLE", "7.1 %", {"percent": True}, "0.071"),
        ("DOUBLE", "7.1", {"percent": True}, MISFIT),
        ("FLOAT", "16777217", {}, MISFIT),
        ("FLOAT", "0.1", {}, "0.1"),
        ("FLOAT", "1.2345678901e-7", {}, MISFIT),
        ("FLOAT", "1.250000E+02", {}, "125.0"),
        ("DECIMAL(6,2)", "1.500", {}, "1.50"),
        ("DECIMAL(6,2)", "1e2", {}, "100.00"),
        ("DECIMAL(6,2)", "1.239", {}, MISFIT),
        ("DECIMAL(6,2)", "12345.1", {}, MISFIT),
        ("DECIMAL(6,2)", "1.125", {"rounding": True}, "1.13"),
        ("DECIMAL(6,2)", "-1.125", {"rounding": True}, "-1.13"),
        ("DECIMAL(6,2)", "1.1249", {"rounding": True}, "1.12"),
        ("DECIMAL(9,2)", "-1.234,50 €", {"decimal_mark": ",", "thousands_mark": ".", "currency": "€"}, "-1234.50"),
        ("DECIMAL(9,2)", " $ -   ", {"currency": "$"}, "0.00"),
        ("DECIMAL(9,2)", "-", {"currency": "$"}, MISFIT),
        ("DECIMAL(9,2)", "£5", {"currency": "$"}, MISFIT),
        ("BOOLEAN", "No", {}, "false"),
        ("BOOLEAN", "Y", {}, "true"),
        ("BOOLEAN", "2", {}, MISFIT),
        ("DATE", "2024/1/2", {}, "2024-01-02"),
        ("DATE", "2024-01-02 00:00", {}, "2024-01-02"),
        ("DATE", "2024-01-02 00:01", {}, MISFIT),
        ("DATE", "24-1-2", {}, MISFIT),
        ("DATE", "1/2/24", {"date_order": "dmy"}, MISFIT),
        ("DATE", "1/2/69", {"date_order": "dmy", "century": "future"}, "1969-02-01"),
        ("DATE", "1/2/68", {"date_order": "dmy", "century": "past"}, "1968-02-01"),
        ("DATE", "Tue, 5th Sept 2023", {"date_order": "named"}, "2023-09-05"),
        ("DATE", "20240115", {"date_format": "YYYYMMDD"}, "2024-01-15"),
        ("DATE", "2024115", {"date_format": "%Y%m%d"}, MISFIT),
        ("DATE", "15/01/2024", {"date_format": "02/01/2006"}, "2024-01-15"),
        ("DATETIME", "15.01.2024 10-30", {"date_format": "DD.MM.YYYY HH-mm"}, "2024-01-15T10:30:00"),
        ("DATETIME", "2024-01-02 23:59:60", {}, MISFIT),
        ("DATETIME", "10:30", {"date_format": "%H:%M"}, MISFIT),
        ("DATETIME", "2024-01-02 13:00 PM", {}, MISFIT),
        ("DATETIME", "2024-01-02T03:04:05Z", {}, MISFIT),
        ("DATETIME", "2024-01-02 00:00:00.1234567", {}, MISFIT),
        ("DATETIME", "2024-01-02 00:00:00.1234567", {"rounding": True}, "2024-01-02T00:00:00.123457"),
        ("TIMESTAMP", "2024-01-02 03:04 -0530", {}, "2024-01-02T08:34:00Z"),
        ("TIMESTAMP", "2024-07-01 12:00", {}, MISFIT),
        ("TIMESTAMP", "2024-07-01 12:00", {"zone": "Europe/Paris"}, "2024-07-01T10:00:00Z"),
        ("TIMESTAMP", "2024-10-27 02:30", {"zone": "Europe/Paris"}, MISFIT),
        ("TIME", "12:15 am", {}, "00:15:00"),
        ("TIME", "26:00", {}, MISFIT),
        ("JSON", "[1.10, 1e999]", {}, "[1.10, 1e999]"),
        ("JSON", "{a}", {}, MISFIT),
        ("ARRAY", "{}", {}, MISFIT),
        ("OBJECT", "{}", {}, "{}"),
        ("STRING", " NA", {}, " NA"),
        ("VARCHAR(2)", "äö", {}, "äö"),
        ("VARCHAR(2)", "None", {}, MISFIT),
        ("BINARY", "AAEC", {}, "AAEC"),
        ("BINARY", "!!", {}, MISFIT),
    ],
)
def test_a_cell_is_read_exactly_or_not_at_all(kind, cell, spelling, expected):
    assert read(kind, cell, **spelling) == expected


@pytest.mark.parametrize(
    "spelling", [{"date_format": "%Q"}, {"date_format": "soon"}, {"zone": "Mars/Olympus"}, {"zone": "localtime"}]
)
def test_a_wrong_format_or_zone_is_refused_by_name(spelling):
    with pytest.raises(Refusal) as refused:
        read("TIMESTAMP", "2024-01-02 03:04", **spelling)
    assert refused.value.problems[0].setting in spelling


@pytest.mark.parametrize("written", ["DECIMAL(39,2)", "DECIMAL(4,5)", "DECIMAL", "VARCHAR(0)", "MONEY", "INT(3)"])
def test_a_wrong_type_is_refused(written):
    with pytest.raises(Refusal):
        ColumnType.parse(written)


VALUES = {
    "BIGINT": st.integers(-(2**63), 2**63 - 1),
    "DOUBLE": st.floats(allow_nan=False),
    "FLOAT": st.floats(allow_nan=False, width=32),
    "DECIMAL(38,10)": st.decimals(Decimal("-1e17"), Decimal("1e17"), places=10),
    "DATE": st.dates(),
    "DATETIME": st.datetimes(),
    "TIMESTAMP": st.datetimes(),
    "BINARY": st.binary(min_size=1),
}


@pytest.mark.parametrize("kind", VALUES)
@given(data=st.data())
def test_the_plain_spelling_reads_back(kind, data):
    column_type = ColumnType.parse(kind)
    values = pl.Series(data.draw(st.lists(st.none() | VALUES[kind], max_size=8)), dtype=dtype(column_type))
    assert parse(as_text(values), Reading(column_type)).values.equals(values)


LAYOUTS = ["%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.%f", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %H:%M:%S"]


@given(st.lists(st.tuples(st.datetimes(datetime(1000, 1, 1)), st.sampled_from(LAYOUTS)), max_size=12))
def test_mixed_layouts_read_as_the_standard_library_reads_each(written):
    cells = [moment.strftime(layout) for moment, layout in written]
    expected = [datetime.strptime(cell, layout) for cell, (_, layout) in zip(cells, written, strict=True)]
    assert parse(pl.Series(cells, dtype=pl.String), Reading(DATETIME)).values.to_list() == expected


NOISE = st.text("0123456789 .,-+/:eET()%Z", max_size=12) | st.from_regex(r"2024-0[0-2]-[ 0-3][019]", fullmatch=True)


@pytest.mark.parametrize("kind", ["BIGINT", "DOUBLE", "DECIMAL(9,2)", "DATE", "TIME", "TIMESTAMP", "JSON"])
@given(cells=st.lists(NOISE, min_size=1, max_size=5))
def test_a_cell_reads_the_same_whatever_its_neighbours(kind, cells):
    reading = Reading(ColumnType.parse(kind))
    together = parse_all([(pl.Series([cell]), reading) for cell in cells])
    for cell, (values, misfits) in zip(cells, together, strict=True):
        assert (MISFIT if misfits is not None else as_text(values).item()) == read(kind, cell)


def test_a_typed_value_is_not_taken_for_base64():
    assert parse(pl.Series([1234, None]), Reading(ColumnType("BINARY"))).misfits.to_list() == [True, False]


def test_a_null_word_counts_among_typed_values_too():
    reading = Reading(ColumnType("BIGINT"), Spelling(null_words=("-999",)))
    assert parse(pl.Series([5, -999]), reading).values.to_list() == [5, None]


def test_every_alias_names_a_type():
    assert [str(ColumnType.parse(name)) for name in ("long", "DateTimeTZ", " decimal( 9, 2 )", "map")] == [
        "BIGINT",
        "TIMESTAMP",
        "DECIMAL(9,2)",
        "OBJECT",
    ]
