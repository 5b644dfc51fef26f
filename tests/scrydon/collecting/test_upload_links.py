"""Links are made by admins, kept only as hashes, and end with all that their senders left."""

import json
import re
from datetime import timedelta

import pytest
from django.core import serializers
from django.test import Client
from django.utils import timezone

from ingest.schema import Edit
from scrydon.audit.models import Entry
from scrydon.collecting import following, upload_links
from scrydon.collecting.models import SentFile, UploadLink
from scrydon.forms.models import Submission
from scrydon.tables import lifecycle, purging
from scrydon.uploads import cleaning
from scrydon.uploads.models import Draft, drafts_folder
from tests.scrydon.api.conftest import api_of  # noqa: F401
from tests.scrydon.cli.test_tables import scrydon  # noqa: F401
from tests.scrydon.collecting.conftest import HEADER, ORDERS, Sender

NEW_ROW = f"{HEADER}3,2026-02-01,1.00,Moss\n"


@pytest.fixture
def committing(django_capture_on_commit_callbacks):
    return lambda: django_capture_on_commit_callbacks(execute=True)


def test_an_admin_makes_a_link_whose_secret_is_kept_nowhere(table, admin, analyst, client_of, run_jobs):
    url, entries = f"/collecting/{table.pk}/", {"name": "North", "mode": "append", "days": 7, "once": "a"}
    assert client_of(analyst).post(url, entries).status_code == 404
    client = client_of(admin)
    first, second = (re.search(r'id="secret".*? value="(.*?)"', client.post(url, entries).text)[1] for _ in "12")
    assert first == second

    sender = Sender(first, run_jobs)
    sender.send(NEW_ROW)
    link, secret = UploadLink.objects.get(), first.split("/")[-2]
    assert timedelta(days=6) < link.expires_at - timezone.now() <= timedelta(days=7)
    stored = serializers.serialize("json", [link, link.sender, *Entry.objects.all(), *Submission.objects.all()])
    assert secret not in f"{stored}{sender.url}{sender.html}{sender.client.cookies}"
    actions = Entry.objects.filter(action__startswith="link.").values_list("action", "actor")
    assert list(actions) == [("link.file_sent", link.sender.pk), ("link.created", admin.pk)]

    as_sender = client_of(link.sender)  # Even a session that was made for the link's account is no way in.
    assert as_sender.get("/tables/").status_code == sender.client.get("/tables/").status_code == 302


def test_every_closed_link_gets_the_answer_of_a_wrong_one(sender_to, table, admin, owner):
    def is_closed(sender):
        answers = [sender.client.get(url) for url in (sender.address, sender.home, f"{sender.home}workbook/")]
        return {(each.status_code, each.getvalue()) for each in (*answers, sender.announce(5))} == {wrong}

    wrong = 404, Client().get("/send/wrong/").content
    revoked, expired, of_admin, of_owner = *(sender_to(table) for _ in range(3)), sender_to(table, actor=owner)
    upload_links.revoke(actor=admin, link=revoked.link)
    UploadLink.objects.filter(pk=expired.link.pk).update(expires_at=timezone.now())
    assert [is_closed(each) for each in (revoked, expired, of_admin)] == [True, True, False]

    admin.memberships.update(role=2)
    assert is_closed(of_admin)
    upload_links.end_lapsed()
    admin.memberships.update(role=3)
    assert [is_closed(of_admin), is_closed(of_owner)] == [True, False]
    lifecycle.archive(actor=owner, table=table)
    assert is_closed(of_owner)


def test_a_link_that_could_never_load_a_file_is_refused(load, admin, refused):
    table = load("id,pay\n1,5\n", edits={"pay": Edit(classification="restricted", nullable=False)}).table
    assert refused(upload_links.create, actor=admin, table=table, name="North") == ["not-in-clear"]
    assert refused(upload_links.create, actor=None, table=table, name="North", mode="upsert") == ["upsert-without-key"]
    assert refused(upload_links.create, actor=None, table=table, name=" ") == ["wrong-setting"]


def test_unsent_files_are_swept_away_and_those_that_wait_are_not(sender, sender_to, table, admin, committing):
    sender.send(ORDERS)
    held = sender.sent
    sender.upload(NEW_ROW)
    long_ago = timezone.now() - timedelta(days=60)
    Draft.objects.update(updated_at=long_ago)
    SentFile.objects.update(created_at=long_ago)
    (other := sender_to(table)).upload(NEW_ROW)
    with committing():
        upload_links.revoke(actor=admin, link=other.link)
        following.sweep()
        cleaning.sweep()
    assert [folder.name for folder in drafts_folder().iterdir()] == [str(held.draft_id)]
    assert list(sender.link.files.all()) == [held]


def test_purges_take_the_senders_files_and_notes(sender, table, owner, committing):
    sender.send(NEW_ROW, note="A cell")
    waiting = sender.url
    sender.upload(NEW_ROW)
    with committing():
        purging.purge_history(actor=owner, table=table)
    assert "has been deleted" in sender.visit()
    assert "Waiting for review" in sender.visit(waiting)
    assert set(SentFile.objects.values_list("note", flat=True)) == {""}

    with committing():
        purging.purge_history(actor=owner, table=table, erase_drafts=True)
    assert "has been deleted" in sender.visit(waiting)
    sender.upload(NEW_ROW)
    with committing():
        purging.purge_table(actor=owner, table=table)
    assert (Draft.objects.count(), SentFile.objects.count(), list(drafts_folder().iterdir())) == (0, 0, [])


def test_the_api_and_the_command_line_offer_the_same(table, admin, analyst, api_of, scrydon, run_jobs):  # noqa: F811
    api, path = api_of(admin), "/teams/finance/tables/orders"
    api_of(analyst)(f"POST {path}/upload-links", {"name": "North"}, status=403)
    made = api(f"POST {path}/upload-links", {"name": "North", "mode": "upsert"}, status=201)
    Sender(made["url"], run_jobs).send(ORDERS)
    (sent,) = api(f"GET {path}/sent-files")
    assert (sent["state"], api(f"GET /changes/{sent['change_id']}")["author"]) == (
        "waiting",
        f"North (link {made['id']})",
    )
    assert api(f"DELETE {path}/upload-links/{made['id']}")["state"] == "revoked"

    assert "Drop your file" in Sender(scrydon("collect link orders --for South").strip(), run_jobs).text
    listed = json.loads(scrydon("collect links orders --json"))
    scrydon(f"collect revoke orders {listed[0]['id']}")
    assert [(each["name"], each["state"]) for each in api(f"GET {path}/upload-links")] == [
        ("South", "revoked"),
        ("North", "revoked"),
    ]

    assert api(f"GET {path}/expectation") is None
    assert api(f"PUT {path}/expectation", {"every": "week", "day": 8}, status=422) == ["wrong-setting"]
    expected = api(f"PUT {path}/expectation", {"every": "month", "day": 31, "zone": "Europe/Oslo"})
    assert json.loads(scrydon("collect expect orders --json")) == expected
    assert "every week by Friday (UTC)" in scrydon("collect expect orders --every week --day 5")
    assert "no time zone" in scrydon("collect expect orders --every week --day 5 --zone Oslo", status=1)
    api(f"DELETE {path}/expectation", status=204)
    assert "expects no file" in scrydon("collect expect orders")
