from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, settled

SALES = "id,region,amount\n1,South,10\n2,North,20\n3,West,30\n4,North,40\n"


def test_an_owner_gives_viewers_two_regions_and_sees_what_they_get(page_of, file, check_page, screenshot):
    page = page_of("owner", viewport={"width": 1280, "height": 720})
    choose(page, file(SALES, "sales.csv"))
    settled(page)
    confirm(page)
    page.get_by_role("link", name="Access").click()
    page.get_by_role("link", name="Add a row filter").click()
    page.get_by_label("Who").select_option("Viewers")
    for number, region in enumerate(("North", "West"), 1):
        expect(page.get_by_label(f"Column of condition {number + 1}", exact=True)).to_be_hidden()
        page.get_by_label(f"Column of condition {number}", exact=True).select_option("region")
        page.get_by_label(f"Value of condition {number}", exact=True).fill(region)
    check_page(page)
    screenshot(page, "row-filter-form")
    page.keyboard.press("Enter")
    expect(page.get_by_text("· 3 of 4 rows")).to_be_visible()
    screenshot(page, "row-filter-access")

    page.get_by_role("link", name="View as viewers").click()
    screenshot(page, "row-filter-view-as")
    viewer = page_of("viewer", viewport={"width": 1280, "height": 720})
    viewer.goto(page.url.partition("?")[0])
    for each in (page, viewer):
        expect(each.locator("#grid tbody td:nth-child(3)")).to_have_text(["North", "West", "North"])
        expect(each.get_by_role("note")).to_contain_text("the rows where region is North or West")
    screenshot(viewer, "row-filter-viewer")
    viewer.get_by_role("link", name="History").click()
    screenshot(viewer, "row-filter-history")
