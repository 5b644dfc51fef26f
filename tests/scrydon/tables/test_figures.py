"""Numbers are written as people read them."""

from decimal import Decimal

import pytest

from ingest.schema import Column
from ingest.summaries import Measure
from ingest.types import BIGINT, DOUBLE, decimal
from scrydon.tables.figures import without_marks, written_cells, written_values


@pytest.mark.parametrize(
    ("kind", "name", "column_type", "values", "texts"),
    [
        ("sum", "price", DOUBLE, ["1268425", "204552.71000000002"], ["1,268,425.00", "204,552.71"]),
        ("sum", "price", DOUBLE, ["4", "1200"], ["4", "1,200"]),
        ("sum", "weight", DOUBLE, ["214379754685", "0.142857142857"], ["214,379,754,685", "0.142857"]),
        ("sum", "dose", DOUBLE, ["0.0000000123456", "1.5e300", "-Infinity"], ["0.0000000123", "1.5e+300", "-Infinity"]),
        ("sum", "price", decimal(38, 2), ["9" * 39 + ".10"], [",".join(["999"] * 13) + ".10"]),
        ("mean", "units", BIGINT, ["1234.565", "-0.001234", "3"], ["1,234.57", "-0.00123", "3.00"]),
        ("mean", "Baujahr", BIGINT, ["1999.5"], ["1999.50"]),
        ("mean", "CustomerID", BIGINT, ["10500"], ["10500.00"]),
        ("sum", "paid", BIGINT, ["2026"], ["2,026"]),
    ],
)
def test_a_measure_is_written_for_people(kind, name, column_type, values, texts):
    column = Column(key=name, header=name, name=name, display_name=name, type=column_type)
    assert written_values(Measure(kind, column), list(map(Decimal, values))) == texts


@pytest.mark.parametrize(
    ("name", "column_type", "stored", "shown"),
    [
        ("pay", DOUBLE, ["91000.0", "204552.71000000002", None], ["91,000.00", "204,552.71", None]),
        ("pay", DOUBLE, ["91000.0", "0.0"], ["91,000.00", "0.00"]),
        ("lat", DOUBLE, ["59.9", "0.1234567890123456"], ["59.900000", "0.1234567890123456"]),
        ("mass", DOUBLE, ["1000000000000001.0"], ["1,000,000,000,000,001.00"]),
        ("dose", DOUBLE, ["1.5e+300", "NaN", "-Infinity", "1e-7"], ["1.5e+300", "NaN", "-Infinity", "0.0000001"]),
        ("price", decimal(38, 2), ["9" * 36 + ".10"], [",".join(["999"] * 12) + ".10"]),
        ("units", BIGINT, ["-12000", "2026"], ["-12,000", "2,026"]),
        ("Baujahr", BIGINT, ["1999", "2026"], ["1999", "2026"]),
        ("Baujahr", DOUBLE, ["1999.0"], ["1999"]),
        ("Invoice_Number", BIGINT, ["100234"], ["100234"]),
        ("CustomerID", DOUBLE, ["10500.0"], ["10500"]),
    ],
)
def test_a_cell_is_written_for_people(name, column_type, stored, shown):
    assert written_cells(Column(key=name, header=name, name=name, display_name=name, type=column_type), stored) == shown


@pytest.mark.parametrize(
    ("column_type", "typed", "plain"),
    [
        (DOUBLE, "91,000.00", "91000.00"),
        (BIGINT, "-12,000", "-12000"),
        (DOUBLE, "1,500", "1,500"),
        (BIGINT, "1,5", "1,5"),
    ],
)
def test_a_number_can_be_typed_as_it_is_shown_unless_its_comma_may_be_a_decimal_mark(column_type, typed, plain):
    assert without_marks(Column(key="n", header="n", name="n", display_name="n", type=column_type), typed) == plain
