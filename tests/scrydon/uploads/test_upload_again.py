"""Uploading another file into a table that exists."""

import pytest

from ingest.problems import Refusal
from scrydon.uploads.page.tokens import token_of

JANUARY = "id,city,total\n1,Oslo,10\n2,Lima,20\n"


@pytest.fixture
def table(upload):
    draft_page = upload(JANUARY)
    draft_page.edit("id", primary_key="true")
    return draft_page.confirm().table


def test_a_file_with_a_tables_headers_is_offered_that_table(upload, table):
    draft_page = upload("id,city,total\n3,Rome,30\n")
    assert "Load it into orders" in draft_page.look()
    draft_page.post("choices", table="orders")
    assert "1 inserted" in draft_page.look()
    assert draft_page.confirm().table.rows == 3


def test_the_plan_shows_drift_and_changed_cells_before_anything_is_written(upload, table):
    draft_page = upload("note,id,total\nlate,2,20.5\nnew,3,30\n", table=table)
    assert "1 good row, 1 bad" in draft_page.look()
    draft_page.post("choices", mode="upsert")
    shown = draft_page.look()
    for words in ("1 inserted 1 changed 1 left alone 0 removed", "Newnote", "Missingcity", "BIGINT →", "→ 20.5"):
        assert words in shown
    assert "220.5" in draft_page.first_rows()
    assert draft_page.confirm().table.stored.rows().collect()["city"].to_list() == ["Oslo", "Lima", None]


def test_the_same_file_is_appended_again_only_on_insisting(upload):
    draft_page = upload(JANUARY, table=upload(JANUARY).confirm().table)
    assert "This same file was loaded" in draft_page.look()
    with pytest.raises(Refusal, match="already holds"):
        draft_page.confirm()
    draft_page.post("choices", again="true")
    assert draft_page.confirm().table.rows == 4


def test_a_file_with_no_matching_column_is_stopped_until_it_is_mapped(upload, table):
    draft_page = upload("number,place\n3,Rome\n", table=table)
    assert "Say which column is which first." in draft_page.look()
    assert "None of the file's columns" in upload("when,done\n2024-03-01,true\n", table=table).look()
    draft_page.edit("number", name="id")
    assert draft_page.confirm().table.rows == 3


def test_a_load_in_between_brings_a_new_plan(upload, table):
    draft_page = upload("id,city,total\n3,Rome,30\n", table=table)
    draft_page.look()
    shown = draft_page.state.check.pk
    upload("id,city,total\n3,Kyiv,5\n", table=table).confirm()
    draft_page.post("confirm", check=shown)
    assert "0 good rows, 1 bad" in draft_page.look()


def test_a_column_that_holds_its_masks_output_can_be_left_out(upload):
    draft_page = upload("id,email,n\n1,a@example.com,1\n")
    draft_page.edit("id", primary_key="true")
    draft_page = upload("id,email,n\n1,[REDACTED],2\n", table=draft_page.confirm().table)
    draft_page.post("choices", mode="upsert")
    assert "what its mask shows" in draft_page.look()
    draft_page.press("Leave it out", "email")
    assert draft_page.confirm().table.stored.rows().collect().row(0) == (1, "a@example.com", 2)


def test_keys_that_the_table_has_point_to_upsert_and_are_no_drift(upload, table):
    shown = upload("id,city,total\n2,Lima,21\n3,Rome,30\n", table=table).look()
    assert "1 row has a key that is in the table" in shown
    assert "Choose Upsert" in shown
    assert "ColumnDrift" not in shown


def test_names_that_are_also_a_dicts_methods_are_shown(upload):
    draft_page = upload(
        "<feed><items><item><values>1</values><items>2</items></item><item><values>2</values></item></items></feed>",
        "a.xml",
    )
    draft_page.post("settings", row_tag="item")
    draft_page.edit("values", primary_key="true")
    draft_page = upload(
        "<a><item><values>1</values><items>7</items></item></a>", "b.xml", table=draft_page.confirm().table
    )
    draft_page.post("choices", mode="upsert")
    assert "2 → 7" in draft_page.look(open=token_of("items"))
    assert '<option value="items"' in draft_page.html


def test_every_column_of_a_file_can_be_mapped(upload):
    table = upload("Item,Count\nPen,1\nInk,2\n").confirm().table
    draft_page = upload("Name,Number\nCup,3\nMug,4\n", table=table)
    for key, name in (("Name", "Item"), ("Number", "Count")):
        draft_page.look()
        assert f'id="map-{name}"' in draft_page.html
        draft_page.edit(key, name=name)
    stored = draft_page.confirm().table.stored.rows().collect()
    assert stored.rows() == [("Pen", 1), ("Ink", 2), ("Cup", 3), ("Mug", 4)]
