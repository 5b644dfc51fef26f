"""The forms that make an empty table."""

from scrydon.accounts.models import Team
from scrydon.tables.models import Table


def names():
    return [column.name for column in Table.objects.get().schema.included]


def send(form, **entries):
    return form.press(form.texts("//main//button[contains(@class, 'primary')]")[0], name="prices", **entries)


def declare(visit, owner, *headers):
    return send(
        visit(owner, "new", Team.objects.get().slug),
        **{f"columns-{place}-header": header for place, header in enumerate(headers)},
    )


def test_headers_that_differ_only_in_signs_get_names_of_their_own(visit, owner, load, rows):
    declare(visit, owner, "Price $", "Price %")
    assert names() == ["Price", "Price_2"]
    assert rows(load("Price %,Price $\nlow,high\n", name="prices", read={"header": True}).table) == [("high", "low")]


def test_a_header_that_is_a_name_keeps_it(visit, owner):
    declare(visit, owner, "Price $", "Price")
    assert names() == ["Price_2", "Price"]


def test_one_name_typed_twice_is_refused(visit, owner):
    assert "Another column has this name" in declare(visit, owner, "id", "ID").text


def test_a_document_may_have_such_headers_too(visit, owner):
    text = "columns: [{name: Price $, type: INT}, {header: Price %, type: INT}, {name: Price_2, type: INT}]"
    send(visit(owner, "new_from_document", Team.objects.get().slug), text=text)
    assert names() == ["Price", "Price_3", "Price_2"]
