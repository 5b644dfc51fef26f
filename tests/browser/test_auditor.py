"""What a governance lead does for an auditor, from the pages alone."""

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.browser.test_reviews import click, go, look, submit  # noqa: F401
from tests.browser.uploading import choose, control

TODAY = datetime.now(UTC).date()
ANN = "ann@example.com"
VISITS = (
    "email,diagnosis,visited\n"
    f"{ANN},asthma,{TODAY - timedelta(days=30)}\n"
    f"bo@example.com,diabetes,{TODAY - timedelta(days=60)}\n"
    f"cy@example.com,migraine,{TODAY - timedelta(days=4000)}\n"
)
NEWSLETTER = f"email,topic\n{ANN},Gardens\ndee@example.com,Boats\n"


def governance(page, tab):
    go(page, "Governance")
    page.get_by_role("navigation", name="Governance").get_by_role("link", name=tab).click()
    page.wait_for_load_state()


def search(page, value):
    governance(page, "Find a person")
    page.get_by_label("Email address, customer number or name").fill(value)
    click(page, "Search")


def test_where_is_it_who_saw_it_how_long_is_it_kept_and_is_it_gone(page_of, team, file, look):  # noqa: F811
    analyst, admin, owner = page_of("analyst"), page_of("admin"), page_of("owner")
    for content, name in ((VISITS, "visits.csv"), (NEWSLETTER, "newsletter.csv")):
        choose(analyst, file(content, name))
        submit(analyst)
    admin.goto("/reviews/")
    go(admin, "Approve together")
    look(admin, "approve-together")
    click(admin, "Approve the ticked changes")
    expect(admin.get_by_text("Approved and applied: 2 changes.")).to_be_visible()
    go(admin, "Tables")
    go(admin, "visits")
    expect(admin.get_by_text(ANN).first).to_be_visible()

    # Where is it?
    owner.goto("/")
    governance(owner, "Data by kind")
    kinds = owner.get_by_role("region", name="Data by kind").get_by_role("row")
    expect(kinds.filter(has_text="Email address")).to_contain_text(["newsletter", "visits"])
    health = kinds.filter(has_text="Health")
    expect(health).to_contain_text("diagnosis")
    expect(health).to_contain_text("Everything is kept")

    # Who saw it?
    governance(owner, "Audit log")
    control(owner, "What").select_option("reads")
    control(owner, "Table, file or member").fill("VISITS")
    click(owner, "Filter")
    read = owner.get_by_role("row").filter(has_text=f"admin{team.number} viewed sensitive columns of visits.")
    expect(read.first).to_contain_text("unmasked: email")

    # How long is it kept?
    go(owner, "Tables")
    go(owner, "visits")
    go(owner, "Settings")
    go(owner, "Set retention")
    control(owner, "Keep rows for").fill("7")
    click(owner, "Show what would be erased")
    expect(owner.get_by_text("To be erased for good: 1 row dated before")).to_be_visible()
    look(owner, "retention")
    # A preview of 7 years must not erase rows once the box says 10.
    control(owner, "Keep rows for").fill("10")
    expect(owner.get_by_text("You have changed the limits.")).to_be_visible()
    expect(owner.get_by_role("button", name="Save and erase")).to_be_hidden()
    control(owner, "Keep rows for").fill("7")
    click(owner, "Save and erase")
    expect(owner.get_by_text("The retention is saved.")).to_be_visible()
    governance(owner, "Data by kind")
    expect(health).to_contain_text("Rows are kept for 7 years after the date in visited.")

    # Is it gone?
    search(owner, f" {ANN.upper()} ")
    expect(owner.get_by_role("region", name="Found in")).to_contain_text("newsletter")
    owner.get_by_label("will not bring them back").check()
    click(owner, "Erase for good")
    expect(owner.get_by_role("heading", name="Certificate of erasure")).to_be_visible()
    expect(owner.get_by_role("region", name="Where")).to_contain_text("visits")
    assert ANN not in owner.content().lower()
    for gone in (ANN, "cy@example.com"):
        search(owner, gone)
        expect(owner.get_by_role("heading", name="Nothing was found")).to_be_visible()
    search(owner, "bo@example.com")
    expect(owner.get_by_role("region", name="Found in")).to_contain_text("visits")
    governance(owner, "Audit log")
    expect(owner.get_by_role("row").filter(has_text="Scrydon erased what had expired in visits.")).to_contain_text(
        "1 row erased"
    )
    look(owner, "audit-sentences")
    assert ANN not in owner.content().lower()
