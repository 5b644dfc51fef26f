"""The pictures of an unusual file, in a table that is set to stop one."""

from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, press, settled


def test_an_unusual_file_is_shown_stopped_and_accepted(page_of, tmp_path, screenshot, check_page):
    def upload(month, rows=112, times=1, region="South", note="paid"):
        lines = (
            f"2024-{month:02}-{row % 28 + 1:02},{region if row % 3 else 'North'},{(row + 0.5) * times},{note}\n"
            for row in range(rows)
        )
        (tmp_path / f"sales {month}.csv").write_text("day,region,amount,note\n" + "".join(lines))
        choose(page, tmp_path / f"sales {month}.csv")
        settled(page)

    page = page_of("owner")
    upload(1)
    confirm(page)
    upload(2)
    expect(page.locator("#plan")).not_to_contain_text("Unlike")
    confirm(page, "Append rows")
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Stop unusual files").check()
    screenshot(page, "unusual-setting")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("settings are saved")).to_be_visible()

    upload(4, rows=600, times=20, region="Süd", note="")
    expect(page.locator("#unusual svg")).to_have_count(5)
    expect(page.get_by_role("button", name="Append rows")).to_be_disabled()
    screenshot(page, "unusual")
    check_page(page)
    press(page, "It is right as it is")
    confirm(page, "Append rows")
    expect(page.get_by_text("Loaded sales 4.csv")).to_be_visible()
