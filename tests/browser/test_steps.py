"""Reshaping and cleaning a file on the confirmation page, and next month's file after it."""

import json
import re

import pytest
from playwright.sync_api import expect

from ingest import exports
from tests.browser.uploading import choose, confirm, control, enter, open_tab, saved, settled

LAPTOP = {"width": 1280, "height": 720}
PLACES = 'team,place\nSales,"Leeds, UK"\n,"Oslo, NO"\nLegal,"Lima, PE"\n'
ACCOUNTS = [("Sales", "Salaries"), (None, "Travel"), (None, "Events"), ("Legal", "Salaries"), (None, "Counsel")]


@pytest.fixture
def page(page_of):
    return page_of("owner", viewport=LAPTOP)


def budget(*months):
    rows = [
        (*account, *(100 * line + 7 * month for month in range(len(months))))
        for line, account in enumerate(ACCOUNTS, 1)
    ]
    return exports.workbook({"Budget": [("Department", "Account", *months), *rows]})


def orders(*numbers):
    def order(number):
        lines = [{"sku": f"A{number}{line}", "quantity": line} for line in range(1, 2 + number % 3)]
        return {"order": number, "customer": f"Shop {number}", "lines": lines}

    return json.dumps(list(map(order, numbers)))


def open_step_menu(page):
    if not page.locator("#step-menu summary").is_visible():
        page.locator("#reading summary").first.press("Enter")
    page.locator("#step-menu summary").press("Enter")


def begin_step(page, title):
    open_step_menu(page)
    page.get_by_role("link", name=title, exact=True).click()
    return page.get_by_role("form", name=title)


def save_step(page):
    page.locator(".step-form .primary").click()
    expect(page.locator("#step-editor")).to_have_count(0)
    settled(page)


def sentences(page):
    return page.locator("#steps .step a")


def stored_rows(page, *columns):
    """Return these columns of the rows on a table's page, whose first cell is the row's number."""
    page.wait_for_load_state()
    rows = page.locator("#grid tbody tr").evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.innerText))")
    return [tuple(row[column] for column in columns) for row in rows]


def test_a_budget_with_months_across_and_groups_and_then_next_months(page, file, check_page, screenshot):
    choose(page, file(budget("Jan 2026", "Feb 2026", "Mar 2026"), "budget.xlsx"))
    suggestion = page.locator("#suggestions li").first
    expect(suggestion).to_contain_text("Fill Department down. Turn Jan 2026 … Mar 2026 into rows.")
    settled(page)
    screenshot(page, "budget-suggested")
    suggestion.get_by_text("Preview").click()
    expect(suggestion.get_by_role("row", name="Sales Salaries Feb 2026 107")).to_be_visible()
    check_page(page)
    screenshot(page, "budget-preview")
    suggestion.get_by_role("button", name="Apply").dblclick()
    expect(page.locator("#steps .effect")).to_have_text(["3 cells changed", "5 rows became 15"])

    sentences(page).last.click()
    control(page, "Column for the values").fill("Amount")
    page.reload()
    expect(control(page, "Column for the values")).to_have_value("Amount")
    page.get_by_role("button", name="Create table").click()
    expect(page.get_by_text("This step is not saved yet.")).to_be_visible()
    screenshot(page, "budget-step")
    save_step(page)
    expect(page.locator("#counts")).to_contain_text("15 rows will load")
    screenshot(page, "budget-steps")
    confirm(page)
    departments = ["Sales"] * 3 + ["Legal"] * 2
    assert stored_rows(page, 1, 2, 4) == [
        (departments[line], account, str(100 * (line + 1) + 7 * month))
        for line, (_, account) in enumerate(ACCOUNTS)
        for month in range(3)
    ]

    choose(page, file(budget("Apr 2026"), "budget-april.xlsx"))
    expect(page.locator("#steps .badge")).to_have_text(["Remembered"] * 2)
    settled(page)
    screenshot(page, "budget-next-month")
    confirm(page, "Append rows")
    rows = stored_rows(page, 1, 2, 3, 4)
    assert rows[15:] == [
        (departments[line], account, "Apr 2026", str(100 * (line + 1))) for line, (_, account) in enumerate(ACCOUNTS)
    ]


def test_orders_with_nested_lines_and_then_next_months(page, file, screenshot):
    choose(page, file(orders(1, 2, 3), "orders.json"))
    settled(page)
    screenshot(page, "orders-suggested")
    page.get_by_role("button", name="Apply").first.click()
    expect(page.locator("#steps .effect")).to_have_text(["3 rows became 6"])
    settled(page)
    confirm(page)
    lines = [(1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 1)]

    def expected():
        return [(str(order), f"Shop {order}", f"A{order}{line}", str(line)) for order, line in lines]

    assert stored_rows(page, 1, 2, 3, 4) == expected()
    choose(page, file(orders(4, 6), "orders-april.json"))
    confirm(page, "Append rows")
    lines += [(4, 1), (4, 2), (6, 1)]
    assert stored_rows(page, 1, 2, 3, 4) == expected()


def test_steps_are_added_mended_moved_and_removed_by_keyboard(page, file, check_page, screenshot):
    choose(page, file(PLACES, "places.csv"))
    settled(page)
    control(page, "Details of place").click()
    expect(page.locator("#column-steps")).to_be_visible()
    screenshot(page, "column-steps")
    page.get_by_role("link", name="Split a column").press("Enter")
    expect(control(page, "Column")).to_be_focused()
    for key in ("Tab", ",", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#refusal")).to_contain_text("“New columns” is empty.")
    expect(control(page, "Separator")).to_have_value(",")
    screenshot(page, "step-refused")
    control(page, "New columns").fill("team\nCountry")
    save_step(page)
    expect(page.locator("#steps")).to_contain_text("Cannot be applied")
    check_page(page)
    screenshot(page, "step-fails")
    page.get_by_role("link", name="Change the step").press("Enter")
    control(page, "New columns").fill("City\nCountry")
    save_step(page)
    expect(page.locator("#step-menu summary")).to_be_focused()

    form = begin_step(page, "Join columns")
    for column in ("Country", "City"):
        form.get_by_label(column, exact=True).press("Space")
    control(page, "New column").fill("Where")
    screenshot(page, "step-join")
    save_step(page)
    expect(page.locator("#grid")).to_contain_text("UK Leeds")
    control(page, "Move step 2 up").press("Enter")
    expect(page.locator("#steps .why")).to_contain_text("Country: The file lacks a column that a step needs.")
    settled(page)
    screenshot(page, "step-column-missing")
    control(page, "Remove step 1").dblclick(delay=150)
    settled(page)
    expect(sentences(page)).to_have_text([re.compile("Split place")])


def test_a_step_in_a_file_of_1000_columns_outlasts_going_offline_and_a_reload(page, file, screenshot):
    lines = [[f"c{n}" for n in range(1000)], ["ab"] * 1000, ["cd"] * 1000]
    choose(page, file("".join(",".join(line) + "\n" for line in lines), "wide.csv"))
    form = begin_step(page, "Clean text")
    form.get_by_placeholder("Find a column").fill("c99")
    form.get_by_role("button", name="Tick those shown").click()
    control(page, "Letter case").select_option("upper")
    expect(form).to_contain_text("Chosen: 11 columns.")
    screenshot(page, "step-wide")
    page.route("**/steps/*", lambda route: route.abort())
    with page.expect_event("requestfailed"):
        form.get_by_role("button", name="Add the step").click()
    page.reload()
    page.unroute("**/steps/*")
    saved(page)
    expect(page.locator("#steps .effect")).to_have_text([re.compile("22 cells changed")])


def test_a_suggestion_that_is_put_off_stays_away(page, file, screenshot):
    choose(page, file("Team,Jan,Feb,Mar\nSales,10,12,14\nLegal,20,21,22\n", "teams.csv"))
    page.get_by_role("link", name="Not now").click()
    expect(page.locator("#suggestions")).to_have_count(0)
    page.reload()
    settled(page)
    expect(page.locator("#suggestions")).to_have_count(0)
    open_step_menu(page)
    screenshot(page, "step-menu")


def customers(first, countries, typos):
    """Return a list in which each customer has as many orders as their number, but for the typos."""
    numbered = enumerate(countries, first)
    return "customer,country,orders\n" + "".join(f"C{n},{country},{typos.get(n, n)}\n" for n, country in numbered)


def test_a_customer_list_with_mixed_spellings_and_three_typos_and_then_next_months(page, file, check_page, screenshot):
    meant = {"USA": "USA", "usa ": "USA", "U.S.A.": "USA", "United States": "USA"}
    meant |= {"France": "France", "FRANCE": "France", "Peru": "Peru"}
    countries = [*meant, "USA", "France", "USA"] * 4
    typos = {10: "1O", 21: "2l", 30: "3o"}
    choose(page, file(customers(1, countries, typos), "customers.csv"))
    settled(page)
    screenshot(page, "customers-suggested")
    form = begin_step(page, "Merge spellings")
    control(page, "Column").select_option(label="country")
    expect(form.get_by_role("group", name="Spellings of USA")).to_contain_text("“USA” 12")
    form.get_by_text("Merge other values").click()
    form.get_by_label("United States").check()
    form.get_by_label("Merge the ticked values into").fill("USA")
    check_page(page)
    screenshot(page, "customers-spellings")
    save_step(page)
    expect(page.locator("#steps .effect")).to_have_text(["16 cells changed"])

    control(page, "Type of orders").select_option("BIGINT")
    settled(page)
    open_tab(page, "Problems")
    for number in typos:
        enter(page, f"orders in row {number + 1}", str(number))
        settled(page)
    expect(page.locator("#counts")).to_contain_text("40 rows will load, 0 set aside")
    screenshot(page, "customers-mended")
    confirm(page)
    right = [(f"C{n}", meant[country], str(n)) for n, country in enumerate([*countries, *meant], 1)]
    assert stored_rows(page, 1, 2, 3) == right[:40]

    choose(page, file(customers(41, meant, {}), "customers-april.csv"))
    confirm(page, "Append rows")
    assert stored_rows(page, 1, 2, 3) == right
