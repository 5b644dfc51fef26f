"""Fixtures for tests that need columns, or a table with a column of every type."""

from datetime import UTC, date, datetime
from decimal import Decimal

import polars as pl
import pytest

from ingest.column_types import dtype
from ingest.schema import Column
from ingest.types import ColumnType

EVERY_TYPE = {
    "BOOLEAN": [True, False, None],
    "SMALLINT": [1, -32768, None],
    "INT": [2, 2**31 - 1, None],
    "BIGINT": [123456789012, -(2**63), None],
    "FLOAT": [0.1, float("inf"), None],
    "DOUBLE": [0.1 + 0.2, -1e-300, None],
    "DECIMAL(38,2)": [Decimal("1.10"), Decimal("-123456789012345678901234567890.12"), None],
    "DATE": [date(2024, 4, 3), date(1899, 12, 31), None],
    "TIME": ["09:30:00", "23:59:59.000001", None],
    "DATETIME": [datetime(2024, 4, 3, 9, 30), datetime(2024, 4, 3, 9, 30, 0, 1), None],
    "TIMESTAMP": [datetime(2024, 4, 3, 9, 30, tzinfo=UTC), datetime(1800, 1, 1, tzinfo=UTC), None],
    "JSON": ['{"a":1.10,"b":12345678901234567890123}', "[1]", None],
    "ARRAY": ["[]", '["=1"]', None],
    "OBJECT": ["{}", '{"a":"b"}', None],
    "VARCHAR(5)": ["007", "+44", None],
    "BINARY": [b"\xfb\xff", b"\x00", None],
    "STRING": ["=SUM(A1)", 'é "a",\nb', "'=1"],
}


@pytest.fixture(scope="session")
def column():
    def make(name, type="STRING", **more):
        return Column(
            **{"key": name, "header": name, "display_name": name} | more, name=name, type=ColumnType.parse(type)
        )

    return make


@pytest.fixture
def every_type(column):
    """Rows and columns of a table with a column of each type, named after it."""
    columns = [column(name.split("(")[0].lower(), name) for name in EVERY_TYPE]
    return pl.DataFrame([pl.Series(c.name, EVERY_TYPE[str(c.type)], dtype(c.type)) for c in columns]), columns
