"""Loading and reading tables from Python."""

import os
import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest

import scrydon
from ingest import Refusal
from scrydon.audit.models import Entry

pytestmark = pytest.mark.django_db

NOTEBOOK = """
import asyncio, sys, time
import scrydon
assert not {"django", "polars", "pandas"} & set(sys.modules)

async def cell():
    scrydon.load("orders.csv", table="orders")
    print(scrydon.read_table("orders")["total"].sum(), time.strftime("%z"), "ninja" in sys.modules)

asyncio.run(cell())
"""


def test_a_notebook_needs_no_set_up_and_keeps_its_time_zone(tmp_path):
    (tmp_path / "orders.csv").write_text("id,total\n1,2\n2,3\n")
    variables = os.environ | {"SCRYDON_HOME": str(tmp_path / "home"), "TZ": "JST-9"}
    done = subprocess.run([sys.executable, "-c", NOTEBOOK], env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "5 +0900 False\n", done.stderr


def test_a_dataframe_keeps_its_types_and_is_audited():
    frame = pd.DataFrame(
        {
            "count": pd.array([2**62 + 1, None], "Int64"),
            "zip": ["01970", "12"],
            "kind": pd.Categorical(["a", None]),
            "price": [Decimal("1.10"), None],
            "day": [date(2024, 4, 3), None],
            "at": pd.to_datetime(["2024-04-03 09:30", None]).tz_localize("Europe/Oslo"),
            "month": pd.PeriodIndex(["2024-04", None], freq="M"),
            "extra": [{"a": 1}, {"b": [2]}],
        }
    )
    assert scrydon.load(frame, table="t").rows_loaded == 2
    back = scrydon.read_table("t")
    assert back.iloc[0].tolist() == [*frame.iloc[0].tolist()[:6], "2024-04", '{"a":1}']
    assert back.isna().equals(frame.isna())
    assert {"table.created", "table.exported"} <= set(Entry.objects.values_list("action", flat=True))
    scrydon.load(back, table="t", mode="replace")
    pd.testing.assert_frame_equal(scrydon.read_table("t"), back)


def test_a_cell_that_is_run_twice_loads_once():
    scrydon.load(pd.DataFrame({"a": [1]}), table="t")
    with pytest.raises(Refusal, match="already holds"):
        scrydon.load(pd.DataFrame({"a": [1]}), table="t")


@pytest.mark.parametrize(
    ("reshape", "columns"),
    [
        (lambda frame: frame.set_index("id"), ["id", "city", "n"]),
        (lambda frame: frame.set_index("id", drop=False), ["id", "city", "n"]),
        (lambda frame: frame.set_axis(["x", "y"]), ["index", "id", "city", "n"]),
        (lambda frame: frame.groupby(["city", "id"]).agg(["min", "max"]), ["city", "id", "n_min", "n_max"]),
    ],
)
def test_a_meaningful_index_becomes_columns(reshape, columns):
    scrydon.load(reshape(pd.DataFrame({"id": [1, 2], "city": ["Oslo", "Rome"], "n": [5, 6]})), table="t")
    assert list(scrydon.read_table("t").columns) == columns


def test_an_index_that_may_only_number_the_rows_is_not_dropped_silently():
    with pytest.warns(UserWarning, match="rename_axis"):
        scrydon.load(pd.DataFrame({"n": [5, 6]}, index=[2023, 2024]), table="t")


@pytest.mark.parametrize("values", [[1, "a"], [date(2024, 4, 3), datetime(2024, 4, 3, 9)], [1j, 2j]])
def test_a_column_that_no_type_holds_is_named(values):
    with pytest.raises(Refusal, match="column 'odd'"):
        scrydon.load(pd.DataFrame({"odd": values}), table="t")


def test_an_upsert_leaves_the_tables_spelling_as_it_was(tmp_path):
    for number, text in enumerate(["id;weight\n1;2,5\n", "id;weight\n2;1,234\n"]):
        (tmp_path / f"{number}.csv").write_text(text)
    scrydon.load(tmp_path / "0.csv", table="t", primary_key="id")
    scrydon.load(pd.DataFrame({"id": [1], "weight": [3.5]}), table="t", mode="upsert")
    scrydon.load(tmp_path / "1.csv", table="t")
    assert scrydon.read_table("t")["weight"].tolist() == [3.5, 1.234]
    assert scrydon.read_table("t", where="weight>2", version=1)["weight"].tolist() == [2.5]


def test_a_refusal_names_the_first_bad_row():
    scrydon.load(pd.DataFrame({"n": [1]}), table="t")
    with pytest.raises(Refusal, match="soon"):
        scrydon.load(pd.DataFrame({"n": ["2", "soon"]}), table="t")


def test_an_empty_column_takes_its_first_real_type_and_the_result_says_what_changed():
    assert scrydon.load(pd.DataFrame({"id": [1], "note": [float("nan")]}), "notes").schema_changes == ()
    result = scrydon.load(pd.DataFrame({"id": [2], "note": ["hi"], "size": [3]}), "notes")
    assert scrydon.read_table("notes")["note"].dropna().tolist() == ["hi"]
    assert ["size" in each for each in result.schema_changes] == [True]
