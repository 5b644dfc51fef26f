"""Three partners' files, one of them sent through a link, go into one table with rules."""

import json

from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, open_tab, press, settled
from tests.servers import wait_for

SCHEMA = """
columns:
  - {name: ref, type: STRING, pattern: 'SO-[0-9]+', unique: true}
  - {name: day, type: DATE}
  - {name: size, type: STRING, allowed: [S, M, L]}
  - {name: amount, type: DOUBLE, min: 0}
  - {name: note, type: STRING}
"""
NORTH = "ref,day,size,amount,note\nSO-1,2026-03-02,S,10.5,gift\nSO-2,2026-03-09,M,20.25,\n"
SOUTH = "Beleg;Datum;Gr;Betrag;Remarks\nSO-3;13.03.2026;M;12,5;intern\nSO-4;20.03.2026;S;-8,75;intern\n"
SOUTH_LATER = "Beleg;Datum;Gr;Betrag;Remarks\nSO-7;03.04.2026;L;1,25;intern\n"
WEST = "ref,When,size,amount\nSO-5,2026-03-23,L,30\nSO-6,2026-03-30,XL,15\n"


def test_three_partners_feed_one_table_with_rules(page_of, new_page, server, team, file, screenshot, check_page):
    def click(page, name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()

    def scrydon(*words):
        return server.scrydon(*words, "--team", team.slug)

    scrydon("table", "create", "orders", "--schema", file(SCHEMA, "orders.yaml"))
    owner, sender = page_of("owner", viewport={"width": 1280, "height": 720}), new_page()

    # The first partner uses the table's own headers.
    choose(owner, file(NORTH, "north-march.csv"))
    press(owner, "Load it into orders")
    confirm(owner, "Append rows")
    table = owner.url

    # The second has its own, a column that is not wanted, and a row that breaks a rule.
    click(owner, "Upload more", "link")
    owner.get_by_label("Choose files").set_input_files(file(SOUTH, "Umsatz 03.csv"))
    expect(owner.locator("#map-size")).to_contain_text("It has the same values")
    check_page(owner)
    screenshot(owner, "partners-suggested")
    press(owner, "No, Remarks is not note")
    press(owner, "Accept all")
    press(owner, "12.5 (a fraction)")
    control(owner, "Include Remarks").uncheck()
    settled(owner)
    expect(owner.locator("#counts")).to_have_text("1 good row, 1 bad")
    screenshot(owner, "partners-mapped")
    open_tab(owner, "Problems")
    expect(owner.locator("#tab-problems")).to_contain_text("Below the column's minimum")
    owner.get_by_label("Set bad rows aside").check()
    settled(owner)
    confirm(owner, "Append rows")

    # The third has no account, and mends its own breach of a rule.
    click(owner, "Ask for files", "link")
    owner.get_by_label("Whom it is for").fill("West depot")
    click(owner, "Create link")
    sender.goto(owner.get_by_label("The new link").input_value())
    sender.get_by_label("Choose a file").set_input_files(file(WEST, "west.csv"))
    sender.get_by_label("day", exact=True).select_option(label="When")
    click(sender, "Save the columns")
    sender.get_by_label("size in row 3").fill("L")
    click(sender, "Save and check again")
    sender.get_by_label("Your name").fill("The depot’s office")
    click(sender, "Send for review")
    wait_for(lambda: owner.goto("/reviews/") and owner.get_by_role("link", name="Load: orders").count())
    click(owner, "Load: orders", "link")
    click(owner, "Approve")
    expect(owner.get_by_text("Approved by")).to_be_visible()
    owner.goto(f"{table}sources/")
    expect(owner.get_by_text("Files like")).to_have_text(["Files like Umsatz 03.csv", "Files like north-march.csv"])

    # The second partner's next file finds its table, and takes one click.
    choose(owner, file(SOUTH_LATER, "Umsatz 04.csv"))
    settled(owner)
    expect(owner.locator("#mapping")).to_have_count(0)
    confirm(owner, "Append rows")
    assert [tuple(json.loads(line).values()) for line in scrydon("export", "orders").stdout.splitlines()] == [
        ("SO-1", "2026-03-02", "S", 10.5, "gift"),
        ("SO-2", "2026-03-09", "M", 20.25, None),
        ("SO-3", "2026-03-13", "M", 12.5, None),
        ("SO-5", "2026-03-23", "L", 30, None),
        ("SO-6", "2026-03-30", "L", 15, None),
        ("SO-7", "2026-04-03", "L", 1.25, None),
    ]

    owner.goto(f"{table}history/")
    click(owner, "Sources", "link")
    expect(owner.get_by_role("listitem").filter(has_text="Umsatz 04.csv")).to_contain_text("Beleg → ref")
    check_page(owner)
    screenshot(owner, "partners-sources")
    click(owner, "Forget the source of Umsatz 04.csv")
    expect(owner.get_by_text("The source is forgotten.")).to_be_visible()
    expect(owner.get_by_text("Files like")).to_have_text("Files like north-march.csv")
