"""Rules, from the field form to the table's own pages and a review."""

from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, enter, open_tab, settled

CUSTOMERS = "ref,plan,credit,start,end\n" + "".join(
    f"C-{n},{'pro' if n % 3 else 'basic'},{n * 50},2024-01-{n:02},2024-03-{n:02}\n" for n in range(1, 20)
)


def test_rules_are_taken_typed_and_loosened(page_of, file, check_page, screenshot):
    page = page_of("analyst", viewport={"width": 1280, "height": 720})
    choose(page, file(CUSTOMERS + "C-20,gold,-500,2024-02-01,2024-01-01\n", "customers.csv"))
    settled(page)
    control(page, "Details of credit").click()
    page.get_by_role("link", name="Add a rule").click()
    expect(page.locator("#proposed-rules")).to_contain_text("1 of 20 rows would break it: -500")
    screenshot(page, "rules-proposed-in-draft")
    check_page(page)
    page.get_by_role("button", name="Add", exact=True).click()
    settled(page)
    enter(page, "Maximum", "900")
    control(page, "Maximum: Only warn").check()
    settled(page)
    expect(control(page, "Minimum")).to_have_value("0")
    screenshot(page, "rules-in-draft")
    open_tab(page, "Problems")
    expect(page.locator(".cause")).to_contain_text("The rule: at least 0.")
    screenshot(page, "rules-problems")
    page.get_by_label("Set bad rows aside").check()
    settled(page)
    confirm(page)

    page.get_by_role("link", name="Schema").click()
    page.get_by_role("link", name="Rules").click()
    page.get_by_role("button", name="Add to end: end >= start").click()
    expect(page.locator("table.rules")).to_contain_text("end >= start")
    expect(page.locator(".proposed-rules")).to_contain_text("one of basic, pro")
    screenshot(page, "rules-of-table")
    check_page(page)
    control(page, "Edit the rules of credit").first.click()
    page.get_by_text("Proposed rules").click()
    expect(page.get_by_text("suggest no further rule")).to_be_visible()
    control(page, "Minimum").fill("100")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#rules")).to_contain_text("1 stored row would break the rule")
    screenshot(page, "rules-of-column")
    check_page(page)
    control(page, "Minimum").fill("-100")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#column-credit")).to_contain_text("Minimum 0 → -100")
    screenshot(page, "rules-review")
