"""A later file cannot bring an erased person back."""

import pytest
from django.urls import reverse

from ingest.fixes import Fix, RowId
from ingest.recipe.sources import InputFiles
from scrydon.erasure import erasing
from scrydon.tables import correcting, loading
from scrydon.tables.models import Status
from scrydon.uploads import confirming, fixing
from scrydon.uploads.page.first_rows import preview_rows
from tests.scrydon.erasure.conftest import ANN, traces

HEADER = "id,email,age\n"
LATER = f"{HEADER}3, {ANN.upper()},30\n4,cy@example.com,40\n5,{ANN},zqzqzq\n6,{ANN},too,many\n"


@pytest.fixture
def people(load):
    return load(f"{HEADER}1,{ANN},30\n2,bo@example.com,50\n").table


def test_a_file_is_stopped_and_loads_without_the_person(people, erase, load, refused, rows, settings):
    erasure = erase(ANN)
    assert refused(load, LATER) == refused(load, LATER, name="new") == ["erased-person"]

    receipt = load(LATER, skip_erased=True).receipt

    assert (receipt.rows_in_file, receipt.rows_loaded, receipt.erased, receipt.bad_rows) == (4, 1, 3, 0)
    assert ([row[0] for row in rows(people)], traces(settings, "zqzqzq")) == ([2, 4], set())
    typed = correcting.Correction(people.current.number, 1, "email", "bo@example.com", ANN)
    assert refused(correcting.correct_cell, actor=None, table=people, correction=typed) == ["erased-value"]
    erasing.lift_block(actor=None, erasure=erasure)
    assert load(f"{HEADER}9,{ANN},30\n").receipt.rows_loaded == 1


def test_a_short_number_is_blocked_only_where_it_stood_for_the_person(load, erase, refused):
    load("customer,total\n48213,5\n48214,6\n")
    erase("48213")
    assert load("customer,total\n7,48213\n").receipt.erased == 0
    assert refused(load, "customer\n048213\nA-1\n", name="codes") == ["erased-person"]


def test_a_short_number_that_stood_nowhere_is_blocked_nowhere(load, erase, upload):
    upload("id,note\n1,Ask Ann Lee\n")
    erase("Ann Lee", "1042")
    assert load("total\n1042\n").receipt.rows_loaded == 1


def test_an_address_is_blocked_under_any_header_but_those_that_were_left_out(load, erase, refused):
    load(f"id,email,Boss\n1,{ANN},\n2,bo@example.com,{ANN}\n")
    erase(ANN, columns=["email"])
    assert refused(load, f"id,Contact\n1,{ANN}\n", name="leads") == ["erased-person"]
    assert load(f"id,email,Boss\n3,cy@example.com,{ANN}\n").receipt.rows_loaded == 1


def test_a_file_that_was_checked_before_the_erasure_is_stopped_too(erase, refused, team, write_files, people, tmp_path):
    given = {"actor": None, "team": team, "table": None, "load": loading.Load(name="new"), "folder": tmp_path}
    checked = loading.check(files=InputFiles(write_files(f"{HEADER}3,{ANN},30\n")), **given)
    erase(ANN)
    assert refused(loading.submit_load, checked=checked, **given) == ["stale-check"]


def test_a_draft_offers_to_leave_the_rows_out_beside_its_fixes(people, erase, upload, owner, rows, settings):
    erase(ANN)
    page = upload(f"{LATER}7,di@example.com,x\n", table=people)
    assert page.look().count("The file has 3 rows of a person who has been erased") == 1
    page.post("choices", skip_erased="on")
    fixing.add_fixes(actor=owner, draft=page.draft, fixes=[Fix(RowId(6), "age", "x", "70", page.state.checked.basis)])
    assert "Left out: 3 rows" in page.look()
    assert page.confirm().receipt.erased == 3
    page.run_jobs()
    assert [row[0] for row in rows(people)] == [2, 4, 7]
    assert traces(settings, "zqzqzq") == set()


def test_a_draft_neither_shows_their_rows_nor_leaves_them_behind(people, erase, upload, owner, settings):
    erase(ANN)
    page = upload(LATER, table=people)
    page.run_jobs()
    age = page.state.findings.schema.included[-1:]
    assert [number for number, _ in preview_rows(page.state, age, "").rows] == [3]
    confirming.discard(actor=owner, draft=page.draft)
    page.run_jobs()
    assert traces(settings, "zqzqzq") == set()


def test_a_sender_is_told_nothing_and_a_reviewer_leaves_the_rows_out(people, erase, sender_to, browser_of, admin):
    erase(ANN)
    senders, pages = [sender_to(people), sender_to(people)], []
    for sender, email in zip(senders, (ANN, "cy@example.com"), strict=True):
        checked = sender.upload(f"{HEADER}3,{email},30\n4,di@example.com,40\n")
        sender.send()
        pages.append((checked + sender.visit()).replace(email, ""))
    assert "erase" not in pages[0].lower()
    assert [each.sent.state for each in senders] == ["held", "waiting"]
    reviewer = browser_of(admin)
    reviewer.visit(reverse("collecting:review", args=[senders[0].sent_id]))
    reviewer.press("Leave those rows out")
    change = senders[0].sent.change
    assert (change.status, change.outcome.delivery.rows_loaded) == (Status.WAITING, 1)
