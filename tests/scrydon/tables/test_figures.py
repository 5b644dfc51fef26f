"""Numbers are written as people read them."""

from decimal import Decimal

import pytest

from ingest.schema import Column
from ingest.summaries import Measure
from ingest.types import BIGINT, DOUBLE, decimal
from scrydon.tables.figures import written_values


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
