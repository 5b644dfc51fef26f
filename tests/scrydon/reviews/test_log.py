"""Reading and exporting the audit log."""

import csv
import io

import pytest
from django.test import Client
from django.utils import timezone

from ingest.schema import Edit
from scrydon import audit
from scrydon.accounts import credentials, members, teams, tokens
from scrydon.accounts.models import Role
from scrydon.reviews import periodic
from scrydon.reviews.log import Log, LogFilter
from scrydon.tables import deciding, lifecycle, purging, schemas
from scrydon.tables.reading import ChangeView, TableView
from scrydon.uploads import staging

PAGE = "/governance/audit/"


@pytest.fixture
def read(team):
    return lambda reader, **wanted: Log(reader=reader, team=team, wanted=LogFilter(**wanted)).page(limit=100)


def test_everything_that_is_promised_is_recorded_under_its_kind(change, team, admin, analyst, viewer, password, read):
    Client().post("/sign-in/", {"username": "viewer", "password": password})
    members.set_role(membership=viewer.memberships.get(), role=Role.ANALYST, actor=admin)
    staging.start_with(actor=analyst, team=team, name="more.csv", content=b"a\n1\n")
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    schemas.edit_schema(actor=admin, table=change.table, edits={"city": Edit(description="Where")})
    TableView(reader=admin, table=change.table).page()
    TableView(reader=analyst, table=change.table).page()
    TableView(reader=analyst, table=change.table).export("csv")
    expected = {
        "accounts": ["viewer account.signed_in"],
        "membership": ["admin member.role_changed"],
        "uploads": ["analyst upload.started"],
        "decisions": ["admin change.approved", "analyst change.submitted"],
        "loads": ["analyst table.created"],
        "edits": ["admin table.schema_edited"],
        "reads": ["admin table.read_in_clear"],
        "exports": ["analyst table.exported"],
    }
    assert {kind: [f"{line.person} {line.action}" for line in read(admin, kind=kind)] for kind in expected} == expected


def test_a_column_that_has_become_restricted_is_no_longer_named_to_admins(change, admin, owner, read):
    ChangeView(reader=admin, change=change).rows()
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    TableView(reader=admin, table=change.table).page()
    schemas.edit_schema(actor=owner, table=change.table, edits={"email": Edit(classification="restricted")})
    assert ["email" in line.details for line in read(owner, kind="reads")] == [True, True]
    assert ["email" in line.details for line in read(admin, kind="reads")] == [False, False]


def test_the_log_is_filtered_paged_and_its_own_teams(team, other_team, admin, analyst, client_of, read):
    client, began = client_of(admin), timezone.now().date()
    for number in range(120):
        audit.record(action="table.loaded", actor=None, team=team, subject=f"table-{number:03}")
    audit.record(action="table.loaded", actor=admin, team=other_team, subject="theirs")
    first = client.get(PAGE, {"person": "(operator)"})
    older = client.get(PAGE, {"person": "(operator)", "before": first.context["older"]})
    subjects = [line.subject for page in (first, older) for line in page.context["lines"]]
    assert subjects == [f"table-{number:03}" for number in reversed(range(120))]
    today = timezone.now().date()
    assert len(read(admin, subject="TABLE-11", since=began, until=today)) == 10
    assert not read(admin, until=today.replace(year=2001, day=1))
    assert not read(admin, subject="theirs")
    assert client_of(analyst).get(PAGE).status_code == 403


@pytest.mark.parametrize("query", [{"since": "soon"}, {"kind": "x"}, {"subject": "\0"}, {"format": "pdf"}])
def test_a_wrong_filter_is_explained(admin, client_of, query):
    page = client_of(admin).get(PAGE, query).text
    assert 'class="error' in page or "is not a format" in page


def test_an_export_has_every_match_as_text_and_is_itself_recorded(team, admin, client_of, read):
    audit.record(action="upload.started", actor=admin, team=team, subject="=cmd()", bytes=7)
    response = client_of(admin).get(PAGE, {"kind": "uploads", "format": "csv"})
    header, row = csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig")))
    assert header == ["Time", "Person", "Action", "Subject", "Details", "Sentence"]
    assert row[1:] == ["admin", "upload.started", "'=cmd()", "7 bytes", "admin began to upload =cmd()."]
    assert [line.action for line in read(admin, kind="exports")] == ["audit.exported"]


def test_details_are_told_in_words(people, team, owner, viewer, read):
    TableView(reader=owner, table=people).export("csv")
    members.set_role(membership=viewer.memberships.get(), role=Role.ANALYST, actor=owner)
    teams.update(team=team, actor=owner, four_eyes=True)
    audit.record(action="publication.failed", actor=None, team=team, subject=people, cause="copy-not-found")
    lifecycle.set_drift_policy(actor=owner, table=people, new_columns="reject", type_drift="")
    audit.record(action="upload.edited", actor=owner, team=team, subject="a.csv", fields=["classification", "sheet"])
    assert [line.details for line in read(owner)[:7]] == [
        "changed level, sheet",
        "if a later file has new columns: refuse the file · if a later file does not fit a type: as for the team",
        "the copy was not found",
        "Four eyes: admins and owners need a review too — changed from “Off” to “On”",
        "role from viewer to analyst",
        "version 1 · as csv · unmasked: code · 1 restricted column unmasked",
        f"data.csv · 3 rows loaded · version 1 · 3 rows in all · SHA-256 {people.current.receipt.sha256}",
    ]


def told(lines):
    return [(line.person, line.action, line.subject) for line in lines]


def test_the_log_keeps_a_persons_account_entries_up_to_the_day_they_left(team, other_team, owner, analyst, read):
    other_team.memberships.create(user=analyst, role=Role.VIEWER)
    tokens.create(name="for marketing", actor=analyst)
    credentials.set_password(password="another long password", actor=analyst)
    members.remove(membership=team.memberships.get(user=analyst), actor=owner)
    credentials.set_email(email="later@example.com", actor=analyst)
    assert told(read(owner, kind="accounts")) == [
        ("analyst", "password.changed", "analyst"),
        ("analyst", "token.created", ""),
    ]
    assert not read(owner, subject="marketing")


def test_reset_links_are_in_the_log_under_whoever_made_them(owner, viewer, outsider, read):
    for person in (viewer, outsider):
        credentials.issue_reset_link(user=person)
        credentials.email_reset_links(email=person.email)
    assert told(read(owner, subject="viewer")) == told(read(owner))
    assert told(read(owner)) == [
        ("(Scrydon)", "password.link_emailed", "viewer"),
        ("(operator)", "password.link_issued", "viewer"),
    ]


def test_an_automatic_void_is_not_the_operators(change, owner, analyst, read):
    members.remove(membership=analyst.memberships.get(), actor=owner)
    deciding.void_outdated()
    assert [line.action for line in read(owner, person="(Scrydon)")] == ["change.void"]
    assert not read(owner, person="(operator)")


def test_each_decision_on_a_review_item_is_recorded_without_its_note(people, team, admin, owner, read):
    review = periodic.start(actor=admin, team=team)
    item = review.items.filter(owners_only=False).first()
    periodic.decide(actor=admin, item=item, decision="follow_up", note="Ask about 72000")
    rest = periodic.accept_rest(actor=owner, review=review)
    decided = [(line.person, line.details) for line in read(admin) if line.action == "review.item_decided"]
    assert rest
    assert decided == [("owner", "people · accepted")] * rest + [("admin", "people · follow up")]


def test_the_log_says_what_was_amended_or_edited_and_quotes_no_typed_text(people, analyst, admin, owner, read):
    change = schemas.edit_schema(actor=analyst, table=people, edits={"id": Edit(primary_key=False)})
    edits = {"code": Edit(masks={"viewer": "partial"}, description="Such as first-code-1111")}
    deciding.amend(actor=admin, change=change, fingerprint=change.fingerprint, edits=edits)
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    amended = "code: mask for viewers as for its level → last four characters · code: description changed"
    details = {line.action: line.details for line in read(admin)}
    assert details["change.amended"] == amended
    assert details["table.schema_edited"].endswith(f"id: in the primary key yes → no · {amended} · amended by admin")

    schemas.edit_schema(actor=owner, table=change.table, edits={"code": Edit(classification="restricted")})
    assert "code: level confidential → restricted" in read(owner)[0].details
    assert read(admin)[0].details.endswith("1 withheld column changed")
    assert "code" not in str(read(admin))
    purging.purge_table(actor=owner, table=change.table)
    assert "code" not in str(read(admin))
