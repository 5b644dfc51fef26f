"""What needs stored rows is put to the reviewer, with a way on."""

from decimal import Decimal

from django.core import mail

from ingest.schema import Edit
from scrydon.collecting import tasks
from scrydon.tables import deciding, schemas
from scrydon.tables.models import Status
from scrydon.uploads.models import Draft
from tests.scrydon.collecting.conftest import HEADER, ORDERS
from tests.scrydon.collecting.test_sending import approve

WITH_A_STORED_KEY = f"{HEADER}2,2026-01-06,99.00,Bergen\n3,2026-02-01,1.00,Moss\n"


def page_of(sender):
    return f"/reviews/sent/{sender.sent_id}/"


def test_a_file_with_stored_keys_is_held_until_a_reviewer_chooses(
    sender, table, admin, analyst, browser_of, rows, settings
):
    settings.SENDS_EMAIL = True
    sender.send(WITH_A_STORED_KEY)
    tasks.bring_files_to_review()
    reviewer = browser_of(admin)
    assert "Needs a choice" in reviewer.visit("/")
    assert "Needs a choice" in reviewer.visit("/reviews/")
    assert [each.to for each in mail.outbox] == [[admin.email]]
    assert browser_of(analyst).client.get(page_of(sender)).status_code == 404

    assert "1 bad row id: The table already has a row with this key. First in row 2" in reviewer.visit(page_of(sender))
    assert "Go on to the review" in reviewer.press("Update the rows that have those keys")
    assert len(rows(table)) == 2
    approve(sender, admin)
    assert [row[2] for row in rows(table)] == [Decimal("10.50"), Decimal("99.00"), Decimal("1.00")]


def test_rows_that_the_table_has_can_be_left_out_or_the_file_sent_back(load, sender_to, admin, browser_of, rows):
    table = load(ORDERS, name="orders").table
    sender, reviewer = sender_to(table), browser_of(admin)
    sender.send(f"{ORDERS}3,2026-02-01,1.00,Moss\n")
    reviewer.visit(page_of(sender))
    reviewer.press("Leave out the rows that the table has")
    approve(sender, admin)
    assert len(rows(table)) == 3

    sender.send(ORDERS)
    reviewer.visit(page_of(sender))
    reviewer.press("Request changes", note="<b>March</b>, please")
    assert "send it again. <b>March</b>, please" in sender.visit()
    assert not Draft.objects.exists()


def test_a_reviewer_sees_a_held_file_through_their_masks(load, sender_to, owner, admin, browser_of):
    edits = {"zq_number": Edit(classification="restricted")}
    table = load("zq_number,city\nzq_key,Oslo\n", name="staff", by=["zq_number"], edits=edits).table
    sender = sender_to(table, actor=owner)
    sender.send("zq_number,city\nzq_key,Moss\n")
    assert "zq_key" in browser_of(owner).visit(page_of(sender))
    (reviewer := browser_of(admin)).visit(page_of(sender))
    assert "only an owner can see the result" in reviewer.text
    assert "zq_" not in reviewer.html


def test_the_rules_that_the_sender_is_not_told_are_put_to_the_reviewer(load, sender_to, admin, browser_of, rows):
    load("code\nbasic\n", name="plans")
    edits = {
        "plan": Edit(references="plans.code"),
        "credit": Edit(min="0"),
        "illness": Edit(classification="confidential", allowed=("flu",)),
    }
    table = load("plan,credit,illness\nbasic,5,flu\n", name="cases", edits=edits).table
    sender, reviewer = sender_to(table), browser_of(admin)
    assert "1 row has a problem" in sender.upload("plan,credit,illness\nbasic,-5,flu\ngold,6,flu\nbasic,7,pox\n")
    assert "3 rows are ready to send" in sender.press("Save and check again", value="1")
    sender.send()

    page = reviewer.visit(page_of(sender))
    assert "1 bad row plan:" in page
    assert "1 bad row illness:" in page
    assert "The rule: exists in plans.code." in page
    reviewer.press("Set the bad rows aside")
    approve(sender, admin)
    assert rows(table) == [("basic", 5, "flu"), ("basic", 1, "flu")]


def test_a_void_change_is_submitted_again_and_a_rejected_one_is_deleted(sender, table, admin, owner):
    sender.send(f"{HEADER}3,2026-02-01,1.00,Moss\n")
    first = sender.sent.change
    schemas.edit_schema(actor=owner, table=table, edits={"amount": Edit(type=table.schema.included[3].type)})
    assert "Waiting for review" in sender.visit()
    tasks.bring_files_to_review()
    first.refresh_from_db()
    assert (first.status, sender.sent.change.status) == (Status.VOID, Status.WAITING)

    deciding.reject(actor=admin, change=sender.sent.change, note="Not ours")
    assert "has rejected it. Not ours" in sender.visit()
    assert not Draft.objects.exists()


def test_under_four_eyes_a_links_maker_does_not_approve_its_files(sender, team, admin, owner, refused):
    team.four_eyes = True
    team.save()
    sender.send(f"{HEADER}3,2026-02-01,1.00,Moss\n")
    assert refused(approve, sender, admin) == ["four-eyes"]
    approve(sender, owner)
    assert sender.sent.outcome == Status.APPLIED


def test_a_doubt_is_put_to_the_reviewer_with_a_button_and_no_code(load, sender_to, admin, browser_of):
    sender = sender_to(load("city,share\nOslo,5%\nMoss,7%\nAlta,9%\n", name="shares").table)
    sender.send("city,share\nVoss,0.05\nBodø,0.07\nHell,0.08\n")
    page = browser_of(admin).visit(page_of(sender))
    assert "It is right as it is" in page
    assert "changed-scale" not in page
