"""Whatever is in the way of a draft can be seen and put right on its page."""

import pytest

ORDERS = "id,total,day\n1,1.25,2024-01-05\n2,1200.5,2024-01-06\n"
NESTED = "<all>" + "<order><to><town>Oslo</town></to><line><n>1</n></line><line><n>2</n></line></order>" * 2 + "</all>"


def test_a_date_format_that_does_not_fit_keeps_its_box(upload):
    draft_page = upload("day\n03/04/2024\n25/04/2024\n")
    draft_page.edit("day", date_format="%Y.%m.%d")
    assert "Not every value fits the date format" in draft_page.look()
    assert 'name="date_format" value="%Y.%m.%d"' in draft_page.html
    draft_page.edit("day", date_format="")
    assert "fits the date format" not in draft_page.look()
    assert str(draft_page.columns["day"].type) == "DATE"


@pytest.mark.parametrize(
    ("wrong", "then"),
    [
        ({"type": "DECIMAL", "precision": "many", "scale": "2"}, {"type": "DOUBLE", "precision": "many", "scale": "2"}),
        ({"type": "DECIMAL", "precision": "39", "scale": "2"}, {"type": "DOUBLE", "precision": "39", "scale": "2"}),
        ({"type": "VARCHAR", "length": "long"}, {"type": "DECIMAL", "length": "long"}),
    ],
)
def test_a_wrong_size_goes_with_its_type(upload, wrong, then):
    draft_page = upload(ORDERS)
    draft_page.edit("total", **wrong)
    draft_page.edit("total", **then)
    assert draft_page.confirm().table.schema.columns[1].type.name == then["type"]


def test_a_wrong_zone_goes_with_its_type(upload):
    draft_page = upload(ORDERS)
    draft_page.edit("day", type="TIMESTAMP")
    draft_page.edit("day", zone="Mars")
    draft_page.edit("day", type="DATE")
    assert draft_page.confirm().table.rows == 2


def test_the_row_tag_can_be_switched_after_expanding_a_column(upload):
    draft_page = upload(NESTED, name="orders.xml")
    draft_page.post("settings", expand="to")
    draft_page.post("settings", row_tag="order")
    assert "to.town" in draft_page.columns
    draft_page.post("settings", row_tag="line")
    assert draft_page.confirm().table.rows == 4


def test_the_path_to_the_records_can_be_switched_after_expanding_a_column(upload):
    draft_page = upload(
        '{"a": [{"to": {"town": "Oslo"}}, {"to": {"town": "Rome"}}], "b": [{"n": 1}]}', name="orders.json"
    )
    draft_page.post("settings", expand="to")
    draft_page.post("settings", records_path="b")
    assert draft_page.confirm().table.rows == 1


def test_choosing_one_mask_keeps_those_of_the_other_roles(upload):
    draft_page = upload(ORDERS)
    draft_page.edit("total", classification="confidential", mask_viewer="null")
    draft_page.edit("total", mask_analyst="null")
    assert draft_page.columns["total"].masks == {"viewer": "null", "analyst": "null"}
    draft_page.edit("total", mask_viewer="")
    assert draft_page.columns["total"].masks == {"analyst": "null"}
