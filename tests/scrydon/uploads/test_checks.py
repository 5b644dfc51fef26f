"""When a draft's file is matched to its table and checked, and when it is not."""

from io import BytesIO

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest.recipe import resolve
from scrydon.tables.models import Status
from scrydon.uploads import tasks

FIRST, SECOND = "id,city\n1,Oslo\n", "id,town\n2,Lima\n"


@pytest.fixture
def table(upload):
    return upload(FIRST).confirm().table


def writes(queries):
    return [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]


def test_a_second_upload_matches_its_headers_once_for_each_change_of_its_inputs(upload, table, monkeypatch):
    calls, match_columns = [], resolve.match_columns
    monkeypatch.setattr(resolve, "match_columns", lambda *given: calls.append(1) or match_columns(*given))
    desk = upload(SECOND, table=table)
    for tab in ("fields", "data", "problems"):
        desk.look(tab=tab)
    assert len(calls) == 1
    desk.edit("town", description="Where they live")
    desk.look()
    assert len(calls) == 1
    desk.edit("town", name="city")
    desk.look(tab="data")
    assert desk.confirm().table.rows == 2
    assert len(calls) == 2


def test_looking_at_an_overtaken_draft_writes_nothing_and_a_worker_checks_it_again(upload, table):
    desk = upload("id,city\n2,Lima\n", table=table)
    desk.look()
    upload("id,city\n3,Rome\n", table=table).confirm()
    with CaptureQueriesContext(connection) as queries:
        page = desk.client.get(desk.url).content.decode()
    assert writes(queries) == []
    assert "Every row checked" not in page
    assert "Every row checked" in desk.look()
    assert desk.standing.proposal.plan.unchanged == 2


def test_a_draft_is_checked_again_after_its_teams_policy_has_changed(upload, table, team):
    desk = upload(SECOND, table=table)
    desk.look()
    team.new_columns = "reject"
    team.save()
    assert desk.standing.is_outdated
    tasks.check_outdated_drafts()
    assert "This table takes no new columns" in desk.look()


def test_looking_at_an_outdated_review_writes_nothing_and_a_worker_voids_it(upload, table, analyst, run_jobs):
    desk = upload("id,city\n2,Lima\n", table=table, actor=analyst)
    desk.post("choices", mode="replace")
    change = desk.confirm()
    upload("id,city\n3,Rome\n", table=table).confirm()
    with CaptureQueriesContext(connection) as queries:
        assert "would no longer do what was shown" in desk.client.get(change.get_absolute_url()).content.decode()
    assert writes(queries) == []
    run_jobs()
    change.refresh_from_db()
    assert change.status == Status.VOID


def test_a_persons_choice_beats_a_schema_document_and_a_second_document_replaces_the_first(upload):
    desk = upload("a;b;c\n1;2;3\n")
    desk.edit("a", type="INT")
    desk.post("settings", delimiter=";")
    first = b"options: {delimiter: '|'}\ncolumns: [{name: a, type: STRING}, {name: b, type: STRING}]"
    desk.post("settings", schema=BytesIO(first))
    desk.look()
    assert [str(column.type) for column in desk.columns.values()] == ["INT", "STRING", "BIGINT"]
    desk.post("settings", schema=BytesIO(b"columns: [{name: c, type: DOUBLE}]"))
    desk.look()
    assert [str(column.type) for column in desk.columns.values()] == ["INT", "BIGINT", "DOUBLE"]
