import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ingest.column_types import numbers
from ingest.types import DOUBLE, Reading, Spelling

USUAL = st.from_regex(r"-?(0|[1-9][0-9]{0,18})(\.[0-9]{1,18})?", fullmatch=True)
ODD = st.text("0159.-+eE ,_x\n", max_size=5) | st.sampled_from(["inf", "-inf", "nan", "NaN", "1,000", "1 ", None])


@pytest.mark.parametrize("exponent", [True, False])
@given(usual=st.lists(USUAL, max_size=4), odd=st.lists(ODD, max_size=2))
@example(usual=["1.5"], odd=["1."])
@example(usual=["1.5"], odd=["1e5"])
@example(usual=["1.5"], odd=["-07"])
@example(usual=["1.5"], odd=["0.", None])
def test_the_shortcut_for_long_columns_of_fractions_reads_what_the_pattern_reads(exponent, usual, odd):
    text, reading = pl.Series([*usual, *odd], dtype=pl.String), Reading(DOUBLE, Spelling(exponent=exponent))
    by_pattern = numbers.parse(text, reading)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbers, "_FEWEST_FOR_SHORTCUT", 1)
        assert numbers.parse(text, reading).to_list() == by_pattern.to_list()
