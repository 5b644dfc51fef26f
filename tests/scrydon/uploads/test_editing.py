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
        ({"primary_key": "true", "nullable": "true"}, "A key cannot be nullable"),
        ({"date_format": "%Q"}, "is not a date format"),
        ({"zone": "Mars"}, "is not a time zone"),
        ({"classification": "secret"}, "Select a valid choice"),
    ],
)
def test_a_wrong_entry_is_named_and_in_the_way_until_it_is_undone(upload, entries, message):
    desk = upload(ORDERS)
    assert message in desk.edit("total", **entries)
    assert message in desk.look()
    desk.look(tab="data")
    with pytest.raises(Refusal):
        desk.confirm()
    desk.edit("total", reset="all")
    assert desk.confirm().table.rows == 2


def test_a_wrong_entry_stays_as_typed(upload):
    desk = upload(ORDERS)
    desk.edit("total", type="DECIMAL", precision="39", scale="3")
    assert 'name="precision" value="39"' in desk.html
    assert 'name="scale" value="3"' in desk.html
    assert "38 digits" not in desk.edit("total", type="DECIMAL", precision="9", scale="3")


def test_a_table_needs_a_column(upload):
    desk = upload(ORDERS)
    desk.post("columns", keys="all", include="false")
    assert "No column is included" in desk.look(tab="data")


def test_labels_keep_the_check_and_types_begin_another(upload):
    desk = upload(ORDERS)
    desk.look()
    first = desk.standing.check
    desk.edit("total", display_name="Sum", description="Net", classification="confidential", mask_viewer="null")
    assert (desk.standing.check, desk.standing.all_rows_checked) == (first, True)
    assert "will load" not in desk.edit("total", type="DECIMAL")
    assert str(desk.columns["total"].type) == "DECIMAL(18,2)"
    with pytest.raises(Refusal, match="Not every row"):
        confirming.confirm(actor=desk.draft.uploader, draft=desk.draft)
    desk.look()
    assert not first.folder.exists()
    assert "changed after these figures" in desk.post("confirm", check=first.pk)
    total = desk.confirm().table.schema.columns[1]
    assert (total.display_name, total.classification, total.masks) == ("Sum", "confidential", {"viewer": "null"})


def test_an_edit_does_not_read_the_file(upload):
    desk = upload(ORDERS)
    desk.look()
    desk.draft.files[0].path.unlink()
    desk.edit("total", type="STRING")
    assert str(desk.columns["total"].type) == "STRING"
    desk.edit("total", reset="type")
    assert str(desk.columns["total"].type) == "DOUBLE"


def test_a_narrow_decimal_rounds_only_if_asked_to(upload):
    desk = upload(ORDERS)
    desk.edit("total", type="DECIMAL", precision="9", scale="1")
    assert "1 good row, 1 bad" in desk.look()
    assert "You chose rounding" in desk.edit("total", rounding="true")
    assert desk.confirm().table.stored.rows().collect()["total"][1] == Decimal("1200.5")


def test_edits_outlast_a_reparse_and_are_listed_while_their_column_is_gone(upload):
    desk = upload(ORDERS)
    desk.edit("total", name="net")
    assert "does not have. The edits apply again if the columns come back. total" in desk.post(
        "settings", delimiter="|"
    )
    assert "does not have" not in desk.post("settings", delimiter="")
    assert desk.columns["total"].name == "net"


@pytest.mark.parametrize(
    ("name", "entry", "message"),
    [("encoding", "klingon", "not one that is known"), ("skip_rows", "-1", "from 0 to"), ("format", "xml", "XML")],
)
def test_a_wrong_setting_is_named_and_can_be_taken_back(upload, name, entry, message):
    desk = upload(ORDERS)
    desk.post("settings", **{name: entry})
    assert message in desk.look(tab="raw")
    assert "1,1.25,2024-01-05" in desk.html
    assert desk.standing.obstacles
    desk.post("settings", **{name: ""})
    assert desk.confirm().table.rows == 2


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"\x89PNG\r\n\x1a\n" + bytes(99), "not a table")])
def test_a_file_that_is_no_table_says_why(upload, content, cause):
    desk = upload(content)
    assert cause in desk.look()
    assert cause in desk.post("confirm")


def test_one_answer_settles_all_columns_of_a_kind(upload):
    desk = upload(DOUBTFUL)
    shown = desk.look()
    assert "3 April 2024 March 4, 2024" in shown
    assert "Answer 2 questions first" in shown
    assert "Needs your answer" not in desk.press("Month first", "sent", "paid")
    assert [day.month for day in desk.confirm().table.stored.rows().collect().row(0)[1:]] == [3, 5]


def test_the_page_says_what_the_whole_file_changed(upload):
    desk = upload("n,m\n" + "1,2\n" * 200 + "tbc,2\n1,\n1,2\n")
    desk.post("settings", sample_rows="10")
    shown = desk.look()
    assert "Changed from BIGINT to STRING" in shown
    assert "Later rows changed the type of 1 column." in shown
    assert "tbc row 202" in shown
    assert "Now nullable" in shown
    assert "nSTRING" in desk.look(tab="data")


def test_skipped_lines_can_be_taken_back_in(upload):
    desk = upload("item,n\na,1\nb,2\nTotal,3\n")
    assert "Take back in" in desk.look()
    desk.post("settings", keep="total")
    assert "3 rows will load" in desk.look()


def test_a_declared_schema_sets_the_fields(upload):
    desk = upload(ORDERS)
    assert "is not a type" in desk.post("settings", schema=BytesIO(b"columns: [{name: total, type: MONEY}]"))
    desk.post("settings", schema=BytesIO(b"columns: [{name: total, type: 'DECIMAL(9,2)'}, {name: absent, type: INT}]"))
    assert str(desk.columns["total"].type) == "DECIMAL(9,2)"
    assert desk.standing.orphans == ["absent"]
    assert b"DECIMAL(9,2)" in desk.client.get(desk.url + "schema/?as=duckdb").getvalue()


def test_a_declared_column_that_the_file_lacks_is_in_the_way(upload):
    desk = upload(ORDERS)
    desk.post("settings", schema=BytesIO(b"columns: [{name: id, type: INT}, {name: absent, type: INT}]"))
    assert "The file lacks 1 declared column" in desk.look()
    with pytest.raises(Refusal, match="a column that the file lacks"):
        desk.confirm()
    desk.press("Go on without them", "absent")
    assert desk.confirm().table.rows == 2


def test_a_new_table_is_given_its_description(upload):
    desk = upload(ORDERS)
    desk.post("choices", description="One row for each order")
    assert desk.confirm().table.description == "One row for each order"


def test_the_prefix_of_attributes_can_be_nothing(upload):
    desk = upload('<all><row id="1"><n>4</n></row><row id="2"><n>5</n></row></all>', name="a.xml")
    desk.post("settings", attribute_prefix="none")
    assert list(desk.columns) == ["id", "n"]
    assert 'name="attribute_prefix" value="none"' in desk.html


def test_a_poll_brings_only_the_progress_until_there_is_more(upload):
    desk = upload(ORDERS)
    desk.post("choices")
    headers = HTMX | {"HX-Trigger": re.search(r'id="(poll-\w+)"', desk.html)[1]}
    assert b"draft-body" not in desk.client.get(desk.url, headers=headers).content
    desk.run_jobs()
    reply = desk.client.get(desk.url, headers=headers)
    assert b"2 rows will load" in reply.content
    assert b"poll-" not in reply.content
    assert desk.client.get(desk.url + "?tab=raw", headers=HTMX)["HX-Replace-Url"] == desk.url + "?tab=raw"


def test_a_column_of_objects_can_be_expanded(upload):
    desk = upload('[{"id": 1, "wind": {"speed": 4}}]', name="a.json")
    assert "Make a column of each key" in desk.look()
    desk.post("settings", expand="wind")
    assert list(desk.columns) == ["id", "wind.speed"]


def test_view_as_shows_the_masks_that_are_proposed(upload):
    desk = upload("id,email\n1,a@example.com\n2,b@example.com\n")
    assert "a@example.com" in desk.look(tab="data", role="admin")
    assert "[REDACTED]" in desk.look(tab="data", role="viewer")
    assert "a@example.com" not in desk.html
    assert "2 columns are withheld" in desk.look(tab="data", role="outsider")
    desk.look()
    assert "You dismissed" in desk.press("Dismiss", "email")
    assert "a@example.com" in desk.look(tab="data", role="viewer")


def test_dismissing_a_later_suggestion_keeps_the_level_that_the_column_has(upload):
    first = upload("id,note\n1,none yet\n")
    first.edit("note", classification="confidential")
    first.confirm()
    cards = "id,note\n2,4111111111111111\n3,5555555555554444\n4,378282246310005\n"
    desk = upload(cards, table=first.draft.team.tables.get())
    assert "Suggested as restricted" in desk.look()
    assert "You dismissed" in desk.press("Dismiss", "note")
    assert desk.standing.proposal.schema.columns[1].classification == "confidential"


def test_text_from_the_file_stays_text(upload):
    desk = upload('"<i>a\r\nb",n\n<i>x,1\n')
    key = next(iter(desk.columns))
    desk.edit(key, type="INT")
    for tab in ("fields", "data", "problems", "raw"):
        assert "<i>" in desk.look(tab=tab)
        assert "<i>" not in desk.html


def test_a_wide_file_is_shown_a_page_at_a_time_and_edited_by_search(upload):
    desk = upload(",".join(f"c{n}" for n in range(120)) + "\n" + "1," * 119 + "1\n")
    assert "Columns 41 to 80 of 120" in desk.look(page=2)
    desk.post("columns", "?q=c11", keys="all", include="false")
    assert sum(column.include for column in desk.columns.values()) == 109


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_can_be_read_on_every_tab(upload, name):
    desk = upload(SAMPLES[name].content(), name=name)
    for tab in ("fields", "data", "problems", "raw"):
        assert "Every row checked" in desk.look(tab=tab)
    assert bool(desk.standing.obstacles) == (name == "orders-q1.csv")


def test_the_page_takes_as_many_queries_for_a_wide_file(upload, django_assert_max_num_queries):
    desk = upload(",".join(f"c{n}" for n in range(60)) + "\n" + "1," * 59 + "1\n")
    desk.look()
    with django_assert_max_num_queries(16):
        desk.client.get(desk.url)
