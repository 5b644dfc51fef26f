"""Sums are exact, in the totals and in every group, whatever the size of the numbers."""

from decimal import Decimal
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.column_types import dtype
from ingest.schema import Column
from ingest.summaries import Grouping, Measure, Totals, summarise, totals_of
from ingest.types import BIGINT, BOOLEAN, DATE, DOUBLE, FLOAT, SMALLINT, STRING, decimal

NINES = "9" * 36 + ".99"


def column(kind, name="n"):
    return Column(key=name, header=name, name=name, display_name=name, type=kind)


def frame(kind, texts):
    values = pl.Series(texts, dtype=pl.String)
    return pl.LazyFrame({"n": values.cast(dtype(kind)), "group": ["a"] * len(texts)})


def both_sums(kind, texts):
    rows = frame(kind, texts)
    summary = summarise(rows, [Grouping(column(STRING, "group"))], Measure("sum", column(kind)))
    total = totals_of(rows, [column(kind)])["n"].sum
    assert str(total) == str(summary.groups()[0].value) == str(summary.overall().value)
    return total, summary


@pytest.mark.parametrize(
    ("kind", "texts", "total", "exported_as"),
    [
        (SMALLINT, ["32767"] * 3, "98301", "BIGINT"),
        (BIGINT, [str(2**63 - 1)] * 3, "27670116110564327421", "DECIMAL(38,0)"),
        (BIGINT, [str(-(2**63)), "-1", None], "-9223372036854775809", "DECIMAL(38,0)"),
        (decimal(4, 2), ["99.99", "99.99", "0.02"], "200.00", "DECIMAL(38,2)"),
        (decimal(38, 2), [NINES] * 3, "2" + "9" * 36 + ".97", "STRING"),
        (decimal(38, 2), [NINES, NINES, f"-{NINES}", f"-{NINES}", "-0.01"], "-0.01", "DECIMAL(38,2)"),
        (DOUBLE, ["0.1", "0.2"], "0.3", "DOUBLE"),
        (DOUBLE, ["0.1", "0.2", "-0.3"], "0", "DOUBLE"),
        (DOUBLE, ["1234567890123.45", "0.01"], "1234567890123.46", "DOUBLE"),
        (DOUBLE, ["0.30000000000000004", "204552.41"], "204552.71", "DOUBLE"),
        (DOUBLE, [str(1 / 3), str(2 / 3), str(-4 / 3), str(1 / 3)], "0", "DOUBLE"),
        (DOUBLE, ["1e-20", "2e-20"], "0.00000000000000000003", "DOUBLE"),
        (DOUBLE, ["1e300", "1e300"], "2" + "0" * 300, "DOUBLE"),
        (DOUBLE, ["1", "inf"], "Infinity", "DOUBLE"),
        (DOUBLE, ["1", "NaN"], "NaN", "DOUBLE"),
        (FLOAT, ["0.1", "1234.56"], "1234.66", "DOUBLE"),
    ],
)
def test_a_sum_keeps_every_digit_and_gains_none(kind, texts, total, exported_as):
    found, summary = both_sums(kind, texts)
    assert f"{found:f}" == total
    assert str(summary.columns[-1].type) == exported_as
    assert str(Decimal(str(summary.table(0, 1).item(0, "sum_n"))).compare(Decimal(total))) in ("0", "NaN")


@given(st.lists(st.integers(-(10**38) + 1, 10**38 - 1), min_size=1, max_size=8), st.integers(0, 38))
def test_any_decimals_add_up_exactly(units, scale):
    texts = [f"{Decimal(f'{each}e-{scale}'):f}" for each in units]
    assert Fraction(both_sums(decimal(38, scale), texts)[0]) == Fraction(sum(units), 10**scale)


@given(st.lists(st.tuples(st.integers(-(10**15) + 10, 10**15 - 10), st.integers(0, 9)), min_size=1, max_size=8))
def test_doubles_add_up_as_the_decimals_that_were_written(numbers):
    texts = [f"{digits}e-{places}" for digits, places in numbers]
    assert Fraction(both_sums(DOUBLE, texts)[0]) == sum(map(Fraction, texts))


def test_each_type_has_the_totals_that_make_sense_for_it():
    assert totals_of(frame(BIGINT, ["1", None, "4"]), [column(BIGINT)])["n"] == Totals(
        sum=Decimal(5), mean=Decimal("2.5"), least="1", greatest="4", empty=1
    )
    assert totals_of(frame(DOUBLE, [None]), [column(DOUBLE)])["n"] == Totals(empty=1)
    assert totals_of(frame(decimal(38, 2), []), [column(decimal(38, 2))])["n"] == Totals(empty=0)
    rows = pl.LazyFrame({"day": pl.Series(["2026-03-01", "2025-12-31"]).str.to_date(), "paid": [True, None]})
    assert totals_of(rows, [column(DATE, "day"), column(BOOLEAN, "paid")]) == {
        "day": Totals(least="2025-12-31", greatest="2026-03-01", empty=0),
        "paid": Totals(empty=1),
    }


def test_the_mean_of_all_groups_is_that_of_their_rows_and_names_never_clash():
    rows = pl.LazyFrame({"rows": ["a", "a", "a", "b", None, "c"], "n": [1, 1, 1, 5, 7, None]})
    summary = summarise(rows, [Grouping(column(STRING, "rows"))], Measure("mean", column(BIGINT)), "largest")
    assert summary.overall().value == 3
    assert summary.table(0, 9).to_dict(as_series=False) == {
        "rows": [None, "b", "a", "c"],
        "rows_2": [1, 1, 3, 1],
        "mean_n": [7, 5, 1, None],
    }
