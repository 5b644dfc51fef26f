"""The doctor, and the sweep of what crashes leave."""

import shutil
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules
from django_tasks_db.models import DBTaskResult

from scrydon.jobs import queue, schedule
from scrydon.tables import deciding, folders, scratch
from scrydon.tables.models import Change, Table
from scrydon.tables.reading import ChangeView, TableView
from scrydon.uploads.models import Draft
from tests.faults.killing.trials import scrydon, succeed


def files(settings):
    return {path for path in settings.STORAGE_ROOT.rglob("*") if path.is_file()}


def part(table):
    return table.location / table.version(1).snapshot.parts[0].file


def entry(table, version):
    return table.location / "_delta_log" / f"{version:020}.json"


def scramble(path):
    content = path.read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 40 + content[44:])


DAMAGE = {
    "is missing. It is part of version 1 of finance/t": lambda table: part(table).unlink(),
    "is damaged. It is part of version 1": lambda table: part(table).write_bytes(b"PAR1"),
    "parquet is damaged": lambda table: scramble(part(table)),
    "1.json is missing": lambda table: entry(table, 1).unlink(),
    "An entry is damaged": lambda table: entry(table, 1).write_text("{"),
    "disagree about version 2": lambda table: shutil.copy(entry(table, 0), entry(table, 1)),
    "later versions of t": lambda table: shutil.copy(entry(table, 2), entry(table, 3)),
    "another program": lambda table: entry(table, 3).write_text('{"commitInfo": {}}'),
    "the bad rows of a load": lambda table: shutil.rmtree(table.version(1).change.folder),
    "a review of new": lambda _: shutil.rmtree(Change.objects.get(table=None).folder),
    "part of the draft": lambda _: Draft.objects.get().files[0].path.unlink(),
    "does not know": lambda table: shutil.copytree(table.location.parent, folders.of_table(uuid4())),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_the_doctor_names_damage_and_no_sweep_adds_to_it(lived_in, settings, words):
    DAMAGE[words](lived_in)
    before = files(settings)
    result = scrydon("doctor", "--deep", "--clean")
    assert (result.exit_code, words in result.stderr, "Cleaned up" in result.stdout) == (1, True, True), result.output
    assert files(settings) == before


def test_the_chores_remove_what_crashes_left_and_nothing_that_is_needed(lived_in, settings, admin):
    autodiscover_modules("tasks")
    abandoned = Draft.objects.get()
    needed = {path for path in files(settings) if abandoned.folder not in path.parents}
    Draft.objects.update(updated_at=timezone.now() - timedelta(days=15))
    stranger = uuid4()
    for leftover in (
        lived_in.location / "1-lost-a-race.parquet",
        lived_in.location / "3-never-committed.parquet",
        lived_in.version(1).change.folder / "part-approved.parquet",
        folders.of_change(lived_in.id, stranger) / "part-never-submitted.parquet",
        folders.of_change(stranger, stranger) / "part-of-no-table.parquet",
        settings.STORAGE_ROOT / "checks" / "check-killed" / "part.parquet",
    ):
        leftover.parent.mkdir(parents=True, exist_ok=True)
        leftover.touch()

    schedule.plan()
    DBTaskResult.objects.update(run_after=timezone.now())
    queue.run_waiting()

    assert files(settings) == needed
    assert not any(settings.HOME.glob("locks/check-*"))
    succeed("doctor", "--deep")
    assert [TableView(reader=None, table=lived_in, version=n).page().total for n in (1, 2, 3)] == [1, 1, 2]
    assert b"surplus" in b"".join(ChangeView(reader=None, change=lived_in.version(1).change).bad_rows())
    for change in Change.objects.waiting():
        deciding.approve(actor=admin, change=change, fingerprint=change.fingerprint)
    assert [TableView(reader=None, table=table).page().rows.rows() for table in Table.objects.all()] == [[(5, "e")]] * 2


def test_a_scratch_folder_that_cannot_be_made_leaves_no_lock_behind(db, settings, tmp_path):
    settings.STORAGE_ROOT = tmp_path / "a file"
    settings.STORAGE_ROOT.touch()
    before = set(settings.HOME.glob("locks/check-*"))
    with pytest.raises(NotADirectoryError), scratch.scratch_folder():
        pass
    assert set(settings.HOME.glob("locks/check-*")) == before
