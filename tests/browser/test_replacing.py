"""An overlapping export, and replacing one load from the history."""

from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, press, settled


def test_an_overlap_is_left_out_and_that_load_is_replaced(page_of, tmp_path, screenshot, check_page):
    def file(name, rows):
        (tmp_path / name).write_text(f"day,takings\n{rows}")
        return tmp_path / name

    page = page_of("owner")
    choose(page, file("takings 1.csv", "2024-03-30,5\n2024-03-31,6\n"))
    settled(page)
    confirm(page)
    choose(page, file("takings 2.csv", "2024-03-31,6\n2024-04-01,7\n"))
    settled(page)
    expect(page.locator("#doubt-1")).to_contain_text("already has 1 of this file's 2 rows")
    screenshot(page, "overlap")
    press(page, "Leave those rows out")
    expect(page.locator("#existing")).to_contain_text("Left out: 1 row")
    confirm(page, "Append rows")

    page.get_by_role("link", name="History").click()
    expect(page.locator("#version-2")).to_contain_text("1 was already in the table")
    screenshot(page, "history-replace")
    address = page.get_by_role("link", name="Replace this load, version 2").get_attribute("href")
    choose(page, file("corrected.csv", "2024-04-01,9\n"), at=address)
    settled(page)
    expect(page.locator("#plan-figures")).to_contain_text("1 removed")
    press(page, "Choose other rows")
    page.get_by_label("Only the rows where").fill("day>=2024-04-01")
    page.get_by_label("Only the rows where").blur()
    expect(page.locator("#plan-figures")).to_contain_text("1 removed")
    settled(page)
    screenshot(page, "replace-where")
    check_page(page)
    confirm(page, "Replace rows")
    expect(page.get_by_text("Loaded corrected.csv")).to_be_visible()
