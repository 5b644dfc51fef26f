"""What has expired is really gone, and nothing else is."""

from datetime import date, timedelta

import polars as pl
import pytest
from django.core.serializers import serialize
from django.urls import reverse
from django.utils import timezone

from ingest.fixes import Fix, RowId
from ingest.schema import Edit
from ingest.types import DATE, STRING
from scrydon.audit.models import Entry
from scrydon.retention import enforcing, kept_cells
from scrydon.retention.models import Retention
from scrydon.retention.periods import Period
from scrydon.retention.policy import Policy
from scrydon.retention.setting import preview_retention
from scrydon.tables import lifecycle, schemas, undoing
from scrydon.tables.mending import mend_set_aside
from scrydon.tables.models import Change, Version
from scrydon.tables.reading import ChangeView, TableView
from tests.scrydon.retention.conftest import ago

OLD, YOUNG = ago(400), ago(10)
STRICT = {"n": Edit(nullable=False)}


def all_that_is_kept(root):
    files = [path for path in root.rglob("*") if path.is_file()]
    texts = [str(pl.read_parquet(path).rows() if path.suffix == ".parquet" else path.read_bytes()) for path in files]
    return " ".join([*texts, *(serialize("json", model.objects.all()) for model in (Change, Version, Entry))])


def names(rows, table, **more):
    return [row[0] for row in rows(table, **more)]


@pytest.mark.parametrize(
    ("text", "day", "first_kept"),
    [
        ("1 month", "2024-03-31", "2024-02-29"),
        ("1 Year", "2024-02-29", "2023-02-28"),
        ("90days", "2024-04-01", "2024-01-02"),
    ],
)
def test_a_period_counts_back_by_the_calendar(text, day, first_kept):
    assert Period.parse(text).before(date.fromisoformat(day)) == date.fromisoformat(first_kept)


def test_expired_rows_leave_no_trace_and_younger_history_stays(load, keep, rows, settings):
    first = f"who,seen,n\nzq-old,{OLD},1\nann,{YOUNG},2\nzq-bad,{OLD},\nbo,{YOUNG},\ncy,,3\nedge,{ago(365)},4\n"
    change = load(first, edits=STRICT, bad_rows="skip")
    table = change.table
    load(f"who,seen,n\nzq-replaced,{OLD},5\ndee,{YOUNG},6\n", mode="replace")
    undoing.restore(actor=None, table=table, version=1)
    TableView(reader=None, table=table).profiles(["who"])
    assert all(name in all_that_is_kept(settings.STORAGE_ROOT) for name in ("zq-old", "zq-bad", "zq-replaced"))

    went = keep(table, "365 days", "SEEN")

    assert (went.rows, went.earlier_rows, went.bad_rows, went.undated_rows, went.rows_within_30_days) == (1, 1, 1, 1, 1)
    assert "zq-" not in all_that_is_kept(settings.STORAGE_ROOT)
    assert names(rows, table) == ["ann", "cy", "edge"]
    change = Change.objects.get(pk=change.pk)
    assert {path.name for path in change.folder.iterdir()} == set(change.outcome.bad_files)
    assert ChangeView(reader=None, change=change).set_aside().count() == 1
    mend_set_aside(actor=None, receipt=change.receipt, fixes=[Fix(RowId(5), "n", None, "7")])
    assert names(rows, table) == ["ann", "cy", "edge", "bo"]
    undoing.restore(actor=None, table=table, version=2)
    assert names(rows, table) == ["dee"]
    generation = table.generation
    assert not enforcing.enforce(table).removes_anything
    assert table.generation == generation
    details = Entry.objects.get(action="table.expired").details
    assert (details["expired_rows"], details["expired_bad_rows"], details["cutoff"]) == (1, 1, str(ago(365)))


def test_versions_from_before_the_dates_were_typed_or_filled_lose_the_rows_too(load, keep, rows, settings):
    load("who,n\nzq-dated-later,1\nann,2\n", by=["n"])
    old, young = date(2001, 3, 25), YOUNG
    text = f"who,n,seen\nzq-dated-later,1,{old:%d/%m/%Y}\nzq-text,3,{old:%d/%m/%Y}\nbo,4,{young:%d/%m/%Y}\n"
    table = load(text, mode="upsert", edits={"seen": Edit(type=STRING)}).table
    schemas.edit_schema(actor=None, table=table, edits={"seen": Edit(type=DATE, display_name="Last seen")})

    keep(table, "1 year", "seen")

    assert "zq-" not in all_that_is_kept(settings.STORAGE_ROOT)
    assert [names(rows, table, version=number) for number in (1, 2)] == [["ann"], ["ann", "bo"]]


def test_a_version_is_kept_for_its_days_after_the_next_one_was_made(load, keep, rows, refused, settings):
    table = load("who\nzq-first\n").table
    for who in ("second", "third"):
        load(f"who\n{who}\n", mode="replace")
    for number, days in ((1, 90), (2, 60), (3, 5)):
        table.versions.filter(number=number).update(created_at=timezone.now() - timedelta(days=days))

    assert keep(table, version_days=30).versions == 1

    assert "zq-" not in all_that_is_kept(settings.STORAGE_ROOT)
    assert refused(undoing.restore, actor=None, table=table, version=1) == ["version-purged"]
    assert keep(table, version_days=1).versions == 1
    assert names(rows, table) == ["third"]


def test_a_lost_date_column_pauses_it_and_an_archive_does_not(load, keep, rows, run_jobs):
    table = load(f"who,seen\nann,{YOUNG}T10:00:00Z\n").table
    kept_as = table.schema.included[1].type
    keep(table, "1 year", "seen")
    schemas.edit_schema(actor=None, table=table, edits={"seen": Edit(type=STRING)})
    load(f"who,seen\nold,{OLD}T10:00:00Z\n")
    for _ in range(2):
        enforcing.queue_due_runs()
        run_jobs()
    assert names(rows, table) == ["ann", "old"]
    assert Entry.objects.filter(action="table.retention_paused").count() == 1

    schemas.edit_schema(actor=None, table=table, edits={"seen": Edit(type=kept_as)})
    lifecycle.archive(actor=None, table=table)
    enforcing.queue_due_runs()
    run_jobs()
    assert names(rows, table) == names(rows, table, version=3) == ["ann"]
    assert Retention.objects.get().problems == []

    lifecycle.unarchive(actor=None, table=table)
    schemas.edit_schema(actor=None, table=table, edits={"seen": Edit(include=False)})
    assert not enforcing.enforce(table).removes_anything
    assert [each.code for each in Retention.objects.get().problems] == ["date-column-lost"]


def test_one_tables_trouble_stops_no_other(load, rows, run_jobs):
    broken, sound = (load(f"who,seen\nold,{OLD}\nann,{YOUNG}\n", name=name).table for name in ("broken", "sound"))
    for table in (broken, sound):
        Retention.objects.create(table=table, rows_for="1 year", date_column="seen")
    next(broken.location.glob("*.parquet")).write_bytes(b"damaged")

    enforcing.queue_due_runs()
    run_jobs()

    assert names(rows, sound) == ["ann"]
    assert Retention.objects.get(table=broken).problems
    assert Entry.objects.get(action="table.retention_failed").subject == "broken"


@pytest.mark.parametrize("step", ["forget_mendings_of_emptied_loads", "remove_superseded_files"])
def test_a_run_that_is_cut_off_before_or_after_the_switch_is_finished_by_the_next(
    load, rows, run_jobs, settings, monkeypatch, step
):
    text = f"who,seen,n\nzq-old,{OLD},1\nann,{YOUNG},2\nzq-bad,{OLD},\nbo,{YOUNG},\n"
    table = load(text, edits=STRICT, bad_rows="skip").table
    Retention.objects.create(table=table, rows_for="1 year", date_column="seen")

    def kill(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(kept_cells, step, kill)
        with pytest.raises(KeyboardInterrupt):
            enforcing.enforce(table)
    enforcing.queue_due_runs()
    run_jobs()

    assert names(rows, table) == ["ann"]
    assert "zq-" not in all_that_is_kept(settings.STORAGE_ROOT)
    assert Entry.objects.filter(action="table.expired").count() == 1


def test_expired_rows_of_a_later_file_go_straight_after_its_load(load, keep, rows, run_jobs, owner, client_of):
    table = load(f"who,seen\nann,{YOUNG}\n").table
    keep(table, "1 year", "seen")
    run_jobs()
    load(f"who,seen\nzq-old,{OLD}\nbo,{YOUNG}\n")
    run_jobs()
    table.refresh_from_db()
    assert names(rows, table) == ["ann", "bo"]
    assert [version.change.made_by for version in table.versions.all()] == ["Scrydon", "the operator", "the operator"]
    assert "Scrydon · " in client_of(owner).get(reverse("tables:history", args=[table.pk])).text


def test_wrong_settings_are_refused(load, refused):
    table = load(f"who,seen\nann,{YOUNG}\n").table

    def preview(*settings):
        preview_retention(actor=None, table=table, policy=Policy.parse(*settings))

    assert refused(preview, "1 year", "who", None) == ["not-a-date-column"]
    assert refused(preview, "1 year", None, None) == ["wrong-setting"]
    for wrong in (("0 days", "seen", None), ("1.5 years", "seen", None), ("101 years", "seen", None), (None, None, 0)):
        assert refused(preview, *wrong) == ["wrong-period"]
