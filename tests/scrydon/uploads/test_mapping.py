"""Mapping a second sender's columns on the confirmation page."""

import html
import re

import pytest

from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter
from scrydon.uploads.mapping import proposal_for
from scrydon.uploads.page.tokens import token_of

ORDERS = "ref,city,state\nSO-1,Oslo,open\nSO-2,Moss,paid\nSO-3,Hamar,void\n"
PARTNER = "Stand,Beleg,Ort\nopen,SO-7,Bonn\npaid,SO-8,Ulm\n"


@pytest.fixture
def table(upload):
    return upload(ORDERS).confirm().table


def press(page, label):
    """Press the mapping's button with this text, or with this label for screen readers."""
    page.look()
    button = rf'name="(map|decline)" value="([^"]*)"(?: aria-label="{label}">|>{label}<)'
    name, value = re.search(button, page.html).groups()
    return page.post("mapping", **{name: html.unescape(value)})


def suggestions(page):
    return {each.key: each.name for each in proposal_for(page.draft).suggestions}


def test_one_click_accepts_all_and_the_next_file_needs_none(upload, table):
    page = upload(PARTNER, table=table)
    shown = page.look()
    for words in ("SO-1 · SO-2 · SO-3", "SO-7 · SO-8", "It has values of the same form.", "Say which column is which"):
        assert words in shown
    assert "None of the file's columns" not in shown
    press(page, "Accept all")
    assert page.confirm().table.stored.rows().collect().row(3) == ("SO-7", "Bonn", "open")
    for text in ("Stand,Beleg,Ort\nopen,SO-9,Kiel\n", "ref,city,state\nSO-4,Bodo,open\n"):
        assert "Which column is which?" not in upload(text, table=table).look()


def test_a_mapping_is_changed_and_taken_back(upload, table):
    page = upload(PARTNER, table=table)
    for key in ("Stand", "Ort"):
        page.post("mapping", map=f"city={token_of(key)}")
    assert proposal_for(page.draft).chosen == {"Ort": "city"}
    page.post("mapping", map="city=")
    assert page.draft.load.edits == {}
    assert "has no such column" in page.post("mapping", map="city=gone")


def test_a_no_outlasts_the_draft(upload, table):
    table.new_columns = "drop"
    table.save()
    page = upload("ref,Ort\nSO-7,Bonn\n", table=table)
    assert "Accept all" not in press(page, "No, Ort is not city")
    assert page.confirm().table.stored.rows().collect().row(3) == ("SO-7", None, None)
    later = upload("ref,Ort\nSO-8,Ulm\n", table=table)
    assert suggestions(later) == {}
    later.post("mapping", map=f"city={token_of('Ort')}")
    assert later.confirm().table.stored.rows().collect().row(4) == ("SO-8", "Ulm", None)


def test_masked_values_and_hidden_rows_are_neither_shown_nor_compared(upload, analyst):
    first = upload("id,region,label,code,pay\n1,N,ash,red,5\n2,S,elm,blue,6\n3,S,oak,teal,7\n")
    first.edit("code", classification="confidential")
    first.edit("pay", classification="restricted")
    table = first.confirm().table
    set_row_filter(actor=None, table=table, audience="analyst", tests=[Filter.parse("region=N")])
    guesses = "id,region,x,y,z\n4,N,{},1\n5,N,{},2\n"
    right, wrong = guesses.format("red,elm", "blue,oak"), guesses.format("tan,fir", "pink,yew")
    assert suggestions(upload(right, table=table)) | {"z": "pay"} == {"x": "code", "y": "label", "z": "pay"}
    pages = [upload(text, actor=analyst, table=table) for text in (right, wrong)]
    assert proposal_for(pages[0].draft).suggestions == proposal_for(pages[1].draft).suggestions
    shown = pages[1].look()
    assert "ash" in shown
    assert "masked for you" in shown
    assert not re.search(r"\b(red|blue|elm|oak|pay)\b", shown)


def test_a_header_that_two_senders_use_differently_is_asked_about(upload):
    table = upload("id,customer,product\n1,Ann,Lamp\n").confirm().table
    for headers, name in (("A,Name,product", "customer"), ("B,customer,Name", "product")):
        page = upload(f"{headers}\n{len(name)},Bo,Mug\n", table=table)
        page.post("mapping", map=f"id={token_of(headers[0])} {name}={token_of('Name')}")
        page.confirm()
    page = upload("id,Name\n4,Cy\n", table=table)
    assert "This header could mean another column too." in page.look()
    page.post("mapping", map=f"customer={token_of('Name')}")
    assert page.confirm().table.stored.rows().collect().row(3) == (4, "Cy", None)
