import json
import re
from decimal import Decimal

import pytest
from deltalake import DeltaTable
from playwright.sync_api import expect

from tests.browser.network import holding
from tests.browser.uploading import choose, confirm, control, enter, open_tab, press, saved, settled

ORDERS = "Orders of March\nOrder ID;Zip;Total\n1;01970;1.234,50\n2;10115;7,25\n"


@pytest.fixture(scope="module")
def teams():
    return []


@pytest.fixture
def team(teams, make_team):
    """One serves all of these tests, since making a team takes a process."""
    teams[:] = teams or [make_team()]
    return teams[0]


@pytest.fixture
def page(page_of):
    return page_of("owner")


def test_a_semicolon_file_with_a_title_becomes_the_table_that_was_confirmed(page, file, server, team):
    choose(page, file(ORDERS, "march.csv"))
    page.get_by_text("Advanced settings").click()
    control(page, "Column delimiter").select_option("Pipe")
    expect(control(page, "Type of Total")).to_be_hidden()
    press(page, "Column delimiter: back to automatic")

    control(page, "Type of Total").select_option("DECIMAL")
    enter(page, "Precision of Total", "39")
    expect(page.get_by_role("alert").filter(has_text="1 to 38 digits")).to_be_visible()
    enter(page, "Precision of Total", "12")
    control(page, "Order ID is in the key").check()
    control(page, "Level of Zip").select_option("confidential")
    settled(page)
    expect(page.locator("#counts")).to_have_text("2 rows will load, 0 set aside, 1 left out")
    confirm(page, clicks=2)

    expect(page.locator("#grid tbody").get_by_role("cell", name="1,234.50")).to_be_visible()
    tables = json.loads(server.scrydon("tables", "--json", "--team", team.slug).stdout)
    [table] = [each for each in tables if each["name"] == "march"]
    stored = DeltaTable(table["location"]).to_pyarrow_table(engine="datafusion")
    assert str(stored.schema.field("Total").type) == "decimal128(12, 2)"
    assert stored.to_pylist()[0] == {"Order_ID": 1, "Zip": "01970", "Total": Decimal("1234.50")}


def test_it_explains_and_proves(page, check_page, screenshot):
    page.goto("/")
    check_page(page)
    press(page, "A messy European export")
    expect(page.get_by_text(re.compile("Kept as text: 960 values start with 0"))).to_be_visible()
    expect(page.get_by_role("button", name="Create table")).to_be_disabled()
    page.get_by_text("Advanced settings").click()
    control(page, "Details of Total").click()
    expect(control(page, "Mask for viewers")).to_be_visible()
    check_page(page)
    screenshot(page, "confirmation")

    for remedy in ("5 March 2025", "Treat ? as NULL", "Use as key", "Use BIGINT, set 3 rows aside"):
        press(page, remedy)
        expect(page.locator("#draft :focus")).to_have_count(1)
    expect(control(page, "Type of Weight (kg)")).to_have_value("DOUBLE")
    expect(page.locator("#counts")).to_contain_text("2,397 rows will load, 3 set aside")
    open_tab(page, "Problems")
    expect(page.get_by_role("textbox", name="Qty in row 703")).to_have_value("tbc")
    check_page(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the bad rows").click()
    assert download.value.path().read_text().count("tbc") == 3
    confirm(page)
    expect(page.get_by_text("2,397 rows").first).to_be_visible()
    expect(page.get_by_text("2025-03-05").first).to_be_visible()


def test_a_file_is_edited_while_it_arrives_and_resumes_after_a_reload(page, file):
    path = file("id,note\n" + "".join(f"{n},{'word ' * 100}\n" for n in range(6000)))
    later_chunks = re.compile(r"offset=[1-9]")
    page.route(later_chunks, lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    choose(page, path)
    enter(page, "Display name of id", "Number")
    saved(page)
    expect(page.locator("#draft-state")).to_contain_text("2.0 MB of 2.9 MB")

    page.reload()
    page.unroute(later_chunks)
    page.get_by_label("Resume the upload").set_input_files(file("id\n1\n", "other.csv"))
    expect(page.get_by_text("This is not the file")).to_be_visible()
    page.get_by_label("Resume the upload").set_input_files(path)
    expect(page.locator("#counts")).to_contain_text("6,000 rows will load")
    expect(control(page, "Display name of id")).to_have_value("Number")


def test_a_slow_reply_disturbs_neither_a_newer_edit_nor_typing(page, file):
    choose(page, file(ORDERS))
    settled(page)
    typed = control(page, "Display name of Total")
    with holding(page, re.compile("/columns/")):
        control(page, "Type of Zip").select_option("INT")
        control(page, "Type of Zip").select_option("VARCHAR")
        typed.fill("Half a wo")
    settled(page)
    expect(control(page, "Length of Zip")).to_have_value("255")
    expect(typed).to_be_focused()
    expect(typed).to_have_value("Half a wo")


def test_no_edit_is_lost_with_the_connection_or_the_login(page, file):
    choose(page, file(ORDERS))
    page.context.set_offline(True)
    enter(page, "Display name of Zip", "Postcode")
    expect(page.get_by_text("cannot be reached")).to_be_visible()
    cookies = page.context.cookies()
    page.context.clear_cookies(name="scrydon_session")
    page.context.set_offline(False)
    expect(page.get_by_text("You are signed out")).to_be_visible()
    control(page, "Level of Zip").select_option("restricted")

    address = page.url
    page.reload()
    page.context.add_cookies(cookies)
    page.goto(address)
    expect(control(page, "Level of Zip")).to_have_value("restricted")
    expect(control(page, "Display name of Zip")).to_have_value("Postcode")


def test_a_wide_file_is_searched_and_edited_in_bulk_by_keyboard(page, file):
    choose(page, file(",".join(f"c{n}" for n in range(200)) + ",email\n" + "1," * 200 + "a@example.com\n"))
    page.keyboard.press("/")
    page.keyboard.type("c19")
    expect(page.locator(".fields tbody")).to_have_count(11)
    page.keyboard.press("Tab")
    page.keyboard.press("Space")
    enter(page, "Type of the selected columns", "DECIMAL(9,3)")
    expect(control(page, "Scale of c199")).to_have_value("3")
    control(page, "Find a column").fill("")
    page.get_by_label("Only those that need attention").check()
    expect(control(page, "Type of email")).to_be_visible()
    expect(page.locator(".fields tbody")).to_have_count(1)
    page.get_by_role("link", name="Skip to the bar at the bottom").press("Enter")
    page.keyboard.press("Tab")
    expect(control(page, "Table name")).to_be_focused()


def test_cells_are_pasted_files_are_joined_and_drafts_are_kept(page, file, check_page):
    page.goto("/")
    page.context.grant_permissions(["clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('item\\tcount\\nlamp\\t4\\n')")
    page.keyboard.press("ControlOrMeta+V")
    expect(control(page, "Type of count")).to_have_value("BIGINT")

    page.goto("/")
    dragged = page.evaluate_handle("new DataTransfer()")
    for name, text in {"b.csv": "id\n2\n", "a.csv": "id\n1\n"}.items():
        dragged.evaluate("(dragged, [name, text]) => dragged.items.add(new File([text], name))", [name, text])
    page.dispatch_event(".dropzone", "drop", {"dataTransfer": dragged})
    press(page, "Add a column with each row’s file")
    expect(page.locator("#counts")).to_contain_text("2 rows will load")
    expect(page.locator("#grid tbody").get_by_role("row", name="1 a.csv")).to_be_visible()
    check_page(page)

    page.goto("/")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Discard a.csv and 1 more").click()
    expect(page.get_by_role("link", name="a.csv and 1 more")).to_be_hidden()
    page.get_by_role("link", name="pasted.tsv").click()
    expect(page.locator("#counts")).to_contain_text("1 row will load")


def test_next_months_file_shows_its_plan_first(page, file, check_page, screenshot):
    choose(page, file("id,city,total\n1,Oslo,10\n2,Lima,20\n"))
    control(page, "id is in the key").check()
    settled(page)
    confirm(page)

    choose(page, file("id,city name,total\n2,Lima,20.5\n3,Rome,30\n", "april.csv"))
    for button in ("Load it into orders", "Upsert", "Yes, city name is city"):
        press(page, button)
    expect(page.locator(".stats")).to_have_text("1 inserted 1 changed 1 left alone 0 removed")
    expect(page.get_by_role("cell", name="→ 20.5")).to_be_visible()
    check_page(page)
    screenshot(page, "plan")
    confirm(page, "Upsert rows")
    expect(page.locator("#grid tbody").get_by_role("cell", name="Rome")).to_be_visible()

    page.get_by_role("link", name="Upload more").click()
    page.wait_for_load_state()
    page.get_by_label("Choose files").set_input_files(file("id,city name,total\n3,Rome,31\n4,Kyiv,5\n", "may.csv"))
    expect(page.locator(".stats")).to_have_text("1 inserted 1 changed 2 left alone 0 removed")
    confirm(page, "Upsert rows")
    expect(page.locator("#grid tbody").get_by_role("cell", name="Kyiv")).to_be_visible()


def test_a_workbook_takes_a_declared_schema_and_keeps_its_tab_over_a_reload(page, file):
    page.goto("/")
    press(page, "A workbook")
    page.get_by_text("Advanced settings").click()
    page.get_by_text("Empty cells, dates, numbers").click()
    control(page, "Declared schema").set_input_files(file("columns: [{name: absent, type: INT}]", "schema.yaml"))
    expect(page.get_by_text("The file lacks 1 declared column")).to_be_visible()
    open_tab(page, "File")
    press(page, "Go on without them")
    page.reload()
    expect(page.locator("#file-grid")).to_be_visible()
    confirm(page)


def test_a_file_that_misleads_about_its_rows_is_settled_on_the_page(page, file, check_page, screenshot):
    order = "<order><id>{}</id><town>Oslo</town><line><id>1</id></line><line><id>2</id></line></order>"
    choose(page, file(f"<all>{order.format(1)}{order.format(2)}</all>", "orders.xml"))
    settled(page)
    confirm(page)
    more = page.get_by_role("link", name="Upload more").get_attribute("href")
    choose(page, file(f"<all>{order.format(3)}</all>", "more.xml"), at=more)
    expect(page.get_by_text("the table suggests 'order'").first).to_be_visible()
    check_page(page)
    screenshot(page, "which-rows")
    enter(page, "Row tag", "order")
    expect(page.locator(".stats")).to_contain_text("1 inserted")
