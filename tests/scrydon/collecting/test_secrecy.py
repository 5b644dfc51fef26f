"""A sender learns nothing that is stored, and nothing of another sender."""

import re

from django.test import Client

from ingest.schema import Edit
from scrydon.collecting import blank_table
from tests.scrydon.collecting.conftest import HEADER, ORDERS
from tests.scrydon.reviews.proof.walking import unpacked

_VARYING = re.compile(r'(csrfmiddlewaretoken|once)" value="[^"]*"|/send/to/[\w/-]+|<time.*?</time>')


def test_the_pages_are_the_same_whether_or_not_the_table_has_the_rows(load, sender_to):
    def all_that_is_shown(stored):
        table = load(stored, name="orders", by=["id"]).table
        sender, pages = sender_to(table), []
        for content in (f"{HEADER}1,2026-01-05,x,Oslo\n", f"{HEADER}01,2026-01-05,1050,Oslo\n", ORDERS):
            sender.upload(content)
            pages.append((sender.status, sender.html))
        sender.send()
        pages.append((sender.status, sender.html))
        is_held = sender.sent.is_held
        sender.visit(sender.home)
        pages.append((sender.status, sender.html))
        table.name = f"earlier_{is_held}"
        table.save()
        return is_held, [(status, _VARYING.sub("", page)) for status, page in pages]

    has_them, shown = all_that_is_shown(ORDERS)
    lacks_them, shown_otherwise = all_that_is_shown(f"{HEADER}7,2025-03-03,99.75,Alta\n")
    assert (has_them, lacks_them) == (True, False)
    assert shown == shown_otherwise


def test_two_senders_with_one_link_do_not_reach_each_others_files(sender, sender_to, table):
    sender.upload(f"{HEADER}3,2026-02-01,x,Moss\n", "first.csv")
    other, stranger, address = sender_to(table, like=sender), Client(), sender.url
    assert "first.csv" not in other.text
    for client in (other.client, sender_to(table).client, stranger):
        answers = [client.get(address), client.get(f"{address}bad-rows/"), client.post(address, {"discard": ""})]
        assert {each.status_code for each in (*answers, client.put(f"{address}bytes/?offset=0", b"x"))} == {404}
    assert "first.csv" in sender.visit(sender.address)
    assert b"Moss" in sender.client.get(f"{address}bad-rows/").getvalue()


def test_a_link_tells_only_open_rules_and_the_columns_that_its_maker_may_know(load, sender_to, owner):
    edits = {
        "size": Edit(allowed=("S", "M"), condition="size <> illness"),
        "illness": Edit(classification="confidential", allowed=("zq_allowed", "flu"), unique=True),
        "zq_pay": Edit(classification="restricted", min="1", description="zq_described"),
    }
    table = load("size,illness,zq_pay\nS,flu,5\n", name="cases", edits=edits).table
    sender = sender_to(table)
    shown = sender.html + unpacked(sender.client.get(f"{sender.home}workbook/").getvalue())
    assert "one of S, M" in sender.text
    assert "zq_" not in shown
    assert "1 row is ready to send" in sender.upload("size,illness\nM,a guess\n")

    columns = blank_table.of_link(sender_to(table, actor=owner).link).columns
    rules = {column.name: column.rules.given() for column in columns}
    assert rules == {"size": {"allowed": ("S", "M")}, "illness": {"unique": True}, "zq_pay": {}}
