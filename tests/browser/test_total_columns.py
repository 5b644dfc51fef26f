"""A later file's total column is left out, or asked about, on the confirmation page."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_steps import save_step
from tests.browser.uploading import choose, confirm, control, settled


@pytest.fixture
def page(page_of):
    return page_of("owner")


def test_a_running_total_in_next_months_file_is_asked_about(page, file, screenshot):
    choose(page, file("Team,Jan,Feb,Mar,Total\nRed,10,20,35,65\nBlue,1,2,4,7\nGrey,5,5,7,17\n", "budget.csv"))
    page.locator("#suggestions li").first.get_by_role("button", name="Apply").click()
    expect(page.locator("#counts")).to_contain_text("9 rows will load")
    confirm(page)

    choose(page, file("Team,Apr,May,TOTAL,YTD\nRed,10,20,30,95\nBlue,1,2,3,10\n", "budget-may.csv"))
    expect(page.locator("#steps")).to_contain_text("looks like a total")
    screenshot(page, "possible-total")
    page.get_by_text("Change the step", exact=True).click()
    control(page, "Totals to leave out").fill("Total\nYTD")
    save_step(page)
    expect(page.locator("#counts")).to_contain_text("4 rows will load")
    settled(page)
    screenshot(page, "total-left-out")
