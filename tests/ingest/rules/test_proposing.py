import polars as pl
import pytest

from ingest.column_rules import Rules
from ingest.profiles import profile
from ingest.rules.proposing import OtherColumn, propose
from ingest.schema import Column
from ingest.types import BIGINT, STRING
from tests.ingest.rules.test_each_rule import table

TEN = range(10)


def proposed(columns, others=(), **more):
    """Return the words and the exceptions of each rule that is proposed for the last column."""
    schema, rows = table(columns)
    found = propose(rows, schema[-1], profile(rows, schema)[schema[-1].name], schema, others, **more)
    return {each.says: each.examples for each in found}


def other(table_name, name, kind, keys=None, **rules):
    column = Column(key=name, header=name, name=name, display_name=name, type=kind, rules=Rules(**rules))
    return OtherColumn(table_name, column, None if keys is None else pl.LazyFrame({name: keys}))


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("size STRING", [*"SMSMSMSML" * 2, "s", "XXL"], {"one of L, M, S": ("s", "XXL")}),
        ("ref STRING", [f"C-{n * 7}" for n in TEN], {"matches C-[0-9]+": (), "unique": ()}),
        (
            "zip STRING",
            [f"0{n // 4}{n}1.{'AB' if n else 'XY'}" for n in TEN],
            {r"matches [0-9]{4}\.[A-Z]{2}": (), "unique": ()},
        ),
        (
            "mail STRING",
            [*(f"p{n}@example.org" for n in TEN), "none"],
            {r"matches [^@\s]+@[^@\s]+\.[^@\s]+": ("none",), "unique": ()},
        ),
        ("note STRING", [f"Call on day {n}" for n in TEN], {}),
        ("credit BIGINT", [*map(str, TEN), "-500"], {"at least 0": ("-500",)}),
        ("balance BIGINT", [str(n - 5) for n in TEN], {}),
        ("order_id BIGINT", list(map(str, TEN)), {"unique": ()}),
        ("vat_pct BIGINT", ["19", "7"] * 5, {"at least 0": (), "at most 100": ()}),
        ("joined DATE", ["2020-01-01"] * 9 + ["2099-01-01"], {"at most today": ("2099-01-01",)}),
        ("credit BIGINT", ["1", "2"], {}),
    ],
)
def test_a_columns_values_suggest_rules_and_show_their_exceptions(heading, cells, expected):
    assert proposed({heading: cells}) == expected


def test_a_date_is_proposed_to_follow_the_one_before_it():
    columns = {"in DATE": ["2098-01-05"] * 10, "out DATE": ["2098-01-09"] * 9 + ["2098-01-01"]}
    assert proposed(columns) == {'out >= "in"': ("2098-01-01",)}


def test_other_tables_suggest_a_reference_or_lend_their_rules():
    plans, stores = other("plans", "code", STRING, ["basic", "pro"]), other("stores", "id", BIGINT, list(TEN))
    assert proposed({"tier STRING": ["basic", "pro"] * 5 + ["gold"]}, [stores, plans]) == {
        "exists in plans.code": ("gold",)
    }
    assert proposed({"store_id BIGINT": ["1", "2"] * 5}, [stores, plans]) == {"exists in stores.id": ()}
    assert proposed({"count BIGINT": ["1", "2"] * 5}, [stores, other("old", "Count", BIGINT, max="9")]) == {
        "at most 9": (),
        "at least 0": (),
    }
    assert proposed({"size STRING": ["S", "M"] * 5}, may_list_values=False) == {}
