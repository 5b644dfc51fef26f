"""Whatever is in the way of a draft can be seen and put right on its page."""

import pytest

ORDERS = "id,total,day\n1,1.25,2024-01-05\n2,1200.5,2024-01-06\n"
NESTED = "<all>" + "<order><to><town>Oslo</town></to><line><n>1</n></line><line><n>2</n></line></order>" * 2 + "</all>"


def test_a_date_format_that_does_not_fit_keeps_its_box(upload):
    desk = upload("day\n03/04/2024\n25/04/2024\n")
    desk.edit("day", date_format="%Y.%m.%d")
    assert "Not every value fits the date format" in desk.look()
    assert 'name="date_format" value="%Y.%m.%d"' in desk.html
    desk.edit("day", date_format="")
    assert "fits the date format" not in desk.look()
    assert str(desk.columns["day"].type) == "DATE"


@pytest.mark.parametrize(
    ("wrong", "then"),
    [
        ({"type": "DECIMAL", "precision": "many", "scale": "2"}, {"type": "DOUBLE", "precision": "many", "scale": "2"}),
        ({"type": "DECIMAL", "precision": "39", "scale": "2"}, {"type": "DOUBLE", "precision": "39", "scale": "2"}),
        ({"type": "VARCHAR", "length": "long"}, {"type": "DECIMAL", "length": "long"}),
    ],
)
def test_a_wrong_size_goes_with_its_type(upload, wrong, then):
    desk = upload(ORDERS)
    desk.edit("total", **wrong)
    desk.edit("total", **then)
    assert desk.confirm().table.schema.columns[1].type.name == then["type"]


def test_a_wrong_zone_goes_with_its_type(upload):
    desk = upload(ORDERS)
    desk.edit("day", type="TIMESTAMP")
    desk.edit("day", zone="Mars")
    desk.edit("day", type="DATE")
    assert desk.confirm().table.rows == 2


def test_the_row_tag_can_be_switched_after_expanding_a_column(upload):
    desk = upload(NESTED, name="orders.xml")
    desk.post("settings", expand="to")
    desk.post("settings", row_tag="order")
    assert "to.town" in desk.columns
    desk.post("settings", row_tag="line")
    assert desk.confirm().table.rows == 4


def test_the_path_to_the_records_can_be_switched_after_expanding_a_column(upload):
    desk = upload('{"a": [{"to": {"town": "Oslo"}}, {"to": {"town": "Rome"}}], "b": [{"n": 1}]}', name="orders.json")
    desk.post("settings", expand="to")
    desk.post("settings", records_path="b")
    assert desk.confirm().table.rows == 1


def test_choosing_one_mask_keeps_those_of_the_other_roles(upload):
    desk = upload(ORDERS)
    desk.edit("total", classification="confidential", mask_viewer="null")
    desk.edit("total", mask_analyst="null")
    assert desk.columns["total"].masks == {"viewer": "null", "analyst": "null"}
    desk.edit("total", mask_viewer="")
    assert desk.columns["total"].masks == {"analyst": "null"}
