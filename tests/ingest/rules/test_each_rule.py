"""Each rule, on typed rows."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

from ingest import rules
from ingest.column_rules import Rules
from ingest.column_types import parse
from ingest.rules import Lookups, Referenced
from ingest.schema import Column
from ingest.types import ColumnType, Reading

TODAY = datetime.now(UTC).date()


def table(columns, **declared):
    """`columns` maps `name TYPE` to cells. The rules are those of the first."""
    schema, rows = [], {}
    for heading, cells in columns.items():
        name, kind = heading.split()[0], ColumnType.parse(heading.split()[1])
        own = Rules() if schema else Rules(**declared)
        schema.append(Column(key=name, header=name, name=name, display_name=name, type=kind, rules=own))
        rows[name], misfits = parse(pl.Series(cells, dtype=pl.String), Reading(kind))
        assert misfits is None
    return schema, pl.LazyFrame(rows)


def broken(columns, lookups=None, **declared):
    schema, rows = table(columns, **declared)
    assert not list(rules.problems(schema))
    found = rules.column_rules(rules.columns_of_table(schema))
    return sorted(at for rule in found for each in rule.violations(rows, lookups or Lookups()) for at in each.positions)


@pytest.mark.parametrize(
    ("kind", "declared", "good", "bad"),
    [
        ("STRING", {"allowed": ("S", "M")}, ["S", "M", ""], ["s", "S ", "L"]),
        ("DECIMAL(5,2)", {"allowed": ("1.5", "2")}, ["1.50", "2.00"], ["1.51"]),
        ("BIGINT", {"min": "0", "max": "1000"}, ["0", "1000"], ["-500", "1001"]),
        ("SMALLINT", {"min": "0.5", "max": "1e30"}, ["1", "32767"], ["0"]),
        ("BIGINT", {"max": "9007199254740992.5"}, ["9007199254740992"], ["9007199254740993"]),
        ("FLOAT", {"min": "0.1", "max": "0.3"}, ["0.1", "0.3"], ["0.31"]),
        ("DECIMAL(38,30)", {"min": "-1e20", "max": "0.1"}, ["0.1"], ["0.100000000000000000000000000001"]),
        ("DATE", {"max": "today"}, [str(TODAY)], [str(TODAY + timedelta(2)), "2099-01-01"]),
        ("DATETIME", {"max": "2024-03-31"}, ["2024-03-31 23:59"], ["2024-04-01 00:00"]),
        ("TIMESTAMP", {"min": "2024-03-31T12:00+02:00"}, ["2024-03-31T10:00Z"], ["2024-03-31T09:59Z"]),
        ("TIME", {"min": "09:00", "max": "17:00"}, ["09:00", "17:00:00"], ["08:59:59", "17:00:00.5"]),
        ("STRING", {"pattern": "C-[0-9]+|X"}, ["C-1", "X", ""], ["C-1x", "aX", "X\n"]),
        ("BIGINT", {"pattern": "[0-9]{5}"}, ["12345"], ["1234"]),
        ("STRING", {"pattern": "(a+)+b"}, ["aab"], ["a" * 100_000]),
        ("STRING", {"unique": True}, ["a", "A", "", ""], ["a", "a"]),
    ],
)
def test_a_rule_stops_the_values_that_break_it_and_no_empty_cell(kind, declared, good, bad):
    cells = [None, None, *good, *bad]
    assert broken({f"x {kind}": cells}, **declared) == list(range(len(cells) - len(bad), len(cells)))


ROWS = {
    "end DATE": ["2024-01-10", "2024-01-01", None],
    "Start DATETIME": ["2024-01-10 15:00", "2024-01-02 00:00", "2024-01-05 00:00"],
    "state STRING": ["done", "it's", "open"],
    "price DOUBLE": ["0.1", "2.5", "1000000000.1"],
    "count INT": ["3", "0", "1"],
    "total DECIMAL(14,2)": ["0.30", "0.01", "1000000000.10"],
    "paid BOOLEAN": ["true", "false", None],
}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("end >= start", [1]),
        ("end is not null or state = 'done'", [2]),
        ("total = price * count", [1]),
        ("price - 1000000000 <> 0.1", [2]),
        ("total / count > 0.1", [0]),
        ("end - start between 0 and 30 AND end + 9 >= 2024-01-19", [1]),
        ("state not in ('it''s', 'open')", [1, 2]),
        ("not paid or -count < -3", [0]),
        ('length("state") = 4 and abs(count - 2) = 1 and end <= today', [1]),
    ],
)
def test_a_condition_stops_the_rows_for_which_it_is_false(condition, expected):
    assert broken(ROWS, condition=condition) == expected


@pytest.mark.parametrize(
    ("kind", "declared", "message"),
    [
        ("STRING", {"min": "0"}, "Only numbers, dates and times"),
        ("BIGINT", {"min": "1,5"}, "written like 1234.5"),
        ("DATE", {"max": "31/12/2024"}, "written like 2024-03-31"),
        ("BIGINT", {"min": "2", "max": "1"}, "above the maximum"),
        ("BIGINT", {"allowed": ("1", "two")}, "number 2 is not a BIGINT"),
        ("STRING", {"allowed": tuple(map(str, range(1001)))}, "At most 1,000"),
        ("STRING", {"pattern": "a)|(b"}, "not a regular expression"),
        ("STRING", {"pattern": r"(a)\1"}, "not a regular expression"),
        ("STRING", {"pattern": "((a{100}){100}){100}"}, "longer than 1,000"),
        ("STRING", {"references": "plans"}, "as in plans.code"),
        ("STRING", {"condition": "x = open"}, "names open, which is no column"),
        ("DATE", {"condition": "End Date >= x"}, "physical name, which has no spaces"),
        ("STRING", {"condition": "x > 1"}, "compares text with a number"),
        ("BIGINT", {"condition": "x + 1"}, "needs a test"),
        ("BIGINT", {"condition": "1 = 1"}, "names no column"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_a_problem_of_its_field(kind, declared, message):
    (problem,) = rules.problems(table({f"x {kind}": []}, **declared)[0])
    assert message in problem.message
    assert (problem.column, problem.setting) == ("x", next(iter(declared)))


@pytest.mark.parametrize(
    ("kind", "cells", "theirs"),
    [
        ("STRING", ["7", "007"], pl.Series([7])),
        ("BIGINT", ["1", "7"], pl.Series(["1", "007", "n/a"])),
        ("BIGINT", ["1", "2"], pl.Series([1.0, 2.5])),
        ("BIGINT", ["10", "2"], pl.Series(["10.00", "2.50"]).cast(pl.Decimal(5, 2))),
    ],
)
def test_a_reference_finds_a_value_that_is_stored_in_another_type(kind, cells, theirs):
    lookups = Lookups(referenced={"x": Referenced(theirs.to_frame("code").lazy())})
    assert broken({f"x {kind}": cells}, lookups, references="plans.code") == [1]


def test_with_no_lookups_a_rule_tells_nothing_of_stored_rows():
    assert broken({"x STRING": ["a", "b"]}, references="plans.code", unique=True) == []


def upserted(stored, new):
    """Return the positions of the new rows, each a key and a value, that the rule stops."""
    columns = {"x STRING": list(new.values()), "id BIGINT": list(map(str, new))}
    before = pl.LazyFrame({"x": pl.Series(list(stored.values()), dtype=pl.String), "id": list(stored)})
    return broken(columns, Lookups(stored=before, upsert_key=("id",)), unique=True)


def test_in_an_upsert_rows_may_swap_unique_values_but_not_take_one_that_stays():
    assert upserted({1: "a", 2: "b"}, {1: "b", 2: "a"}) == []
    assert upserted({1: "a"}, {2: "a", 1: "a"}) == [0]
    assert upserted({1: "a"}, {2: "a", 1: None}) == []
    chain = {n: str(n) for n in range(30)}
    assert upserted(chain, {n: str(n + 1) for n in range(29)}) == list(range(29))


def test_the_good_rows_of_any_upsert_leave_a_unique_column_unique():
    chance = random.Random(17)
    for _ in range(40):
        stored = dict(enumerate(chance.sample("abcdefg", 5)))
        new = {key: chance.choice([*"abcdefg", None]) for key in chance.sample(range(7), 5)}
        bad = upserted(stored, new)
        after = stored | {key: value for at, (key, value) in enumerate(new.items()) if at not in bad}
        values = [value for value in after.values() if value]
        assert len(values) == len(set(values))
        whole = [value for value in (stored | new).values() if value]
        assert bool(bad) == (len(whole) != len(set(whole)))
