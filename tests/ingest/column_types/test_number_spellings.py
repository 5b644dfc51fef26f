import pytest

from ingest.schema import Edit
from ingest.types import BIGINT, decimal
from tests.ingest.checking import check_columns
from tests.ingest.inference.helpers import kinds, notices, saved


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["45.-", "1'250.–", "2.50"], "DOUBLE", ["45.0", "1250.0", "2.5"]),
        (["45,-", "1.250,--", "2,50"], "DOUBLE", ["45.0", "1250.0", "2.5"]),
        (["Fr. 45.-", "Fr. 2.50"], "DECIMAL(18,2)", ["45.00", "2.50"]),
        (["45,- €", "2,50 €"], "DECIMAL(18,2)", ["45.00", "2.50"]),
        (["Rs. 1,23,456.50", "Rs.500", "Rs 20", "-Rs. 5"], "DECIMAL(18,2)", ["123456.50", "500.00", "20.00", "-5.00"]),
        (["Rs. 500/-", "Rs.20/-"], "DECIMAL(18,0)", ["500", "20"]),
        (["kr 5.25", "kr.50"], "DECIMAL(18,2)", ["5.25", "50.00"]),
        (["12,50 руб.", "3 руб."], "DECIMAL(18,2)", ["12.50", "3.00"]),
        (["１２３", "－５", "１，２３４，５６７", "7"], "BIGINT", ["123", "-5", "1234567", "7"]),
        (["￥５００", "¥20"], "DECIMAL(18,0)", ["500", "20"]),
    ],
)
def test_numbers_are_read_as_people_write_them(tmp_path, cells, kind, values):
    result = check_columns(tmp_path, cells, sample_rows=1)
    assert (result.types["x"], result.values(), kinds(result)) == (kind, values, [])


@pytest.mark.parametrize("cells", [["45.-", "-.50"], ["００７", "１２"], ["Rs123", "Rs45"], ["-5 CR", "5.00 DR"]])
def test_what_a_number_would_misread_stays_text(tmp_path, cells):
    assert check_columns(tmp_path, cells).values() == cells


AMOUNTS = ["500.00 DR", "1,900.50 Cr", "0.00"]


def test_the_sign_of_dr_and_cr_is_a_question_even_in_a_late_row(tmp_path):
    (question,) = check_columns(tmp_path, ["1.25"] * 40 + AMOUNTS, sample_rows=3).findings.questions
    assert (question.kind, question.value) == ("negative_mark", "500.00 DR")
    assert [(each.choice, each.meaning) for each in question.answers] == [("DR", "-500.00"), ("CR", "500.00")]


@pytest.mark.parametrize(
    "answer",
    [
        {"edits": {"x": Edit(negative_mark="CR")}},
        {"negative_mark": "CR"},
        {"edits": saved(decimal(18, 2), negative_mark="CR")},
    ],
)
def test_an_edit_a_setting_or_an_earlier_load_answers_it(tmp_path, answer):
    result = check_columns(tmp_path, AMOUNTS, **answer)
    assert (kinds(result), result.values()) == ([], ["500.00", "-1900.50", "0.00"])


def test_a_spreadsheets_errors_are_null_among_numbers_with_a_notice(tmp_path):
    result = check_columns(tmp_path, {"x": ["1.5", "#DIV/0!", "#REF!"], "y": ["a", "#DIV/0!", "b"]})
    assert (result.values(), result.values("y")[1]) == (["1.5", None, None], "#DIV/0!")
    assert notices(result) == [("error-cells", "x")]


def test_numbers_with_one_unit_are_offered_as_numbers(tmp_path):
    cells = ["12 kg", "3.5kg", "40 kg"]
    offer = check_columns(tmp_path, cells).offers()["Use DOUBLE, drop the unit kg"]
    assert check_columns(tmp_path, cells).values() == cells
    assert check_columns(tmp_path, cells, {"x": offer}).values() == ["12.0", "3.5", "40.0"]


@pytest.mark.parametrize("cells", [["12 kg", "3 lb", "4 kg"], ["12A", "14A", "3A"], ["1 High Street", "2 High Street"]])
def test_mixed_units_and_addresses_are_not_offered(tmp_path, cells):
    assert check_columns(tmp_path, cells).offers() == {}


def test_a_saved_unit_is_dropped_again_and_another_makes_a_bad_row(tmp_path):
    result = check_columns(tmp_path, ["12 kg", "3 lb", "4 g"], saved(BIGINT, unit="kg"))
    assert (result.values(), result.findings.bad_rows) == (["12"], 2)
