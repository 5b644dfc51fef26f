"""A table of sales by region, and a short way to filter its rows."""

import pytest

from scrydon.tables import filtering
from scrydon.tables.filters import Filter

SALES = "id,region,amount\n1,South,10\n2,North,20\n3,West,30\n4,North,40\n5,,50\n"


@pytest.fixture
def sales(load):
    return load(SALES, name="sales", by=["id"]).table


@pytest.fixture
def only(sales):
    """`only("viewer", "region=North")` sets a filter, and gives its change."""

    def set_filter(audience, *tests, actor=None):
        sales.refresh_from_db()
        return filtering.set_row_filter(actor=actor, table=sales, audience=audience, tests=[*map(Filter.parse, tests)])

    return set_filter


@pytest.fixture
def ids(sales, rows):
    return lambda reader=None, **more: [row[0] for row in rows(sales, reader, **more)]
