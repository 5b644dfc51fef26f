"""The profiles of columns."""

import msgspec
import polars as pl
import pytest

from ingest.profiles import CommonValue, Profile, profile


@pytest.fixture
def profile_of(column):
    return lambda values, type: profile(pl.LazyFrame({"a": values}), [column("a", type)])["a"]


def test_every_type_has_a_profile_that_can_be_stored(every_type):
    rows, columns = every_type
    profiles = profile(rows.lazy(), columns)
    assert msgspec.convert(msgspec.to_builtins(profiles), dict[str, Profile]) == profiles
    assert [name for name, each in profiles.items() if (each.empty, each.distinct) != (1, 2)] == ["string"]
    assert [name for name, each in profiles.items() if each.unique] == ["string"]
    assert (profiles["date"].least, profiles["decimal"].greatest) == ("1899-12-31", "1.10")
    assert sum(profiles["time"].histogram) == sum(profiles["bigint"].histogram) == 2


def test_a_table_without_rows_has_no_key(every_type):
    rows, columns = every_type
    assert set(profile(rows.clear().lazy(), columns).values()) == {
        Profile(rows=0, empty=0, distinct=0, estimated=False, unique=False)
    }


def test_few_whole_numbers_get_a_bin_each(profile_of):
    found = profile_of([1, 1, 2, 4, None], "BIGINT")
    assert (found.histogram, found.empty_share) == ((2, 1, 0, 1), 0.2)


def test_extreme_doubles_do_not_break_the_histogram(profile_of):
    found = profile_of([-1.7e308, 1.7e308, float("inf"), float("nan")], "DOUBLE")
    assert (found.histogram[0], found.histogram[-1], sum(found.histogram)) == (1, 1, 2)


def test_long_values_are_told_apart_but_shown_short(profile_of):
    found = profile_of(["x" * 100 + "a", "x" * 100 + "b", "y", "y"], "STRING")
    assert (found.distinct, found.commonest[0], len(found.commonest[1].value)) == (3, CommonValue("y", 2), 60)


@pytest.mark.parametrize("repeats", [0, 1])
def test_one_repeat_in_millions_is_noticed(profile_of, repeats):
    found = profile_of(pl.int_range(2_100_000, eager=True) % (2_100_000 - repeats), "BIGINT")
    assert (found.unique, found.distinct, found.estimated) == (not repeats, 2_100_000 - repeats, False)


def test_very_many_values_are_estimated_and_say_so(profile_of):
    numbers = pl.int_range(2_100_000, eager=True)
    found = profile_of((numbers * (numbers % 2)).cast(pl.String), "STRING")
    assert found.estimated
    assert found.distinct == pytest.approx(1_050_000, rel=0.05)
    assert found.commonest == (CommonValue("0", 1_050_000),)
