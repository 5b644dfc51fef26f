"""Suggesting levels from a column's header and a sample of its values."""

import subprocess
import sys
from datetime import date

import polars as pl
import pytest

from ingest.blocks import Field, fields_for
from ingest.sensitivity import Suggestion, suggest


def suggestion(header, values):
    return suggest({Field(header, header): pl.Series(values)}).get(header)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["a@example.com", "B <b@example.org>"], "email"),
        (['{"to": "a@example.com"}'], "email"),
        (["+44 20 7946 0958", "+49 30 901820"], "phone"),
        (["4242 4242 4242 4242", "5555555555554444", "378282246310005"], "card"),
        (["DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432"], "iban"),
        (["536-90-4399", "412-55-1234"], "national-id"),
        (["203.0.113.7", "2001:db8::1"], "ip-address"),
        (["Maria Example", "Sample, John", "Xu Test"], "personal-name"),
        (["12 Example Street", "Musterstraße 5"], "street-address"),
        (["sk_test_" + "a1" * 12], "secret"),
    ],
)
def test_values_give_a_kind_away_without_a_header(values, kind):
    assert suggestion("t__c0", values).kind == kind


@pytest.mark.parametrize(
    ("header", "values", "kind"),
    [
        ("DateOfBirth", [date(1980, 1, 2)], "birth-date"),
        ("Geburtsdatum", ["02.01.1980", "N/A"], "birth-date"),
        ("Annual salary (£)", ["52,000", "61,500.50"], "salary"),
        ("mobile", ["07700900123"], "phone"),
        ("SSN", [536904399], "national-id"),
        ("last_name", ["O'Example", "Müster"], "personal-name"),
        ("password", ["correct-horse"], "secret"),
        ("email", pl.Series([None], dtype=pl.String), "email"),
    ],
)
def test_a_header_counts_where_the_values_agree(header, values, kind):
    assert suggestion(header, values).kind == kind


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("order_number", [str(4000_0000_0000_0000 + n) for n in range(100)]),
        ("order_number", [str(2125550100 + n) for n in range(100)]),
        ("email_verified", ["true", "false"]),
        ("product_name", ["Oak Table", "Blue Chair", "Anna Lamp"]),
        ("name", ["Oak Table", "Blue Chair"]),
        ("release", ["1.2.0.4", "2.0.0.1"]),
        ("password_changed_at", ["2024-01-02"]),
        ("icon", ["logo@2x.png"]),
        ("mobile", ["yes", "no"]),
        ("blob", [b"\xff"]),
    ],
)
def test_lookalikes_are_left_alone(header, values):
    assert suggestion(header, values) is None


def test_the_reason_gives_a_share_and_no_value():
    found = suggestion("x", [f"u{n}@example.com" for n in range(499)] + ["ask"])
    assert found == Suggestion("email", "confidential", "99.8% contain email addresses")


def test_an_empty_column_does_not_shift_its_neighbours():
    columns = [pl.Series([None], dtype=pl.String), pl.Series(["a@example.com"]), pl.Series(["plain"])]
    assert list(suggest(dict(zip(fields_for("abc"), columns, strict=True)))) == ["b"]


def test_ordinary_columns_import_no_checking_library():
    script = (
        "import sys, polars; from ingest.blocks import Field; from ingest.sensitivity import suggest;"
        "suggest({Field('a', 'a'): polars.Series(['12', '2024-01-02', 'tea'])});"
        "print({'stdnum', 'phonenumbers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
