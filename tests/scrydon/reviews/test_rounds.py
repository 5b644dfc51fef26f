"""What is carried from one round of a change to the next, and who is named for it."""

from importlib import import_module

import pytest
from django.apps import apps

from ingest.schema import Edit
from scrydon.reviews import comments
from scrydon.reviews.models import Comment
from scrydon.tables import deciding, lifecycle, purging, schemas
from scrydon.tables.models import Change, Status, Table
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
    assert second.reasons == ["A reviewer's amendment to the classification of town is not kept."]
    approve(second, admin)
    assert second.status == Status.APPLIED


def said(reader, change):
    threads = comments.threads(reader=reader, change=change)
    return {name: [comment.text for comment in thread] for name, thread in threads.items()}


def test_threads_outlast_new_names_and_a_column_that_is_left_out(desk, admin, client_of):
    first = desk.confirm()
    for column, text in {"": "Call it contacts", "mail": "Call it email", "city": "Leave it out"}.items():
        comments.add(actor=admin, change=first, column=column, text=text)
    send_back(desk, first, admin)
    desk.post("choices", name="contacts")
    desk.edit("mail", name="email")
    desk.edit("city", include="false")
    second = desk.confirm()
    assert said(admin, second) == {"": ["Call it contacts", "Leave it out"], "email": ["Call it email"]}
    page = client_of(admin).get(second.get_absolute_url()).text
    assert all(text in page for text in ("An earlier round", "on <code>city</code>", "on <code>mail</code>"))


def test_threads_outlast_the_renaming_of_a_stored_table(people, analyst, admin):
    first = schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)})
    comments.add(actor=admin, change=first, column="city", text="Why?")
    deciding.request_changes(actor=admin, change=first)
    lifecycle.rename(actor=admin, table=people, name="staff")
    second = schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)})
    assert said(admin, second) == {"city": ["Why?"]}


def test_the_author_is_shown_an_amendment_and_the_reviewer_its_undoing(desk, admin, client_of):
    first = desk.confirm()
    amend(first, admin, city=Edit(description="Of the office"))
    assert "Amended by admin" in desk.client.get(first.get_absolute_url()).text
    assert "city description none → Of the office" in send_back(desk, first, admin)
    desk.edit("city", description="Of birth")
    page = client_of(admin).get(desk.confirm().get_absolute_url()).text
    assert "admin amended the description of city to “Of the office”, and this round has “Of birth” instead." in page


def test_a_purge_reaches_the_earlier_rounds_of_a_new_table(desk, admin, owner):
    first = desk.confirm()
    comments.add(actor=admin, change=first, text="Is first@example.com right?")
    send_back(desk, first, admin)
    approve(desk.confirm(), admin)
    purging.purge_history(actor=owner, table=Table.objects.get())
    assert not Comment.objects.exists()
    purging.purge_table(actor=owner, table=Table.objects.get())
    assert not Change.objects.exists()


def test_rounds_that_were_stored_without_links_get_them(desk, admin):
    first = desk.confirm()
    send_back(desk, first, admin)
    second = desk.confirm()
    approve(second, admin)
    Change.objects.update(previous=None, led_to=None)
    import_module("scrydon.tables.migrations.0003_link_rounds").link(apps, None)
    assert list(Change.objects.values_list("previous", "led_to")) == [(first.pk, None), (None, second.table_id)]
