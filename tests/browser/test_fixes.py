"""Mending cells by hand, with no other tool."""

from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, enter, open_tab, press, settled

NAMES = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")
TYPOS = {4: ("2024-02-30", "120"), 17: ("2024-03-17", "12O"), 23: ("2024-03-23", "12O")}


def customers(path, typos):
    lines = ["Customer,Name,Town,Joined,Orders"]
    for number in range(1, 61):
        joined, orders = typos.get(number, (f"2024-03-{number % 28 + 1:02}", number))
        lines.append(f"C{number:03},{NAMES[number % 6]},{'Leeds' if number % 2 else 'York'},{joined},{orders}")
    path.write_text("\n".join(lines))
    return path


def with_bad_rows(page, path):
    choose(page, path)
    settled(page)
    for column, kind in (("Joined", "DATE"), ("Orders", "BIGINT")):
        control(page, f"Type of {column}").select_option(kind)
        settled(page)


def test_three_typos_are_mended_in_place(page_of, team, tmp_path, check_page, screenshot):
    page = page_of("owner", team)
    with_bad_rows(page, customers(tmp_path / "customers.csv", TYPOS))
    open_tab(page, "Problems")
    expect(page.locator("#counts")).to_contain_text("57 good rows, 3 bad")
    enter(page, "Orders in row 18", "120")
    expect(page.locator("#counts")).to_contain_text("58 good rows, 2 bad")
    expect(control(page, "Orders in row 24")).to_be_focused()
    settled(page)
    check_page(page)
    screenshot(page, "fixes-problems")
    press(page, "Apply to 1 more cell like it")
    enter(page, "Joined in row 5", "2024-02-29")
    expect(page.locator("#counts")).to_contain_text("60 rows will load, 0 set aside, 3 cells mended")
    settled(page)
    open_tab(page, "Fields")
    screenshot(page, "fixes-fields")
    confirm(page)
    expect(page.locator("#grid tbody").get_by_role("row", name="C004")).to_contain_text("2024-02-29")
    expect(page.locator("#grid tbody").get_by_role("row", name="C023")).to_contain_text("120")

    page.get_by_role("link", name="History").click()
    page.get_by_text("Receipt:").click()
    page.get_by_role("link", name="3 cells typed over").click()
    expect(page.get_by_role("row", name="12O")).to_have_count(2)
    check_page(page)
    screenshot(page, "fixes-receipt")


def test_set_aside_rows_are_mended_and_a_stored_cell_is_corrected(page_of, team, tmp_path, check_page, screenshot):
    page = page_of("owner", team)
    with_bad_rows(page, customers(tmp_path / "customers.csv", TYPOS))
    page.get_by_label("Set bad rows aside").check()
    settled(page)
    confirm(page)
    table = page.url
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Mend the bad rows").click()
    page.get_by_label("Make the same fix wherever the same wrong value appears").check()
    enter(page, "Orders in row 18", "lots")
    expect(page.get_by_role("alert").filter(has_text="Row 18")).to_be_visible()
    expect(control(page, "Orders in row 18")).to_have_value("lots")
    check_page(page)
    screenshot(page, "fixes-set-aside")
    enter(page, "Orders in row 18", "120")
    expect(page.get_by_role("link", name="2 mended in version 2")).to_be_visible()

    page.goto(f"{table}rows/1/?sort=-Customer")
    screenshot(page, "fixes-row")
    page.get_by_role("link", name="Correct Town").click()
    check_page(page)
    screenshot(page, "fixes-correct")
    enter(page, "New value", "Hull")
    expect(page.get_by_text("The cell is corrected")).to_be_visible()
    page.goto(f"{table}?sort=-Customer")
    expect(page.locator("#grid tbody").get_by_role("row", name="C060")).to_contain_text("Hull")
    page.get_by_role("link", name="History").click()
    check_page(page)
    screenshot(page, "fixes-history")
