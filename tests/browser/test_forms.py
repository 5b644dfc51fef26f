"""The rule for forms, where it depends on the browser: a dropped connection, two reviewers, a double click."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.network import holding

START_REVIEW = """
from django.utils import timezone
from scrydon.accounts.models import Team

review = Team.objects.get(slug=SLUG).reviews.create(started_at=timezone.now())
for subject in ("orders", "staff"):
    review.items.create(topic="new", subject=subject, lines=["The table was made."])
print(review.get_absolute_url())
"""


@pytest.fixture
def agenda_of(page_of, server, team):
    address = server.python(f"SLUG = {team.slug!r}\n{START_REVIEW}").strip()

    def open_agenda(role):
        page = page_of(role)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(address)
        return page

    return open_agenda


def item(page, subject):
    return page.locator("form[data-item]", has=page.get_by_label(f"Note on {subject}"))


def choose(page, subject, decision):
    item(page, subject).get_by_label(decision).check()


def expect_word(page, subject, word):
    expect(item(page, subject).locator("[data-word]")).to_have_text(word)


def test_a_decision_made_offline_is_not_saved_until_it_is(agenda_of, screenshot):
    page = agenda_of("admin")
    for subject in ("orders", "staff"):
        choose(page, subject, "Accepted")
        expect_word(page, subject, "Saved")
    expect(page.get_by_role("button", name="Accept the rest")).to_be_hidden()
    page.context.set_offline(True)
    choose(page, "orders", "Follow up")
    expect_word(page, "orders", "Not saved")
    screenshot(page, "agenda-offline")
    page.get_by_role("button", name="Sign off…").click()
    sign_off = page.get_by_role("button", name="Sign off", exact=True)
    expect(sign_off).to_be_disabled()
    page.context.set_offline(False)
    sign_off.click()
    expect(page.get_by_role("region", name="Decisions")).to_contain_text("Follow up")


def test_a_second_reviewer_is_shown_the_first_ones_decision(agenda_of, check_page, screenshot):
    first, second = agenda_of("owner"), agenda_of("admin")
    choose(first, "orders", "Follow up")
    first.get_by_label("Note on orders").fill("Ask about the codes")
    first.keyboard.press("Tab")
    expect_word(first, "orders", "Saved")
    choose(second, "orders", "Accepted")
    expect(item(second, "orders")).to_contain_text("“Follow up”")
    expect(second.get_by_label("Note on orders")).to_have_value("Ask about the codes")
    expect(second.locator("#agenda-actions")).to_contain_text("1 item is not saved.")
    check_page(second)
    screenshot(second, "agenda-conflict")
    first.reload()
    expect(item(first, "orders").get_by_label("Follow up")).to_be_checked()
    second.get_by_role("button", name="Save again").click()
    expect_word(second, "orders", "Saved")
    first.reload()
    expect(item(first, "orders").get_by_label("Accepted")).to_be_checked()
    expect(first.get_by_label("Note on orders")).to_have_value("Ask about the codes")


def test_accepting_the_rest_waits_for_a_note(agenda_of):
    page = agenda_of("admin")
    page.get_by_label("Note on orders").fill("Seen with the owner")
    with holding(page, re.compile("/items/")):
        page.get_by_role("button", name="Accept the rest").click()
        expect_word(page, "orders", "Saving…")
    expect(page.get_by_text("You accepted 2 items.")).to_be_visible()
    expect(page.get_by_label("Note on orders")).to_have_value("Seen with the owner")


def test_a_double_click_and_a_reload_make_one_token(page_of, screenshot):
    page = page_of("analyst")
    page.goto("/account/tokens/")
    page.get_by_label("What is it for?").fill("nightly")
    page.get_by_role("button", name="Create token").dblclick()
    secret = page.get_by_label("Your new token").input_value()
    page.reload()
    expect(page.get_by_label("Your new token")).to_have_value(secret)
    expect(page.get_by_role("button", name="Revoke nightly")).to_have_count(1)
    screenshot(page, "token-reloaded")


def test_a_note_with_the_cursor_and_a_decision_that_was_not_sent_outlast_a_reload(agenda_of):
    page = agenda_of("admin")
    page.route(re.compile("/items/"), lambda route: route.abort())
    choose(page, "orders", "Follow up")
    expect_word(page, "orders", "Not saved")
    page.get_by_label("Note on staff").fill("Half a thought")
    page.reload()
    expect_word(page, "staff", "Not saved")
    page.unroute(re.compile("/items/"))
    for subject in ("orders", "staff"):
        expect_word(page, subject, "Saved")
    colleague = agenda_of("owner")
    expect(item(colleague, "orders").get_by_label("Follow up")).to_be_checked()
    expect(colleague.get_by_label("Note on staff")).to_have_value("Half a thought")


def test_a_decision_sent_after_a_reload_does_not_overwrite_a_colleagues(agenda_of):
    page, colleague = agenda_of("admin"), agenda_of("owner")
    page.route(re.compile("/items/"), lambda route: route.abort())
    choose(page, "orders", "Accepted")
    choose(colleague, "orders", "Follow up")
    expect_word(colleague, "orders", "Saved")
    page.reload()
    page.unroute(re.compile("/items/"))
    expect(item(page, "orders")).to_contain_text("“Follow up”")
    page.reload()
    expect(item(page, "orders")).to_contain_text("“Follow up”")
    expect(item(page, "orders").get_by_label("Accepted")).to_be_checked()


def test_a_form_sent_offline_stays_and_one_whose_subject_is_gone_says_so(page_of, check_page, screenshot):
    page = page_of("analyst")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/account/tokens/")
    page.get_by_label("What is it for?").fill("weekly")
    page.context.set_offline(True)
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_text("That was not sent")).to_be_visible()
    screenshot(page, "form-offline")
    page.context.set_offline(False)
    page.get_by_role("button", name="Create token").click()
    expect(page.get_by_role("button", name="Revoke weekly")).to_be_visible()

    other = page.context.new_page()
    other.on("dialog", lambda dialog: dialog.accept())
    other.goto(page.url)
    other.get_by_role("button", name="Revoke weekly").click()
    expect(other.get_by_role("button", name="Revoke weekly")).to_be_hidden()
    page.get_by_role("button", name="Revoke weekly").click()
    expect(page.get_by_role("heading", name="That is no longer there")).to_be_visible()
    check_page(page)
    screenshot(page, "form-gone")
    page.get_by_role("link", name="Go back").click()
    expect(page.get_by_label("What is it for?")).to_be_visible()
