from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, settled

SALES = """order_id,day,product,revenue
10001,2026-01-05,Tea,204552.41
10002,2026-01-19,Tea,0.10
10003,2026-01-31,Tea,0.20
10004,2026-01-31,Coffee,91000.00
10005,2026-02-01,Coffee,-15000.50
10006,2026-02-14,Tea,120000.00
10007,2026-04-02,Coffee,64000.25
"""
REVENUE = [
    ["Coffee", "Jan 2026", "1", "91,000.00"],
    ["Coffee", "Feb 2026", "1", "-15,000.50"],
    ["Coffee", "Apr 2026", "1", "64,000.25"],
    ["Tea", "Jan 2026", "3", "204,552.71"],
    ["Tea", "Feb 2026", "1", "120,000.00"],
]
QUERY = """SELECT product, strftime(day, '%b %Y') AS month, count(*), sum(revenue)
FROM sales GROUP BY product, month ORDER BY product, min(day)"""


def link(page, name):
    return page.get_by_role("main").get_by_role("link", name=name, exact=True)


def test_revenue_by_product_by_month_is_answered_by_summarise_and_by_sql(page_of, file, check_page, screenshot):
    page, fetched = page_of("owner", viewport={"width": 1280, "height": 720}), []
    page.on("request", lambda request: "/totals/" in request.url and fetched.append(request.url))
    choose(page, file(SALES, "sales.csv"))
    settled(page)
    confirm(page)
    sums = page.locator("#grid tfoot tr").first
    expect(sums).to_contain_text("464,552.46")
    link(page, "revenue").click()
    expect(page.locator("#grid tbody tr").first).to_contain_text("10005")
    expect(sums).to_contain_text("464,552.46")
    assert len(fetched) == 1, "Sorting keeps the totals."
    screenshot(page, "totals")

    link(page, "Summarise").click()
    for label, choice in {"by": "product", "and by": "day (month)", "Show": "Sum of revenue"}.items():
        control(page, label).select_option(label=choice)
        expect(page.locator("figcaption")).to_contain_text(choice)
    page.reload()
    expect(page.locator("#groups tbody td")).to_have_text([cell for line in REVENUE for cell in line])
    check_page(page)
    screenshot(page, "summary")

    page.get_by_role("link", name="Tea · Jan 2026: 204,552.71").click()
    expect(page.locator("#grid tbody td:nth-child(2)")).to_have_text(["10001", "10002", "10003"])
    expect(sums).to_contain_text("204,552.71")
    link(page, "Take off the filter product is Tea").click()
    expect(sums).to_contain_text("295,552.71")

    page.get_by_role("link", name="SQL", exact=True).first.click()
    editor = page.get_by_role("textbox", name="Query")
    editor.fill(QUERY)
    editor.press("Control+Enter")
    answer = page.locator("#result tbody td:not(.row-number)")
    expect(answer).to_have_text([cell for line in REVENUE for cell in line])
