from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, control, press, settled

PATIENTS = "ref,Name,postcode,diagnosis\n1,Anna Mockford,AB1 2CD,Asthma\n2,Peter Examplar,EF3 4GH,Gout\n"


def test_an_owner_settles_a_conflict_and_finds_the_data_by_kind(page_of, file, check_page, screenshot):
    page = page_of("owner", viewport={"width": 1280, "height": 720})
    choose(page, file("shop,postcode\nNorth,ZZ1 1ZZ\n", "shops.csv"))
    settled(page)
    confirm(page)
    choose(page, file(PATIENTS, "patients.csv"))
    settled(page)
    control(page, "Details of postcode").click()
    page.get_by_label("Kind of data").select_option("Postal address")
    expect(page.get_by_text("This column is confidential here, but not in shops.")).to_be_visible()
    settled(page)
    screenshot(page, "kinds-conflict")
    press(page, "Apply to all")
    expect(page.get_by_role("button", name="Apply to all")).to_be_hidden()
    confirm(page)

    page.goto("/governance/levels/")
    page.get_by_label("Columns of the kind").select_option("Postal address")
    page.get_by_label("Are at least").select_option("restricted")
    page.get_by_role("button", name="Add the rule").click()
    expect(page.get_by_text("Less protected:")).to_contain_text("patients.postcode (confidential), shops.postcode")
    check_page(page)
    screenshot(page, "kinds-levels")

    page.get_by_role("link", name="Data by kind").click()
    expect(page.get_by_role("row").filter(has_text="Special category")).to_contain_text("diagnosis")
    check_page(page)
    screenshot(page, "kinds-data")
