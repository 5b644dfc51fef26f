"""What a purge does to the work of colleagues, and what it tells everyone."""

import pytest
from django.urls import reverse

from ingest.input_file import InputFile
from ingest.problems import Refusal
from ingest.schema import Edit
from scrydon.tables import purging
from scrydon.tables.loading import Load, checking, load_files
from scrydon.tables.models import Table
from scrydon.uploads.models import Check, Draft, drafts_folder


@pytest.fixture
def load(team, tmp_path):
    def run(text, **chosen):
        (tmp_path / "file").write_text(text)
        files = [InputFile(tmp_path / "file", "cities.csv")]
        return load_files(actor=None, team=team, files=files, load=Load(name="cities", **chosen)).change.table

    return run


@pytest.fixture
def table(load):
    return load("id,city\n1,Oslo\n1,Rome\n", edits={"id": Edit(primary_key=True)}, bad_rows="skip")


@pytest.mark.parametrize("is_checked", [False, True])
def test_a_colleagues_draft_outlasts_a_purge_of_history(upload, table, owner, analyst, committing, is_checked):
    draft_page = upload("id,city\n2,Lima\n", actor=analyst, table=table)
    if is_checked:
        draft_page.look()
    with committing():
        purging.purge_history(actor=owner, table=table)
    draft_page.look()
    assert draft_page.confirm().table.rows == 2


def test_a_drafts_plan_keeps_no_purged_value(upload, table, load, owner):
    draft_page = upload("id,city\n1,Lima\n", table=table)
    draft_page.post("choices", mode="upsert")
    draft_page.look()
    assert "Oslo" in Check.objects.get().plan_json
    purging.purge_history(actor=owner, table=load("id,city\n1,Bonn\n", mode="upsert"))
    assert not Check.objects.filter(plan_json__contains="Oslo").exists()


def test_a_waiting_author_is_told_the_truth_and_can_submit_again(upload, table, owner, analyst):
    draft_page = upload("id,email\n2,first@example.com\n", actor=analyst, table=table)
    draft_page.confirm()
    purging.purge_history(actor=owner, table=table)
    assert "The table’s history was purged while it waited." in draft_page.look()
    assert draft_page.confirm().status == "waiting"


def test_the_owner_is_told_of_drafts_and_may_erase_them(upload, table, owner, analyst, client_of, committing):
    upload("id,city\n2,Lima\n", actor=analyst, table=table).look()
    client = client_of(owner)
    for page in ("tables:purge", "tables:purge_history"):
        assert "1 draft, by analyst" in client.get(reverse(page, args=[table.pk])).text
    with committing():
        client.post(reverse("tables:purge_history", args=[table.pk]), {"name": "cities", "erase_drafts": "on"})
    assert not Draft.objects.exists()
    assert not list(drafts_folder().iterdir())


def test_history_shows_the_purge_and_offers_only_bad_rows_that_are_kept(table, load, owner, client_of):
    def history():
        return client_of(owner).get(reverse("tables:history", args=[table.pk])).text

    purging.purge_history(actor=owner, table=table)
    assert "Download the bad rows" not in history()
    load("id,city\n2,Lima\n2,Pisa\n", bad_rows="skip")
    newer, older = history().split("Purge the history")
    assert ("Download the bad rows" in newer, "Download the bad rows" in older) == (True, False)
    assert 'id="version-1"' in older


def purge_once_keys_are_chosen(monkeypatch, purge):
    """Make the purge come after a keyed append has chosen the files of stored keys, and before it reads them."""
    taken_keys = checking._keys_to_compare

    def overtaken(*arguments):
        monkeypatch.setattr(checking, "_keys_to_compare", taken_keys)
        keys = taken_keys(*arguments)
        purge(actor=None, table=Table.objects.get())
        return keys

    monkeypatch.setattr(checking, "_keys_to_compare", overtaken)


def test_a_keyed_append_beside_a_purge_of_history_lands(table, load, monkeypatch):
    purge_once_keys_are_chosen(monkeypatch, purging.purge_history)
    assert load("id,city\n1,Pisa\n2,Lima\n", bad_rows="skip").stored.rows().collect().rows() == [
        (1, "Oslo"),
        (2, "Lima"),
    ]


def test_a_keyed_append_beside_a_purge_of_the_table_is_refused(table, load, monkeypatch):
    purge_once_keys_are_chosen(monkeypatch, purging.purge_table)
    with pytest.raises(Refusal, match="has been purged"):
        load("id,city\n2,Lima\n")
