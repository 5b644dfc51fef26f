"""A reviewer amends types, nullability and the key, and sees the effect first."""

from datetime import date
from decimal import Decimal

import pytest

from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.types import BIGINT, DATE, DOUBLE, STRING, decimal
from scrydon.accounts import tokens
from scrydon.audit.models import Entry
from scrydon.tables import deciding, schemas
from scrydon.tables.models import Status

ORDERS = (
    "id,email,price,day,note\n1,a@example.com,1.50,25/03/2024,x\n"
    "2,b@example.com,7,01/04/2024,\n2,c@example.com,8,02/04/2024,y\n"
)
AS_TEXT = {"price": Edit(type=STRING), "day": Edit(type=STRING)}


@pytest.fixture
def waiting(load, analyst):
    return load(ORDERS, analyst, name="orders", edits=AS_TEXT)


def amend(actor, change, dry_run=False, **edits):
    return deciding.amend(actor=actor, change=change, fingerprint=change.fingerprint, edits=edits, dry_run=dry_run)


def test_types_and_the_key_of_a_new_table_are_amended_and_hold_for_later_files(waiting, admin, load, rows, refused):
    files, fingerprint = set(waiting.folder.iterdir()), waiting.fingerprint
    effect = amend(admin, waiting, dry_run=True, price=Edit(type=DOUBLE))
    assert effect.rows == ["As DOUBLE, no value of price is lost or changes its meaning in the file’s 3 rows."]
    assert "3 values of price would not be spelled as in the file" in effect.warnings[0]
    assert (set(waiting.folder.iterdir()), waiting.fingerprint) == (files, fingerprint)

    amend(admin, waiting, price=Edit(type=decimal(9, 2)), day=Edit(type=DATE, primary_key=True), id=Edit(type=STRING))
    assert files.isdisjoint(waiting.folder.iterdir())
    deciding.approve(actor=admin, change=waiting, fingerprint=waiting.fingerprint)

    assert rows(waiting.table)[0] == ("1", "a@example.com", Decimal("1.50"), date(2024, 3, 25), "x")
    assert waiting.table.schema.primary_key == ("day",)
    later = load("id,email,price,day,note\n3,d@example.com,2,03/04/2024,z\n", name="orders")
    assert rows(later.table)[-1] == ("3", "d@example.com", Decimal("2.00"), date(2024, 4, 3), "z")


@pytest.mark.parametrize(
    ("edits", "told", "row"),
    [
        ({"price": Edit(type=BIGINT)}, "As BIGINT, 1 value would change or be lost.", 1),
        ({"note": Edit(nullable=False)}, "The column is empty in 1 row.", 2),
        ({"id": Edit(primary_key=True)}, "The key (id) repeats an earlier one in 1 row.", 3),
    ],
)
def test_rows_that_do_not_fit_are_counted_and_nothing_is_amended(waiting, admin, edits, told, row):
    fingerprint = waiting.fingerprint
    with pytest.raises(Refusal) as refusal:
        amend(admin, waiting, **edits)
    assert [(each.message, each.row) for each in refusal.value.problems] == [(told, row)]
    deciding.approve(actor=admin, change=waiting, fingerprint=fingerprint)


def test_a_masked_column_is_not_tested_and_a_quoted_one_is_audited(change, admin, refused):
    for edit in (Edit(type=DATE), Edit(primary_key=True)):
        assert refused(amend, admin, change, dry_run=True, pay=edit) == ["not-in-clear"]
    assert not Entry.objects.filter(action="change.read_in_clear").exists()
    assert set(refused(amend, admin, change, email=Edit(type=BIGINT))) == {"value-would-change"}
    assert Entry.objects.get(action="change.read_in_clear").details["confidential_columns"] == ["email"]


def test_another_key_for_an_upsert_says_which_rows_match_and_converts_the_stored_ones(load, analyst, admin, rows):
    load("id,code,n\n1,a,1\n2,b,2\n", by=["id"])
    change = load(
        "id,code,n,email\n1,b,3,a@example.com\n3,c,4,b@example.com\n4,a,5,c@example.com\n", analyst, mode="upsert"
    )
    effect = amend(admin, change, id=Edit(primary_key=False), code=Edit(primary_key=True), n=Edit(type=STRING))
    assert effect.rows[-1] == "By this key, the file adds 1 row and updates 2."
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert [row[:3] for row in rows(change.table)] == [(4, "a", "5"), (1, "b", "3"), (3, "c", "4")]


def test_a_schema_edit_is_amended_through_the_api_after_a_preview(load, analyst, admin, client):
    table = load("id,n\n1,1\n2,2\n").table
    change = schemas.edit_schema(actor=analyst, table=table, edits={"n": Edit(type=STRING)})
    headers = {"Authorization": f"Bearer {tokens.create(name='t', actor=admin)}"}
    body = {"fingerprint": change.fingerprint, "columns": {"id": {"primary_key": True}, "n": {"type": "DOUBLE"}}}
    preview = client.post(f"/api/changes/{change.pk}/amend/preview", body, "application/json", headers=headers).json()
    assert preview["rows"][-1] == "The key (id) is never empty, and is unique in the table’s 2 rows."
    assert client.post(f"/api/changes/{change.pk}/amend", body, "application/json", headers=headers).status_code == 200
    change.refresh_from_db()
    assert change.outcome.schema.primary_key == ("id",)


@pytest.mark.parametrize(
    ("entered", "told"),
    [
        (
            {"amend-note-classification": "restricted"},
            "You could not undo this, since you would not see note unmasked.",
        ),
        ({"amend-note-type": "varchar(5)"}, "As VARCHAR(5), no value of note is lost"),
    ],
)
def test_the_page_shows_the_effect_before_it_amends_or_approves(waiting, admin, client_of, entered, told):
    client, url, fingerprint = client_of(admin), f"/reviews/{waiting.pk}/decide/", waiting.fingerprint
    form = {"fingerprint": fingerprint, "column": "note", "amend-note-display_name": "note"}
    form |= {"amend-note-classification": "internal"} | entered
    page = client.post(url, form | {"decision": "approve"})
    waiting.refresh_from_db()
    assert told in page.text
    assert (waiting.status, waiting.fingerprint) == (Status.WAITING, fingerprint)
    assert client.post(url, form | {"decision": "amend", "effect": page.context["effect_shown"]}).status_code == 302
    waiting.refresh_from_db()
    assert waiting.amended_by == ["admin"]
