import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ingest.column_types import numbers
from ingest.types import DOUBLE, Reading, Spelling, decimal

USUAL = st.from_regex(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]{1,18})?", fullmatch=True)
ODD = st.text("0159.-+eE ,_x\n", max_size=5) | st.sampled_from(["inf", "-inf", "nan", "NaN", "1,000", "1 ", None])


@pytest.mark.parametrize("exponent", [True, False])
@pytest.mark.parametrize("column_type", [DOUBLE, decimal(18, 2), decimal(5, 0), decimal(38, 18)], ids=str)
@given(usual=st.lists(USUAL, max_size=4), odd=st.lists(ODD, max_size=2))
@example(usual=["1.5"], odd=["1."])
@example(usual=["1.5"], odd=["1e5"])
@example(usual=["1.5"], odd=["-07"])
@example(usual=["1.5"], odd=["0.", None])
@example(usual=["1.5"], odd=["1.230x", "1.2x"])
@example(usual=["1.5"], odd=["1.2300", "1.2301"])
@example(usual=["1.5"], odd=["1.2.3", "1_0"])
def test_the_shortcut_for_long_columns_of_fractions_reads_what_the_pattern_reads(column_type, exponent, usual, odd):
    text, reading = pl.Series([*usual, *odd], dtype=pl.String), Reading(column_type, Spelling(exponent=exponent))
    by_pattern = numbers.parse(text, reading)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbers, "_FEWEST_FOR_SHORTCUT", 1)
        assert numbers.parse(text, reading).to_list() == by_pattern.to_list()
