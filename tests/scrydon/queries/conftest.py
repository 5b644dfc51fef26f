"""Fixtures for the tests of SQL. Each query costs a process, so the tests ask several things in one."""

import json

import pytest

from ingest.problems import Refusal
from scrydon.queries.running import run_query
from tests.scrydon.api.conftest import api_of  # noqa: F401
from tests.scrydon.tables.conftest import load, people, write_files  # noqa: F401


@pytest.fixture
def ask(team):
    """`ask(sql, reader)` gives the rows as a JSON Lines export spells them, each as a tuple."""

    def run(sql, reader=None, **more):
        result = run_query(reader=reader, team=team, sql=sql, more_to_come=False, **more)
        return [tuple(json.loads(line).values()) for line in b"".join(result.export("jsonl")).splitlines()]

    return run


@pytest.fixture
def problem(ask):
    """`problem(sql, reader)` gives the problem that the query is refused with."""

    def run(sql, reader=None, **more):
        with pytest.raises(Refusal) as refusal:
            ask(sql, reader, **more)
        return refusal.value.problems[0]

    return run
