"""An answer about how values are written holds through steps."""

from datetime import date

import pytest

from ingest.steps import ColumnsIntoRows, JoinColumns, SplitColumn
from scrydon.tables.reading import TableView
from tests.scrydon.uploads.test_steps_page import with_steps

INTO_ROWS = ColumnsIntoRows(("Team",), "Month", "Amount")
AMOUNTS = "Team,Jan,Feb\nSales,1.234,2.345\n"


def loaded(page):
    return TableView(reader=None, table=page.confirm().table).page().rows.rows()


@pytest.mark.parametrize(
    ("cells", "answer", "values"),
    [
        ("1.234,2.345", {"decimal_mark": ","}, [1234, 2345]),
        ("03/04/2026,05/06/2026", {"date_order": "mdy"}, [date(2026, 3, 4), date(2026, 5, 6)]),
        ("5.00 DR,7.00 CR", {"negative_mark": "CR"}, [5, -7]),
    ],
)
def test_an_answer_follows_its_values_into_the_column_that_a_step_makes(upload, cells, answer, values):
    page = upload(f"Team,Jan,Feb\nSales,{cells}\n")
    page.edit("Jan", "Feb", **answer)
    with_steps(page, INTO_ROWS)
    assert not page.state.findings.questions
    shown = page.look()
    assert "You chose" in shown
    assert "no longer has" not in shown
    assert [value for *_, value in loaded(page)] == values


def test_an_answer_outlasts_a_new_header_and_the_step_itself(upload):
    page = upload(AMOUNTS)
    with_steps(page, INTO_ROWS)
    page.look()
    page.edit("Amount", decimal_mark=",")
    with_steps(page, ColumnsIntoRows(("Team",), "Month", "Spent"))
    page.look()
    assert page.columns["Spent"].type.name == "BIGINT"
    with_steps(page)
    assert "no longer has" not in page.look()
    assert loaded(page) == [("Sales", 1234, 2345)]


def test_answers_that_differ_stop_the_load_until_one_is_chosen_and_can_be_undone(upload):
    page = upload(AMOUNTS)
    page.edit("Jan", decimal_mark=",")
    page.edit("Feb", decimal_mark=".")
    with_steps(page, INTO_ROWS)
    assert "You chose different decimal marks for Jan and Feb" in page.look()
    assert page.state.obstacles
    page.edit("Amount", decimal_mark=",")
    page.look()
    assert not page.state.obstacles
    page.edit("Amount", reset="decimal_mark")
    assert not page.draft.load.edits


def test_a_date_format_gives_its_order_and_one_piece_of_a_cell_does_not_answer_for_another(upload):
    page = upload("Day,Time,Both\n03/04/2026,10:30,1.234|1.234\n")
    page.edit("Day", date_format="MM/DD/YYYY")
    steps = JoinColumns(("Day", "Time"), "At"), SplitColumn("Both", "|", ("One", "Other"))
    with_steps(page, *steps)
    page.look()
    assert page.columns["At"].spelling.date_order == "mdy"
    assert not page.state.findings.questions
    page.edit("One", decimal_mark=",")
    with_steps(page, steps[0])
    page.look()
    with_steps(page, *steps)
    page.look()
    assert {key for key, edit in page.state.edits.items() if edit.decimal_mark} == {"One"}
