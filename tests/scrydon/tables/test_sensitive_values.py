"""Sensitive values are noticed wherever they stand in a file, and in whichever load they first come."""

import json

import pytest
from click.testing import CliRunner
from stdnum import luhn

from ingest import blocks, documents
from ingest.schema import Edit
from scrydon.cli.inspecting import infer
from scrydon.tables import schemas, undoing
from scrydon.tables.loading import Load, load_files

EMAILS = [f"person{n}@example.com" for n in range(100)]
CARDS = [f"4539{n:011}" + luhn.calc_check_digit(f"4539{n:011}") for n in range(100)]
NAMES = ["Anna Berg", "John Smith", "Maria Rossi", "Peter Holm"]
NOTHING = ["none yet"] * 5


def file_of(values, header="note"):
    return f"id,{header}\n" + "".join(f"{n},{value}\n" for n, value in enumerate(values))


def level_of(table, name="note"):
    table.refresh_from_db()
    return table.classified.columns[name].classification


@pytest.mark.parametrize("before", [12_000, 30_000])
def test_a_short_run_far_down_a_file_is_masked_and_reviewed(load, analyst, monkeypatch, before):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100_000)
    change = load(file_of(["unknown"] * before + EMAILS + ["unknown"] * (30_000 - before)), analyst)
    assert change.status == "waiting"
    assert change.outcome.classified.columns["note"].classification == "confidential"


def test_infer_looks_throughout_the_file(tmp_path):
    (path := tmp_path / "notes.csv").write_text(file_of(["unknown"] * 12_000 + CARDS))
    note = json.loads(CliRunner().invoke(infer, [str(path), "--json"]).stdout)["columns"][1]
    assert note["classification"] == "restricted"
    assert note["sensitive"].startswith("Around row 12,0")


@pytest.mark.parametrize("first_level", [None, "internal", "confidential"])
def test_a_later_load_raises_a_column_that_was_harmless(load, rows, viewer, first_level):
    load(file_of(NOTHING), edits={"note": Edit(classification=first_level)})
    table = load(file_of(CARDS)).table
    assert level_of(table) == "restricted"
    assert "4539" not in str(rows(table, viewer))


def test_a_schema_document_that_repeats_the_tables_level_dismisses_nothing(team, write_files):
    document = documents.parse(b'{"columns": [{"name": "id"}, {"name": "note", "classification": "internal"}]}')
    for values in (NOTHING, CARDS):
        files = write_files(file_of(values))
        loaded = load_files(actor=None, team=team, files=files, load=Load(name="notes"), document=document)
    assert level_of(loaded.change.table) == "restricted"


def test_an_analysts_later_load_of_sensitive_values_waits_for_review(load, analyst):
    load(file_of(NOTHING))
    change = load(file_of(CARDS), analyst)
    assert change.status == "waiting"
    assert [risk.reason for risk in change.risks] == ["The column note becomes restricted. 100% are card numbers."]


def test_a_protected_column_is_not_mentioned_again(load, analyst):
    load(file_of(EMAILS))
    proposal = load(file_of(EMAILS[:50]), analyst, dry_run=True)
    assert (proposal.suggestions, proposal.needs_review) == ({}, False)


def test_a_month_without_values_does_not_raise_a_column_by_its_header(load):
    load(file_of(["A1", "B2"], "cell"))
    assert level_of(load(file_of(["", "unknown"], "cell")).table, "cell") == "internal"


def test_a_dismissal_holds_until_something_more_harmful_comes(load):
    load(file_of(NOTHING))
    load(file_of(NAMES), edits={"note": Edit(classification="internal")})
    assert load(file_of(NAMES[:3]), dry_run=True).suggestions == {}
    assert level_of(load(file_of(EMAILS)).table) == "confidential"


def test_a_level_that_a_person_lowered_stays_lowered(load):
    table = load(file_of(EMAILS)).table
    schemas.edit_schema(actor=None, table=table, edits={"note": Edit(classification="internal")})
    assert level_of(load(file_of(EMAILS[:50]), again=True).table) == "internal"
    assert level_of(load(file_of(CARDS)).table) == "restricted"


def test_restoring_a_harmless_version_keeps_the_raised_level(load):
    load(file_of(NOTHING))
    table = load(file_of(CARDS)).table
    table.refresh_from_db()
    undoing.restore(actor=None, table=table, version=1)
    assert level_of(table) == "restricted"
