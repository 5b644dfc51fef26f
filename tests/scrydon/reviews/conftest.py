"""Fixtures for the tests of reviews."""

import pytest

from ingest.schema import Edit
from tests.scrydon.tables.conftest import load, people, refused, rows, write_files  # noqa: F401

STAFF = "id,email,city,pay\n1,first@example.com,Oslo,51000\n2,second@example.com,Bergen,72000\n"


@pytest.fixture
def submit(load, analyst):  # noqa: F811
    """The analyst's new table, which waits: `email` is confidential and `pay` restricted."""
    edits = {"email": Edit(classification="confidential"), "pay": Edit(classification="restricted")}
    return lambda **more: load(STAFF, analyst, **{"name": "staff", "edits": edits} | more)


@pytest.fixture
def change(submit):
    return submit()


@pytest.fixture
def count_queries(django_assert_max_num_queries):
    """`count_queries(client, url)` gives the number that the page takes."""

    def count(client, url):
        with django_assert_max_num_queries(100) as queries:
            assert client.get(url).status_code == 200
        return len(queries)

    return count
