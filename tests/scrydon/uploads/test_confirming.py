"""How a draft ends: it is confirmed, discarded, abandoned or purged."""

from datetime import timedelta

from django.utils import timezone

from ingest.problems import Problem
from scrydon.tables import deciding, purging
from scrydon.tables.models import Change, Table
from scrydon.uploads import checks, cleaning, confirming
from scrydon.uploads.models import Draft, drafts_folder

PLAIN = "id,city\n1,Oslo\n"
RISKY = "id,email\n1,a@example.com\n2,b@example.com\n"


def test_confirming_twice_makes_one_table_and_leaves_no_staged_file(upload, owner):
    draft_page = upload(PLAIN)
    draft_page.look()
    one, other = draft_page.draft, draft_page.draft
    assert (
        confirming.confirm(actor=owner, draft=one)
        == confirming.confirm(actor=owner, draft=other)
        == draft_page.confirm()
    )
    assert draft_page.client.get(draft_page.url).url == Table.objects.get().get_absolute_url()
    assert not list(drafts_folder().iterdir())
    assert "Oslo" not in str(Draft.objects.values().get())


def test_an_analysts_risky_table_waits_and_an_edit_withdraws_it(upload, analyst, admin, client_of):
    draft_page = upload(RISKY, actor=analyst)
    assert "Submit for review" in draft_page.look()
    first = draft_page.confirm()
    assert "waiting for review" in draft_page.look()
    assert b"Waiting for your review" in client_of(admin).get("/").content
    draft_page.edit("id", description="The number")
    second = draft_page.confirm()
    assert Change.objects.get(pk=first.pk).status == "withdrawn"
    assert not Table.objects.exists()
    deciding.approve(actor=admin, change=second, fingerprint=second.fingerprint)
    draft_page.run_jobs()
    assert draft_page.draft.landed
    assert not draft_page.draft.folder.exists()


def test_abandoned_drafts_go_but_not_one_that_waits_for_review(upload, analyst):
    abandoned, waiting = upload(PLAIN), upload(RISKY, actor=analyst)
    waiting.confirm()
    Draft.objects.update(updated_at=timezone.now() - timedelta(days=15))
    fresh = upload(PLAIN)
    cleaning.sweep()
    assert {folder.name for folder in drafts_folder().iterdir()} == {str(waiting.pk), str(fresh.pk)}
    assert abandoned.client.get(abandoned.url).status_code == 404
    assert waiting.state.check.folder.exists()


def test_discarding_removes_the_file_and_withdraws_its_change(upload, analyst, committing):
    draft_page = upload(RISKY, actor=analyst)
    draft_page.confirm()
    with committing():
        draft_page.client.post(draft_page.url + "discard/")
    assert Change.objects.get().status == "withdrawn"
    assert not list(drafts_folder().iterdir())


def test_purging_a_table_takes_the_drafts_aimed_at_it(upload, owner, committing):
    table = upload(PLAIN).confirm().table
    upload("id,city\n2,Lima\n", table=table).look()
    with committing():
        purging.purge_table(actor=owner, table=table)
    assert not Draft.objects.exists()
    assert not list(drafts_folder().iterdir())


def test_home_lists_drafts_with_their_state_and_recent_tables(upload, analyst):
    upload(PLAIN, name="loaded.csv").confirm()
    upload(RISKY, name="people.csv", actor=analyst).confirm()
    home = upload(PLAIN, name="open.csv", actor=analyst).client.get("/").content.decode()
    for words in ("open.csv", "people.csv", "Waiting for review", "Upload more to loaded"):
        assert words in home


def test_a_check_that_failed_can_be_run_again(upload):
    draft_page = upload(PLAIN)
    checks.fail([Problem("disk-full", "The disk is full.")], check_id=str(draft_page.state.check.pk))
    assert "Check again" in draft_page.post("choices")
    draft_page.post("choices", check_again="true")
    assert draft_page.confirm().table.rows == 1


def test_a_returned_draft_shows_why_and_can_be_submitted_again(upload, analyst, admin):
    draft_page = upload(RISKY, actor=analyst)
    first = draft_page.confirm()
    deciding.request_changes(actor=admin, change=first, note="Make it restricted.")
    assert "Changes requested by admin." in (page := draft_page.look())
    assert "“Make it restricted.”" in page
    assert draft_page.confirm() != first
