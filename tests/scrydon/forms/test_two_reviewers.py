"""Two reviewers at one change, or at one item of the team's review, lose nothing that either typed."""

import pytest
from django.urls import reverse
from lxml import html

from ingest.schema import Edit
from scrydon.reviews import periodic
from scrydon.tables import deciding
from scrydon.tables.models import Status


def opened_controls(page, change, column):
    """Return the entries that a column's amending controls add to the decision."""
    thread = page.client.get(reverse("reviews:thread", args=[change.pk]), {"column": column})
    controls = html.fromstring(thread.text).xpath("//*[@class='amend']//*[self::input or self::select]")
    return {control.name: control.value or "" for control in controls}


def decide(page, decision, **entries):
    level = page.tree.xpath("//input[@form='decision' and @name='shown']/@value")
    shown = [*level, *([entries.pop("shown")] if "shown" in entries else [])]
    return page.press("Approve", decision=decision, shown=shown, **{"level": "internal"} | entries)


def test_a_second_request_for_changes_keeps_its_text(tab, change, owner, admin):
    second = tab(admin, "reviews:change", change)
    decide(tab(owner, "reviews:change", change), "request_changes", note="Drop the pay")
    refused = decide(second, "request_changes", note="Rename the city")
    assert "no longer waiting for review. It has been sent back to its author." in refused.errors[0]
    assert refused.texts("//textarea[@name='comment-']") == ["Rename the city"]


def test_a_second_approval_says_that_its_amendments_were_not_made(tab, change, owner, admin):
    second = tab(admin, "reviews:change", change)
    entries = opened_controls(second, change, "city") | {"amend-city-classification": "restricted"}
    decide(tab(owner, "reviews:change", change), "approve")
    refused = decide(second, "approve", note="Now it is safe", **entries)
    assert "no longer waiting" in refused.errors[0]
    assert refused.texts("//section[h2='What you entered was not saved']//dd") == ["restricted", "Now it is safe"]


def test_amendments_outlast_a_refused_approval_and_undo_nobody_elses(tab, change, owner, admin):
    page = tab(admin, "reviews:change", change)
    entries = opened_controls(page, change, "city") | {"amend-city-description": "Where they work"}
    edits = {"city": Edit(classification="confidential")}
    deciding.amend(actor=owner, change=change, fingerprint=change.fingerprint, edits=edits, level="confidential")
    refused = decide(page, "approve", **entries)
    assert "amended after you opened it" in refused.errors[0]
    values = {control.name: control.value for control in refused.tree.xpath("//*[@form='decision'][not(self::button)]")}
    assert values["amend-city-description"] == "Where they work"
    assert (values["amend-city-classification"], values["level"]) == ("confidential", "confidential")


def test_a_change_that_was_amended_unseen_is_not_rejected(tab, change, owner, admin):
    page = tab(admin, "reviews:change", change)
    deciding.amend(actor=owner, change=change, fingerprint=change.fingerprint, edits={}, level="confidential")
    assert decide(page, "reject", note="Too open").texts("//textarea[@name='note']") == ["Too open"]
    change.refresh_from_db()
    assert change.status == Status.WAITING


def test_a_repeated_comment_is_added_once(client_of, change, admin):
    client, sent = client_of(admin), {"once": "the same drawing", "comment-": "Why?"}
    for _ in range(2):
        assert "Why?" in client.post(reverse("reviews:thread", args=[change.pk]), sent).text
    assert change.comments.count() == 1


@pytest.fixture
def review(people, owner, team):
    return periodic.start(actor=owner, team=team)


def test_signing_off_is_refused_if_a_decision_is_not_the_one_on_the_page(tab, review, owner, admin):
    periodic.accept_rest(actor=owner, review=review)
    page = tab(owner, "reviews:review", review)
    periodic.decide(actor=admin, item=review.items.first(), decision="follow_up")
    shown = page.tree.xpath("//input[@form='sign-off-form']/@value")
    refused = page.press("Sign off", shown=shown, note="All is well")
    assert "has changed" in refused.errors[0]
    assert refused.texts("//dialog//textarea") == ["All is well"]
    review.refresh_from_db()
    assert review.signed_at is None


def test_decisions_that_were_never_seen_are_not_discarded(tab, review, owner, admin, team):
    page = tab(owner, "reviews:review", review)
    periodic.accept_rest(actor=admin, review=review)
    entries = dict(page.tree.get_element_by_id("agenda-actions").form_values())
    assert page.client.post(reverse("reviews:discard_review", args=[review.pk]), entries).status_code == 422
    assert team.reviews.exists()
