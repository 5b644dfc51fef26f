import pytest

from ingest.problems import Refusal
from scrydon.uploads.page.tokens import token_of

JANUARY = "id,city,total\n1,Oslo,10\n2,Lima,20\n"


@pytest.fixture
def table(upload):
    desk = upload(JANUARY)
    desk.edit("id", primary_key="true")
    return desk.confirm().table


def test_a_file_with_a_tables_headers_is_offered_that_table(upload, table):
    desk = upload("id,city,total\n3,Rome,30\n")
    assert "Load it into orders" in desk.look()
    desk.post("choices", table="orders")
    assert "1 inserted" in desk.look()
    assert desk.confirm().table.rows == 3


def test_the_plan_shows_drift_and_changed_cells_before_anything_is_written(upload, table):
    desk = upload("note,id,total\nlate,2,20.5\nnew,3,30\n", table=table)
    assert "1 good row, 1 bad" in desk.look()
    desk.post("choices", mode="upsert")
    shown = desk.look()
    for words in ("1 inserted 1 changed 1 left alone 0 removed", "Newnote", "Missingcity", "BIGINT →", "→ 20.5"):
        assert words in shown
    assert "220.5" in desk.look(tab="data")
    assert desk.confirm().table.stored.rows().collect()["city"].to_list() == ["Oslo", "Lima", None]


def test_a_rename_is_offered_and_never_assumed(upload, table):
    desk = upload("id,city name,total\n3,Rome,30\n", table=table)
    assert "Newcity_name" in desk.look()
    desk.press("Yes, it is", "city name")
    assert "city name goes into city" in desk.look()
    assert desk.confirm().table.stored.rows().collect().row(2) == (3, "Rome", 30)


def test_the_same_file_is_appended_again_only_on_insisting(upload):
    desk = upload(JANUARY, table=upload(JANUARY).confirm().table)
    assert "This very file was loaded" in desk.look()
    with pytest.raises(Refusal, match="already holds"):
        desk.confirm()
    desk.post("choices", again="true")
    assert desk.confirm().table.rows == 4


def test_a_file_with_no_matching_column_is_stopped_until_it_is_mapped(upload, table):
    desk = upload("number,place\n3,Rome\n", table=table)
    assert "None of the file's columns" in desk.look()
    desk.edit("number", name="id")
    assert desk.confirm().table.rows == 3


def test_a_load_in_between_brings_a_new_plan(upload, table):
    desk = upload("id,city,total\n3,Rome,30\n", table=table)
    desk.look()
    shown = desk.standing.check.pk
    upload("id,city,total\n3,Kyiv,5\n", table=table).confirm()
    desk.post("confirm", check=shown)
    assert "0 good rows, 1 bad" in desk.look()


def test_a_column_that_holds_its_masks_output_can_be_left_out(upload):
    desk = upload("id,email,n\n1,a@example.com,1\n")
    desk.edit("id", primary_key="true")
    desk = upload("id,email,n\n1,[REDACTED],2\n", table=desk.confirm().table)
    desk.post("choices", mode="upsert")
    assert "what its mask shows" in desk.look()
    desk.press("Leave it out", "email")
    assert desk.confirm().table.stored.rows().collect().row(0) == (1, "a@example.com", 2)


def test_keys_that_the_table_has_point_to_upsert_and_are_no_drift(upload, table):
    shown = upload("id,city,total\n2,Lima,21\n3,Rome,30\n", table=table).look()
    assert "1 row has a key that is in the table" in shown
    assert "Choose Upsert" in shown
    assert "ColumnDrift" not in shown


def test_names_that_are_also_a_dicts_methods_are_shown(upload):
    desk = upload(
        "<feed><items><item><values>1</values><items>2</items></item><item><values>2</values></item></items></feed>",
        "a.xml",
    )
    desk.post("settings", row_tag="item")
    desk.edit("values", primary_key="true")
    desk = upload("<a><item><values>1</values><items>7</items></item></a>", "b.xml", table=desk.confirm().table)
    desk.post("choices", mode="upsert")
    assert "2 → 7" in desk.look(open=token_of("items"))
    assert '<option value="items"' in desk.html
