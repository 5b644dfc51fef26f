"""What each mask shows of a value, and which role gets which mask."""

import itertools
from dataclasses import replace
from datetime import date
from hashlib import blake2b

import polars as pl
import pytest

from ingest.schema import Column, Schema
from ingest.types import STRING
from scrydon.governance import LEVELS, MASKS, ColumnVisibility, apply_masks, mask_for
from scrydon.governance.levels import AUDIENCES, as_strict_as
from scrydon.governance.masks import is_output, loosens, masked
from scrydon.governance.risks import Classified, authority_problems, schema_risks

COLUMN = Column(key="a", header="a", name="a", display_name="a", type=STRING)


def shown(values, mask, key=b"one"):
    column = replace(COLUMN, masks={"viewer": mask})
    return apply_masks(pl.DataFrame({"a": values}), [column], ColumnVisibility.as_role("viewer"), key=key)


def table(level="internal", **fields):
    return Classified(Schema((replace(COLUMN, **fields),)), level)


@pytest.mark.parametrize(
    ("values", "mask", "expected"),
    [
        (["4242424242424242", "1234567", None], "partial", ["•••• 4242", "••••", None]),
        ([4111111111111111], "partial", ["•••• 1111"]),
        ([date(1990, 4, 3), None], "redact", ["[REDACTED]", "[REDACTED]"]),
        ([1, 2], "null", [None, None]),
        ([1, None], "clear", [1, None]),
    ],
)
def test_masks(values, mask, expected):
    assert shown(values, mask)["a"].to_list() == expected


def test_a_hash_keeps_equal_values_equal_and_depends_on_its_key():
    first, second, other, null = shown([1, 1, 2, None], "hash")["a"]
    assert (first == second != other, null) == (True, None)
    assert shown([1], "hash", b"two")["a"][0] != first


@pytest.mark.parametrize("mask", ["partial", "hash", "redact"])
def test_a_mask_knows_its_own_output(mask):
    values = ["a long enough value", "x"]
    assert shown(values, mask).select(is_output(pl.col("a"), mask))["a"].all()
    assert not shown(values, "clear").select(is_output(pl.col("a"), mask))["a"].any()


@pytest.mark.parametrize(
    ("level", "masks"),
    [
        ("public", "clear clear clear clear clear"),
        ("internal", "deny clear clear clear clear"),
        ("confidential", "deny redact redact clear clear"),
        ("restricted", "deny deny deny deny clear"),
    ],
)
def test_the_higher_of_the_columns_and_the_tables_level_counts(level, masks):
    for of_column, of_table in ((level, "public"), ("public", level)):
        column = replace(COLUMN, classification=of_column)
        assert [mask_for(column, of_table, role) for role in AUDIENCES] == masks.split()


def test_the_stricter_of_two_columns_shows_nobody_more_than_either():
    columns = [
        replace(COLUMN, classification=level, masks=masks)
        for level in LEVELS
        for masks in ({}, *({"viewer": mask} for mask in MASKS))
    ]
    for one, other, role in itertools.product(columns, columns, AUDIENCES):
        both = mask_for(as_strict_as(one, other), "public", role)
        assert not any(loosens(mask_for(each, "public", role), both) for each in (one, other))


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (None, table(), ""),
        (None, table("confidential"), "new table is confidential"),
        (None, table("public", classification="public"), "new column a is public"),
        (
            None,
            table(classification="confidential", masks={"viewer": "clear"}),
            "will see the real values. They would usually see only [REDACTED].",
        ),
        (table(), table(classification="restricted", description="Raised"), ""),
        (table(), table(masks={"viewer": "hash"}), ""),
        (
            table(masks={"viewer": "hash"}),
            table(masks={"viewer": "partial"}),
            "last four characters of each value. Until now they saw a code",
        ),
        (table("restricted"), table("confidential"), "table's level is lowered"),
    ],
)
def test_risks_are_given_in_words(before, after, reason):
    reasons = " ".join(risk.reason for risk in schema_risks(before, after))
    assert reason in reasons if reason else not reasons


def test_lowering_a_table_takes_clear_sight_of_the_columns_that_it_lowers():
    before, after = table("restricted"), table("internal")
    assert [bool(list(authority_problems(ColumnVisibility.as_role(r), before, after))) for r in ("admin", "owner")] == [
        True,
        False,
    ]


@pytest.mark.parametrize("repeats", [1, 50])
@pytest.mark.parametrize("values", [["é", None, "", "b", "c"], ["a", "b"], [None]])
def test_a_hash_is_the_same_whether_or_not_values_repeat(values, repeats):
    hashes = [
        None if each is None else "hash:" + blake2b(each.encode(), key=b"key", digest_size=12).hexdigest()
        for each in values
    ]
    frame = pl.DataFrame({"a": values * repeats}, {"a": pl.String})
    assert frame.select(masked("a", "hash", b"key"))["a"].to_list() == hashes * repeats
    assert frame["a"].to_list() == values * repeats
