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
def draft_page(upload, analyst):  # noqa: F811
    """The analyst's draft of a new table. It needs review, since `mail` is suggested as confidential."""
    return upload(CONTACTS, actor=analyst)


def amend(change, reviewer, level=None, **edits):
    deciding.amend(actor=reviewer, change=change, fingerprint=change.fingerprint, edits=edits, level=level)


def approve(change, reviewer):
    deciding.approve(actor=reviewer, change=change, fingerprint=change.fingerprint)


def send_back(draft_page, change, reviewer):
    deciding.request_changes(actor=reviewer, change=change)
    return draft_page.look()


@pytest.mark.parametrize("sent_back", [False, True])
def test_a_reviewer_who_lowers_a_level_is_the_one_who_dismissed_the_suggestion(draft_page, admin, owner, sent_back):
    change = draft_page.confirm()
    amend(change, admin, mail=Edit(classification="internal"))
    if sent_back:
        send_back(draft_page, change, admin)
        change = draft_page.confirm()
    approve(change, owner)
    assert Table.objects.get().dismissed["mail"].by == "admin"


def test_a_reviewer_who_sets_a_kind_and_a_level_below_its_own_dismissed_the_suggestion(draft_page, admin):
    change = draft_page.confirm()
    amend(change, admin, city=Edit(kind="health", classification="confidential"))
    send_back(draft_page, change, admin)
    approve(draft_page.confirm(), admin)
    assert Table.objects.get().dismissed["city"].by == "admin"


def test_the_authors_dismissal_stays_theirs_through_other_amendments(draft_page, admin):
    draft_page.look()
    draft_page.edit("mail", classification="internal")
    change = draft_page.confirm()
    amend(change, admin, mail=Edit(description="Of the office"), city=Edit(classification="public"))
    approve(change, admin)
    assert Table.objects.get().dismissed["mail"].by == "analyst"


def test_undoing_a_reviewers_level_needs_review_even_under_other_names(upload, analyst, admin):  # noqa: F811
    draft_page = upload("id,city\n1,Oslo\n", actor=analyst)
    draft_page.look()
    draft_page.post("choices", level="public")
    first = draft_page.confirm()
    amend(first, admin, city=Edit(classification="confidential"))
    send_back(draft_page, first, admin)
    draft_page.post("choices", name="offices", level="internal")
    draft_page.edit("city", name="town")
    draft_page.edit("city", classification="internal")
    assert draft_page.state.proposal.needs_review
    second = draft_page.confirm()
    assert (second.table_name, second.status, second.previous) == ("offices", Status.WAITING, first)
    assert second.reasons == ["A reviewer's amendment to the level of city (town) is not kept."]
    approve(second, admin)
    assert second.status == Status.APPLIED


def said(reader, change):
    threads = comments.threads(reader=reader, change=change)
    return {name: [comment.text for comment in thread] for name, thread in threads.items()}


def test_threads_outlast_new_names_and_a_column_that_is_left_out(draft_page, admin, client_of):
    first = draft_page.confirm()
    for column, text in {"": "Call it contacts", "mail": "Call it email", "city": "Leave it out"}.items():
        comments.add(actor=admin, change=first, column=column, text=text)
    send_back(draft_page, first, admin)
    draft_page.post("choices", name="contacts")
    draft_page.edit("mail", name="email")
    draft_page.edit("city", include="false")
    second = draft_page.confirm()
    assert said(admin, second) == {"": ["Call it contacts", "Leave it out"], "email": ["Call it email"]}
    page = client_of(admin).get(second.get_absolute_url()).text
    assert all(text in page for text in ("An earlier submission", "on <code>city</code>", "on <code>mail</code>"))


def test_threads_outlast_the_renaming_of_a_stored_table(people, analyst, admin):
    first = schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)})
    comments.add(actor=admin, change=first, column="city", text="Why?")
    deciding.request_changes(actor=admin, change=first)
    lifecycle.rename(actor=admin, table=people, name="staff")
    second = schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)})
    assert said(admin, second) == {"city": ["Why?"]}


def test_the_author_is_shown_an_amendment_and_the_reviewer_its_undoing(draft_page, admin, client_of):
    first = draft_page.confirm()
    amend(first, admin, city=Edit(description="Of the office"))
    assert "Amended by admin" in draft_page.client.get(first.get_absolute_url()).text
    assert "city: description none → Of the office" in send_back(draft_page, first, admin)
    draft_page.edit("city", description="Of birth")
    page = client_of(admin).get(draft_page.confirm().get_absolute_url()).text
    assert "admin set “description” for city to “Of the office”, but this submission has “Of birth”." in page


def test_a_purge_reaches_the_earlier_rounds_of_a_new_table(draft_page, admin, owner):
    first = draft_page.confirm()
    comments.add(actor=admin, change=first, text="Is first@example.com right?")
    send_back(draft_page, first, admin)
    approve(draft_page.confirm(), admin)
    purging.purge_history(actor=owner, table=Table.objects.get())
    assert not Comment.objects.exists()
    purging.purge_table(actor=owner, table=Table.objects.get())
    assert not Change.objects.exists()


def test_rounds_that_were_stored_without_links_get_them(draft_page, admin):
    first = draft_page.confirm()
    send_back(draft_page, first, admin)
    second = draft_page.confirm()
    approve(second, admin)
    Change.objects.update(previous=None, led_to=None)
    import_module("scrydon.tables.migrations.0003_link_rounds").link(apps, None)
    assert list(Change.objects.values_list("previous", "led_to")) == [(first.pk, None), (None, second.table_id)]
