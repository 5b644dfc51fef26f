"""Binary files, which only a worker opens."""

import io
import re

import polars as pl
import pytest

from ingest.problems import Problem
from scrydon.uploads import checks
from scrydon.uploads.samples import SAMPLES


@pytest.fixture
def parquet():
    pl.DataFrame({"id": [1, 2], "city": ["Oslo", "Lima"]}).write_parquet(content := io.BytesIO())
    return content.getvalue()


def test_the_page_shows_progress_until_the_worker_has_opened_the_file(upload, parquet):
    draft_page = upload(parquet, name="a.parquet")
    assert "Opening the file" in draft_page.post("choices", name="cities")
    assert draft_page.draft.preview is None
    assert "still being opened" in draft_page.post("confirm")
    assert "2 rows will load" in draft_page.look()
    assert draft_page.confirm().table.name == "cities"


def test_the_rows_and_a_declared_schema_need_no_more_than_the_files_first_bytes(upload, parquet):
    draft_page = upload(parquet, name="a.parquet")
    draft_page.look()
    draft_page.draft.files[0].path.write_bytes(parquet[:64])
    assert "Oslo" in draft_page.first_rows()
    draft_page.post("settings", schema=io.BytesIO(b"columns: [{name: CITY, type: 'VARCHAR(9)'}]"))
    assert str(draft_page.columns["city"].type) == "VARCHAR(9)"


def test_a_damaged_file_says_so_and_is_not_tried_for_ever(upload, parquet):
    draft_page = upload(parquet[:-40], name="a.parquet")
    assert "The file cannot be read" in draft_page.look()
    assert not draft_page.state.working


def test_a_file_that_stops_the_worker_can_be_tried_again(upload, parquet):
    draft_page = upload(parquet, name="a.parquet")
    checks.fail([Problem("job-failed", "The work stopped.")], check_id=str(draft_page.state.check.pk))
    assert "The work stopped." in draft_page.post("choices")
    draft_page.post("choices", check_again="true")
    assert draft_page.confirm().table.rows == 2


def test_another_sheet_is_one_click_away(upload):
    draft_page = upload(SAMPLES["stock.xlsx"].content(), name="stock.xlsx")
    draft_page.look()
    other = re.search(r'name="sheet" value="([^"]+)">Read ', draft_page.html)[1]
    assert "Opening the file" in draft_page.post("settings", sheet=other)
    assert f"sheet {other}" in draft_page.look()
