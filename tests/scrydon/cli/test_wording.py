"""Messages stay readable with a blank header, several example rows, or a key."""

import pytest
from click.testing import CliRunner
from django.template.loader import render_to_string

from ingest import limits
from ingest.problems import Problem
from scrydon.cli import main


@pytest.fixture
def run(db, tmp_path):
    def invoke(command, text=None):
        if text:
            (tmp_path / "f.csv").write_text(text)
        words = [str(tmp_path / word) if word == "f.csv" else word for word in command.split()]
        return CliRunner().invoke(main, words).output

    return invoke


def test_a_column_with_no_header_is_still_named(run):
    said = run("infer f.csv", "id,,due\n1,25/03/2024,03/04/2024\n2,26/03/2024,04/05/2024\n")
    assert "Day first, like a column that has no header." in said
    asked = run("load f.csv --table t", "id,,note\n1,03/04/2024,a\n2,04/05/2024,b\n")
    assert "(column '(blank)', value '03/04/2024')" in asked


def test_one_error_is_said_once_and_its_advice_suits_the_column(run):
    run("load f.csv --table t", "id,n\n1,\n2,\n3,\n4,40020\n")
    assert run("table column t n --not-null").splitlines() == [
        "Error: The column is empty in 3 rows (row 1, column 'n'; row 2; row 3). "
        "Fill in those cells or delete their rows first, or keep allowing empty cells."
    ]
    assert "A key cannot be empty." in run("load f.csv --table t --primary-key n", "id,n\n5,1\n")


def test_a_page_says_one_error_once_too():
    problems = [Problem("code", "It is empty.", "Fill it in.", row, "n") for row in (1, 2, 3)]
    page = render_to_string("partials/problems.html", {"problems": [*problems, Problem("code", "Another.")]})
    assert [page.count(each) for each in ("It is empty.", "Fill it in.", "The same goes for row", "Another.")] == [
        1,
        1,
        2,
        1,
    ]


def test_objects_are_said_to_contain_addresses_and_not_to_be_them(run):
    said = run("infer f.csv", '[{"who": {"to": "a@example.com"}}, {"who": {"to": "b@example.com"}}]')
    assert "100% contain email addresses" in said


def test_a_limit_in_bytes_is_said_in_gigabytes():
    assert limits.FILE_SIZE.problem.message == "The file is past the limit of 20 GB."


def test_reading_and_loading_both_point_out_excel_dates_that_are_numbers(run):
    for command in ("read f.csv", "load f.csv --table t"):
        said = run(command, "Item,Order date\nLamp,45366\nDesk,45380\n")
        assert "could be Excel dates that have lost their date format (column 'Order date')" in said
