"""The file in view: the first rows under the field form, and the File tab."""

import pytest
from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, enter, open_tab, press, settled
from tests.workbooks import budget

LAPTOP = {"width": 1280, "height": 720}
STACKED = "Stock report\n\nitem,count\nBolt,4\nNut,5\nWasher,6\n\n\ncity,zip,staff\nOslo,150,7\nBonn,531,9\n"


@pytest.fixture
def page(page_of):
    return page_of("owner", viewport=LAPTOP)


def file_row(page, number):
    return page.locator(f"#file-row-{number}")


def test_a_workbook_with_a_cover_two_regions_and_subtotals_becomes_one_table(page, file, check_page, screenshot):
    staff = [("Name", "Desk"), ("Ann", 4), ("Bo", 9)]
    choose(page, file(budget(Staff=staff), "budget.xlsx"))
    expect(page.locator("#proof")).to_contain_text("Amount adds up to the sheet’s total")
    screenshot(page, "workbook-fields")
    press(page, "Read them as one table")
    expect(page.locator("#counts")).to_contain_text("8 rows will load")
    expect(page.locator("#proof")).to_contain_text("Amount adds up to each sheet’s own total")
    expect(page.locator("#grid").get_by_role("row", name="Sales Travel 200 North")).to_be_visible()

    open_tab(page, "File")
    expect(control(page, "Read the sheet South")).to_be_checked()
    page.get_by_role("link", name="South").click()
    expect(file_row(page, 6)).to_contain_text("51")
    expect(file_row(page, 6)).to_contain_text("Total Left out.")
    check_page(page)
    screenshot(page, "workbook-file")
    confirm(page)

    amounts = page.locator("#grid tbody td.number").all_inner_texts()
    assert (len(amounts), sum(map(int, amounts))) == (8, 1170)
    screenshot(page, "workbook-loaded")
    page.get_by_role("button", name="Make another table from this file").click()
    expect(page.locator("#counts")).to_contain_text("2 rows will load")
    expect(control(page, "Table name")).to_have_value("budget_staff")


def test_tables_rows_and_ranges_are_chosen_by_pointer_and_by_keyboard(page, file, check_page, screenshot):
    choose(page, file(STACKED, "report.csv"))
    open_tab(page, "File")
    settled(page)
    screenshot(page, "stacked")
    press(page, "Read the table at A9:C11")
    expect(file_row(page, 9)).to_contain_text("Header")

    file_row(page, 3).locator("td").nth(0).hover()
    page.mouse.down()
    file_row(page, 6).locator("td").nth(1).hover()
    page.mouse.up()
    expect(page.locator("#file-range")).to_have_value("A3:B6")
    expect(page.locator("#counts")).to_contain_text("3 rows will load")
    settled(page)

    control(page, "Row 4").check()
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(file_row(page, 5)).to_contain_text("Left out.")
    expect(page.locator("#counts")).to_contain_text("2 rows will load")
    check_page(page)
    screenshot(page, "row-left-out")
    press(page, "Keep row 5")
    expect(page.locator("#counts")).to_contain_text("3 rows will load")
    page.locator("#file-range").fill("a9:b")
    page.keyboard.press("Enter")
    expect(page.locator(".tabs")).to_contain_text("Fields 2")
    expect(page.locator("#counts")).to_contain_text("2 rows will load")


def test_the_breaks_of_a_fixed_width_file_can_be_moved_added_and_removed(page, file, check_page, screenshot):
    lines = [("Code", "Item", "Stock"), ("AB12", "Hex bolt", 40), ("CD34", "Wing nut", 5), ("EF56", "Washer", 612)]
    choose(page, file("".join(f"{code:8}{item:14}{stock:>6}\n" for code, item, stock in lines), "stock.txt"))
    open_tab(page, "File")
    page.get_by_role("link", name="Lines and breaks").click()
    enter(page, "Breaks after characters", "8,22")
    settled(page)
    press(page, "Move break 1 to the left")
    expect(control(page, "Breaks after characters")).to_have_value("7,22")
    page.get_by_title("Break after 2", exact=True).click()
    expect(page.locator(".tabs")).to_contain_text("Fields 4")
    check_page(page)
    screenshot(page, "breaks")
    press(page, "Remove break 1")
    expect(control(page, "Breaks after characters")).to_have_value("7,22")


def test_the_first_rows_stay_in_sight_and_follow_the_edits_and_the_focus(page, file, check_page, screenshot):
    rows = [[f"measure {n}" for n in range(30)], *([str(row + n) for n in range(30)] for row in range(9))]
    choose(page, file("".join(";".join(row) + "\n" for row in rows), "wide.csv"))
    last = page.locator("#grid").get_by_role("columnheader", name="measure 29")
    expect(page.locator("#grid tbody tr").nth(2)).to_be_in_viewport()
    expect(last).not_to_be_in_viewport()
    control(page, "Type of measure 29").focus()
    expect(last).to_be_in_viewport()
    assert control(page, "Type of measure 29").bounding_box()["y"] < page.locator("#rows-pane").bounding_box()["y"]
    control(page, "Type of measure 29").select_option("DECIMAL")
    expect(page.locator("#grid").get_by_role("cell", name="29.00")).to_be_in_viewport()
    settled(page)
    screenshot(page, "rows-follow")

    page.get_by_text("Advanced settings").click()
    expect(control(page, "Column delimiter")).to_contain_text("Automatic: Semicolon")
    page.locator("#about-delimiter").get_by_text("Other…").click()
    enter(page, "Column delimiter: another value", "#")
    expect(page.locator(".tabs")).to_contain_text("Fields 1")
    screenshot(page, "settings")
    check_page(page)


def test_a_total_that_does_not_add_up_stops_the_load_until_it_is_settled(page, tmp_path, check_page, screenshot):
    path = tmp_path / "costs.csv"
    path.write_text("Dept,Item,Amount\nA,x,100\nA,y,250\nA,Subtotal,350\nB,x,400\nB,y,120\nB,Subtotal,530\n")
    choose(page, path)
    questions = page.locator("#questions")
    expect(questions).to_contain_text("Row 7 may be a total or data.")
    expect(page.locator("#hindrance")).to_contain_text("Answer 1 question first.")
    check_page(page)
    screenshot(page, "row-question")
    questions.get_by_role("button", name="Leave it out").click()
    expect(questions).to_have_count(0)
    expect(page.locator("#hindrance")).to_have_count(0)


def test_an_empty_column_that_may_part_two_tables_is_settled_in_one_click(page, file, check_page, screenshot):
    choose(page, file("Item,Count,,Name,Town\nPen,4,,Ann,Hull\nInk,5,,Bo,York\nPad,6,,Cy,Ely\n", "sides.csv"))
    expect(page.locator("#questions")).to_contain_text("may be one table or several")
    expect(page.locator("#questions")).to_be_in_viewport()
    check_page(page)
    screenshot(page, "range-question")
    press(page, "Only the table at D1:E")
    expect(page.locator("#questions")).to_have_count(0)
    expect(page.locator("#grid").get_by_role("row", name="Ann Hull")).to_be_visible()
