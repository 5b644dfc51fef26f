"""A table that another Delta writer has committed to: what is refused, what goes on working, and the way back."""

import polars as pl
import pytest
from click.testing import CliRunner
from deltalake import DeltaTable
from django.urls import reverse

import scrydon
from ingest import outages, store
from ingest.problems import Refusal
from ingest.schema import Edit
from ingest.store import log
from scrydon.audit.models import Entry
from scrydon.cli import main, upkeep
from scrydon.tables import applying, lifecycle, purging, schemas, tasks, undoing
from scrydon.tables.models import Change, Status
from scrydon.upkeep import doctor, leftovers, needs, reclaiming
from tests.scrydon.erasure.conftest import ANN, erase, find  # noqa: F401
from tests.scrydon.tables.conftest import load, refused, write_files  # noqa: F401

# ruff: noqa: F811

LATER = "id,email,seen\n3,cy@example.com,2999-01-01\n"


def optimize(table):
    DeltaTable(table.location).optimize.compact()


def append(table):
    theirs = table.stored.rows().head(1).with_columns(pl.col("id") + 8, email=pl.lit("theirs@example.com"))
    theirs.collect().write_delta(table.location, mode="append")


def update(table):
    DeltaTable(table.location).update({"email": "'changed@example.com'"}, predicate="id = 2")


def describe(table):
    DeltaTable(table.location).alter.set_table_description("Theirs")


@pytest.fixture
def table(load):
    load(f"id,email,seen\n1,{ANN},2001-01-01\n")
    return load("id,email,seen\n2,bo@example.com,2999-01-01\n").table


def ids(table):
    table.refresh_from_db()
    return table.stored.rows().collect()["id"].to_list()


@pytest.mark.parametrize("write", [optimize, append, describe])
def test_a_load_is_refused_until_the_doctor_reclaims_the_table(write, table, load, refused, tmp_path, capsys):
    write(table)
    theirs = pl.read_delta(str(table.location)).sort("id")

    assert refused(load, LATER) == ["foreign-commit"]
    assert not Change.objects.exclude(status=Status.APPLIED).exists()
    schemas.edit_schema(actor=None, table=table, edits={"email": Edit(classification="restricted")})
    lifecycle.archive(actor=None, table=table)
    lifecycle.unarchive(actor=None, table=table)
    assert leftovers.sweep() == 0
    (problem,) = doctor.examine()
    assert "1 commit" in problem.message

    upkeep.doctor.callback(deep=True, clean=False, reclaim=tmp_path / "saved")

    (copy,) = (tmp_path / "saved").iterdir()
    assert pl.read_delta(str(copy)).sort("id").equals(theirs)
    named = [line.strip() for line in capsys.readouterr().out.splitlines() if line.endswith(".parquet")]
    assert [pl.read_parquet(path)["id"].item() for path in named] == ([9] if write is append else [])
    assert ids(load(LATER).table) == [1, 2, 3]
    undoing.restore(actor=None, table=table, version=1)
    assert ids(table) == pl.read_delta(str(table.location))["id"].to_list() == [1]


@pytest.mark.parametrize("removal", ["history", "table", "person", "retention"])
def test_values_can_still_be_removed_and_the_other_programs_rows_are_kept(removal, table, erase, run_jobs, tmp_path):
    theirs = table.stored.rows().collect().with_columns(pl.col("id") + 8)  # The first is Ann's, and has expired.
    if removal == "history":
        undoing.restore(actor=None, table=table, version=1)
    optimize(table)
    theirs.write_delta(table.location, mode="append")
    old = table.location

    if removal == "person":
        erase(ANN)
    elif removal == "retention":
        scrydon.set_retention("people", rows_for="1 year", date_column="seen")
        run_jobs()
    else:
        {"history": purging.purge_history, "table": purging.purge_table}[removal](actor=None, table=table)

    assert not old.exists()
    if removal != "table":
        kept = [9, 10] if removal == "history" else [10]
        assert ids(table) == ([1] if removal == "history" else [2])
        assert Entry.objects.get(action="table.foreign_commits_dropped").details["kept_rows"] == len(kept)
        assert [problem.code for problem in doctor.examine()] == ["foreign-rows"]
        assert reclaimed_ids(tmp_path) == kept
    assert list(doctor.examine()) == []


def reclaimed_ids(folder):
    (done,) = reclaiming.reclaim_all(folder / "saved")
    return sorted(each for path in done.new_files for each in pl.read_parquet(path)["id"])


def test_kept_rows_outlast_more_purges_and_include_none_of_the_tables_own(table, load, tmp_path):
    optimize(table)
    update(table)  # Its new file has the unchanged row too.
    purging.purge_history(actor=None, table=table)
    table = load(LATER).table
    append(table)
    purging.purge_history(actor=None, table=table)
    assert leftovers.sweep() == 0
    assert len([need for need in needs.of_table(table) if "another program" in need.purpose]) == 2
    assert reclaimed_ids(tmp_path) == [2, 9]


def test_rows_that_the_other_program_has_compacted_since_are_kept(table, tmp_path):
    append(table)
    (appended,) = store.foreign_commits(table.stored)[0].new_files
    optimize(table)
    (table.location / appended).unlink()  # As its VACUUM would.
    purging.purge_history(actor=None, table=table)
    assert reclaimed_ids(tmp_path) == [9]


def test_a_purge_of_the_whole_table_warns_of_the_other_programs_rows(table, owner, client_of):
    page = reverse("tables:purge", args=[table.pk])
    assert "another program" not in client_of(owner).get(page).text
    append(table)
    assert "another program" in client_of(owner).get(page).text
    assert "another program" in CliRunner().invoke(main, ["table", "purge", "people"], input="n").stderr


def test_a_file_that_cannot_be_read_stops_no_purge_and_is_reported(table):
    append(table)
    (table.location / store.foreign_commits(table.stored)[0].new_files[0]).write_bytes(b"damaged")
    purging.purge_history(actor=None, table=table)
    assert Entry.objects.get(action="table.foreign_commits_dropped").details["lost_files"] == 1


def test_a_search_for_a_person_says_that_it_leaves_out_another_programs_rows(table, find):
    append(table)
    assert any("another program" in each for each in find("theirs@example.com").not_reached)


def test_a_table_whose_own_files_were_vacuumed_is_left_as_it_is(table, refused, tmp_path):
    optimize(table)
    DeltaTable(table.location).vacuum(0, dry_run=False, enforce_retention_duration=False)
    assert refused(list, reclaiming.reclaim_all(tmp_path / "saved")) == ["file-missing"]
    assert pl.read_delta(str(table.location)).height == 2


def test_a_vacuum_that_took_only_earlier_versions_is_mended_by_a_purge_of_history(table, load, find, tmp_path):
    load(LATER, mode="replace")
    DeltaTable(table.location).vacuum(0, dry_run=False, enforce_retention_duration=False)
    for attempt in (lambda: list(reclaiming.reclaim_all(tmp_path / "saved")), lambda: find(ANN)):
        with pytest.raises(Refusal, match="people has lost 2 files") as raised:
            attempt()
        assert "a purge of the table's history" in raised.value.problems[0].fix
    purging.purge_history(actor=None, table=table)
    assert (ids(table), list(doctor.examine()), find(ANN).places) == ([3], [], [])


def prune(table):
    """Leave only the last entry and a checkpoint, as Spark and deltalake do once the others are old enough."""
    theirs = DeltaTable(table.location)
    theirs.alter.set_table_properties({"delta.logRetentionDuration": "interval 0 seconds"})
    theirs.create_checkpoint()
    theirs.cleanup_metadata()
    assert log.versions(table.location) == {theirs.version()}


@pytest.mark.parametrize("has_appended", [False, True])
def test_a_pruned_log_costs_no_rows_and_is_one_problem_that_reclaiming_mends(
    has_appended, table, load, refused, tmp_path
):
    if has_appended:
        append(table)
    prune(table)

    assert refused(load, LATER) == ["foreign-commit"]
    assert (leftovers.sweep(), ids(table)) == (0, [1, 2])
    problems = list(doctor.examine())
    assert [problem.code for problem in problems] == ["foreign-commit", "file-missing"]
    assert "lost 2 of its entries" in problems[1].message

    assert reclaimed_ids(tmp_path) == ([9] if has_appended else [])
    assert (ids(load(LATER).table), list(doctor.examine())) == ([1, 2, 3], [])


def test_a_purge_keeps_another_programs_rows_whose_entry_it_has_pruned(table, tmp_path):
    append(table)
    prune(table)
    purging.purge_history(actor=None, table=table)
    assert reclaimed_ids(tmp_path) == [9]


@pytest.mark.parametrize("lost", [0, 1])
def test_a_failed_change_removes_no_part_that_a_lost_entry_named(lost, table, load, monkeypatch, tmp_path):
    log.entry(table.location, lost).unlink()  # Pruning needs no commit.
    with monkeypatch.context() as patch:
        patch.setattr(log, "write", lambda *_: None)
        with pytest.raises(Refusal):
            load(LATER)
    assert ids(table) == [1, 2]
    assert reclaimed_ids(tmp_path) == []
    table = load(LATER).table
    assert ids(table) == sorted(pl.read_delta(str(table.location))["id"]) == [1, 2, 3]


def test_a_proposal_says_so_for_as_long_as_the_load_would_be_refused(table, load, tmp_path):
    describe(table)
    assert [problem.code for problem in load(LATER, dry_run=True).problems] == ["foreign-commit"]
    reclaimed_ids(tmp_path)
    assert load(LATER, dry_run=True).problems == ()


def test_every_interface_says_that_a_part_is_lost_before_any_row_is_sent(table, load, owner, client_of, refused):
    lost = table.location / table.current.snapshot.parts[1].file
    load(LATER, mode="replace")
    lost.unlink()

    result = CliRunner().invoke(main, ["export", "people", "--version", "2"])
    assert (result.exit_code, result.stdout, result.stderr) == (1, "", f"Error: {outages.PART_MISSING}\n")
    assert refused(scrydon.read_table, "people", version=2) == ["file-missing"]
    for address in (reverse("tables:export", args=[table.pk, "csv"]), table.get_absolute_url()):
        page = client_of(owner).get(address, {"version": 2}, headers={"Accept": "text/html"})
        assert (page.status_code, "is missing from the storage" in page.text) == (503, True)
    assert len(scrydon.read_table("people", version=1)) == 1


def test_one_tables_trouble_holds_up_no_repair_of_another(load, monkeypatch, caplog):
    others = [load("id\n1\n", name=name).table for name in ("first", "second")]
    with monkeypatch.context() as patch:
        patch.setattr(applying, "add_version", lambda *_: None)  # As if killed between the two commits.
        for name in ("first", "second"):
            load("id\n2\n", name=name)
    damaged = Change.objects.filter(status=Status.APPLYING)[0].table
    log.entry(damaged.location, 1).write_text("{")

    tasks.clear_up_after_crashes()

    assert [ids(each) for each in others] == [[1] if each == damaged else [1, 2] for each in others]
    assert "Housekeeping failed" in caplog.text


def test_a_waiting_review_says_so_for_as_long_as_approval_would_be_refused(
    table, load, team, analyst, owner, client_of, tmp_path
):
    team.review_policy = "always"
    team.save()
    review = load(LATER, analyst).get_absolute_url()
    describe(table)
    page = client_of(owner).get(review).text
    assert 'data-code="foreign-commit"' in page
    assert 'value="approve" disabled' in page
    reclaimed_ids(tmp_path)
    assert 'data-code="foreign-commit"' not in client_of(owner).get(review).text


@pytest.mark.parametrize(
    ("edit", "is_refused"),
    [(None, True), (Edit(include=False), True), (Edit(classification="restricted"), False)],
    ids=["restore", "drop", "level"],
)
def test_a_review_of_any_kind_warns_just_if_approval_would_be_refused(
    table, team, analyst, owner, client_of, edit, is_refused
):
    team.review_policy = "always"
    team.save()
    if edit:
        change = schemas.edit_schema(actor=analyst, table=table, edits={"email": edit})
    else:
        change = undoing.restore(actor=analyst, table=table, version=1)
    describe(table)
    client, review = client_of(owner), change.get_absolute_url()
    page = client.get(review).text
    answer = client.post(f"{review}decide/", {"decision": "approve", "fingerprint": change.fingerprint})
    assert (answer.status_code == 422) == is_refused
    assert ('data-code="foreign-commit"' in page) == is_refused
    assert ('value="approve" disabled' in page) == is_refused
