"""The manual's three walk-throughs, step by step. `make screenshots` runs them to remake the manual's pictures."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.uploading import confirm, control, enter, open_tab, press, settled

LAPTOP = {"width": 1280, "height": 720}


def picture(page, name):
    if folder := os.environ.get("MANUAL_PICTURES"):
        page.mouse.move(0, 0)
        page.screenshot(path=Path(folder) / f"{name}.png", animations="disabled")


def try_sample(page, label):
    page.goto("/")
    press(page, label)


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def assert_above_the_first_rows(page, selector):
    box = page.locator(selector).bounding_box()
    assert box["y"] + box["height"] <= page.locator("#rows-pane").bounding_box()["y"]


def test_a_report_becomes_a_table_and_next_months_follows_it(page_of):
    page = page_of("analyst", viewport=LAPTOP)
    try_sample(page, "A report to reshape")
    press(page, "Read them as one table")
    expect(page.locator("#left-out summary")).to_have_text(
        "Left out: 4 title rows, 2 empty rows, 2 notes, 8 total rows and 1 other sheet"
    )
    assert_above_the_first_rows(page, "#field-table tbody >> nth=1")
    open_tab(page, "File")
    expect(page.locator("#file-row-7")).to_contain_text("It sums rows 4–6.")
    expect(page.locator("#proof")).to_contain_text("add up to each sheet’s own total")
    picture(page, "report-file")

    open_tab(page, "Fields")
    click(page, "Apply")
    expect(page.locator("#counts")).to_contain_text("80 rows will load")
    expect(page.locator("#proof")).to_contain_text("Before the steps, the rows added up to each sheet’s own total")
    enter(page, "Table name", "spending")
    settled(page)
    assert page.evaluate("scrollY") == 0
    picture(page, "report-steps")
    confirm(page)
    expect(page.get_by_role("heading", level=1)).to_contain_text("spending")

    try_sample(page, "Next month’s report")
    expect(page.locator("#steps .badge")).to_have_text(["Remembered"] * 2)
    assert_above_the_first_rows(page, "#plan")
    picture(page, "report-next-month")
    confirm(page, "Append rows")
    expect(page.get_by_text("Rows 1–50 of 144")).to_be_visible()


def test_an_admin_reviews_a_schema_and_the_team_holds_its_review(page_of):
    analyst, admin = page_of("analyst", viewport=LAPTOP), page_of("admin", viewport=LAPTOP)
    try_sample(analyst, "A messy European export")
    press(analyst, "5 March 2025")
    click(analyst, "Submit for review")
    expect(analyst.get_by_role("heading", level=1)).to_contain_text("Waiting for review")

    admin.goto("/")
    click(admin, re.compile("Reviews"), "link")
    click(admin, "New table: orders_q1", "link")
    expect(admin.get_by_text("The new column Email is confidential.")).to_be_visible()
    picture(admin, "schema-review")
    click(admin, "Comment or amend Email")
    control(admin, "Mask for viewers").select_option("hash")
    click(admin, "Approve")
    expect(admin.get_by_text("Approved by admin")).to_be_visible()

    click(admin, "Governance", "link")
    click(admin, "Start a review")
    expect(admin.get_by_text("0 of 2 decided")).to_be_visible()
    control(admin, "Accepted").first.check()
    expect(admin.get_by_text("1 of 2 decided")).to_be_visible()
    control(admin, "Follow up").last.check()
    expect(admin.get_by_text("2 of 2 decided")).to_be_visible()
    control(admin, "Note on orders_q1").last.fill("Ask the legal team how long orders must be kept.")
    control(admin, "Note on orders_q1").last.blur()
    expect(admin.locator("form[data-unsaved]")).to_have_count(0)
    picture(admin, "team-review")
    click(admin, "Sign off…")
    click(admin, "Sign off")
    expect(admin.get_by_role("heading", level=1)).to_contain_text("Signed off")
