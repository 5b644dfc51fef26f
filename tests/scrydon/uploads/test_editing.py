"""Changing a draft's settings and columns on its page."""

import re
from decimal import Decimal
from io import BytesIO

import pytest

from ingest.problems import Refusal
from scrydon.uploads import confirming
from scrydon.uploads.samples import SAMPLES
from tests.scrydon.uploads.conftest import HTMX

ORDERS = "id,total,day\n1,1.25,2024-01-05\n2,1200.5,2024-01-06\n"
DOUBTFUL = "id,sent,paid\n1,03/04/2024,05/06/2024\n"


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"type": "DECIMAL", "precision": "39", "scale": "2"}, "1 to 38 digits"),
        ({"type": "DECIMAL", "precision": "4", "scale": "5"}, "0 to its precision, here 4"),
        ({"type": "DECIMAL", "precision": "many", "scale": "2"}, "Enter a whole number"),
        ({"type": "VARCHAR", "length": ""}, "1 or more"),
        ({"type": "MONEY"}, "is not a type"),
        ({"name": "ID"}, "Another column has this name"),
        ({"name": "net total"}, "Use only A to Z"),
        ({"primary_key": "true", "nullable": "true"}, "A key column cannot allow empty cells"),
        ({"date_format": "%Q"}, "is not a date format"),
        ({"zone": "Mars"}, "is not a time zone"),
        ({"classification": "secret"}, "Select a valid choice"),
    ],
)
def test_a_wrong_entry_is_named_and_in_the_way_until_it_is_undone(upload, entries, message):
    draft_page = upload(ORDERS)
    assert message in draft_page.edit("total", **entries)
    assert message in draft_page.look()
    draft_page.first_rows()
    with pytest.raises(Refusal):
        draft_page.confirm()
    draft_page.edit("total", reset="all")
    assert draft_page.confirm().table.rows == 2


def test_a_wrong_entry_stays_as_typed(upload):
    draft_page = upload(ORDERS)
    draft_page.edit("total", type="DECIMAL", precision="39", scale="3")
    assert 'name="precision" value="39"' in draft_page.html
    assert 'name="scale" value="3"' in draft_page.html
    assert "38 digits" not in draft_page.edit("total", type="DECIMAL", precision="9", scale="3")


def test_a_table_needs_a_column(upload):
    draft_page = upload(ORDERS)
    draft_page.post("columns", keys="all", include="false")
    assert "No column is included" in draft_page.look()
    assert "Tick Include to see" in draft_page.first_rows()


def test_labels_keep_the_check_and_types_begin_another(upload):
    draft_page = upload(ORDERS)
    draft_page.look()
    first = draft_page.state.check
    draft_page.edit("total", display_name="Sum", description="Net", classification="confidential", mask_viewer="null")
    assert (draft_page.state.check, draft_page.state.all_rows_checked) == (first, True)
    assert "will load" not in draft_page.edit("total", type="DECIMAL")
    assert str(draft_page.columns["total"].type) == "DECIMAL(18,2)"
    with pytest.raises(Refusal, match="Not every row"):
        confirming.confirm(actor=draft_page.draft.uploader, draft=draft_page.draft)
    draft_page.look()
    assert not first.folder.exists()
    assert "changed after these figures" in draft_page.post("confirm", check=first.pk)
    total = draft_page.confirm().table.schema.columns[1]
    assert (total.display_name, total.classification, total.masks) == ("Sum", "confidential", {"viewer": "null"})


def test_an_edit_does_not_read_the_file(upload):
    draft_page = upload(ORDERS)
    draft_page.look()
    draft_page.draft.files[0].path.unlink()
    draft_page.edit("total", type="STRING")
    assert str(draft_page.columns["total"].type) == "STRING"
    draft_page.edit("total", reset="type")
    assert str(draft_page.columns["total"].type) == "DOUBLE"


def test_a_narrow_decimal_rounds_only_if_asked_to(upload):
    draft_page = upload(ORDERS)
    draft_page.edit("total", type="DECIMAL", precision="9", scale="1")
    assert "1 good row, 1 bad" in draft_page.look()
    assert "You chose rounding" in draft_page.edit("total", rounding="true")
    assert draft_page.confirm().table.stored.rows().collect()["total"][1] == Decimal("1200.5")


def test_edits_outlast_a_reparse_and_are_listed_while_their_column_is_gone(upload):
    draft_page = upload(ORDERS)
    draft_page.edit("total", name="net")
    assert "that you edited. The edits apply again if the columns come back. total" in draft_page.post(
        "settings", delimiter="|"
    )
    assert "that you edited" not in draft_page.post("settings", delimiter="")
    assert draft_page.columns["total"].name == "net"


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [("encoding", "klingon", "not one that is known"), ("skip_rows", "-1", "from 0 to"), ("format", "xml", "XML")],
)
def test_a_wrong_setting_is_named_and_can_be_taken_back(upload, name, entry, message):
    draft_page = upload(ORDERS)
    draft_page.post("settings", **{name: entry})
    assert message in draft_page.look(tab="file", lines="true")
    assert "1,1.25,2024-01-05" in draft_page.html
    assert draft_page.state.obstacles
    draft_page.post("settings", **{name: ""})
    assert draft_page.confirm().table.rows == 2


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"\x89PNG\r\n\x1a\n" + bytes(99), "not a table")])
def test_a_file_that_is_no_table_says_why(upload, content, cause):
    draft_page = upload(content)
    assert cause in draft_page.look()
    assert cause in draft_page.post("confirm")


def test_one_answer_settles_all_columns_of_a_kind(upload):
    draft_page = upload(DOUBTFUL)
    shown = draft_page.look()
    assert "3 April 2024 March 4, 2024" in shown
    assert "Answer 2 questions first" in shown
    assert "Needs your answer" not in draft_page.press("Month first", "sent", "paid")
    assert [day.month for day in draft_page.confirm().table.stored.rows().collect().row(0)[1:]] == [3, 5]


def test_the_page_says_what_the_whole_file_changed(upload):
    draft_page = upload("n,m\n" + "1,2\n" * 200 + "tbc,2\n1,\n1,2\n")
    draft_page.post("settings", sample_rows="10")
    shown = draft_page.look()
    assert "Changed from BIGINT to STRING" in shown
    assert "Later rows changed the type of 1 column." in shown
    assert "tbc row 202" in shown
    assert "Now nullable" in shown
    assert "nSTRING" in draft_page.first_rows()


def test_skipped_lines_can_be_taken_back_in(upload):
    draft_page = upload("item,n\na,1\nb,2\nTotal,3\n")
    assert "Keep these rows" in draft_page.look()
    draft_page.post("settings", keep="total")
    assert "3 rows will load" in draft_page.look()


def test_a_declared_schema_sets_the_fields(upload):
    draft_page = upload(ORDERS)
    assert "is not a type" in draft_page.post("settings", schema=BytesIO(b"columns: [{name: total, type: MONEY}]"))
    draft_page.post(
        "settings", schema=BytesIO(b"columns: [{name: total, type: 'DECIMAL(9,2)'}, {name: absent, type: INT}]")
    )
    assert str(draft_page.columns["total"].type) == "DECIMAL(9,2)"
    assert draft_page.state.orphans == ["absent"]
    assert b"DECIMAL(9,2)" in draft_page.client.get(draft_page.url + "schema/?as=duckdb").getvalue()


def test_a_declared_column_that_the_file_lacks_is_in_the_way(upload):
    draft_page = upload(ORDERS)
    draft_page.post("settings", schema=BytesIO(b"columns: [{name: id, type: INT}, {name: absent, type: INT}]"))
    assert "The file lacks 1 declared column" in draft_page.look()
    with pytest.raises(Refusal, match="a column that the file lacks"):
        draft_page.confirm()
    draft_page.press("Go on without them", "absent")
    assert draft_page.confirm().table.rows == 2


def test_a_new_table_is_given_its_description(upload):
    draft_page = upload(ORDERS)
    draft_page.post("choices", description="One row for each order")
    assert draft_page.confirm().table.description == "One row for each order"


def test_the_prefix_of_attributes_can_be_nothing(upload):
    draft_page = upload('<all><row id="1"><n>4</n></row><row id="2"><n>5</n></row></all>', name="a.xml")
    draft_page.post("settings", attribute_prefix="none")
    assert list(draft_page.columns) == ["id", "n"]
    assert '<option value="none" selected>None</option>' in draft_page.html


def test_a_poll_brings_only_the_progress_until_there_is_more(upload):
    draft_page = upload(ORDERS)
    draft_page.post("choices")
    headers = HTMX | {"HX-Trigger": re.search(r'id="(poll-\w+)"', draft_page.html)[1]}
    assert b"draft-body" not in draft_page.client.get(draft_page.url, headers=headers).content
    draft_page.run_jobs()
    reply = draft_page.client.get(draft_page.url, headers=headers)
    assert b"2 rows will load" in reply.content
    assert b"poll-" not in reply.content
    assert (
        draft_page.client.get(draft_page.url + "?tab=file", headers=HTMX)["HX-Replace-Url"]
        == draft_page.url + "?tab=file"
    )


def test_a_column_of_objects_can_be_expanded(upload):
    draft_page = upload('[{"id": 1, "wind": {"speed": 4}}]', name="a.json")
    assert "Make a column for each" in draft_page.look()
    draft_page.post("settings", expand="wind")
    assert list(draft_page.columns) == ["id", "wind.speed"]


def test_view_as_shows_the_masks_that_are_proposed(upload):
    draft_page = upload("id,email\n1,a@example.com\n2,b@example.com\n")
    assert "a@example.com" in draft_page.first_rows(role="admin")
    assert "[REDACTED]" in draft_page.first_rows(role="viewer")
    assert "a@example.com" not in draft_page.html
    assert "2 columns are withheld" in draft_page.first_rows(role="outsider")
    draft_page.look()
    assert "You dismissed" in draft_page.press("Dismiss", "email")
    assert "a@example.com" in draft_page.first_rows(role="viewer")


def test_dismissing_a_later_suggestion_keeps_the_level_that_the_column_has(upload):
    first = upload("id,note\n1,none yet\n")
    first.edit("note", classification="confidential")
    first.confirm()
    cards = "id,note\n2,4111111111111111\n3,5555555555554444\n4,378282246310005\n"
    draft_page = upload(cards, table=first.draft.team.tables.get())
    assert "Suggested as restricted" in draft_page.look()
    assert "You dismissed" in draft_page.press("Dismiss", "note")
    assert draft_page.state.proposal.schema.columns[1].classification == "confidential"


def test_text_from_the_file_stays_text(upload):
    draft_page = upload('"<i>a\r\nb",n\n<i>x,1\n')
    key = next(iter(draft_page.columns))
    draft_page.edit(key, type="INT")
    for tab in ("fields", "data", "problems", "raw"):
        assert "<i>" in draft_page.look(tab=tab)
        assert "<i>" not in draft_page.html


def test_a_wide_file_is_shown_a_page_at_a_time_and_edited_by_search(upload):
    draft_page = upload(",".join(f"c{n}" for n in range(120)) + "\n" + "1," * 119 + "1\n")
    assert "Columns 41 to 80 of 120" in draft_page.look(page=2)
    draft_page.post("columns", "?q=c11", keys="all", include="false")
    assert sum(column.include for column in draft_page.columns.values()) == 109


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_can_be_read_on_every_tab(upload, name):
    draft_page = upload(SAMPLES[name].content(), name=name)
    for tab in ("fields", "data", "problems", "raw"):
        assert "Every row checked" in draft_page.look(tab=tab)
    assert bool(draft_page.state.obstacles) == (name == "orders-q1.csv")


def test_the_page_takes_as_many_queries_for_a_wide_file(upload, django_assert_max_num_queries):
    draft_page = upload(",".join(f"c{n}" for n in range(60)) + "\n" + "1," * 59 + "1\n")
    draft_page.look()
    with django_assert_max_num_queries(16):
        draft_page.client.get(draft_page.url)
