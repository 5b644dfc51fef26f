"""Fixtures for the tests of faults."""

import pytest

from ingest.input_file import InputFile
from ingest.schema import Edit
from scrydon.tables.loading import Load, load_files
from scrydon.tables.models import Table
from scrydon.uploads import staging
from tests.faults.killing.trials import succeed


@pytest.fixture
def lived_in(transactional_db, team, analyst, tmp_path, run_jobs):
    """A table with three versions and bad rows, a load and a new table that wait for review, and a draft."""
    file = tmp_path / "rows.csv"
    for text, mode in [("1,a\n2,b,surplus\n", "append"), ("3,c\n", "replace"), ("4.5,d\n", "append")]:
        file.write_text(f"id,note\n{text}")
        succeed("load", file, "--table=t", f"--mode={mode}", "--bad-rows=skip")
    file.write_text("id,note\n5,e\n")
    secret = {"note": Edit(classification="restricted")}
    for load in (Load(name="t", mode="replace"), Load(name="new", edits=secret, level="public")):
        assert load_files(actor=analyst, team=team, files=[InputFile.at(file)], load=load).change.status == "waiting"
    staging.start_with(actor=analyst, team=team, name="draft.csv", content=b"id\n6\n")
    run_jobs()
    return Table.objects.get()
