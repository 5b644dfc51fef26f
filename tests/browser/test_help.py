"""The manual inside the app."""

from playwright.sync_api import expect


def test_the_list_of_pages_is_scrolled_to_the_current_one(page_of):
    page = page_of("viewer", viewport={"width": 1280, "height": 720})
    page.goto("/help/performance.md")
    expect(page.locator(".manual nav [aria-current]")).to_be_in_viewport()
    expect(page.get_by_role("heading", level=1)).to_be_in_viewport()
