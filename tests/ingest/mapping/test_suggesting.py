"""Which columns are suggested for each other, from their names and their values."""

from itertools import product

import pytest

from ingest.mapping.samples import ColumnSample
from ingest.mapping.suggesting import suggest_columns
from ingest.types import BIGINT, BOOLEAN, DATE, DOUBLE, JSON, STRING

FIGURES = (BIGINT, "1200 1350 1410")


def columns(described, first_place=0):
    return [
        ColumnSample(id=name, names=(name,), place=place, type=kind, values=tuple(values.split()))
        for place, (name, (kind, values)) in enumerate(described.items(), first_place)
    ]


def suggested(file, table, first_place=0, **more):
    return {each.key: each.name for each in suggest_columns(columns(file, first_place), columns(table), **more)}


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("Apr 2026", "Jan 2026"),
        ("April", "January"),
        ("Février", "Janvier"),
        ("2026-04", "2026-01"),
        ("2026", "2025"),
        ("Q2", "Q1"),
        ("Apr 2026", "amount"),
        ("address_2", "address_1"),
        ("Address2", "address"),
        ("1.2", "2.1"),
        ("shipping city", "billing_city"),
        ("EndDate", "start_date"),
        ("Price (USD)", "price_eur"),
        ("Credit", "debit"),
        ("Tue", "Mon"),
    ],
)
def test_a_neighbouring_column_is_never_suggested_however_alike_its_values(header, name):
    assert suggested({header: FIGURES}, {name: FIGURES}, is_new_sender=True) == {}


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("January 2026", "Jan 2026"),
        ("Address line 1", "address_1"),
        ("Cust No", "customer_id"),
        ("Post code", "zip"),
        ("Dept", "department"),
        ("Adress", "address"),
        ("city name", "city"),
        ("Straße", "strasse"),
        ("Order #", "order_id"),
    ],
)
def test_a_name_alone_is_enough_if_it_means_the_same(header, name):
    assert suggested({header: (STRING, "a b")}, {name: (STRING, "")}, first_place=5) == {header: name}


def test_values_tell_where_names_do_not():
    file = {
        "A": (STRING, "bo@example.org cy@example.org"),
        "B": (DATE, "2026-04-02 2026-04-09"),
        "C": (STRING, "INV-2210 INV-2211"),
        "D": (DOUBLE, "12.5 19.9"),
        "E": (STRING, "OPEN PAID"),
        "F": (STRING, "SKU/7 SKU/8"),
    }
    table = {
        "invoice": (STRING, "INV-1043 INV-1044"),
        "state": (STRING, "open paid void"),
        "contact": (STRING, "ann@example.com"),
        "issued": (DATE, "2026-01-05"),
        "born": (DATE, "1971-01-05"),
        "fee": (DOUBLE, "14.25 9.5"),
    }
    wanted = {"A": "contact", "B": "issued", "C": "invoice", "D": "fee", "E": "state"}
    assert suggested(file, table, first_place=9, is_new_sender=True) == wanted


def test_a_tie_and_a_clash_of_types_give_no_suggestion():
    day = (DATE, "2026-01-05")
    assert suggested({"Date": day}, {"order_date": day, "ship_date": day}, first_place=5) == {}
    assert suggested({"Customer": (STRING, "Ann Bo")}, {"customer_id": FIGURES}) == {}


def test_a_known_sender_s_new_column_is_not_taken_for_a_missing_one():
    assert suggested({"discount": (BIGINT, "2 3")}, {"seats": (BIGINT, "2 4")}, first_place=5) == {}
    assert suggested({"dock_zone": (STRING, "A B")}, {"yard_zone": (STRING, "A B")}) == {}


def test_a_no_lets_the_next_best_be_suggested():
    file, table = {"Town": (STRING, "Oslo Moss")}, {"city": (STRING, "Oslo Moss"), "depot": (STRING, "Oslo Moss")}
    assert suggested(file, table) == {"Town": "city"}
    assert suggested(file, table, is_declined=lambda _, name: name == "city") == {"Town": "depot"}


def test_values_of_any_two_types_can_be_compared():
    kinds = [(BIGINT, "0 0"), (DOUBLE, "NaN -inf 1e300"), (DATE, "0001-01-01"), (BOOLEAN, "true"), (JSON, "[1]")]
    kinds += [(STRING, "7 a-1 ? é"), (STRING, ""), (None, "")]
    for ours, theirs in product(kinds, repeat=2):
        assert suggested({"Town": ours}, {"city": theirs}, is_new_sender=True) == {"Town": "city"}
