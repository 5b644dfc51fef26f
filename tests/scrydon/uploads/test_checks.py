"""When a draft's file is matched to its table and checked, and when it is not."""

from io import BytesIO

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest import parts, profiles
from ingest.pipeline import records
from ingest.problems import Refusal
from ingest.recipe import resolve
from scrydon.tables import lifecycle
from scrydon.tables.models import Status
from scrydon.uploads import tasks
from scrydon.uploads.confirming import ShownDraft, confirm, figures, table_version

FIRST, SECOND = "id,city\n1,Oslo\n", "id,town\n2,Lima\n"


@pytest.fixture
def table(upload):
    return upload(FIRST).confirm().table


def writes(queries):
    return [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def test_a_second_upload_matches_its_headers_once_for_each_change_of_its_inputs(upload, table, monkeypatch):
    calls, match_columns = [], resolve.match_columns
    monkeypatch.setattr(resolve, "match_columns", lambda *given: calls.append(1) or match_columns(*given))
    draft_page = upload(SECOND, table=table)
    for tab in ("fields", "data", "problems"):
        draft_page.look(tab=tab)
    assert len(calls) == 1
    draft_page.edit("town", description="Where they live")
    draft_page.look()
    assert len(calls) == 1
    draft_page.edit("town", name="city")
    draft_page.first_rows()
    assert draft_page.confirm().table.rows == 2
    assert len(calls) == 2


def test_looking_at_an_overtaken_draft_writes_nothing_and_a_worker_checks_it_again(upload, table):
    draft_page = upload("id,city\n2,Lima\n", table=table)
    draft_page.look()
    upload("id,city\n3,Rome\n", table=table).confirm()
    with CaptureQueriesContext(connection) as queries:
        page = draft_page.client.get(draft_page.url).content.decode()
    assert writes(queries) == []
    assert "Every row checked" not in page
    assert "Every row checked" in draft_page.look()
    assert draft_page.state.proposal.plan.unchanged == 2


def test_a_draft_is_checked_again_after_its_teams_policy_has_changed(upload, table, team):
    draft_page = upload(SECOND, table=table)
    draft_page.look()
    team.new_columns = "reject"
    team.save()
    assert draft_page.state.is_outdated
    tasks.check_outdated_drafts()
    assert "This table is set to refuse new columns" in draft_page.look()


def test_looking_at_an_outdated_review_writes_nothing_and_a_worker_voids_it(upload, table, analyst, run_jobs):
    draft_page = upload("id,city\n2,Lima\n", table=table, actor=analyst)
    draft_page.post("choices", mode="replace")
    change = draft_page.confirm()
    upload("id,city\n3,Rome\n", table=table).confirm()
    with CaptureQueriesContext(connection) as queries:
        assert "would no longer do what was shown" in draft_page.client.get(change.get_absolute_url()).content.decode()
    assert writes(queries) == []
    run_jobs()
    change.refresh_from_db()
    assert change.status == Status.VOID


def test_a_persons_choice_beats_a_schema_document_and_a_second_document_replaces_the_first(upload):
    draft_page = upload("a;b;c\n1;2;3\n")
    draft_page.edit("a", type="INT")
    draft_page.post("settings", delimiter=";")
    first = b"options: {delimiter: '|'}\ncolumns: [{name: a, type: STRING}, {name: b, type: STRING}]"
    draft_page.post("settings", schema=BytesIO(first))
    draft_page.look()
    assert [str(column.type) for column in draft_page.columns.values()] == ["INT", "STRING", "BIGINT"]
    draft_page.post("settings", schema=BytesIO(b"columns: [{name: c, type: DOUBLE}]"))
    draft_page.look()
    assert [str(column.type) for column in draft_page.columns.values()] == ["INT", "BIGINT", "DOUBLE"]


def test_a_page_that_was_open_when_the_policy_changed_does_not_load_without_a_column(upload, table):
    page = upload("id,city,extra\n2,Lima,x\n", table=table)
    page.look()
    state = page.state
    shown = ShownDraft(table_version=table_version(state), check=str(state.check.pk), figures=figures(state))
    lifecycle.set_drift_policy(actor=None, table=table, new_columns="drop", type_drift="")
    page.look()
    with pytest.raises(Refusal, match="The table has changed since this plan was shown"):
        confirm(actor=page.draft.uploader, draft=page.draft, shown=shown)


def test_a_check_builds_on_the_last_finished_one_and_then_removes_it(upload, monkeypatch):
    draft_page = upload("id,city\n1,Oslo\n2,Lima\n")
    draft_page.look()
    first, profiled, profile = draft_page.state.check, [], profiles.profile
    monkeypatch.setattr(records, "check_block", None)  # No block is checked whole.
    monkeypatch.setattr(profiles, "profile", lambda rows, some, _: profiled.extend(some) or profile(rows, some))
    draft_page.edit("city", name="town")
    draft_page.edit("id", type="DOUBLE")
    draft_page.look()
    check = draft_page.state.check
    assert [column.key for column in profiled] == ["id"]
    assert check.profiles["city"] == first.profiles["city"]
    assert not first.folder.exists()
    assert parts.read_rows(check.folder, check.result.findings).collect().to_dicts()[1] == {"id": 2.0, "town": "Lima"}
    assert draft_page.confirm().table.rows == 2
