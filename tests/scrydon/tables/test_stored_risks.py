"""A waiting change is held to the risks that its reviewers were shown, whichever release stored them."""

from importlib import import_module

import pytest
from django.apps import apps

from ingest.schema import Edit
from ingest.types import STRING
from scrydon.tables import deciding
from scrydon.tables.models import Change, SchemaVersion, Status
from scrydon.tables.schemas import edit_schema

migration = import_module("scrydon.tables.migrations.0020_risk_codes_and_masks")


def approve(change, actor):
    deciding.approve(actor=actor, change=change, fingerprint=change.fingerprint)


@pytest.mark.parametrize("shown", [{"code": "column-dropped"}, {"facts": ["BIGINT", "DOUBLE"]}])
def test_a_review_is_void_if_one_risk_has_taken_the_place_of_another(load, analyst, admin, refused, shown):
    change = edit_schema(actor=analyst, table=load("n\n1\n").table, edits={"n": Edit(type=STRING)})
    (risk,) = change.stored_risks
    Change.objects.filter(pk=change.pk).update(stored_risks=[risk | shown])
    assert refused(approve, change, admin) == ["change-void"]


def test_reasons_and_differences_name_a_column_as_people_know_it(load, analyst):
    table = load("Unit Price,ssn,n\n1,2,3\n", edits={"ssn": Edit(display_name="Notes")}).table
    edits = {"Unit_Price": Edit(type=STRING, display_name="Harmless"), "ssn": Edit(include=False)}
    change = edit_schema(actor=analyst, table=table, edits=edits)
    assert change.reasons == [
        "The type of Unit Price changes from BIGINT to STRING.",
        "The column Notes (ssn) is dropped.",
    ]
    retyped = next(each for each in change.differences if each.field == "type")
    assert (retyped.in_words, str(retyped)) == ("Unit Price: type BIGINT → STRING", "Unit_Price: type BIGINT → STRING")


def test_a_review_that_was_stored_as_text_can_still_be_approved(load, team, admin, owner):
    first = Edit(classification="confidential", masks={"viewer": "null", "analyst": "hash"}, min="1")
    table = load("id,pay,n\n1,2,3\n", edits={"pay": first}).table
    type(team).objects.update(four_eyes=True)
    table.team.refresh_from_db()
    edits = {"pay": Edit(masks={"viewer": "partial", "analyst": "null"}, min=""), "n": Edit(type=STRING)}
    change = edit_schema(actor=admin, table=table, edits=edits)
    risks, differences = change.risks, change.differences
    masks = {"column": "pay", "field": "masks", "old": "analyst: hash, viewer: null"}
    as_text = [masks | {"new": "analyst: null, viewer: partial"}, *change.diff[2:]]
    reasons = [
        ("The mask of pay for viewers is loosened from null to partial.", "pay"),
        ("The rule “minimum” of pay is removed.", "pay"),
        ("The type of n changes from BIGINT to STRING.", "n"),
    ]
    Change.objects.update(stored_risks=[])
    SchemaVersion.objects.update(diff=as_text)
    Change.objects.filter(pk=change.pk).update(
        diff=as_text,
        stored_risks=[{"reason": reason, "column": column} for reason, column in reasons],
        stored_amendments=[{"by": "owner", "at": "2026-01-01T00:00:00Z", "differences": as_text}],
    )

    migration.convert(apps, None)
    change.refresh_from_db()
    assert change.risks == risks
    assert change.differences == change.amendments[0].differences == SchemaVersion.objects.get().differences
    assert [each.in_words for each in change.differences[:2]] == [
        "pay: mask for viewers NULL → last four characters",
        "pay: mask for analysts keyed hash → NULL",
    ]
    assert change.differences == differences
    approve(change, owner)
    assert change.status == Status.APPLIED


@pytest.mark.parametrize(
    ("reason", "code", "facts"),
    [
        ("The new table is public.", "new-table", ["public"]),
        ("The table's level is lowered from internal to public.", "table-level-lowered", ["internal", "public"]),
        ("The level of a is lowered from internal to public.", "level-lowered", ["internal", "public"]),
        ("The new column a is restricted.", "new-column", ["restricted"]),
        ("The type of a changes from INT to DECIMAL(9,2).", "type-changed", ["INT", "DECIMAL(9,2)"]),
        (
            "The mask of a for viewers is hash instead of redact.",
            "mask-looser-than-usual",
            ["viewer", "redact", "hash"],
        ),
        (
            "In the column a, admins will see the real values. Until now they saw only [REDACTED].",
            "mask-loosened",
            ["admin", "redact", "clear"],
        ),
        ("The suggestion to make a restricted is dismissed (Cards).", "suggestion-dismissed", ["restricted"]),
        ("The change deletes 1,200 rows.", "rows-deleted", ["1200"]),
        ("The [erased] key changes.", "unreadable", []),
    ],
)
def test_a_stored_sentence_gives_its_code_and_facts(reason, code, facts):
    assert migration._identity(reason, {}) == {"code": code, "facts": facts}
