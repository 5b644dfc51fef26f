"""A sheet that sums up the others is not read with them."""

import pytest

from ingest import exports
from ingest.formats import open_files
from ingest.options import Options
from ingest.problems import Refusal
from tests.ingest.formats.text_tables import saved

NORTH, SOUTH = [("Nuts", 3, 120.5), ("Pins", 9, 33.1)], [("Nuts", 4, 20.5), ("Caps", 2, 17)]
BOTH = [("Nuts", 7, 141), ("Pins", 9, 33.1), ("Caps", 2, 17)]
OTHER = [("Nuts", 5, 61.75), ("Pins", 1, 8)]


def opened(tmp_path, sheets, **settings):
    book = exports.workbook({name: [("Item", "Qty", "Amount"), *rows] for name, rows in sheets.items()})
    return open_files([saved(tmp_path, book)], Options(all_sheets=True, **settings))


@pytest.mark.parametrize(
    ("sheets", "read"),
    [
        ({"N": NORTH, "S": SOUTH, "UK": BOTH}, "N S"),
        ({"Summary": BOTH, "N": NORTH, "S": SOUTH}, "N S"),
        ({"N": NORTH, "S": SOUTH, "Q1": BOTH, "E": OTHER}, "N S E"),
        ({"N": NORTH, "S": SOUTH, "List": NORTH + SOUTH}, "N S"),
    ],
)
def test_a_sheet_that_is_the_sum_of_others_is_left_out_with_a_notice(tmp_path, sheets, read):
    reader = opened(tmp_path, sheets)
    assert reader.options.sheet_names == tuple(read.split())
    assert [each.problem.code for block in reader.blocks() for each in block.read().notices] == ["summary-skipped"]


def test_a_sheet_that_is_only_called_a_total_is_a_question_which_naming_answers(tmp_path):
    sheets = {"N": NORTH, "S": SOUTH, "Total": OTHER}
    with pytest.raises(Refusal, match="may be a summary of the other sheets"):
        opened(tmp_path, sheets)
    assert len(opened(tmp_path, sheets, sheet=tuple(sheets)).members) == 3


def test_ordinary_sheets_are_all_read_even_if_two_are_equal(tmp_path):
    assert len(opened(tmp_path, {"N": NORTH, "S": NORTH, "E": OTHER}).members) == 3
