"""A large write is made by a worker, and whoever looks sees its progress. Here every write of rows counts as large."""

from datetime import timedelta

import pytest
from django.db.models.signals import post_save
from django_tasks_db.models import DBTaskResult

from ingest.schema import Edit
from ingest.types import STRING
from scrydon.accounts import tokens
from scrydon.accounts.models import Role
from scrydon.jobs import queue
from scrydon.tables import schemas, signals
from scrydon.tables.jobs import handing_over, running
from scrydon.tables.jobs.models import Job
from scrydon.tables.models import Change, Table
from scrydon.tables.views import jobs
from scrydon.uploads import staging
from scrydon.uploads.models import Draft
from tests.scrydon.tables.pages.conftest import VisitedPage
from tests.scrydon.tables.test_crashes import dying_at


@pytest.fixture(autouse=True)
def _every_write_is_large_and_slow(monkeypatch):
    monkeypatch.setattr(handing_over, "LARGEST_IN_A_REQUEST", 0)
    monkeypatch.setattr(jobs, "PATIENCE", timedelta(0))


@pytest.fixture
def table(load):
    return load("id,day\n1,03/04/2026\n2,05/06/2026\n", by=["id"], edits={"day": Edit(type=STRING)}).table


def reopened(page, client=None):
    client = client or page.client
    return VisitedPage(client, client.get(page.address, follow=True))


def test_everyone_sees_one_job_until_it_is_done(table, visit, owner, viewer, outsider, client_of, run_jobs, rows):
    form = visit(owner, "column", table, "id")
    page = form.press("Save", type="STRING")
    assert form.press("Save", type="STRING").address == page.address == Job.objects.get().get_absolute_url()
    for seen in (reopened(page), reopened(page, client_of(viewer)), visit(viewer, "data", table)):
        assert "Schema edit in people, by owner Waiting for its turn" in seen.text
    assert reopened(page, client_of(outsider)).status == 404
    assert rows(table)[0][0] == 1

    shown = []
    signals.table_changed.connect(note := lambda **_: shown.append(reopened(page).text))
    run_jobs()
    signals.table_changed.disconnect(note)
    assert "Writing the rows: 100%" in shown[0]
    assert "Done: Edit the schema." in reopened(page).text
    assert (rows(table)[0][0], table.current.number, Job.objects.get().order) == ("1", 2, {})


def test_a_question_leads_back_to_the_form_with_its_entries(table, visit, owner, admin, client_of, run_jobs, rows):
    form = visit(owner, "column", table, "day")
    form.client.defaults["HTTP_REFERER"] = f"http://testserver{form.address}"
    page = form.press("Save", type="DATE", description="When it began")
    run_jobs()
    assert "Failed: Schema edit in people" in visit(owner, "data", table).text
    assert "03/04/2026" not in reopened(page, client_of(admin)).text
    failure = reopened(page)
    assert "03/04/2026" in failure.errors[0]

    form = failure.follow("Go back")
    assert "Failed" not in form.text
    assert "One value is “03/04/2026”" in form.errors[0]
    form.press("Save", date_order="dmy")
    run_jobs()
    assert (str(rows(table)[0][1]), table.schema.included[1].description) == ("2026-04-03", "When it began")


def test_a_failed_deletion_leads_back_to_the_same_filter(table, load, visit, owner, run_jobs):
    form = visit(owner, "delete_rows", table, column="id", test="ge", value="2")
    form.client.defaults["HTTP_REFERER"] = f"http://testserver{form.address}"
    page = form.press("Delete 1 row")
    load("id,day\n3,x\n")
    run_jobs()
    assert "now matches 2 rows, not 1" in reopened(page).errors[0]
    assert "Delete 2 rows" in reopened(page).follow("Go back").text


def test_a_job_does_not_overwrite_an_edit_that_landed_while_it_waited(table, visit, owner, run_jobs):
    page = visit(owner, "column", table, "id").press("Save", type="STRING", description="Mine")
    schemas.edit_schema(actor=None, table=table, edits={"id": Edit(description="Theirs")})
    run_jobs()
    assert "The schema has changed" in reopened(page).errors[0]


def test_a_new_level_is_no_job_in_any_table(table, visit, owner):
    assert "is saved" in visit(owner, "column", table, "day").press("Save", classification="restricted").text
    assert not Job.objects.exists()


def test_a_job_that_ends_soon_is_answered_as_if_there_were_none(table, visit, owner, monkeypatch):
    monkeypatch.setattr(jobs, "PATIENCE", timedelta(hours=1))
    asked = visit(owner, "column", table, "day").press("Save", type="DATE")
    assert "The column day is saved." in asked.press("Save", date_order="mdy").text
    assert [job.stage for job in Job.objects.all()] == ["failed", "done"]


def test_the_api_waits_for_its_job_which_reaches_no_further_than_its_token(table, load, owner, client):
    load("id\n1\n2\n", name="others", by=["id"])
    token = tokens.create(name="one table", actor=owner, table_ids=[table.pk])

    def edit(**fields):
        body, headers = {"version": 1, "columns": {"id": fields}}, {"Authorization": f"Bearer {token}"}
        return client.post("/api/teams/finance/tables/people/schema-edits", body, "application/json", headers=headers)

    assert edit(references="others.id").status_code >= 400
    answer = edit(type="STRING")
    assert (answer.status_code, answer.json()["status"], answer.json()["version"]) == (200, "applied", 2)
    assert [job.stage for job in Job.objects.all()] == ["failed", "done"]


@pytest.mark.parametrize(("signal", "sender"), [(post_save, Change), (signals.table_changed, Table)])
def test_the_next_worker_finishes_a_killed_deletion_once(table, visit, owner, run_jobs, rows, signal, sender):
    page = visit(owner, "delete_rows", table, column="id", test="eq", value="1").press("Delete 1 row")
    with dying_at(signal, sender):
        run_jobs()
    queue.recover(["inline"])
    run_jobs()
    assert "Done: Delete 1 row." in reopened(page).text
    assert (rows(table), table.current.number) == ([(2, "05/06/2026")], 2)


@pytest.mark.parametrize(("name", "button"), [("purge", "table"), ("purge_history", "history")])
def test_a_purge_spares_a_later_load_and_is_finished_after_a_kill(table, load, visit, owner, run_jobs, name, button):
    def purge():
        return visit(owner, name, table).press(f"Purge the {button} for good", name="people")

    page, folder = purge(), table.location
    load("id,day\n3,x\n")
    run_jobs()
    assert "nothing was purged" in reopened(page).errors[0]

    page = purge()
    with dying_at(signals.job_ended, Job):
        run_jobs()
    queue.recover(["inline"])
    run_jobs()
    assert f"Done: Purge of the {button}" in reopened(page).text
    assert not folder.exists()
    assert [each.generation for each in Table.objects.all()] == ([] if button == "table" else [2])


def test_an_upsert_is_submitted_and_approved_by_jobs(table, team, analyst, admin, client_of, run_jobs, rows):
    team.review_policy = "always"
    team.save()
    draft = staging.start_with(actor=analyst, team=team, name="a.csv", content=b"id,day\n2,new\n", table=table)
    uploader, reviewer, address = client_of(analyst), client_of(admin), draft.get_absolute_url()
    uploader.post(f"{address}choices/", {"mode": "upsert"})
    run_jobs()
    check = VisitedPage(uploader, uploader.get(address)).tree.get_element_by_id("confirm").get("value")
    job_page = uploader.post(f"{address}confirm/", {"check": check}).url
    for control, entries in (("confirm", {"check": check}), ("choices", {"mode": "replace"}), ("discard", {})):
        assert uploader.post(f"{address}{control}/", entries).url == job_page
    run_jobs()
    change = Draft.objects.get().change
    assert uploader.get(job_page).url == change.get_absolute_url()

    decision = {"decision": "approve", "fingerprint": change.fingerprint}
    job_page = reviewer.post(f"{change.get_absolute_url()}decide/", decision).url
    assert uploader.get(change.get_absolute_url()).url == job_page
    run_jobs()
    assert rows(table) == [(1, "03/04/2026"), (2, "new")]


def test_a_job_fails_if_its_person_loses_the_role_or_the_queue_loses_it(table, team, visit, analyst, owner, run_jobs):
    page = visit(analyst, "column", table, "id").press("Save", type="STRING")
    team.memberships.filter(user=analyst).update(role=Role.VIEWER)
    running.sweep()
    run_jobs()
    assert reopened(page).tree.xpath("//*[@data-code]/@data-code") == ["not-allowed"]

    page = visit(owner, "column", table, "id").press("Save", type="STRING")
    DBTaskResult.objects.all().delete()
    running.sweep()
    assert "stopped before it was finished" in reopened(page).errors[0]
