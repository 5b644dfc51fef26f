import pytest

from ingest import blocks
from ingest.schema import Edit
from ingest.types import BIGINT, DOUBLE
from tests.ingest.checking import check_columns
from tests.ingest.inference.helpers import kinds, notices, saved

CODES = [
    ("x", ["1.1", "1.2", "1.10"], "DOUBLE"),
    ("x", ["3.8", "3.9", "3.10"], "DOUBLE"),
    ("x", ["1.30", "2.40", "5.70", "7.20", "4.5", "7.2"], "DOUBLE"),
    ("x", ["1.", "1.1", "1.10"], "DOUBLE"),
    ("x", ["1,1", "1,10"], "DOUBLE"),
    ("Diagnosis", ["250.0", "250.00"], "DOUBLE"),
    ("Ref", ["1.23457E+09"], "DOUBLE"),
    ("time_mm_ss", ["01:30"], "TIME"),
    ("AppVersion", ["1.1", "1.2"], "DOUBLE"),
    ("x", ["96385074", "4.01234E+12"], "DOUBLE"),
    ("Order ID", ["4,01E+12"], "DOUBLE"),
    ("x", ["NO"], "BOOLEAN"),
    ("Language", ["no"], "BOOLEAN"),
    ("SORT_CODE", ["20-11-15", "30-12-09"], "DATE"),
    ("Version", ["2024.1.5"], "DATE"),
    ("Length (mm:ss)", ["3:45"], "TIME"),
    ("Duration", ["1:03:45", "3:45"], "TIME"),
    ("x", ["2", "1,3", "2,4"], "DOUBLE"),
    ("Room ids", ["103", "101,102"], "BIGINT"),
]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 600)


def spread(cells):
    """Repeat each cell so often that only the first is in the sample, and the last is in a later block."""
    return [cell for cell in cells for _ in range(30)]


@pytest.mark.parametrize(("header", "cells", "kind"), CODES)
def test_a_code_stays_text_however_late_it_shows_and_its_type_is_offered(tmp_path, small_blocks, header, cells, kind):
    result = check_columns(tmp_path, {header: spread(cells)}, delimiter=",", sample_rows=2)
    assert (result.types[header], kinds(result)) == ("STRING", [])
    assert f"Use {kind}" in result.offers(header)
    assert check_columns(tmp_path, {header: cells}, delimiter=",", convert_codes=True).types[header] == kind


@pytest.mark.parametrize(
    ("header", "cells", "kind"),
    [
        ("x", ["1.1", "1.10", "1.05"], "DOUBLE"),
        ("x", ["2.5", "3.50", "9.99"], "DOUBLE"),
        ("Price", ["2.5", "2.50"], "DOUBLE"),
        ("x", ["6.02E+23", "4.01234E+12"], "DOUBLE"),
        ("GDP", ["96385074", "4.01234E+12"], "DOUBLE"),
        ("x", ["NO", "YES"], "BOOLEAN"),
        ("Paid", ["No"], "BOOLEAN"),
        ("Account date", ["30/12/09"], "DATE"),
        ("Start (hh:mm:ss)", ["3:45"], "TIME"),
        ("x", ["1,3", "12,50"], "DOUBLE"),
        ("x", ["1,5", "2,5", "3"], "DOUBLE"),
    ],
)
def test_a_quantity_keeps_its_type_however_late_it_shows(tmp_path, small_blocks, header, cells, kind):
    assert check_columns(tmp_path, {header: spread(cells)}, delimiter=",", sample_rows=2).types[header] == kind


def test_a_late_decimal_point_in_another_column_shows_that_these_are_lists(tmp_path, small_blocks):
    result = check_columns(tmp_path, {"x": spread(["3,1", "2"]), "y": spread(["4", "4.5"])}, sample_rows=2)
    assert (result.types["x"], result.types["y"]) == ("STRING", "DOUBLE")


def test_a_persons_type_is_not_overruled(tmp_path):
    assert check_columns(tmp_path, ["1.1", "1.10"], {"x": Edit(type=DOUBLE)}).values() == ["1.1", "1.1"]


def test_cut_ids_do_not_widen_a_column_of_whole_numbers(tmp_path):
    result = check_columns(tmp_path, ["96385074", "4.01234E+12"], saved(BIGINT))
    assert (result.types["x"], result.findings.bad_rows) == ("BIGINT", 1)


def test_codes_that_go_into_a_column_of_numbers_get_a_notice(tmp_path):
    assert notices(check_columns(tmp_path, ["1.1", "1.10"], saved(DOUBLE))) == [("codes-as-numbers", "x")]
