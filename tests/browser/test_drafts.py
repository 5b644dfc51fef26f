"""A draft under two tabs, a reload and an interrupted upload."""

import os
import re

import pytest
from playwright.sync_api import expect

from tests.browser.network import holding
from tests.browser.uploading import choose, confirm, control, enter, press, saved, settled

ORDERS = "id,city,total\n1,Oslo,10.5\n2,Lima,20.25\n"


@pytest.fixture(scope="module")
def teams():
    return []


@pytest.fixture
def page(teams, make_team, page_of):
    """One team serves all of these tests."""
    teams[:] = teams or [make_team()]
    return page_of("owner", teams[0])


@pytest.fixture
def draft(page, tmp_path):
    def start(name, text=ORDERS):
        (tmp_path / name).write_text(text)
        choose(page, tmp_path / name)
        settled(page)

    return start


def in_another_tab(page, label, choice):
    other = page.context.new_page()
    other.goto(page.url)
    control(other, label).select_option(choice)
    settled(other)
    other.close()


def test_a_stale_tab_does_not_create_a_public_table(page, draft, check_page, screenshot):
    draft("stale.csv")
    in_another_tab(page, "Level of the table", "public")
    create = page.get_by_role("button", name="Create table")
    control(page, "Description of the table").fill("Typed in the stale tab")
    create.click(click_count=2, delay=300)
    expect(page.locator("#unseen")).to_be_visible()
    expect(control(page, "Level of the table")).to_have_value("public")
    expect(control(page, "Description of the table")).to_have_value("Typed in the stale tab")
    for letter in "xy":
        control(page, "Table name").press(letter)
        control(page, "Table name").press("Enter")
        settled(page)
    expect(page.locator("#footer")).to_contain_text("Level of the table is now “public”.")
    expect(page.locator("#unseen li")).to_have_count(1)
    expect(create).to_be_disabled()
    check_page(page)
    screenshot(page, "stale-draft")
    press(page, "I have seen this")
    expect(page.locator("#unseen")).to_be_hidden()
    confirm(page)


def test_a_stale_tab_does_not_overwrite_the_same_field(page, draft, check_page, screenshot):
    draft("contested.csv")
    in_another_tab(page, "Level of city", "restricted")
    control(page, "Level of city").select_option("public")
    enter(page, "Display name of city", "Town")
    settled(page)
    expect(page.get_by_text("is now “restricted”; you entered “public”.")).to_be_visible()
    expect(control(page, "Level of city")).to_have_value("restricted")
    check_page(page)
    screenshot(page, "stale-edit")
    press(page, "Save mine instead")
    expect(control(page, "Level of city")).to_have_value("public")
    expect(page.locator("#unseen")).to_be_hidden()


def test_create_straight_after_an_edit_waits_and_goes_on(page, draft):
    draft("hasty.csv")
    with holding(page, re.compile("/columns/")):
        control(page, "Type of total").select_option("DECIMAL")
        control(page, "Table name").fill("hasty_orders")
        page.get_by_role("button", name="Create table").click()
    expect(page.locator("#grid tbody").get_by_role("cell", name="10.50")).to_be_visible()
    expect(page.get_by_role("heading", name="hasty_orders")).to_be_visible()


def test_text_in_the_field_with_the_cursor_outlasts_a_reload(page, draft):
    draft("typed.csv")
    control(page, "Type of total").select_option("DECIMAL")
    control(page, "Details of city").click()
    typed = {
        "Description": "Where it went",
        "Display name of id": "Number",
        "Precision of total": "12",
        "Description of the table": "All orders",
    }
    for label, text in typed.items():
        control(page, label).fill(text)
        page.reload()
        expect(control(page, label)).to_have_value(text)
        saved(page)
    expect(page.locator("#unseen")).to_be_hidden()


def test_wrong_entries_and_a_change_of_key_are_in_sight(page, draft, check_page, screenshot):
    draft("keyed.csv", "id,day,total\n1,25/03/2024,1.5\n")
    control(page, "id is in the key").check()
    control(page, "Type of total").select_option("DECIMAL")
    enter(page, "Precision of total", "many")
    control(page, "Type of total").select_option("DOUBLE")
    enter(page, "Date format of day", "%Y.%m.%d")
    control(page, "Include id").uncheck()
    expect(page.get_by_text("Not every value fits the date format")).to_be_visible()
    expect(page.get_by_text("This column is in the primary key")).to_be_visible()
    check_page(page)
    screenshot(page, "wrong-entries")
    enter(page, "Date format of day", "")
    control(page, "Include id").check()
    settled(page)
    confirm(page)

    draft("later.csv", "id,day,total\n2,26/03/2024,2.5\n")
    press(page, "Load it into keyed")
    control(page, "id is in the key").uncheck()
    expect(page.locator("#plan")).to_contain_text("id → none")
    settled(page)
    screenshot(page, "key-change")


def test_home_resumes_an_interrupted_file_but_not_its_namesake(page, tmp_path):
    north, south = tmp_path / "north" / "long.csv", tmp_path / "south" / "long.csv"
    for path in (north, south):
        path.parent.mkdir()
        path.write_text("id,note\n" + "".join(f"{n},{path.parent.name * 100}\n" for n in range(22_000)))
        os.utime(path, (1, 1))
    later_chunks = re.compile(r"offset=[1-9]")
    page.on("dialog", lambda dialog: dialog.accept())
    page.route(later_chunks, lambda route: route.abort())
    choose(page, north)
    interrupted = page.url
    control(page, "Display name of id").fill("Number")
    page.goto("/")
    page.unroute(later_chunks)

    choose(page, south)
    expect(page.locator("#counts")).to_contain_text("22,000 rows will load")
    assert page.url != interrupted

    offsets = []
    page.on("request", lambda request: offsets.extend(re.findall(r"offset=(\d+)", request.url)))
    choose(page, north)
    expect(page.locator("#counts")).to_contain_text("22,000 rows will load")
    assert (page.url, offsets[0]) == (interrupted, str(2 * 1024 * 1024))
    expect(control(page, "Display name of id")).to_have_value("Number")


def test_columns_are_mapped_beside_the_message_that_asks_for_it(page, draft, check_page, screenshot):
    draft("clients.csv", "id,city,amount,note\n1,Oslo,5,a\n")
    control(page, "id is in the key").check()
    settled(page)
    confirm(page)
    table = page.url
    page.get_by_role("link", name="Upload more").click()
    renamed = {"name": "next.csv", "mimeType": "text/csv", "buffer": b"town,cust_no,amount,note\nLima,2,6,b\n"}
    page.get_by_label("Choose files").set_input_files(renamed)
    expect(page.locator("#load-problems")).to_contain_text("map one of the file's columns")
    check_page(page)
    screenshot(page, "mapping")
    control(page, "The file’s column for id").select_option(label="cust_no")
    expect(page.locator("#map-id")).to_contain_text("Mapped")
    page.get_by_role("button", name="Accept all").click()
    expect(page.locator("#map-city")).to_contain_text("Mapped")
    expect(page.locator("#counts")).to_contain_text("1 row will load")
    confirm(page, "Append rows")
    assert page.url == table
    expect(page.locator("#grid tbody").get_by_role("row", name=re.compile("2 Lima 6 b"))).to_be_visible()
