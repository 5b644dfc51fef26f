"""A sender uploads a file, puts it right and submits it, and the table gets the rows that they saw."""

import gzip
import html
import io
import re
from datetime import date
from decimal import Decimal

import openpyxl
from django.core import mail

from ingest.schema import Edit
from ingest.steps import CleanText
from ingest.types import DOUBLE
from scrydon.collecting import sending
from scrydon.tables import deciding
from scrydon.tables.models import Status
from scrydon.uploads.models import Draft
from scrydon.uploads.page.tokens import token_of
from tests.scrydon.collecting.conftest import HEADER


def approve(sender, reviewer):
    change = sender.sent.change
    deciding.approve(actor=reviewer, change=change, fingerprint=change.fingerprint)


def test_the_filled_in_workbook_waits_for_review_whatever_the_policy(
    sender, table, team, admin, rows, browser_of, settings
):
    settings.SENDS_EMAIL, team.review_policy = True, "never"
    team.save()
    workbook = openpyxl.load_workbook(io.BytesIO(sender.client.get(f"{sender.home}workbook/").getvalue()))
    workbook.active.append([3, date(2026, 2, 1), 5.5, "Bodø"])
    workbook.save(saved := io.BytesIO())

    assert "1 row is ready to send" in sender.upload(saved.getvalue(), "february.xlsx")
    assert "Waiting for review" in sender.send(name="<b>Kim</b>\u202e", email="kim@example.com", note="<i>Late</i>")
    assert (sender.sent.change.status, len(rows(table))) == (Status.WAITING, 2)
    assert [each.subject for each in mail.outbox] == ["Please review orders"]
    assert "Kim" not in mail.outbox[0].body

    reviewer = browser_of(admin)
    page = reviewer.visit(sender.sent.change.get_absolute_url())
    for told in ("from <b>Kim</b>, kim@example.com", "<i>Late</i>", "1 inserted", "through an upload link"):
        assert told in page
    approve(sender, admin)
    assert rows(table)[2] == (3, date(2026, 2, 1), Decimal("5.50"), "Bodø")
    assert "has accepted it" in sender.visit()
    assert f"{sender.link}, approved by admin" in reviewer.visit(f"/tables/{table.pk}/history/")
    assert not Draft.objects.exists()


def test_a_sender_matches_headers_answers_questions_and_mends_cells(sender, sender_to, table, admin, rows):
    lines = (
        "Ref;day;amount;city;Memo",
        "3;03/04/2026;1,50;Bodø;a",
        "4;05/04/2026;lots;Moss;b",
        "3;06/04/2026;2;Alta;c",
    )
    assert "matched below by a best guess" in sender.upload("\n".join([*lines, ";07/04/2026;3;Voss;d\n"]))
    assert "Your file needs a column for id" in sender.press("Save the columns", **{"column-id": ""})
    twice = {"column-id": token_of("city")}
    assert "chosen twice" in sender.press("Save the columns", **twice)
    assert "What does 03/04/2026 mean?" in sender.press("Save the columns", **{"column-id": token_of("Ref")})
    sender.press("March 4, 2026")
    sender.press("Answer the questions again")
    page = sender.press("3 April 2026")
    assert "3 rows have a problem" in page
    assert "An earlier row has the same key" in page
    assert "Send for review" not in page

    leave_out = html.unescape(re.findall(r'name="leave_out" value="([^"]*)"', sender.html)[-1])
    page = sender.press("Save and check again", value=["7,25", "5", ""], leave_out=leave_out)
    assert "3 rows are ready to send" in page
    assert "Not asked for, and so left out: Memo" in page
    sender.send()
    approve(sender, admin)
    assert rows(table)[2:] == [
        (3, date(2026, 4, 3), Decimal("1.50"), "Bodø"),
        (4, date(2026, 4, 5), Decimal("7.25"), "Moss"),
        (5, date(2026, 4, 6), Decimal("2.00"), "Alta"),
    ]

    next_month = "Ref;day;amount;city\n6;2026-05-01;1;Moss\n"
    assert "as in your last file" not in sender_to(table, like=sender).upload(next_month)
    assert "as in your last file" in sender.upload(next_month)
    assert "1 row is ready to send" in sender.press("Save the columns")


def test_other_sources_neither_read_a_sent_file_nor_are_changed_by_it(load, sender_to, admin, rows):
    steps = (CleanText(("city",), find="Bodø"),)
    table = load(f"{HEADER}1,25/01/2026,1.250,Oslo\n", name="orders", steps=steps).table
    sender, recipes, schema = sender_to(table), table.recipes, table.schema

    assert "What does 03/04/2026 mean?" in sender.upload(f"{HEADER}2,03/04/2026,1.5,Bodø\n")
    sender.send(f"{HEADER}2,03/25/2026,1.5,Bodø\n")
    approve(sender, admin)
    assert rows(table)[1] == (2, date(2026, 3, 25), Decimal("1.500"), "Bodø")
    assert (table.recipes, table.schema) == (recipes, schema)
    assert "What does 1.234 mean?" in sender.upload("id;day;amount;city\n3;2026-01-01;1.234;Moss\n")


def test_a_file_with_no_header_is_matched_and_read_in_its_columns_units(load, sender_to, admin, rows):
    table = load(
        "share,weight\n5%,2 kg\n",
        name="parts",
        edits={"share": Edit(type=DOUBLE, percent=True), "weight": Edit(type=DOUBLE, unit="kg")},
    ).table
    sender = sender_to(table)
    assert "A number, in per cent" in sender.text
    assert "Column 2" in sender.upload("3 kg,7%\n4 kg,8%\n")
    weight, share = re.findall(r'<option value="(\w+)"', sender.html)[:2]
    sender.press("Save the columns", **{"column-share": share, "column-weight": weight})
    sender.send()
    approve(sender, admin)
    assert rows(table) == [(0.05, 2), (0.07, 3), (0.08, 4)]


def test_a_file_that_cannot_be_sent_says_why(load, sender_to):
    table = load("id,city\n1,Oslo\n", name="places", edits={"city": Edit(nullable=False)}).table
    sender = sender_to(table)
    assert "This file is empty" in sender.announce(0).json()["message"]
    for content, reason in {
        "id,city\n": "The file has no rows",
        "id\n2\n": "needs a column for city",
        "a,b\n2,x\n": "needs a column for city",
        "id,city\n2,\n": "Mend or leave out 1 row",
        b"%PDF-1.7\n\0\1": "PDF",
    }.items():
        assert reason in sender.upload(content)
        answer = sender.client.post(sender.url, {"send": "", "name": "Kim", "revision": 0})
        assert (answer.status_code, sender.sent.sent_at) == (422, None)


def test_a_stale_tab_and_a_double_click_send_nothing_unseen(sender):
    sender.upload(f"{HEADER}3,2026-02-01,x,Moss\n")
    sender.press("Save and check again", value="1")
    first_tab = sender.html
    sender.press("Undo")
    sender.press("Save and check again", value="2")
    sender.html = first_tab
    assert "changed in another tab" in sender.send(note="Kept")
    assert "Kept" in sender.text

    sender.send()
    assert sender.client.post(sender.url, sender.posted).status_code == 302
    assert "has been sent or discarded" in sender.client.post(sender.url, {"discard": ""}).text
    assert sender.sent.link.table.changes.waiting().count() == 1


def test_size_and_rate_are_limited(sender, sender_to, table, monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_LINK_FILE_BYTES", "1024")
    monkeypatch.setenv("SCRYDON_MAX_LINK_FILES_A_DAY", "3")
    monkeypatch.setattr(sending, "MOST_EDITS", 1)
    too_large = sender.announce(2048)
    assert too_large.status_code == 413
    assert "has 2.0\xa0KB, and the link takes at most 1.0\xa0KB" in too_large.json()["message"]

    place = sender.announce(5).json()["files"][0]["url"]
    assert sender.client.put(f"{place}?offset=0", b"123456").json()["code"] == "past-the-end"
    assert "deleted" in sender.upload(gzip.compress((HEADER + "3,2026-02-01,1,Moss\n" * 1000).encode()), "a.csv.gz")
    assert sender.arrival.status_code == 413
    sender.upload(f"{HEADER}3,2026-02-01,x,Moss\n")
    sender.press("Save and check again", value="y")
    assert "which is the limit" in sender.press("Save and check again", value="z")

    sender.press("Discard")
    too_many = sender_to(table, like=sender).announce(5)
    assert (too_many.status_code, "at most 3 files in 24 hours" in too_many.json()["message"]) == (429, True)
    assert sender_to(table).announce(5).status_code == 200


def test_a_messy_workbook_is_matched_explained_and_mended(load, sender_to, admin, rows):
    edits = {"size": Edit(allowed=("S", "M")), "credit limit": Edit(min="0")}
    stored = "id,email kind,a,b,c,day,credit limit,size\n1,x,x,x,x,2026-01-01,1.25,S\n"
    table = load(stored, name="customers", edits=edits).table
    workbook = openpyxl.Workbook()
    workbook.active.append(["id", "E-mail kind", "a", "b", "c", "day", "Credit", "size"])
    workbook.active.append([2, *"xxxx", date(2026, 2, 23), 1201.5, "Medium"])
    workbook.active.append([3, *"xxxx", "24/02/2026", -20, "M"])
    workbook.active.append([4, *"xxxx", date(2026, 2, 25), "tbc", "S"])
    workbook.save(saved := io.BytesIO())
    sender = sender_to(table)

    assert "matched below by a best guess" in sender.upload(saved.getvalue(), "north.xlsx")
    page = sender.press("Save the columns")
    for told in ("size: It must be one of S, M", "Credit: It must be at least 0.", "Credit: It must be a number"):
        assert told in page
    headers = re.findall(r'<th scope="col">(.*?)</th>', sender.html.split("mend-grid")[-1])
    assert headers == ["id", "E-mail kind", "a", "Credit", "size"]
    assert "DOUBLE" not in page

    assert "3 rows are ready to send" in sender.press("Save and check again", value=["M", "20", "7.5"])
    sender.send()
    approve(sender, admin)
    assert [(row[5].day, float(row[6]), row[7]) for row in rows(table)[1:]] == [
        (23, 1201.5, "M"),
        (24, 20, "M"),
        (25, 7.5, "S"),
    ]
