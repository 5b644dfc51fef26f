from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ingest
from ingest import blocks
from ingest.inference import reading_of
from ingest.schema import Edit
from ingest.types import BIGINT, DATE, DOUBLE, INT, STRING, decimal
from tests.ingest.checking import check_columns
from tests.ingest.inference.helpers import kinds, notices, saved


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["7", "12"], "BIGINT"),
        (["7", "007"], "STRING"),
        (["0", "1"], "BIGINT"),
        (["0", "yes"], "BOOLEAN"),
        (["Y", "N"], "STRING"),
        (["1", "2.0"], "DOUBLE"),
        (["5.", "6.5"], "DOUBLE"),
        (["1.", "2."], "STRING"),
        (["1", "Infinity"], "DOUBLE"),
        (["inf", "Infinity"], "STRING"),
        (["2E10", "3"], "STRING"),
        (["2E10", "1.5"], "DOUBLE"),
        (["2E10", "1e-3"], "DOUBLE"),
        (["9223372036854775808"], "DECIMAL(38,0)"),
        (["1" + "0" * 38], "STRING"),
        (["0.5", "1.000000000000000001"], "DECIMAL(38,18)"),
        (["$5", "$1,200.50"], "DECIMAL(18,2)"),
        (["12,50 EUR", "3,00 EUR"], "DECIMAL(18,2)"),
        (["$5", "€5"], "STRING"),
        (["192.168.100.200", "172.116.254.101"], "STRING"),
        (["1.5", "1,5"], "STRING"),
        (["2024-01-02", "13/01/2024"], "STRING"),
        (["2024-01-02", "2024-01-02 00:00"], "DATETIME"),
        (["Tue, 05 Mar 2024 10:00:00 GMT"], "TIMESTAMP"),
        (["07-MAR-24"], "DATE"),
        (["May", "June"], "STRING"),
        (["[1]", "{}"], "JSON"),
        (["[1]", "2"], "STRING"),
        (["NA", ""], "STRING"),
    ],
)
def test_a_column_takes_the_first_type_that_every_value_fits(cells, expected):
    assert str(reading_of(cells).type) == expected


def test_a_declared_type_still_learns_the_spelling_from_late_rows(tmp_path):
    result = check_columns(tmp_path, ["5"] * 40 + ["junk", "1.234,5"], {"x": Edit(type=decimal(9, 2))}, sample_rows=3)
    assert (result.values()[-1], result.findings.bad_rows) == ("1234.50", 1)


def test_only_the_chosen_columns_are_inferred(tmp_path):
    result = check_columns(tmp_path, {"Qty": ["1"], "x": ["1"]}, infer_columns=["qty"])
    assert result.types == {"id": "STRING", "Qty": "BIGINT", "x": "STRING"}


def test_an_extra_date_format_is_tried_first(tmp_path):
    assert check_columns(tmp_path, ["20240115"], date_formats=["YYYYMMDD"]).values() == ["2024-01-15"]


def test_a_sheet_may_mix_true_date_cells_with_typed_ones(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Invoice", "Due"], ["A", date(2024, 1, 16)], ["B", "15.01.2024"]):
        book.active.append(row)
    book.save(tmp_path / "due.xlsx")
    assert ingest.read(tmp_path / "due.xlsx")["Due"].tolist() == [date(2024, 1, 16), date(2024, 1, 15)]


@pytest.mark.parametrize(
    ("before", "cells", "after", "bad_rows"),
    [
        (INT, ["1", "5000000000"], "BIGINT", 0),
        (BIGINT, ["1", "2.0"], "BIGINT", 0),
        (BIGINT, ["1", "2.5", "tbc"], "DOUBLE", 1),
        (BIGINT, ["1", "007"], "BIGINT", 1),
        (BIGINT, ["1", "12%"], "BIGINT", 1),
        (decimal(4, 2), ["123.5", "0.1255"], "DECIMAL(7,4)", 0),
        (DATE, ["2024-01-02 10:00"], "DATETIME", 0),
        (STRING, ["1"], "STRING", 0),
    ],
)
def test_a_saved_type_widens_without_loss_and_never_to_text(tmp_path, before, cells, after, bad_rows):
    result = check_columns(tmp_path, cells, saved(before))
    assert (result.types["x"], result.findings.bad_rows) == (after, bad_rows)
    assert check_columns(tmp_path, cells, saved(before, may_widen=False)).types["x"] == str(before)


KINDS_OF_CELL = [
    ["7", "-3", "0", "1", "", "NA", " 12"],
    ["1,234", "1.234", "12,5", "0.25", "1.234,5", "1,234,567", "7"],
    ["2E10", "1e-5", "inf", "3", "9223372036854775808", "1.000000000000000001", "007"],
    ["$5", "$1,200.00", "$0.125", "€3", "4"],
    ["03/04/2024", "25/03/2024", "03/25/2024", "01/01/2024", "1/2/55", "1/2/24", "03/04/2024 10:00"],
    ["2024-01-02", "2024-01-02T03:04:05", "2024-01-02T03:04:05Z", "2024-02-30", "null"],
    ["yes", "0", "1", "FALSE", "", "Y"],
]
COLUMN = st.sampled_from(KINDS_OF_CELL).flatmap(
    lambda cells: st.lists(st.sampled_from(cells), min_size=1, max_size=3).map(
        lambda few: [cell for cell in few for _ in range(90 // len(few))]
    )
)


@settings(max_examples=30)
@given(x=COLUMN, y=COLUMN, delimiter=st.sampled_from(",;\t"))
def test_what_is_inferred_loads_whole_and_does_not_depend_on_sample_blocks_or_order(tmp_path_factory, x, y, delimiter):
    whole = check_columns(tmp_path_factory.mktemp("whole"), {"x": x, "y": y}, delimiter=delimiter)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", 400)
        cut = check_columns(
            tmp_path_factory.mktemp("cut"), {"x": x[::-1], "y": y[::-1]}, delimiter=delimiter, sample_rows=2
        )
    assert whole.findings.bad_rows == cut.findings.bad_rows == 0
    assert (cut.types, kinds(cut)) == (whole.types, kinds(whole))
    assert [c.nullable for c in cut.findings.schema.columns] == [c.nullable for c in whole.findings.schema.columns]
    assert cut.values()[::-1] == whole.values()


def test_a_decimal_widens_for_each_value_that_needs_it(tmp_path):
    result = check_columns(tmp_path, ["1.5"] * 30 + ["123.500", "124.500", "125.125"], saved(decimal(4, 2)))
    assert (result.types["x"], result.findings.bad_rows) == ("DECIMAL(6,3)", 0)


def test_accounting_zeros_at_the_top_do_not_make_amounts_text(tmp_path):
    assert check_columns(tmp_path, [" $ -   "] * 30 + [" $ 5.25 "]).values() == ["0.00"] * 30 + ["5.25"]


def test_a_control_character_is_not_taken_for_white_space(tmp_path):
    assert check_columns(tmp_path, ["5", "6\x1f"]).values() == ["5", "6\x1f"]


def test_a_key_that_is_inferred_as_a_fraction_gets_a_notice(tmp_path):
    key = Edit(primary_key=True)
    assert notices(check_columns(tmp_path, ["1.1", "1.2"], {"x": key})) == [("fraction-as-key", "x")]
    assert notices(check_columns(tmp_path, ["1.1", "1.2"], {"x": key | Edit(type=DOUBLE)})) == []


def test_a_column_of_nothing_but_null_or_spaces_is_empty(tmp_path):
    result = check_columns(tmp_path, ["NULL", "\\N", "  ", ""])
    assert (result.values(), result.findings.columns["x"].nulls) == ([None] * 4, 4)


@pytest.mark.parametrize("last", ["NA", "Null", "Smith"])
def test_one_late_word_makes_it_a_text_column_again(tmp_path, last):
    cells = ["NULL"] * 40 + [last]
    assert check_columns(tmp_path, cells, sample_rows=3).values() == cells
