"""What is carried from one round of a change to the next, and who is named for it."""

import pytest

from ingest.schema import Edit
from scrydon.tables import deciding
from scrydon.tables.models import Status, Table
from tests.scrydon.uploads.conftest import upload  # noqa: F401

CONTACTS = "id,mail,city\n1,first@example.com,Oslo\n2,second@example.com,Bergen\n"


@pytest.fixture
def desk(upload, analyst):  # noqa: F811
    """The analyst's draft of a new table. It needs review, since `mail` is suggested as confidential."""
    return upload(CONTACTS, actor=analyst)


def amend(change, reviewer, level=None, **edits):
    deciding.amend(actor=reviewer, change=change, fingerprint=change.fingerprint, edits=edits, level=level)


def approve(change, reviewer):
    deciding.approve(actor=reviewer, change=change, fingerprint=change.fingerprint)


def send_back(desk, change, reviewer):
    deciding.request_changes(actor=reviewer, change=change)
    return desk.look()


@pytest.mark.parametrize("sent_back", [False, True])
def test_a_reviewer_who_lowers_a_level_is_the_one_who_dismissed_the_suggestion(desk, admin, owner, sent_back):
    change = desk.confirm()
    amend(change, admin, mail=Edit(classification="internal"))
    if sent_back:
        send_back(desk, change, admin)
        change = desk.confirm()
    approve(change, owner)
    assert Table.objects.get().dismissed["mail"].by == "admin"


def test_the_authors_dismissal_stays_theirs_through_other_amendments(desk, admin):
    desk.look()
    desk.edit("mail", classification="internal")
    change = desk.confirm()
    amend(change, admin, mail=Edit(description="Of the office"), city=Edit(classification="public"))
    approve(change, admin)
    assert Table.objects.get().dismissed["mail"].by == "analyst"


def test_undoing_a_reviewers_level_needs_review_even_under_other_names(upload, analyst, admin):  # noqa: F811
    desk = upload("id,city\n1,Oslo\n", actor=analyst)
    desk.look()
    desk.post("choices", level="public")
    first = desk.confirm()
    amend(first, admin, city=Edit(classification="confidential"))
    send_back(desk, first, admin)
    desk.post("choices", name="offices", level="internal")
    desk.edit("city", name="town")
    desk.edit("city", classification="internal")
    assert desk.standing.proposal.needs_review
    second = desk.confirm()
    assert (second.table_name, second.status, second.previous) == ("offices", Status.WAITING, first)
    assert second.reasons == [
        "admin amended the classification of town to confidential, and this round has internal instead."
    ]
    approve(second, admin)
    assert second.status == Status.APPLIED
