from playwright.sync_api import expect

from tests.browser.uploading import choose, confirm, press, settled

STATEMENT = b"""Booked,Amount,Clause,Weight,Due
24-03-14,500.00 DR,1.1,12 kg,3 listopada 2024
24-03-15,12.00 CR,1.10,5 kg,4 listopada 2024
"""


def test_questions_about_values_are_answered_on_the_page(page_of, check_page, screenshot):
    page = page_of("owner")
    choose(page, {"name": "statement.csv", "mimeType": "text/csv", "buffer": STATEMENT})
    settled(page)
    check_page(page)
    screenshot(page, "value-questions")
    for answer in ("14 March 2024", "-500.00", "3 October 2024"):
        press(page, answer)
    screenshot(page, "value-answers")
    confirm(page)
    for value in ("2024-03-14", "-500.00", "1.10", "2024-10-03"):
        expect(page.locator("main")).to_contain_text(value)
