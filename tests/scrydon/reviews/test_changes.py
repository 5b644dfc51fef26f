"""Reviewing a change that waits."""

import re

import pytest
from django.urls import reverse

from ingest.schema import Edit
from scrydon.accounts.models import Team
from scrydon.reviews import comments
from scrydon.reviews.models import Comment
from scrydon.tables import deciding, purging, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Status, Table

INBOX = "/reviews/"


def post(client, name, change, **data):
    response = client.post(reverse(f"reviews:{name}", args=[change.pk]), {"fingerprint": change.fingerprint} | data)
    change.refresh_from_db()
    return response


def amending(column, **values):
    return {"column": column} | {f"amend-{column}-{name}": value for name, value in values.items()}


def listed(response):
    return re.findall(r'data-column="(\w+)"', response.text)


def test_the_inbox_counts_what_a_person_can_decide(change, client_of, admin, analyst, outsider):
    link = change.get_absolute_url()
    page = client_of(admin).get(INBOX).text
    assert link in page
    assert 'class="count">1<' in page
    own = client_of(analyst).get(INBOX).text
    assert link in own
    assert 'class="count"' not in own
    assert not any(link in client_of(outsider).get(INBOX, {"tab": tab}).text for tab in ("waiting", "mine", "decided"))


def test_the_inbox_says_why_a_change_waits_and_names_no_withheld_column(
    people, analyst, admin, owner, client_of, count_queries
):
    schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)})
    for_one = count_queries(client_of(admin), INBOX)
    schemas.edit_schema(actor=analyst, table=people, edits={"id": Edit(primary_key=False)})
    schemas.edit_schema(actor=owner, table=people, edits={"city": Edit(classification="restricted")})
    assert "The column city is dropped." in client_of(owner).get(INBOX).text
    page = client_of(admin).get(INBOX).text
    assert all(text in page for text in ("The primary key changes.", "A column that is withheld from you changes."))
    assert not re.search(r"\bcity\b", page)
    assert count_queries(client_of(admin), INBOX) == for_one


def test_a_column_is_found_by_any_of_its_names_unless_it_is_withheld(people, analyst, admin, owner, client_of):
    schemas.edit_schema(actor=owner, table=people, edits={"code": Edit(display_name="Door key")})
    people.refresh_from_db()
    url = schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)}).get_absolute_url()
    pages = {text: client_of(admin).get(url, {"find": text}) for text in (" DOOR", "c", "pay")}
    assert [listed(page) for page in pages.values()] == [["code"], ["city", "code"], []]
    assert "<strong>Door key</strong>" in pages["c"].text


def test_only_its_author_and_reviewers_can_open_a_change(change, client_of, viewer, outsider, make_member, team):
    for person in (viewer, outsider, make_member("colleague", team, "analyst")):
        assert client_of(person).get(change.get_absolute_url()).status_code == 404
        assert post(client_of(person), "decide", change, decision="approve").status_code == 404


def test_a_reviewer_sees_the_reasons_and_the_rows_through_the_proposed_masks(change, client_of, admin):
    client = client_of(admin)
    page = client.get(change.get_absolute_url()).text
    assert "The new column pay is restricted." in page
    assert "first@example.com" in page
    assert "51000" not in page
    as_viewer = client.get(change.get_absolute_url(), {"view_as": "viewer"}).text
    assert "[REDACTED]" in as_viewer
    assert "first@example.com" not in as_viewer


def test_approval_makes_the_table_and_a_second_click_does_no_harm(change, client_of, admin):
    client = client_of(admin)
    assert [post(client, "decide", change, decision="approve", note="Fine").status_code for _ in "12"] == [302, 302]
    assert (change.status, change.note, Table.objects.get().rows) == (Status.APPLIED, "Fine", 2)
    assert "Approved by admin" in client.get(change.get_absolute_url()).text


def test_an_approval_is_for_the_change_that_was_shown(change, client_of, admin, owner):
    shown = change.fingerprint
    amended = amending("city", classification="confidential", display_name="city", viewer="partial")
    assert post(client_of(owner), "decide", change, decision="amend", **amended).url.endswith("#column-city")
    response = post(client_of(admin), "decide", change, decision="approve", fingerprint=shown, note="Typed with care")
    assert (response.status_code, change.status) == (422, Status.WAITING)
    assert "amended after you opened it" in response.text
    assert "Typed with care" in response.text

    post(client_of(admin), "decide", change, decision="approve")
    city = change.table.classified.columns["city"]
    assert (city.classification, city.masks) == ("confidential", {"viewer": "partial"})
    assert "display_name" not in city.declared


@pytest.mark.parametrize(
    "data",
    [
        amending("pay", classification="internal", display_name="pay"),
        amending("pay", classification="restricted", display_name="pay", admin="clear"),
        amending("city", classification="secret", display_name="city"),
        {"level": "secret"},
    ],
)
@pytest.mark.parametrize("decision", ["amend", "approve"])
def test_an_amendment_that_is_wrong_or_beyond_the_reviewer_changes_nothing(change, client_of, admin, data, decision):
    before = change.fingerprint
    assert post(client_of(admin), "decide", change, decision=decision, **data).status_code == 422
    assert (change.fingerprint, change.status) == (before, Status.WAITING)


@pytest.mark.parametrize(
    ("role", "decision", "status"),
    [
        ("admin", "request_changes", Status.RETURNED),
        ("admin", "reject", Status.REJECTED),
        ("analyst", "withdraw", Status.WITHDRAWN),
        ("admin", "withdraw", Status.WAITING),
        ("analyst", "approve", Status.WAITING),
        ("admin", "shrug", Status.WAITING),
    ],
)
def test_other_decisions_write_nothing(change, client_of, request, role, decision, status):
    client = client_of(request.getfixturevalue(role))
    post(client, "decide", change, decision=decision)
    assert (change.status, Table.objects.count()) == (status, 0)
    assert change.get_status_display() in client.get(change.get_absolute_url()).text


def test_under_four_eyes_the_page_says_why_an_admin_cannot_approve(load, team, client_of, admin):
    Team.objects.update(four_eyes=True, review_policy="always")
    team.refresh_from_db()
    change = load("a\n1\n", admin)
    page = client_of(admin).get(change.get_absolute_url()).text
    assert "nobody approves their own change" in page
    assert "This team reviews every change" in page
    assert post(client_of(admin), "decide", change, decision="approve").status_code == 422


def test_comments_stay_text_and_follow_a_change_into_its_next_round(change, submit, client_of, admin, analyst):
    client, url = client_of(admin), reverse("reviews:thread", args=[change.pk])
    assert "&lt;b&gt;Why?" in client.post(f"{url}?column=email", {"comment-email": "<b>Why?\0"}).text
    post(client, "decide", change, decision="request_changes", note="See city", **{"comment-city": "Never sent"})
    page = client_of(analyst).get(submit().get_absolute_url())
    assert all(text in page.text for text in ("&lt;b&gt;Why?", "Never sent", "See city", "in an earlier submission"))
    assert listed(page) == ["email", "city", "pay", "id"]


def test_a_comment_needs_text_a_column_and_an_open_change(change, admin, refused):
    assert refused(comments.add, actor=admin, change=change, text=" ") == ["empty-comment"]
    assert refused(comments.add, actor=admin, change=change, text="x" * 4001) == ["text-too-long"]
    assert refused(comments.add, actor=admin, change=change, text="x", column="none") == ["unknown-column"]
    deciding.reject(actor=admin, change=change)
    assert refused(comments.add, actor=admin, change=change, text="x") == ["comments-closed"]


def test_a_withheld_column_has_no_thread_and_cannot_be_amended(people, analyst, admin, owner, refused):
    change = schemas.edit_schema(actor=analyst, table=people, edits={"city": Edit(include=False)})
    comments.add(actor=owner, change=change, column="pay", text="The highest is 72000.")
    assert comments.threads(reader=admin, change=change) == {}
    assert refused(comments.add, actor=admin, change=change, column="pay", text="x") == ["unknown-column"]
    amend = {"actor": admin, "change": change, "fingerprint": change.fingerprint}
    assert refused(deciding.amend, **amend, edits={"pay": Edit(include=False)}) == ["unknown-column"]


def test_a_purge_takes_the_comments(change, admin, owner):
    comments.add(actor=admin, change=change, text="Is first@example.com right?")
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    purging.purge_history(actor=owner, table=Table.objects.get())
    assert not Comment.objects.exists()


def test_each_kind_of_change_says_what_it_would_do(people, load, analyst, admin, client_of):
    load("id,city,code,pay\n4,Oslo,fourth-code-4444,1\n")
    people.refresh_from_db()
    expected = {
        "city is Oslo": undoing.delete_rows(
            actor=analyst, table=people, filters=[Filter("city", "eq", "Oslo")], count=3
        ),
        "From version 2 to version 1": undoing.restore(actor=analyst, table=people, version=1),
        "Dropped, with its values": schemas.edit_schema(
            actor=analyst, table=people, edits={"city": Edit(include=False)}
        ),
        "<del>Oslo</del> → <ins>Bodø</ins>": load("id,city,code,pay\n1,Bodø,x,2\n", analyst, mode="replace"),
    }
    for text, change in expected.items():
        assert text in client_of(admin).get(change.get_absolute_url()).text


def test_a_restore_says_how_many_rows_it_leaves(people, load, analyst, admin, client_of):
    load("id,city,code,pay\n4,Oslo,fourth-code-4444,1\n")
    people.refresh_from_db()
    change = undoing.restore(actor=analyst, table=people, version=1)
    assert "4 now, 3 afterwards" in client_of(admin).get(change.get_absolute_url()).text


def test_a_change_that_its_table_has_outgrown_is_shown_as_void(people, load, analyst, admin, client_of):
    change = undoing.delete_rows(actor=analyst, table=people, filters=[Filter("city", "eq", "Oslo")], count=2)
    load("id,city,code,pay\n4,Oslo,fourth-code-4444,1\n")
    page = client_of(admin).get(change.get_absolute_url()).text
    assert "no longer do what was shown" in page
    assert 'value="approve"' not in page


def test_a_wide_change_puts_what_needs_attention_first_at_no_more_queries(
    change, load, analyst, admin, client_of, count_queries
):
    client = client_of(admin)
    narrow = [count_queries(client, url) for url in (change.get_absolute_url(), INBOX)]
    names = [f"c{number}" for number in range(299)]
    edits = {name: Edit(classification="confidential") for name in names[200:]}
    text = ",".join([*names, "email"]) + "\n" + "x," * 299 + "first@example.com\n"
    wide = load(text, analyst, name="wide", edits=edits | {"email": Edit(classification="internal")})
    page = client.get(wide.get_absolute_url())
    assert listed(page) == ["email", *names[200:249]]
    assert page.text.index("The suggestion to make email") < page.text.index("The new column c200")
    assert [count_queries(client, url) for url in (wide.get_absolute_url(), INBOX)] == narrow
    assert max(narrow) <= 27


def test_email_tells_reviewers_and_then_the_author_without_quoting_anyone(
    settings, submit, admin, owner, viewer, run_jobs, mailoutbox
):
    settings.SENDS_EMAIL = True
    change = submit(file="<b>.csv\nBcc: someone@example.com")
    deciding.request_changes(actor=admin, change=change, note="51000 is too much")
    run_jobs()
    assert sorted((mail.recipients(), mail.subject) for mail in mailoutbox) == [
        (["admin@example.com"], "Please review staff"),
        (["analyst@example.com"], "Your change to staff needs changes"),
        (["owner@example.com"], "Please review staff"),
    ]
    for mail in mailoutbox:
        assert mail.message().get_content_type() == "text/plain"
        assert change.get_absolute_url() in mail.body
        assert "<b>.csv Bcc:" in mail.body
        assert "51000" not in mail.body


def test_an_approval_takes_along_the_levels_that_the_page_shows(change, client_of, admin):
    raised = amending("city", classification="restricted", display_name="city") | {"level": "confidential"}
    warned = post(client_of(admin), "decide", change, decision="approve", **raised)
    post(client_of(admin), "decide", change, decision="approve", effect=warned.context["effect_shown"], **raised)
    assert (change.table.level, change.table.classified.columns["city"].classification) == (
        "confidential",
        "restricted",
    )


def test_four_eyes_stop_an_approval_that_brings_its_own_loosening(change, team, client_of, admin):
    Team.objects.update(four_eyes=True)
    lowered = amending("email", classification="internal", display_name="email")
    warned = post(client_of(admin), "decide", change, decision="approve", **lowered)
    assert "someone else then has to approve" in warned.text
    lowered["effect"] = warned.context["effect_shown"]
    assert "nobody approves their own" in post(client_of(admin), "decide", change, decision="approve", **lowered).text
    assert change.status == Status.WAITING


def test_controls_that_were_only_opened_amend_nothing(load, analyst, client_of, admin):
    change = load('"Net\npay"\n1\n', analyst, level="confidential")
    shown, client = change.fingerprint, client_of(admin)
    assert 'value="Net pay"' in client.get(reverse("reviews:thread", args=[change.pk]), {"column": "Net_pay"}).text
    level = change.outcome.classified.columns["Net_pay"].classification
    untouched = amending("Net_pay", classification=level, display_name="Net pay") | {"level": "confidential"}
    post(client, "decide", change, decision="approve", **untouched)
    assert (change.status, change.fingerprint) == (Status.APPLIED, shown)


def test_the_inbox_shows_a_dismissal_ahead_of_routine_reasons(load, analyst, client_of, admin):
    text = "email 1,email 2,email 3\n" + ",".join(["first@example.com"] * 3)
    load(text, analyst, edits={"email 3": Edit(classification="internal")})
    assert "make email 3 confidential is dismissed" in client_of(admin).get(INBOX).text


def test_home_lists_the_longest_waiting_first(submit, client_of, admin):
    first, second = submit(), submit(name="later")
    page = client_of(admin).get("/").text
    assert page.index(first.get_absolute_url()) < page.index(second.get_absolute_url())


def test_a_physical_name_is_shown_only_where_it_differs_by_more_than_spaces(load, analyst, client_of, admin):
    page = client_of(admin).get(load("Cost centre,VAT %\na,1\n", analyst, level="public").get_absolute_url()).text
    assert re.findall(r'mono">(\w+)</p>', page) == ["VAT"]


def test_a_note_typed_before_amending_is_kept_as_a_comment(change, client_of, admin):
    post(client_of(admin), "decide", change, decision="amend", note="Towns identify people here.")
    assert [each.text for each in change.comments.all()] == ["Towns identify people here."]
