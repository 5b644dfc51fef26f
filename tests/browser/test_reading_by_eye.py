"""Choices about how a file is read that a person makes by looking at its values."""

import zipfile
from datetime import date

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.uploading import choose, control, settled


@pytest.fixture
def page(team, page_of):
    return page_of("owner", team)


def test_an_encoding_is_chosen_by_a_word(page, tmp_path, check_page, screenshot):
    (tmp_path / "towns.csv").write_bytes("id,town\n1,Málaga\n2,Vigo\n".encode() + b"3,Le\xf3n\n")
    choose(page, tmp_path / "towns.csv")
    settled(page)
    check_page(page)
    screenshot(page, "encodings")
    page.get_by_role("group", name="Encodings").get_by_role("button", name="Málaga").click()
    settled(page)
    expect(page.locator("#reading summary").first).to_contain_text("UTF-8")
    expect(page.get_by_text("Málaga").first).to_be_visible()


def test_damaged_dates_are_mended_with_a_click_each(page, tmp_path, check_page, screenshot):
    book = openpyxl.Workbook()
    for row in [["Item", "Issued", "Due date"], ["Lamp", date(2024, 8, 3), 45400], ["Desk", "13/03/2024", 45410]]:
        book.active.append(row)
    book.save(tmp_path / "invoices.xlsx")
    choose(page, tmp_path / "invoices.xlsx")
    settled(page)
    check_page(page)
    screenshot(page, "damaged-dates")
    page.get_by_role("button", name="8 March 2024").click()
    settled(page)
    expect(page.locator("#questions")).to_have_count(0)
    page.get_by_role("button", name="Read as dates").click()
    settled(page)
    for day in ("2024-03-08", "2024-04-18"):
        expect(page.get_by_text(day).first).to_be_visible()


def test_an_archive_offers_all_its_files_as_one_or_any_one(page, tmp_path, check_page, screenshot):
    with zipfile.ZipFile(tmp_path / "regions.zip", "w") as archive:
        archive.writestr("north.csv", "town,sales\nTromsø,5\n")
        archive.writestr("south.csv", "town,sales\nMandal,7\n")
    choose(page, tmp_path / "regions.zip")
    expect(page.get_by_text("north.csv, south.csv").first).to_be_visible()
    check_page(page)
    screenshot(page, "archive")
    control(page, "File in the archive").select_option(label="All, as one table")
    settled(page)
    expect(page.get_by_text("Tromsø").first).to_be_visible()
    control(page, "File in the archive").select_option(label="south.csv")
    settled(page)
    expect(page.get_by_text("Mandal").first).to_be_visible()
    expect(page.get_by_text("Tromsø")).to_have_count(0)
