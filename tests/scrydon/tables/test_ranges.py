"""A table finds its cells again in the next file."""

import pytest

from ingest import exports

MARCH = "Item,Count\nPen,4\nInk,5\n\nDay,Sold\n2024-03-04,5\n2024-03-05,7\n"
APRIL = "Item,Count\nPen,4\nInk,5\nPad,1\nCup,2\n\nDay,Sold\n2024-04-04,1\n2024-04-05,2\n2024-04-06,3\n"


def test_a_range_follows_its_table_down_and_to_its_new_end(load, rows):
    load(MARCH, read={"range": "A5:B7", "leave_out_rows": ("7",)})
    assert [sold for _, sold in rows(load(APRIL).table)] == [5, 1, 2, 3]


def test_only_the_cells_that_were_loaded_count_as_already_loaded(load, refused, rows):
    twins = "Item,Count\nPen,4\nInk,5\n\nCount,Item\n1,Pad\n2,Cup\n"
    load(twins, read={"range": "A1:B3"})
    assert refused(load, twins, read={"range": "A1:B"}) == ["already-loaded"]
    assert len(rows(load(twins, read={"range": "A5:B7"}).table)) == 4


HEADER = ("Item", "Count")
COUNTS = (3, 17, 8, 41, 5, 23)


def stacked(kind, *tables):
    """Return a file with a table for each pair of a title and a number of rows. Its items are named after the title."""
    lines = []
    for title, count in tables:
        items = [(f"{title[:1] or 'X'}{number}", COUNTS[number]) for number in range(count)]
        lines += [*([(title,)] if title else []), HEADER, *items, ()]
    return exports.workbook({"S": lines}) if kind == "xlsx" else "\n".join(",".join(map(str, row)) for row in lines)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("cells", "later", "items"),
    [
        ("A8:B", [("Sales", 6), ("Returns", 2)], "R0 R1"),
        ("A8:B", [("Sales", 2), ("Returns", 3)], "R0 R1 R2"),
        ("A8:B10", [("Returns in May", 4), ("Sales in May", 2)], "R0 R1 R2 R3"),
        ("A8:B", [("Sales", 2), ("Returns", 3), ("Gifts", 2)], "R0 R1 R2"),
        ("A2:B5", [("Sales", 4), ("Returns", 2)], "S0 S1 S2 S3"),
        ("A2:B", [("Sales", 6), ("Returns", 3), ("Gifts", 3)], "S0 S1 S2 S3 S4 S5 R0 R1 R2 G0 G1 G2"),
    ],
)
def test_a_table_is_known_from_its_twin_by_its_title(load, rows, kind, cells, later, items):
    load(stacked(kind, ("Sales", 3), ("Returns", 2)), file=f"a.{kind}", read={"range": cells})
    table = load(stacked(kind, *later), file=f"a.{kind}", mode="replace").table
    assert [item for item, _ in rows(table)] == items.split()


@pytest.mark.parametrize(
    ("first", "cells", "later"),
    [
        ([("Sales", 3), ("Returns", 2)], "A8:B", [("Sales", 6)]),
        ([("March", 3), ("April", 2)], "A8:B", [("April", 2), ("May", 4)]),
        ([("", 3), ("", 2)], "A6:B", [("", 3), ("", 2), ("", 4)]),
        ([("Sales", 3)], "A2:B", [("Sales", 4), ("Returns", 2)]),
        ([("Sales", 4)], "A2:B4", [("Sales", 5)]),
    ],
)
def test_a_file_that_does_not_show_which_rows_are_meant_is_a_question(load, refused, rows, first, cells, later):
    load(stacked("csv", *first), read={"range": cells})
    assert refused(load, stacked("csv", *later), mode="replace") == ["which-rows"]


def test_twins_without_titles_go_by_their_order(load, rows):
    load(stacked("csv", ("", 3), ("", 2)), read={"range": "A1:B4"})
    assert len(rows(load(stacked("csv", ("", 5), ("", 2)), mode="replace").table)) == 5


def test_a_range_that_leaves_out_only_the_total_takes_next_months_rows(load, rows):
    load("Item,Count\nPen,4\nInk,15\nTotal,19\n", read={"range": "A1:B3"})
    for later in (
        "Item,Count\nPen,1\nInk,25\nPad,7\nTotal,33\n",
        "Item,Count\nPen,2\nInk,25\nPad,7\nCup,9\nTotal,43\n",
    ):
        assert len(rows(load(later, mode="replace").table)) == later.count("\n") - 2
