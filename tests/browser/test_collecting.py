"""Someone with no account sends a file through a link, and an admin reviews it."""

from playwright.sync_api import expect

from tests.servers import wait_for

STORED = "Order,Day,Amount,City\n1,2026-01-05,10.50,Oslo\n2,2026-01-06,20.25,Bergen\n"
SENT = "Order;Date;Amount;City;Memo\n3;03/04/2026;1,50;Bodø;a\n4;05/04/2026;lots;Moss;b\n"
SENT += "3;06/04/2026;2,00;Alta;c\n1;07/04/2026;3,00;Voss;d\n"


def test_a_file_goes_through_a_link_into_its_table(page_of, new_page, server, team, tmp_path, screenshot, check_page):
    def look(page, name):
        screenshot(page, f"link-{name}")
        check_page(page)

    def click(page, name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()

    (tmp_path / "orders.csv").write_text(STORED)
    (tmp_path / "april.csv").write_text(SENT)
    server.scrydon("load", tmp_path / "orders.csv", "--table", "orders", "--primary-key", "Order", "--team", team.slug)
    admin, sender = page_of("admin"), new_page()
    admin.goto("/")
    click(admin, "orders", "link")
    click(admin, "Ask for files", "link")
    admin.get_by_label("Whom it is for").fill("North depot")
    admin.get_by_label("Message to the sender").fill("Last month’s orders, please.")
    click(admin, "Create link")
    address = admin.get_by_label("The new link").input_value()
    look(admin, "made")

    sender.goto(address)
    look(sender, "start")
    sender.get_by_label("Choose a file").set_input_files(tmp_path / "april.csv")
    sender.get_by_label("Day", exact=True).select_option(label="Date")
    look(sender, "columns")
    click(sender, "Save the columns")
    click(sender, "3 April 2026")
    sender.get_by_label("Amount in row 3").fill("7,25")
    sender.get_by_label("Leave out row 4").check()
    screenshot(sender, "link-bad-rows")
    click(sender, "Save and check again")
    sender.get_by_label("Your name").fill("The depot’s office")
    look(sender, "ready")
    click(sender, "Send for review")
    expect(sender.get_by_role("heading")).to_contain_text("Waiting for review")

    wait_for(lambda: admin.goto("/") and admin.get_by_text("Needs a choice").count())
    screenshot(admin, "link-home")
    click(admin, "Load: orders", "link")
    look(admin, "held")
    click(admin, "Update the rows that have those keys")
    click(admin, "Go on to the review", "link")
    expect(admin.locator(".figures")).to_contain_text("2 inserted")
    screenshot(admin, "link-review")
    click(admin, "Approve")
    expect(admin.get_by_text("Approved by")).to_be_visible()
    sender.goto(address)
    expect(sender.get_by_role("listitem")).to_contain_text("Accepted")
