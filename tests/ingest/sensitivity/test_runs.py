"""Finding runs of sensitive values within a block."""

import polars as pl
import pytest
from stdnum import luhn

from ingest.blocks import Cells, Field
from ingest.sensitivity.given_names import GIVEN_NAMES
from ingest.sensitivity.runs import find_runs

HEIGHT = 500_000
"""Enough for the widest step between probes."""
EMAILS = [f"person{n}@example.com" for n in range(200)]
CARDS = [f"4539{n:011}" + luhn.calc_check_digit(f"4539{n:011}") for n in range(200)]


def runs_in(planted, header="note", filler="Unknown"):
    """`planted` gives each list of values by the place where it starts."""
    values = pl.repeat(filler, HEIGHT, dtype=pl.String, eager=True)
    for start, run in planted.items():
        values.scatter(range(start, start + len(run)), run)
    return find_runs(Cells(columns={Field(header, header): values}, height=HEIGHT, span=HEIGHT), {})


@pytest.mark.parametrize("filler", ["Unknown", None])
@pytest.mark.parametrize("start", [0, 123_457, HEIGHT - 200])
@pytest.mark.parametrize(
    ("header", "run", "kind"),
    [
        ("note", EMAILS, "email"),
        ("note", CARDS, "card"),
        ("note", [f"536-22-{n + 1000}" for n in range(200)], "national-id"),
        ("note", [f"{name.title()} Berg" for name in sorted(GIVEN_NAMES)[:200]], "personal-name"),
        ("salary", [str(50_000 + n) for n in range(200)], "salary"),
    ],
)
def test_a_run_is_found_wherever_it_stands(header, run, kind, start, filler):
    (found,) = runs_in({start: run}, header, filler)
    assert found.suggestion.kind == kind
    assert start < found.row <= start + 200


def test_a_stray_match_does_not_hide_a_run():
    assert runs_in({0: EMAILS[:1]}) == []
    assert [run.row > 9000 for run in runs_in({0: EMAILS[:1], 9000: EMAILS})] == [True]


def test_the_most_harmful_run_of_a_column_counts():
    assert [run.suggestion.kind for run in runs_in({0: EMAILS, 9000: CARDS})] == ["card"]


def test_sorted_places_and_long_numbers_are_no_run():
    places = [town for town in ("Charlotte Amalie", "George Town", "Victoria Falls") for _ in range(70)]
    assert runs_in({1000: places, 9000: [f"45390000{n:08}" for n in range(500)]}) == []


def test_each_of_several_columns_has_its_own_run():
    planted = {
        "a": (HEIGHT - 200, EMAILS, "Unknown"),
        "b": (0, [], "x"),
        "c": (7000, CARDS, None),
        "d": (0, EMAILS, "x"),
    }
    columns = {
        Field(key, key): pl.repeat(filler, HEIGHT, dtype=pl.String, eager=True).scatter(range(at, at + len(run)), run)
        for key, (at, run, filler) in planted.items()
    }
    runs = find_runs(Cells(columns=columns, height=HEIGHT, span=HEIGHT), {})
    assert [(run.key, run.suggestion.kind) for run in runs] == [("a", "email"), ("c", "card"), ("d", "email")]
    assert all(0 < run.row - planted[run.key][0] <= 200 for run in runs)
