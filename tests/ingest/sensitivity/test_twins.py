"""A column that gives a flagged one away is flagged with it."""

import random

import pytest

from tests.ingest.sensitivity.test_tables import ROWS, SERIAL, kinds

CODES = {"Catholic": 7, "Muslim": 3, "Hindu": 9, "Jewish": 4}
FAITHS = random.Random(1).choices(list(CODES), k=ROWS)
CODED = [CODES[each] for each in FAITHS]


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("q7", CODED),
        ("q7", [*CODED[:-1], 7 if CODED[-1] != 7 else 3]),
        ("q7", [None, *CODED[1:]]),
        ("lookup_id", CODED),
        ("finer", [10 * code + row % 2 for row, code in enumerate(CODED)]),
        ("coarser", [code > 5 for code in CODED]),
        ("answer_code", [1]),
    ],
)
def test_a_code_beside_its_label_is_flagged(header, values):
    assert kinds(answer_label=FAITHS, **{header: values}) == {"answer_label": "religion", header: "religion"}


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("q7", random.Random(2).choices([7, 3, 9, 4], k=ROWS)),
        ("q7", SERIAL),
        ("q7", ["same"]),
        ("person_id", CODED),
    ],
)
def test_a_column_that_agrees_by_chance_or_says_who_is_not(header, values):
    assert kinds(answer=FAITHS, **{header: values}) == {"answer": "religion"}


def test_two_columns_that_nearly_always_say_no_are_not_twins():
    rare = ["yes"] + ["no"] * (ROWS - 1)
    assert kinds(union_member=rare, parking=rare) == {"union_member": "union-membership"}
