"""Steady feeds are not unusual, and changed files are. `benchmarks.unusual` measures both on many more."""

from datetime import date

import polars as pl
import pytest

from benchmarks.unusual import CHANGES, FEEDS, caught, false_alarms, files_of, judge, stored
from ingest.unusual import comparing

MONTHLY = FEEDS["monthly, 450 rows"]


@pytest.fixture
def after(tmp_path):
    """`after(earlier, file)` gives the messages about the file."""

    def messages(earlier, file):
        return [str(each) for each in judge(stored(tmp_path, file), [stored(tmp_path, it) for it in earlier], MONTHLY)]

    return messages


@pytest.mark.parametrize("name", FEEDS)
def test_a_steady_feed_shows_nothing(name, tmp_path):
    assert not any(false_alarms(FEEDS[name], 1, tmp_path))


@pytest.mark.parametrize(("earlier", "missed"), [(1, {"cut off halfway"}), (6, set())])
def test_each_change_is_noticed_as_what_it_is(earlier, missed, tmp_path):
    assert CHANGES.keys() - caught(MONTHLY, 1, earlier, tmp_path) == missed


def test_a_month_after_a_first_load_of_many_is_not_unusual(after):
    *many, following = files_of(MONTHLY, 1)
    assert after([pl.concat(many)], following) == []


def test_a_missing_week_within_a_file_is_a_gap(after):
    *earlier, file = files_of(MONTHLY, 1, 3)
    first, last = (file["day"][0].replace(day=day) for day in (10, 16))
    file = file.remove(pl.col("day").is_between(first, last))
    assert after(earlier, file) == [f"day: No row is dated {first} to {last}, which leaves a gap of 7 days."]


def test_sundays_are_no_gap_in_a_feed_of_six_days_a_week(after):
    days = [day for day in files_of(FEEDS["daily, quiet weekends"], 1, 16) if day["day"][0].weekday() < 6]
    monday = next(place for place, day in enumerate(days) if place >= 3 and day["day"][0].weekday() == 0)
    assert after(days[monday - 3 : monday], days[monday]) == []
    assert "leaves a gap of 2 days" in after(days[monday - 3 : monday], days[monday + 1])[0]


def test_large_loads_are_judged_by_samples_and_shown_exactly(after, monkeypatch):
    *earlier, file = files_of(MONTHLY, 1, 4)
    cents = file.with_columns(pl.col("amount") * 100)
    whole = after(earlier, cents)
    monkeypatch.setattr(comparing, "FILE_CELLS", 1100)
    monkeypatch.setattr(comparing, "EARLIER_CELLS", 1100)
    assert (after(earlier, file), after(earlier, cents)) == ([], whole)
    assert f"The median is {cents['amount'].median():,.0f}," in whole[0]


def test_extreme_values_are_no_fault(after):
    *earlier, file = files_of(MONTHLY, 1, 4)
    extremes = pl.Series([float("nan"), float("inf"), 1e308, -1e308, 5e-324]).extend_constant(0, file.height - 5)
    days = pl.Series([date.max]).append(file["day"][1:])
    messages = after(earlier, file.with_columns(amount=extremes, profit=0.0, day=days))
    assert [message.split(" to ")[-1].split(",")[0] for message in messages] == ["9999-12-30"]


@pytest.mark.parametrize(
    ("earlier", "later", "is_unusual"),
    [(["2026-01", "2026-02"], ["2026-03", "2026-04"], False), (["North", "South"], ["NORTH", "SOUTH"], True)],
)
def test_later_months_are_no_new_categories(after, earlier, later, is_unusual):
    first, second = (pl.DataFrame({"region": values * 25}) for values in (earlier, later))
    assert bool(after([first], second)) == is_unusual
