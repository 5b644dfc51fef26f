"""The record of processing, and conflicts of level in Governance and on the confirmation page."""

import io
import re
from datetime import timedelta

import openpyxl
import pytest

from ingest.schema import Edit
from scrydon.accounts import tokens
from scrydon.audit.models import Entry
from scrydon.publishing.models import Publication
from scrydon.reviews.processing import ProcessingRecord
from scrydon.tables import lifecycle, schemas, spreadsheet_links
from scrydon.tables.classifying import conflicts
from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter
from scrydon.tables.models import Change, Table
from scrydon.uploads.page.tokens import token_of
from tests.scrydon.uploads.conftest import upload  # noqa: F401

PATIENTS = "id,city,email,phone,zq_diagnosis\n1,Oslo,a@example.com,+44 20 7946 0958,Asthma\n"
PLACES = "id,name,postcode\n1,Depot,AB1 2CD\n"


def levels():
    return {table.name: table.classified.columns["postcode"].classification for table in Table.objects.all()}


@pytest.fixture
def places(load):
    """`postcode` is confidential in `customers`, and so is `name`, which there is a person's."""
    edits = {"postcode": Edit(classification="confidential"), "name": Edit(kind="personal-name")}
    load(PLACES, name="customers", edits=edits)
    load(PLACES, name="shops")
    load(PLACES, name="vans")


def test_the_record_names_each_mask_when_columns_of_one_kind_differ(load, team, owner, viewer):
    table = load("email,other_email\nann@example.com,bo@example.com\n").table
    schemas.edit_schema(actor=None, table=table, edits={"email": Edit(masks={"viewer": "hash"})})
    [entry] = ProcessingRecord(reader=owner, team=team).entries()
    assert entry.readers[-1] == "Viewers, keyed hash (email) and redacted (other_email): viewer"


def test_the_record_names_readers_and_retention_and_nothing_that_is_withheld(
    load, team, owner, admin, viewer, client_of
):
    table = load(PATIENTS, name="patients").table
    lifecycle.set_purpose(actor=None, table=table, purpose="=Treating patients", legal_basis="contract")
    set_row_filter(actor=None, table=table, audience="viewer", tests=[Filter.parse("city=Oslo")])
    schemas.edit_schema(actor=None, table=table, edits={"phone": Edit(include=False)})
    for person in (admin, viewer):
        tokens.create(name="of another team", actor=person)
    spreadsheet_links.create(actor=owner, table=table, name="Board", lifetime=timedelta(days=1))
    Publication.objects.create(team=team, table=table, destination="bi", name="patients", role=1, publisher=owner)

    health, email, phone = ProcessingRecord(reader=owner, team=team).entries()
    assert (health.holding.kind, health.readers, health.copies) == ("health", ["Owners, unmasked: owner"], [])
    assert email.readers == ["Owners, unmasked: owner", "Admins, unmasked: admin", "Viewers, redacted: viewer"]
    assert email.row_filters == ["viewers: city is Oslo"]
    assert email.tokens == ["1 API token of admin", "1 spreadsheet link of owner"]
    assert email.copies == ["patients in bi (redacted)"]
    assert email.retention == "Everything is kept, with no time limit."
    assert phone.document()["dropped_columns"] == ["phone"]

    for person, knows in ((owner, True), (admin, False)):
        client = client_of(person)
        book = openpyxl.load_workbook(io.BytesIO(client.get("/governance/data/record/").getvalue()))
        cells = [cell for sheet in book for row in sheet for cell in row]
        assert not any(cell.data_type == "f" for cell in cells)
        for text in (client.get("/governance/data/").text, str([cell.value for cell in cells])):
            assert "Treating patients" in text
            assert ("zq_diagnosis" in text, "Health" in text, "1 column" not in text) == (knows,) * 3
    assert Entry.objects.filter(action="processing_record.exported").count() == 2
    assert client_of(viewer).get("/governance/data/").status_code == 403


def test_apply_to_all_changes_each_table_unless_the_page_is_outdated(places, load, team, admin, client_of):
    def press(page):
        sent = dict(re.findall(r'name="(shown|conflict)" value="([^"]*)"', page))
        return client.post("/governance/levels/apply/", sent, follow=True).text

    client = client_of(admin)
    assert [each.subject for each in conflicts.in_team(reader=admin, team=team)] == ["postcode"]
    outdated = client.get("/governance/levels/").text
    load(PLACES, name="sheds")
    assert "have changed since" in (page := press(outdated))
    assert "Changed 3 tables." in press(page)
    assert set(levels().values()) == {"confidential"}


def test_a_withheld_column_is_in_no_conflict_and_a_rule_is(load, team, owner, admin, client_of):
    load(PLACES, name="customers", edits={"postcode": Edit(classification="restricted")})
    load(PLACES, name="shops")
    assert conflicts.in_team(reader=admin, team=team) == []
    client_of(admin).post("/governance/levels/", {"name": "Post code", "level": "confidential"})
    found = conflicts.in_team(reader=owner, team=team)
    assert [(each.level, each.tables_below) for each in found] == [("confidential", "shops"), ("restricted", "shops")]


def test_the_confirmation_page_remarks_on_a_conflict_and_applies_it_through_review(places, upload, team, analyst):  # noqa: F811
    team.review_policy = "always"
    team.save()
    page = upload(PLACES.replace("id,", "depot,"), actor=analyst)
    assert "This column is confidential in customers, but not here or in shops and vans." in page.look()
    assert page.html.count("Apply to all") == 1
    for _ in range(2):
        shown = page.post("levels", keys=token_of("postcode"))
    assert "2 changes to raise it wait for review" in shown
    assert page.columns["postcode"].classification == "confidential"
    assert Change.objects.waiting().count() == 2
    assert levels()["shops"] == "internal"


def test_the_confirmation_page_tells_of_no_withheld_column(load, upload, analyst):  # noqa: F811
    load(PLACES, name="customers", edits={"postcode": Edit(classification="restricted")})
    assert "This column is" not in upload("postcode\nZZ9 9ZZ\n", actor=analyst).look()
