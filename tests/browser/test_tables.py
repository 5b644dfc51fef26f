import re

import pytest
from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, settled

JANUARY = "id,city,qty,day\n1,Oslo,4,2024-01-05\n2,Rome,1,2024-01-19\n"
FEBRUARY = "id,qty,day,channel\n3,2,2024-02-02,web\n"
MARCH = "id,qty,day,channel\n4,2.5,2024-03-01,shop\n5,1,soon,web\n1,7,2024-03-09,web\n"


@pytest.fixture
def page(page_of):
    return page_of("owner")


def link(page, name):
    return page.get_by_role("main").get_by_role("link", name=name, exact=True)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_column(page, place, texts):
    expect(page.locator(f"#grid tbody td:nth-child({place + 1})")).to_have_text(texts)


def test_three_monthly_files_the_last_of_which_is_undone(page, tmp_path, check_page, screenshot):
    def upload(name, text):
        (tmp_path / name).write_text(text)
        more = link(page, "Upload more")
        choose(page, tmp_path / name, at=more.get_attribute("href") if more.count() else "/")
        settled(page)

    upload("orders.csv", JANUARY)
    control(page, "id is in the key").check()
    settled(page)
    confirm(page)
    expect(page.get_by_text("The file had 2 rows. All 2 were loaded.")).to_be_visible()

    upload("february.csv", FEBRUARY)
    expect(page.locator("#plan dt:text('New') + dd")).to_contain_text("channel")
    expect(page.locator("#plan dt:text('Missing') + dd")).to_contain_text("city")
    confirm(page, re.compile("^Append ."))
    expect_column(page, 2, ["Oslo", "Rome", "NULL"])
    expect_column(page, 5, ["NULL", "NULL", "web"])

    upload("march.csv", MARCH)
    expect(page.locator("#plan")).to_contain_text("BIGINT → DOUBLE")
    page.get_by_label("Set bad rows aside").check()
    settled(page)
    confirm(page, re.compile("^Append ."))
    expect(page.get_by_text("The file had 3 rows. 1 was loaded and 2 were set aside as bad.")).to_be_visible()
    expect_column(page, 3, ["4.00", "1.00", "2.00", "2.50"])
    with page.expect_download() as download:
        link(page, "Download the bad rows").click()
    assert "soon" in download.value.path().read_text()

    link(page, "History").click()
    page.get_by_text("Receipt").first.click()
    check_page(page)
    screenshot(page, "history")
    page.once("dialog", lambda dialog: dialog.accept())
    button(page, "Restore version 2").click()
    expect_column(page, 3, ["4", "1", "2"])
    expect(page.get_by_role("columnheader", name="qty BIGINT")).to_be_visible()


def test_a_wide_table_is_found_sorted_filtered_and_thinned(page, server, team, tmp_path, check_page, screenshot):
    lines = [["id", "email", *(f"c{n}" for n in range(18))]]
    lines += [[row, f"p{row}@example.com", *[row % 3 or ""] * 18] for row in range(6)]
    (tmp_path / "wide.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    assert server.scrydon("load", tmp_path / "wide.csv", "--table", "wide", "--team", team.slug).returncode == 0
    page.goto("/tables/?q=nothing")
    page.get_by_role("searchbox").fill("c17")
    expect(link(page, "wide")).to_be_visible()
    check_page(page)
    link(page, "wide").click()
    page.wait_for_load_state()

    link(page, "c17").press("Enter")
    expect_column(page, 1, ["1", "4", "2", "5", "0", "3"])
    expect(link(page, "c17 ↑")).to_be_focused()
    expect(link(page, "c17 ↑")).to_be_in_viewport()
    page.get_by_text("View as").click()
    link(page, "Viewer").click()
    expect_column(page, 2, ["[REDACTED]"] * 6)
    check_page(page)
    screenshot(page, "data")
    page.go_back()
    expect(page.locator("#grid tbody").get_by_role("cell", name="p1@example.com")).to_be_attached()

    page.get_by_text("Filter", exact=True).click()
    control(page, "Column").select_option("c3")
    control(page, "Test").select_option("is NULL")
    button(page, "Add filter").click()
    expect_column(page, 1, ["0", "3"])
    link(page, "Delete these rows…").click()
    button(page, "Delete 2 rows").dblclick()
    expect_column(page, 1, ["1", "2", "4", "5"])

    link(page, "Schema").click()
    expect(page.locator("#profile-id")).to_contain_text("1 … 5")
    check_page(page)
    link(page, "Access").click()
    check_page(page)


def test_a_table_is_declared_and_a_column_edited(page, check_page, screenshot):
    page.goto("/tables/")
    link(page, "New table").click()
    control(page, "Table name").fill("budget")
    button(page, "Add a column").click()
    page.keyboard.type("Total (EUR)")
    control(page, "Type").last.select_option("DECIMAL")
    control(page, "Precision").last.fill("39")
    button(page, "Create table").click()
    expect(page.get_by_text("1 to 38 digits")).to_be_visible()
    check_page(page)
    screenshot(page, "new-table")
    control(page, "Precision").last.fill("12")
    button(page, "Create table").click()
    expect(page.get_by_role("columnheader", name="Total (EUR) DECIMAL(12,2)")).to_be_visible()

    link(page, "Schema").click()
    link(page, "Edit Total_EUR").click()
    control(page, "Scale").fill("13")
    button(page, "Save").click()
    expect(control(page, "Scale")).to_have_accessible_description(
        "The scale of a DECIMAL is 0 to its precision, here 12."
    )
    check_page(page)
    screenshot(page, "column")
    control(page, "Type").select_option("VARCHAR")
    expect(control(page, "Scale")).to_be_hidden()
    button(page, "Save").click()
    expect(page.get_by_text("VARCHAR(255)")).to_be_visible()


def test_a_page_shows_only_once_its_scripts_have_run(page):
    holding_up = """performance.getEntriesByType("resource")
        .filter((each) => each.renderBlockingStatus === "blocking").map((each) => each.name.split("/").pop())"""
    for path, script in [("/", "dropzone.js"), ("/tables/", "tables.js")]:
        page.goto(path)
        assert {"page.js", script} <= set(page.evaluate(holding_up))
