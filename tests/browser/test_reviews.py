import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.network import holding
from tests.browser.uploading import choose, control, settled

PHONE = {"width": 390, "height": 800}
CUSTOMERS = "Customer ID,Email,City,Discount code\n" + "".join(
    f"{number},customer{number}@example.com,{city},SPRING-{number}042\n"
    for number, city in enumerate(["Oslo", "Bergen", "Tromsø", "Oslo", "Bodø"], 1)
)


@pytest.fixture
def look(check_page, screenshot):
    def at(page, name):
        check_page(page)
        screenshot(page, name)

    return at


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state()


def submit(page):
    settled(page)
    click(page, "Submit for review")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Waiting for review")


def test_from_an_upload_through_requested_changes_to_a_masked_grid_and_a_signed_off_review(page_of, tmp_path, look):
    analyst, admin, viewer = page_of("analyst"), page_of("admin"), page_of("viewer")
    (tmp_path / "customers.csv").write_text(CUSTOMERS)
    choose(analyst, tmp_path / "customers.csv")
    settled(analyst)
    expect(control(analyst, "Level of Email")).to_have_value("confidential")
    submit(analyst)
    viewer.goto("/tables/")
    expect(viewer.get_by_role("link", name="customers")).to_have_count(0)

    admin.goto("/")
    go(admin, re.compile("Reviews 1"))
    look(admin, "inbox")
    go(admin, "New table: customers")
    expect(admin.get_by_text("The new column Email is confidential.")).to_be_visible()
    click(admin, "Comment or amend Discount code")
    control(admin, "Comment on Discount code").fill("Anyone could spend these. Please make it confidential.")
    admin.locator("[data-column=Discount_code]").get_by_role("button", name="Add comment").click()
    expect(admin.locator(".comment")).to_contain_text("Anyone could spend these.")
    look(admin, "change")
    control(admin, "Comment on the whole change").fill("Typed, but never added.")
    control(admin, "Note to the author").fill("One column needs a higher level.")
    click(admin, "Request changes")
    expect(admin.get_by_text("Changes requested by admin")).to_be_visible()

    analyst.goto("/")
    go(analyst, re.compile("Reviews 1"))
    go(analyst, "New table: customers")
    expect(analyst.get_by_text("Typed, but never added.")).to_be_visible()
    look(analyst, "change-returned")
    go(analyst, "Edit the draft")
    expect(analyst.get_by_text("Anyone could spend these.")).to_be_visible()
    look(analyst, "draft-returned")
    control(analyst, "Level of Discount code").select_option("confidential")
    submit(analyst)

    admin.set_viewport_size(PHONE)
    admin.goto(analyst.url)
    click(admin, "Comment or amend Discount code")
    control(admin, "Mask for viewers").select_option("partial")
    look(admin, "change-phone")
    click(admin, "Amend")
    expect(admin.get_by_text("Viewers see the last four characters of each value. Analysts see only")).to_be_visible()
    click(admin, "Comment or amend City")
    control(admin, "Display name").fill("Town")
    click(admin, "Approve")
    expect(admin.get_by_text("Approved by admin")).to_be_visible()

    viewer.reload()
    go(viewer, "customers")
    expect(viewer.locator("table.data tbody tr").first).to_contain_text(
        re.compile(r"\[REDACTED\].*Oslo.*•••• 1042", re.S)
    )
    expect(viewer.get_by_role("columnheader", name="Town")).to_be_visible()
    assert not re.search("customer1@|SPRING", viewer.content())

    admin.set_viewport_size({"width": 1280, "height": 800})
    go(admin, "Governance")
    expect(admin.get_by_role("region", name="Sensitive columns by table")).to_contain_text("Discount_code")
    look(admin, "governance")
    click(admin, "Start a review")
    expect(admin.get_by_text("0 of 2 decided")).to_be_visible()
    for decided, accepted in enumerate(control(admin, "Accepted").all(), 1):
        accepted.check()
        expect(admin.get_by_text(f"{decided} of 2 decided")).to_be_visible()
    control(admin, "Note on customers").first.fill("The masks are as agreed.")
    look(admin, "agenda")
    with holding(admin, re.compile("/items/")):
        click(admin, "Sign off…")
        expect(admin.get_by_role("button", name="Sign off", exact=True)).to_be_disabled()
    expect(admin.get_by_role("button", name="Sign off", exact=True)).to_be_enabled()
    look(admin, "sign-off")
    click(admin, "Sign off")
    expect(admin.get_by_role("heading", level=1)).to_contain_text("Signed off")
    expect(admin.get_by_role("region", name="Decisions")).to_contain_text("The masks are as agreed.")
    look(admin, "record")
    admin.emulate_media(media="print")
    expect(admin.get_by_role("navigation", name="Main")).to_be_hidden()
    expect(admin.get_by_role("region", name="Decisions")).to_be_visible()
    admin.emulate_media(media="screen")
    with admin.expect_download() as download:
        admin.get_by_role("link", name="Download the workbook").click()
    download.value.save_as(tmp_path / "review.xlsx")
    assert openpyxl.load_workbook(tmp_path / "review.xlsx")["Agenda"]["F2"].value == "The masks are as agreed."

    go(admin, "Governance")
    go(admin, "Audit log")
    look(admin, "audit")
    control(admin, "What").select_option("decisions")
    click(admin, "Filter")
    expect(admin.get_by_role("region", name="Entries")).not_to_contain_text("began to upload")
    expect(admin.get_by_role("region", name="Entries")).to_contain_text("signed off the Review of")


def test_controls_that_arrive_do_not_take_the_focus_from_one_that_was_chosen(page_of, tmp_path):
    analyst, admin = page_of("analyst"), page_of("admin")
    (tmp_path / "customers.csv").write_text(CUSTOMERS)
    choose(analyst, tmp_path / "customers.csv")
    submit(analyst)
    admin.goto(analyst.url)
    admin.evaluate("""() => {
        const choose = () => document.querySelector("[name$=display_name]")?.focus();
        document.addEventListener("htmx:afterSwap", () => queueMicrotask(choose));
        window.swapped = new Promise((done) => document.addEventListener("htmx:afterSettle", () => done()));
    }""")
    click(admin, "Comment or amend City")
    admin.evaluate("window.swapped")
    assert control(admin, "Display name").evaluate("(input) => input === document.activeElement")


def test_unsent_notes_outlast_a_reload_but_not_sending_or_signing_out(page_of, file, team, server):
    analyst, admin = page_of("analyst"), page_of("admin")
    choose(analyst, file(CUSTOMERS))
    submit(analyst)
    admin.goto(analyst.url)
    labels = ("Note to the author", "Comment on City", "Comment on the whole change")
    click(admin, "Comment or amend City")
    for label in labels:
        control(admin, label).fill(f"Typed as {label}")
    admin.reload()
    for label in labels:
        expect(control(admin, label)).to_have_value(f"Typed as {label}")
    admin.locator("[data-column=City]").get_by_role("button", name="Add comment").click()
    expect(admin.locator(".comment")).to_contain_text("Typed as Comment on City")
    expect(control(admin, "Comment on City")).to_have_value("")

    admin.context.add_cookies([{"name": "scrydon_session", "value": team.sessions["owner"], "url": server.url}])
    admin.reload()
    assert "Typed" not in admin.evaluate("JSON.stringify(sessionStorage)")
    control(admin, "Note to the author").fill("Typed by the owner")
    other_tab = admin.context.new_page()
    other_tab.goto("/")
    other_tab.get_by_text("Account:").locator("..").click()
    click(other_tab, "Sign out")
    expect(control(admin, "Note to the author")).to_have_value("")
    assert "Typed" not in admin.evaluate("JSON.stringify(sessionStorage)")
