from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, settled

PEOPLE = "id,email,note\n1,Ann@example.com,\n2,bo@example.com,Referred by ann@example.com\n3,cy@example.com,\n"


def test_an_owner_erases_a_person_and_a_later_file_is_stopped(page_of, file, check_page, screenshot):
    page = page_of("owner", viewport={"width": 1280, "height": 720})
    choose(page, file(PEOPLE, "people.csv"))
    settled(page)
    confirm(page)
    page.goto("/governance/")
    page.get_by_role("link", name="Find a person").click()
    page.get_by_label("Email address").fill("ann@example.com")
    page.get_by_role("button", name="Search").click()
    page.get_by_text("people: Current rows").click()
    expect(page.get_by_role("cell", name="Ann@example.com", exact=True)).to_be_visible()
    with page.expect_download():
        page.get_by_role("button", name="Export as Excel").click()
    check_page(page)
    screenshot(page, "erasure-found")
    # Ann must not be exported or erased while the box names somebody else.
    page.get_by_label("Email address").fill("cy@example.com")
    expect(page.get_by_text("You have changed the search.")).to_be_visible()
    expect(page.get_by_role("button", name="Erase for good")).to_be_hidden()
    expect(page.get_by_role("button", name="Export as Excel")).to_be_hidden()
    page.get_by_label("Email address").fill("ann@example.com")
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_role("heading", name="Certificate of erasure")).to_be_visible()
    assert "ann@" not in (page.url + page.content()).lower()
    screenshot(page, "erasure-certificate")

    choose(page, file("who,size\nann@example.com,4\ndi@example.com,5\n", "sizes.csv"))
    expect(page.get_by_role("button", name="Leave those rows out")).to_be_visible()
    screenshot(page, "erasure-later-file")
    page.get_by_role("button", name="Leave those rows out").click()
    expect(page.get_by_text("Left out: 1 row")).to_be_visible()
