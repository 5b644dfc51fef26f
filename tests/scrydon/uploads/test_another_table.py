"""Another table from a file that has been uploaded once, and how long the file is kept for that."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ingest import exports
from ingest.problems import Refusal
from scrydon.tables import purging
from scrydon.uploads import another_table, cleaning
from scrydon.uploads.models import Draft, StagedFile, drafts_folder
from tests.scrydon.uploads.conftest import DraftPage

BOOK = exports.workbook(
    {
        "Stock": [("Item", "Count"), ("Bolt", 4), ("Nut", 5), ("Washer", 6)],
        "Staff": [("Name", "Desk"), ("Ann", 4), ("Bo", 9)],
    }
)
OFFER = "Make another table from this file"


def stored_files():
    return [path for path in drafts_folder().rglob("*") if path.is_file()]


def another(page):
    response = page.client.post(f"{page.url}another-table/")
    new = Draft.objects.unfinished().exclude(pk=page.pk).get()
    assert response.url == f"{new.get_absolute_url()}?tab=file"
    return DraftPage(page.client, new, page.run_jobs)


@pytest.fixture
def loaded(upload, run_jobs):
    page = upload(BOOK, name="shop.xlsx")
    page.table = page.confirm().table
    run_jobs()
    return page


def test_a_second_draft_opens_on_the_next_table_and_outlasts_the_first(upload, committing):
    first = upload(BOOK, name="shop.xlsx")
    first.look()
    second = another(first)
    with committing():
        first.client.post(f"{first.url}discard/")
    table = second.confirm().table
    assert (table.name, table.rows) == ("shop_staff", 2)


def test_the_offer_follows_the_load_for_the_uploader_alone(loaded, analyst, client_of, committing):
    for url in (loaded.table.get_absolute_url(), "/"):
        assert OFFER in loaded.client.get(url).text
        assert OFFER not in client_of(analyst).get(url).text
    assert client_of(analyst).post(f"{loaded.url}another-table/").status_code == 404
    assert [path.read_bytes() for path in stored_files()] == [BOOK]
    with committing():
        second = another(loaded)
    assert not loaded.draft.files
    assert second.confirm().table.rows == 2


@pytest.mark.parametrize("front", [{}, {"Cover": [("Stock report",), ("Made by the shop",), ("Not for sale",)]}])
def test_a_file_with_one_table_is_not_kept(upload, run_jobs, front):
    upload(exports.workbook({**front, "Stock": [("Item", "Count"), ("Bolt", 4)]}), name="a.xlsx").confirm()
    run_jobs()
    assert not stored_files()


def test_a_kept_file_goes_after_an_hour(loaded, owner, committing):
    cleaning.sweep()
    assert stored_files()
    Draft.objects.update(updated_at=timezone.now() - timedelta(minutes=61))
    with pytest.raises(Refusal, match="no longer kept"):
        another_table.start(actor=owner, draft=loaded.draft)
    cleaning.sweep()
    assert not stored_files()
    assert loaded.client.get(loaded.url).url == loaded.table.get_absolute_url()


@pytest.mark.parametrize("purge", [purging.purge_history, purging.purge_table])
@pytest.mark.parametrize("is_kept_by_the_second", [False, True])
def test_a_purge_erases_the_kept_file(loaded, owner, committing, purge, is_kept_by_the_second):
    with committing():
        if is_kept_by_the_second:
            another(loaded).confirm()
        assert StagedFile.objects.exists()
        purge(actor=owner, table=loaded.table)
    assert not stored_files()


def test_a_copy_counts_against_the_limit_but_a_kept_file_gives_way(loaded, upload, owner, monkeypatch):
    monkeypatch.setenv("SCRYDON_MAX_STAGED_BYTES", str(len(BOOK) + 1))
    second = another(loaded)
    with pytest.raises(Refusal, match="total size of your drafts"):
        another_table.start(actor=owner, draft=second.draft)
    second.confirm()
    upload("a,b\n1,2\n")
    assert [file.name for file in StagedFile.objects.all()] == ["orders.csv"]
