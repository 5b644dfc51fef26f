"""Next quarter's report, for a table whose step turns the months into rows."""

import html
import re

import pytest

from ingest.problems import Refusal
from ingest.steps import ColumnsIntoRows, DropDuplicates
from scrydon.tables.reading import ChangeView
from tests.scrydon.uploads.test_steps_page import with_steps

STEP = ColumnsIntoRows(("Department",), "Month", "Amount")
FIRST = "Department,Jan 2026,Feb 2026,Mar 2026,Total\nSales,10,12,15,37\nLegal,20,21,27,68\n"
NEXT = "Department,Apr 2026,May 2026,Jun 2026,Total\nSales,11,12,15,38\nLegal,22,21,27,70\n"


def with_column(text, *cells):
    lines = zip(text.splitlines(), cells, strict=True)
    return "".join(line.replace(",", f",{cell},", 1) + "\n" for line, cell in lines)


def answer(page, label):
    page.post("steps", answer=html.unescape(re.search(f'value="([^"]*)">{label}<', page.html)[1]))


@pytest.fixture
def table_from(upload):
    def make(text):
        page = upload(text, "budget.csv")
        with_steps(page, STEP)
        return page.confirm().table

    return make


@pytest.fixture
def table(table_from):
    return table_from(FIRST)


def test_it_is_offered_the_table_and_another_file_about_departments_is_not(upload, table):
    assert "Load it into budget" in upload(NEXT, "spring.csv").look()
    assert "Load it into budget" in upload(with_column(NEXT, "Manager", "Ann", "Bo"), "spring.csv").look()
    assert "Load it into" not in upload("Department,Desks,Rooms\nSales,10,12\nLegal,20,21\n", "space.csv").look()
    assert "Load it into" not in upload(NEXT.replace("Department", "Product"), "sold.csv").look()


@pytest.mark.parametrize("delimiter", ",;")
def test_its_review_marks_only_a_step_that_the_table_does_not_have(upload, table, team, analyst, owner, delimiter):
    def marks(change):
        return [mark for mark, _ in ChangeView(reader=owner, change=change).steps]

    team.review_policy = "always"
    team.save()
    text = NEXT.replace(",", delimiter)
    assert marks(upload(text, table=table, actor=analyst).confirm()) == [""]
    page = upload(text, table=table, actor=analyst)
    with_steps(page, STEP, DropDuplicates())
    assert marks(page.confirm()) == ["", "New"]
    assert marks(upload(text, table=table).confirm()) == [""]


def test_steps_that_a_person_gives_replace_those_of_the_source_and_still_ask(upload, table):
    page = upload(with_column(NEXT, "Headcount", 4, 8), table=table)
    with_steps(page, STEP, DropDuplicates())
    assert "This column is new" in page.look()
    page = upload(NEXT, table=table)
    with_steps(page, STEP, DropDuplicates())
    assert [each.steps for each in page.confirm().table.recipes] == [(STEP, DropDuplicates())]


@pytest.mark.parametrize("cells", [("Manager", "Ann", "Bo"), ("Headcount", 4, 8)])
def test_a_new_column_beside_the_months_stops_the_load_and_one_press_keeps_it(upload, table, cells):
    page = upload(with_column(NEXT, *cells), table=table)
    assert f"{cells[0]}: This column is new, and is unlike the others" in page.look()
    with pytest.raises(Refusal):
        page.confirm()
    answer(page, "Keep it as a column")
    rows = page.confirm().table.stored.rows().collect()
    assert rows[cells[0]].to_list() == [None] * 6 + [cells[1]] * 3 + [cells[2]] * 3
    assert rows["Amount"].sum() == 37 + 68 + 38 + 70


def test_one_press_turns_it_into_rows_and_later_files_are_not_asked(upload, table):
    page = upload(with_column(NEXT, "Carried over", 4, 8), table=table)
    page.look()
    answer(page, "Turn it into rows")
    assert page.confirm().table.rows == 6 + 8
    assert upload("Department,Carried over,Jul 2026\nSales,1,2\n", table=table).confirm().table.rows == 16


@pytest.mark.parametrize(
    ("first", "later", "told"),
    [
        ("Jan,Feb|1,2", "Mar,Headcount|3,4", "asked"),
        ("Apples,Pears|1,2", "Apples,Pears,Manager|3,4,Ann", "asked"),
        ("Apples,Pears|1,2", "Apples,Pears,Plums|3,4,9", "noticed"),
        ("Jan,Feb|1,2", "Apr,Mei,Jun|3,4,9", "noticed"),
        ("Jan,Feb,Other|1,2,7", "Mar,Apr,Other|3,4,9", ""),
        ("Jan,Feb|1,2", "Mar,Apr,Remarks|3,4,", ""),
        ("Shop 1,Shop 2|1,2", "Shop 1,Shop 2,Shop 3|3,4,9", ""),
    ],
)
def test_only_a_new_column_that_continues_no_series_is_mentioned(upload, table_from, first, later, told):
    first, later = ("Department," + each.replace("|", "\nSales,") + "\n" for each in (first, later))
    shown = upload(later, table=table_from(first)).look()
    assert ("is new, and is unlike" in shown, "is new, and its values" in shown) == (told == "asked", told == "noticed")


def test_a_month_is_not_called_a_new_column_while_the_step_cannot_be_applied(upload, table):
    page = upload(NEXT.replace("Department", "Dept"), table=table)
    with_steps(page, STEP)
    assert "It is added to the table" not in page.look()
    with_steps(page, ColumnsIntoRows(("Dept",), "Month", "Amount"))
    assert "It is added to the table" in page.look()
