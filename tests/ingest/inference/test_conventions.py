from datetime import date

import pytest

import ingest
from ingest.schema import Edit
from ingest.types import BIGINT, DATE, DOUBLE, decimal
from tests.ingest.checking import check_columns
from tests.ingest.inference.helpers import kinds, notices, saved


def test_a_question_shows_both_meanings_of_a_value_and_an_answer_settles_it(tmp_path):
    cells = ["01/01/2024", "03/04/2024"]
    (question,) = check_columns(tmp_path, cells).findings.questions
    assert (question.value, [a.meaning for a in question.answers]) == ("03/04/2024", ["3 April 2024", "March 4, 2024"])
    answered = check_columns(tmp_path, cells, {"x": Edit(date_order="mdy")})
    assert (kinds(answered), answered.values()) == ([], ["2024-01-01", "2024-03-04"])


def test_dates_that_mean_the_same_either_way_are_no_question_until_one_does_not(tmp_path):
    same = ["01/01/2024", "02/02/2024"] * 30
    assert kinds(check_columns(tmp_path, same)) == []
    assert kinds(check_columns(tmp_path, [*same, "03/04/2024"], sample_rows=5)) == [("x", "date_order")]


def test_columns_that_disagree_settle_nothing(tmp_path):
    result = check_columns(tmp_path, {"a": ["25/03/2024"], "b": ["03/25/2024"], "x": ["03/04/2024"]})
    assert kinds(result) == [("x", "date_order")]


def test_declaring_a_whole_number_does_not_turn_a_decimal_point_into_thousands(tmp_path):
    result = check_columns(tmp_path, ["2", "1.234"], {"x": Edit(type=BIGINT)}, delimiter=",")
    assert result.problems() == [(3, "x", "1.234", "not-a-whole-number")]


@pytest.mark.parametrize(
    ("date_format", "cell", "expected"),
    [
        ("MM/DD/YYYY", "03/04/2024", "2024-03-04"),
        ("DD/MM/YYYY", "03/04/2024", "2024-04-03"),
        ("MM.DD.YYYY", "03.04.2024", "2024-03-04"),
        ("DDMMYYYY", "03042024", "2024-04-03"),
        ("YY/MM/DD", "24/03/04", "2024-03-04"),
        ("DD/MM/YYYY", "2024-03-04", "2024-03-04"),
    ],
)
def test_a_saved_format_applies_again_with_no_question(tmp_path, date_format, cell, expected):
    result = check_columns(tmp_path, [cell], saved(DATE, date_format=date_format))
    assert (kinds(result), result.values()) == ([], [expected])


def test_a_saved_answer_applies_again(tmp_path):
    result = check_columns(tmp_path, ["03/04/2024"], saved(DATE, date_order="mdy"))
    assert (kinds(result), result.values()) == ([], ["2024-03-04"])


@pytest.mark.parametrize(
    ("edits", "columns", "delimiter", "kind"),
    [
        (saved(DATE, date_order="dmy"), ["03/04/2024", "03/25/2024"], ";", "date_order"),
        (saved(DATE, date_order="dmy"), ["25/03/2024"] * 30 + ["03/25/2024"], ";", "date_order"),
        (saved(DATE, date_order="dmy"), {"x": ["03/04/2024"], "new": ["03/25/2024"]}, ";", "date_order"),
        (saved(DATE, date_format="DD/MM/YYYY"), ["03/04/2024", "03/25/2024"], ";", "date_order"),
        (saved(DATE, date_format="%m/%d/%Y"), ["03/25/2024", "25/03/2024"], ";", "date_order"),
        (saved(DOUBLE, decimal_mark=","), ["12.5"], ";", "decimal_mark"),
        (saved(DOUBLE, decimal_mark=","), ["1.234"], ",", "decimal_mark"),
        (saved(decimal(18, 2), currency="$"), ["$1.00", "€2.00"], ";", "currency"),
    ],
)
def test_a_file_that_contradicts_the_table_is_a_question(tmp_path, edits, columns, delimiter, kind):
    result = check_columns(tmp_path, columns, edits, delimiter=delimiter)
    assert kinds(result) == [("x", kind)]
    answer = Edit(**{kind: result.findings.questions[0].answers[0].choice})
    assert kinds(check_columns(tmp_path, columns, {"x": (edits["x"], answer)}, delimiter=delimiter)) == []


def test_impossible_dates_do_not_hide_one_that_contradicts_the_table(tmp_path):
    cells = ["03/04/2024"] * 30 + ["00/00/0000", "99/99/9999", "03/25/2024"]
    assert kinds(check_columns(tmp_path, cells, saved(DATE, date_order="dmy"))) == [("x", "date_order")]


def test_true_numbers_do_not_turn_a_chosen_decimal_comma_into_thousands(tmp_path):
    (tmp_path / "x.jsonl").write_text('{"x": 2.5}\n{"x": "1,234"}\n')
    assert ingest.read(tmp_path / "x.jsonl", decimal_mark=",")["x"].tolist() == ["2.5", "1,234"]


@pytest.mark.parametrize(
    ("cells", "asked"),
    [
        (["1.000", "12", "2.500"], True),
        (["1.200 €", "950 €"], True),
        (["1.000", "0", "2.500"], False),
        (["1.234", "12"], False),
        (["1.000", "12", "2.5"], False),
    ],
)
def test_padded_thousandths_among_whole_numbers_are_a_question(tmp_path, cells, asked):
    assert kinds(check_columns(tmp_path, cells)) == [("x", "decimal_mark")] * asked


def test_a_decimal_comma_beside_a_decimal_point_gets_a_notice(tmp_path):
    assert notices(check_columns(tmp_path, {"x": ["12,5", "2"], "y": ["4.5", "3"]})) == [("mixed-decimal-marks", "x")]
    assert notices(check_columns(tmp_path, {"x": ["1,3", "2"], "y": ["4", "3"]})) == []


@pytest.mark.parametrize("delimiter", ",\t|")
@pytest.mark.parametrize("cells", [["3.000"] * 40 + ["61"], ["61"] * 40 + ["1.234", "3.000"], ["1.234"] * 40 + ["950"]])
def test_points_that_look_like_thousands_are_a_question_in_any_row_and_under_any_delimiter(tmp_path, cells, delimiter):
    assert kinds(check_columns(tmp_path, cells, delimiter=delimiter, sample_rows=2)) == [("x", "decimal_mark")]


def test_the_point_of_a_currency_is_no_reason_to_ask(tmp_path):
    result = check_columns(tmp_path, ["Rs.1,200", "Rs.950"], delimiter=",")
    assert (kinds(result), result.values()) == ([], ["1200", "950"])


def test_the_answer_that_they_are_thousands_is_remembered(tmp_path):
    before = saved(BIGINT, decimal_mark="", thousands_mark=".")
    result = check_columns(tmp_path, ["3.000", "61"], before, delimiter=",")
    assert (kinds(result), result.values()) == ([], ["3000", "61"])


@pytest.mark.parametrize(
    ("cells", "orders"),
    [
        (["24-03-14", "24-03-15", "24-04-02"], ["dmy", "ymd"]),
        (["24/03/14"] * 40 + ["24/03/15"], ["dmy", "ymd"]),
        (["12-03-04", "12-03-05"], ["dmy", "mdy", "ymd"]),
        (["14-03-24"] * 40 + ["15-03-24"], []),
        (["14/03/24"], []),
        (["15/11/23", "15/12/23", "15/01/24"], []),
        (["24-03-14"] * 40 + ["24-03-85"], []),
    ],
)
def test_the_year_may_be_first_where_the_first_number_varies_least(tmp_path, cells, orders):
    questions = check_columns(tmp_path, cells, sample_rows=2).findings.questions
    assert [answer.choice for question in questions for answer in question.answers] == orders


def test_year_first_is_chosen_remembered_and_not_applied_to_other_layouts(tmp_path):
    before = saved(DATE, date_order="ymd", date_separator="-", century="near")
    assert check_columns(tmp_path, ["14-03-24"], date_order="ymd").values() == ["2014-03-24"]
    again = check_columns(tmp_path, ["24-05-01", "25-05-01"], before)
    assert (kinds(again), again.values()) == ([], ["2024-05-01", "2025-05-01"])
    assert kinds(check_columns(tmp_path, ["03/04/2024"], before)) == [("x", "date_order")]
    day_first = saved(DATE, date_order="dmy", date_separator="/")
    assert kinds(check_columns(tmp_path, ["24-03-14", "24-03-15"], day_first)) == [("x", "date_order")]


def test_a_birth_date_that_would_lie_ahead_is_a_question(tmp_path):
    cells = ["22/07/88"] * 40 + [f"30/01/{(date.today().year + 5) % 100}"]
    assert kinds(check_columns(tmp_path, {"DateOfBirth": cells}, sample_rows=2)) == [("DateOfBirth", "century")]
    assert kinds(check_columns(tmp_path, {"DateOfBirth": cells[:-1]})) == []
    assert kinds(check_columns(tmp_path, {"Expires": cells})) == []
    assert check_columns(tmp_path, {"Born": cells}, century="past").values("Born")[-1].startswith("19")
