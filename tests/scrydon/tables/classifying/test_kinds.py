"""A column's kind, a table's purpose, and the team's rules about levels."""

import pytest
from django.core.exceptions import PermissionDenied

from ingest import blocks, contracts, documents
from ingest.schema import Edit
from scrydon.tables import deciding, lifecycle, schemas, undoing
from scrydon.tables.classifying import level_rules, stored_kinds
from scrydon.tables.models import Table

VISITS = "id,email,diagnosis\n1,a@example.com,Asthma\n"
PLACES = "id,Post Code\n1,AB1 2CD\n"


def labels(table):
    return {
        c.name: (c.kind, c.classification) for c in Table.objects.get(pk=table.pk).schema.included if c.name != "id"
    }


def as_an_earlier_release_stored_it(table):
    version = table.current.schema_version
    for column in version.definition["columns"]:
        del column["kind"]
        column["classification"] = "internal" if column["name"] == "diagnosis" else column["classification"]
    version.save()
    return Table.objects.get(pk=table.pk)


def test_a_special_category_is_reviewed_and_withheld_and_keeps_its_kind(load, analyst, owner, viewer, rows):
    change = load(VISITS, analyst)
    assert change.status == "waiting"
    deciding.approve(actor=owner, change=change, fingerprint=change.fingerprint)
    assert labels(change.table) == {"email": ("email", "confidential"), "diagnosis": ("health", "restricted")}
    assert rows(change.table, viewer) == [(1, "[REDACTED]")]
    for target in ("odcs", "frictionless"):
        read = documents.parse(contracts.render(change.table.schema, "people", target)).draft()
        assert [column.kind for column in read.columns] == ["", "email", "health"]


def test_special_values_are_noticed_when_they_begin_far_down_a_file(load, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100_000)
    values = ["unknown"] * 20_000 + ["Catholic", "Muslim", "Hindu"] * 5_000
    table = load("id,answer\n" + "".join(f"{n},{each}\n" for n, each in enumerate(values))).table
    assert labels(table) == {"answer": ("religion", "restricted")}


def test_what_a_person_says_of_a_kind_outlasts_loads_and_restores(load, analyst, refused):
    table = load(VISITS, edits={"diagnosis": Edit(classification="internal")}).table
    assert labels(table)["diagnosis"] == ("", "internal")
    assert schemas.edit_schema(actor=analyst, table=table, edits={"email": Edit(kind="none")}).status == "waiting"
    schemas.edit_schema(
        actor=None, table=table, edits={"email": Edit(kind="none"), "diagnosis": Edit(kind="biometric")}
    )
    load(VISITS.replace("1,a", "2,b"))
    assert [kind for kind, _ in labels(table).values()] == ["", "biometric"]
    undoing.restore(actor=None, table=table, version=1)
    assert labels(table)["diagnosis"][0] == "biometric"
    assert refused(schemas.edit_schema, actor=None, table=table, edits={"email": Edit(kind="x")}) == ["wrong-field"]


def test_a_kind_chosen_for_an_upload_brings_its_level(load):
    table = load(PLACES, edits={"Post Code": Edit(kind="street-address")}).table
    assert labels(table) == {"Post_Code": ("street-address", "confidential")}


def test_a_review_that_waited_before_kinds_were_stored_is_still_approved(load, analyst, owner):
    table = as_an_earlier_release_stored_it(load("id,email\n1,a@example.com\n").table)
    change = load("id,email\n2,b@example.com\n", analyst, mode="replace")
    assert [each.field for each in change.differences] == ["kind"]
    change.diff = []
    change.save()
    deciding.approve(actor=owner, change=change, fingerprint=change.fingerprint)
    assert labels(table) == {"email": ("email", "confidential")}


def test_stored_tables_get_their_kinds_suggested(load, admin, analyst):
    table = as_an_earlier_release_stored_it(load(VISITS).table)
    with pytest.raises(PermissionDenied):
        stored_kinds.suggested_kinds(reader=analyst, table=table)
    stored_kinds.accept(actor=admin, suggested=stored_kinds.suggested_kinds(reader=admin, table=table))
    assert labels(table) == {"email": ("email", "confidential"), "diagnosis": ("health", "restricted")}
    assert stored_kinds.suggested_kinds(reader=admin, table=Table.objects.get()) == []


def test_uploads_follow_the_rules_and_going_below_one_needs_review(load, team, admin, analyst):
    old = load(PLACES, name="old").table
    level_rules.add(actor=admin, team=team, name="post*code", level="confidential")
    level_rules.add(actor=admin, team=team, kind="email", level="restricted")
    assert labels(load(PLACES, name="new").table) == {"Post_Code": ("", "confidential")}
    assert labels(load(VISITS).table)["email"] == ("email", "restricted")
    load(PLACES.replace("1,", "2,"), name="old")
    assert labels(old) == {"Post_Code": ("", "confidential")}

    change = load(PLACES, analyst, name="open", edits={"Post Code": Edit(classification="internal")})
    assert "The team’s rule is that columns named post*code are confidential" in change.risks[0].reason
    deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert load(PLACES.replace("1,", "2,"), analyst, name="open").status == "applied"
    assert labels(change.table) == {"Post_Code": ("", "internal")}


def test_a_rule_is_checked_and_only_owners_know_one_that_names_a_restricted_column(team, owner, admin, refused):
    for wrong in ({}, {"name": "*"}, {"name": "a\0"}, {"kind": "x"}, {"kind": "email", "name": "a"}):
        assert refused(level_rules.add, actor=admin, team=team, level="confidential", **wrong) == ["wrong-setting"]
    assert refused(level_rules.add, actor=admin, team=team, level="restricted", name="hiv") == ["wrong-setting"]
    rule = level_rules.add(actor=owner, team=team, level="restricted", name="hiv")
    level_rules.remove(actor=admin, team=team, rule_id=rule.pk)
    assert list(level_rules.listed(reader=admin, team=team)) == []
    assert list(level_rules.listed(reader=owner, team=team)) == [rule]


def test_a_purpose_and_a_legal_basis_are_set_by_those_who_manage_the_table(load, admin, analyst, refused):
    table = load(PLACES).table
    lifecycle.set_purpose(actor=admin, table=table, purpose="Deliveries", legal_basis="contract")
    lifecycle.set_purpose(actor=admin, table=table, legal_basis="consent")
    assert (table.purpose, table.legal_basis) == ("Deliveries", "consent")
    assert refused(lifecycle.set_purpose, actor=admin, table=table, legal_basis="whim") == ["wrong-setting"]
    with pytest.raises(PermissionDenied):
        lifecycle.set_purpose(actor=analyst, table=table, purpose="Mine")
