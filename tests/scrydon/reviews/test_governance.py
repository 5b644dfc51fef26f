"""The governance page, and a team's periodic review."""

import io
import re
from datetime import timedelta

import openpyxl
import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse
from django.utils import timezone

from ingest.schema import Edit
from scrydon.accounts import members, teams
from scrydon.accounts.models import Role
from scrydon.reviews import overview, periodic, record
from scrydon.reviews.models import Review
from scrydon.tables import lifecycle, purging, schemas

PAGE = "/governance/"
LATER = timezone.localdate() + timedelta(days=30)


def edit(table, **edits):
    schemas.edit_schema(actor=None, table=table, edits=edits)
    table.refresh_from_db()


def close(review, actor):
    periodic.accept_rest(actor=actor, review=review)
    periodic.sign_off(actor=actor, review=review, next_due=LATER)


def said(review, reader):
    return "\n".join(
        f"{each.item}: {line}" for each in record.items(reader=reader, review=review) for line in each.lines
    )


def cells(response):
    book = openpyxl.load_workbook(io.BytesIO(response.getvalue()))
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row]


def test_the_figures_follow_the_schemas(people, team, viewer):
    edit(people, code=Edit(masks={"viewer": "clear"}), city=Edit(include=False))
    figures = overview.figures(team)
    assert dict(figures.columns) == {"public": 0, "internal": 1, "confidential": 1, "restricted": 1}
    assert {each.name: each.in_clear for each in figures.audiences} == {
        "Owners": [0, 1, 1, 1],
        "Admins": [0, 1, 1, 0],
        "Analysts": [0, 1, 0, 0],
        "Viewers": [0, 1, 1, 0],
        "Other teams": [0, 0, 0, 0],
    }


def test_an_admin_cannot_find_a_restricted_column_by_looking_or_searching(people, client_of, admin, owner):
    assert "<code>pay</code>" in client_of(owner).get(PAGE, {"q": "pay"}).text
    page = client_of(admin).get(PAGE).text
    assert "<code>code</code>" in page
    assert "1 withheld from you" in page
    assert "<code>pay</code>" not in page
    assert "No sensitive column or table matches" in client_of(admin).get(PAGE, {"q": "pay"}).text


def test_governance_is_for_the_teams_admins(people, team, client_of, owner, analyst, outsider):
    review = periodic.start(actor=owner, team=team)
    assert client_of(analyst).get(PAGE).status_code == 403
    assert people.get_absolute_url() not in client_of(outsider).get(PAGE).text
    assert {client_of(each).get(review.get_absolute_url()).status_code for each in (analyst, outsider)} == {404}
    with pytest.raises(PermissionDenied):
        periodic.start(actor=analyst, team=team)


def test_a_dismissal_is_listed_until_its_column_is_raised(load, client_of, admin):
    table = load("email\nfirst@example.com\n", admin, edits={"email": Edit(classification="internal")}).table
    assert "dismissed by admin" in client_of(admin).get(PAGE).text
    edit(table, email=Edit(classification="confidential"))
    assert "dismissed by admin" not in client_of(admin).get(PAGE).text


def test_a_table_has_nobody_once_its_person_can_no_longer_upload(people, team, analyst):
    assert list(overview.unowned(team)) == [people]
    lifecycle.hand_over(actor=None, table=people, to=analyst)
    assert not overview.unowned(team)
    members.set_role(membership=analyst.memberships.get(), role=Role.VIEWER, actor=None)
    assert list(overview.unowned(team)) == [people]


def test_the_agenda_is_what_changed_since_the_last_review_began(people, load, team, owner, viewer):
    lifecycle.hand_over(actor=None, table=people, to=owner)
    first = periodic.start(actor=owner, team=team)
    assert periodic.start(actor=owner, team=team) == first
    assert "people: Created with 4 columns" in said(first, owner)
    edit(people, code=Edit(classification="internal"))
    close(first, owner)
    edit(people, code=Edit(classification="confidential"))
    load("id,city,code,pay\n4,Oslo,x,1\n")
    members.set_role(membership=viewer.memberships.get(), role=Role.ADMIN, actor=owner)
    teams.update(team=team, actor=owner, review_policy="never")

    second = periodic.start(actor=owner, team=team)
    assert [line.split(" (")[0] for line in said(second, owner).splitlines()] == [
        "Finance: Changes that need an admin’s review — changed from “Risky changes only” to “Never”",
        "viewer: Role changed from viewer to admin",
        "people: The level of code is lowered from confidential to internal",
        "people: code: level internal → confidential",
        "people: It holds personal data, and keeps its rows with no time limit.",
    ]
    periodic.decide(actor=owner, item=second.items.first(), decision="follow_up", note="Turn it on again")
    close(second, owner)
    third = periodic.start(actor=owner, team=team)
    assert [item.topic for item in third.items.all()] == ["carried", "kept"]
    assert "Turn it on again" in said(third, owner)


def test_items_about_withheld_columns_are_the_owners(people, team, admin, owner, refused):
    review = periodic.start(actor=admin, team=team)
    hidden = review.items.get(owners_only=True)
    assert refused(periodic.decide, actor=admin, item=hidden, decision="accepted") == ["not-in-clear"]
    assert refused(close, review, admin) == ["items-undecided"]
    periodic.decide(actor=owner, item=hidden, decision="accepted", note="pay stays")
    close(review, admin)
    assert "New restricted columns: pay" in said(review, owner)
    assert "New confidential columns: code" in said(review, admin)

    edit(people, code=Edit(classification="restricted"))
    assert "code" not in said(review, admin)
    purging.purge_table(actor=owner, table=people)
    assert not any("pay" in f"{each.lines} {each.note}" for each in record.items(reader=admin, review=review))


def test_a_sign_off_freezes_the_record_and_sets_the_next_date(people, load, team, owner, client_of, refused):
    client = client_of(owner)
    client.post(reverse("reviews:start_review"), {"team": team.slug})
    review = Review.objects.get()
    item, sign_off = review.items.first(), reverse("reviews:sign_off", args=[review.pk])
    decide = reverse("reviews:decide_item", args=[review.pk, item.pk])
    assert "1 of 4 decided" in client.post(decide, {"decision": "corrected", "note": "=1+1"}).text
    assert client.post(decide, {"decision": "perhaps"}).status_code == 422
    assert "missing on 3 items" in client.post(sign_off, {"next_due": LATER}).text
    client.post(reverse("reviews:accept_rest", args=[review.pk]))
    assert {client.post(sign_off, {"next_due": due}).status_code for due in ("", "soon", "2001-01-01")} == {422}
    assert client.post(sign_off, {"next_due": LATER, "note": "Done"}).status_code == 302

    load("a\n1\n", name="later")
    assert "4 columns in 1 table" in client.get(review.get_absolute_url()).text
    assert f"next review due {LATER.day} {LATER:%B %Y}" in client.get(PAGE).text
    assert client.post(decide, {"decision": "accepted"}).status_code == 422
    assert refused(periodic.discard, actor=owner, review=review) == ["review-closed"]
    assert refused(periodic.sign_off, actor=owner, review=review, next_due=LATER) == ["review-closed"]
    written = cells(client.get(reverse("reviews:workbook", args=[review.pk])))
    assert {"Corrected", "Done", "=1+1"} <= {cell.value for cell in written}
    assert "f" not in {cell.data_type for cell in written}


def test_a_discarded_review_leaves_its_items_for_the_next(people, team, owner, client_of):
    review = periodic.start(actor=owner, team=team)
    agenda = said(review, owner)
    client_of(owner).post(reverse("reviews:discard_review", args=[review.pk]))
    again = periodic.start(actor=owner, team=team)
    assert (again != review, said(again, owner)) == (True, agenda)


def test_no_page_takes_more_queries_for_more_tables(load, team, admin, client_of, count_queries):
    client, counts = client_of(admin), []
    edits = {"email": Edit(classification="internal"), "code": Edit(classification="confidential")}
    for names in ("a", "bcd"):
        for name in names:
            load("email,code\nfirst@example.com,x\n", name=name, edits=edits)
        review = periodic.start(actor=admin, team=team)
        agenda = count_queries(client, review.get_absolute_url())
        close(review, admin)
        others = (review.get_absolute_url(), PAGE, reverse("reviews:audit"))
        counts.append([agenda, *(count_queries(client, url) for url in others)])
    assert counts[0] == counts[1]
    assert max(counts[0]) <= 22


def test_a_table_is_one_item_under_its_present_name_and_a_follow_up_leads_with_its_note(people, team, owner):
    first = periodic.start(actor=owner, team=team)
    item = first.items.get(topic="new", owners_only=False)
    periodic.decide(actor=owner, item=item, decision="follow_up", note="Ask about the codes")
    close(first, owner)
    edit(people, code=Edit(classification="internal"))
    lifecycle.hand_over(actor=None, table=people, to=owner)
    lifecycle.rename(actor=None, table=people, name="staff")

    carried, changed = periodic.start(actor=owner, team=team).items.exclude(topic="kept")
    assert (carried.subject, changed.subject) == ("staff", "staff")
    assert carried.lines[0] == f"{first}: Ask about the codes"
    assert [line.split(" (")[0] for line in changed.lines] == [
        "The level of code is lowered from confidential to internal",
        "Handed over to owner",
        "Renamed from people to staff",
    ]


def test_the_agenda_folds_no_change_of_a_table_away(load, team, owner, client_of):
    headers = [f"Contact {n}" for n in range(9)]
    text = f"{','.join(headers)}\n{','.join(['ann@example.com'] * 9)}\n"
    table = load(text, owner).table
    for n in range(7):
        edit(table, **{f"Contact_{n}": Edit(classification="internal")})
    for _ in range(3):
        load(text, owner, mode="replace")
    review = periodic.start(actor=owner, team=team)
    lines = review.items.get(topic="new").lines
    assert [line.split(" (")[0] for line in lines] == [
        "Created with 9 columns",
        f"New confidential columns: {', '.join(headers)}.",
        *(f"The level of Contact {n} is lowered from confidential to internal" for n in range(7)),
        "All of the table's rows are replaced",
    ]
    assert re.search(r"\(3 times, last on \d+ \w+ \d+, by owner\)\.$", lines[-1])
    agenda = client_of(owner).get(review.get_absolute_url()).text.partition('class="list agenda"')[2]
    assert "The level of Contact 6" in agenda.partition("<details")[0]


def test_a_refused_sign_off_lists_what_is_undecided_with_a_way_to_hand_over(people, team, owner, client_of):
    review, client = periodic.start(actor=owner, team=team), client_of(owner)
    review.items.exclude(topic="unowned").update(decision="accepted")
    action = re.search(r'action="([^"]*sign-off[^"]*)"', client.get(review.get_absolute_url()).text)[1]
    page = client.post(action, {"next_due": LATER}).text
    assert page.count('role="radiogroup"') == 1
    assert reverse("tables:settings", args=[people.pk]) in page


def test_home_tells_admins_once_the_review_is_due(team, admin, analyst, client_of):
    close(periodic.start(actor=admin, team=team), admin)
    assert "has been due" not in client_of(admin).get("/").text
    Review.objects.update(next_due=timezone.localdate())
    assert "has been due" in client_of(admin).get("/").text
    assert "has been due" not in client_of(analyst).get("/").text


def test_an_admin_who_accepts_the_rest_is_told_what_is_left_for_an_owner(people, team, admin, client_of):
    review = periodic.start(actor=admin, team=team)
    page = client_of(admin).post(reverse("reviews:accept_rest", args=[review.pk]), follow=True).text
    assert "You accepted 3 items. Ask an owner to decide 1 item" in page


def test_a_sensitive_column_is_found_by_its_name_with_spaces(load, client_of, admin):
    load("Billing Email\nann@example.com\n", admin)
    assert "Billing_Email" in client_of(admin).get(PAGE, {"q": "billing email"}).text


def test_a_sensitive_column_is_found_by_its_header(load, client_of, owner):
    load("id,Work E-mail\n1,ann@example.com\n", owner)
    assert "<code>Work_E_mail</code>" in client_of(owner).get(PAGE, {"q": "Work E-mail"}).text
