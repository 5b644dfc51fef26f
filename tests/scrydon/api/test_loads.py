"""Loading a file in one request to the API."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client

from scrydon.accounts import tokens
from scrydon.accounts.models import Role
from scrydon.jobs import queue
from scrydon.tables.models import Version

TABLE = "/teams/finance/tables/orders"
PUT = f"PUT {TABLE}/files/orders.csv"
FIRST, SECOND = "id,total\n1,1.5\n2,2.5\n", "id,total\n3,3.5\n"


@pytest.fixture
def orders(api):
    return api(f"{PUT}?create=true&primary_key=id", FIRST, status=201)


def ids(api):
    return [row["id"] for row in api(f"GET {TABLE}/rows")["rows"]]


def test_a_table_is_made_only_when_that_is_asked_for(api):
    assert api(PUT, FIRST, status=404) == ["no-such-table"]
    loaded = api(f"{PUT}?create=true", f"Orders\n\n{FIRST}", status=201)
    assert (loaded["version"], loaded["receipt"]["rows_loaded"], loaded["repeated"]) == (1, 2, False)
    assert loaded["notices"]
    assert api(f"GET /changes/{loaded['id']}")["status"] == "applied"


@pytest.mark.parametrize("mode", ["append", "upsert", "replace"])
def test_a_plain_retry_writes_nothing(api, orders, mode):
    first = api(f"{PUT}?mode={mode}", SECOND, status=201)
    again = api(f"{PUT}?mode={mode}", SECOND)
    assert (again["id"], again["repeated"], api(f"GET {TABLE}")["version"]) == (first["id"], True, 2)


def test_an_append_is_known_again_after_later_loads_and_from_another_person(api, api_of, analyst, orders):
    api(PUT, SECOND, status=201)
    assert api(PUT, FIRST)["id"] == api_of(analyst)(PUT, FIRST)["id"] == orders["id"]
    assert ids(api) == [1, 2, 3]


@pytest.mark.parametrize("mode", ["replace", "upsert"])
def test_a_late_retry_does_not_undo_the_load_that_came_between(api, orders, mode):
    line, mended = f"{PUT}?mode={mode}", "id,total\n1,9.5\n"

    def total():
        return api(f"GET {TABLE}/rows")["rows"][0]["total"]

    api(line, FIRST, status=201)
    api(line, mended, status=201)
    assert (api(line, FIRST, status=409), total()) == (["maybe-a-retry"], 9.5)

    api(line, FIRST, status=201, headers={"Idempotency-Key": "on purpose"})
    assert total() == 1.5
    Version.objects.update(created_at=F("created_at") - timedelta(minutes=61))
    api(line, mended, status=201)
    assert (api(line, mended)["repeated"], total()) == (True, 9.5)


def test_a_key_names_one_load(api):
    api(f"{PUT}?create=true", SECOND, status=201)
    assert api(f"{PUT}?again=true", SECOND, status=422) == ["key-required"]
    for status in (201, 200):
        api(f"{PUT}?again=true", SECOND, status=status, headers={"Idempotency-Key": "monday"})
    assert api(PUT, FIRST, status=409, headers={"Idempotency-Key": "monday"}) == ["key-reused"]
    assert ids(api) == [3, 3]


def test_a_token_carries_its_owners_review_rules(api, api_of, analyst, viewer, orders):
    job = api_of(analyst)
    waiting = job(f"{PUT}?mode=replace", SECOND, status=202)
    assert job(f"{PUT}?mode=replace", SECOND, status=202)["id"] == waiting["id"]
    change, approval = f"/changes/{waiting['id']}", {"fingerprint": waiting["fingerprint"]}
    assert job(f"POST {change}/approve", approval, status=403) == ["not-allowed"]
    assert api_of(viewer)(f"GET {change}", status=404) == ["not-found"]
    assert api_of(viewer)(PUT, SECOND, status=403) == ["not-allowed"]
    assert [each["id"] for each in api("GET /changes?status=waiting")] == [waiting["id"]]
    assert api(f"GET {change}/review")["plan"]["removed"] == 2
    assert api(f"GET {change}/rows") == {"total": 1, "rows": [{"id": 3, "total": 3.5}]}
    assert api(f"POST {change}/approve", {"fingerprint": "other"}, status=409) == ["change-amended"]
    assert ids(api) == [1, 2]
    assert api(f"POST {change}/approve", approval)["version"] == 2
    assert ids(api) == [3]


@pytest.mark.parametrize(
    ("decision", "status"), [("reject", "rejected"), ("request-changes", "returned"), ("withdraw", "withdrawn")]
)
def test_a_load_that_was_turned_down_is_not_reported_as_done(api, api_of, analyst, orders, decision, status):
    job, key = api_of(analyst), {"Idempotency-Key": "monday"}
    waiting = job(f"{PUT}?mode=replace", SECOND, status=202, headers=key)
    decider = job if decision == "withdraw" else api
    assert decider(f"POST /changes/{waiting['id']}/{decision}", {})["status"] == status
    assert job(f"{PUT}?mode=replace", SECOND, status=409, headers=key) == ["not-waiting"]


def test_bad_rows_are_named_and_can_be_set_aside(api, orders):
    content = "id,total\n3,soon\n4,4.5\n"
    assert api(PUT, content, status=422) == ["bad-rows", "not-a-number"]
    loaded = api(f"{PUT}?bad_rows=skip", content, status=201)
    assert b"soon" in api(f"GET /changes/{loaded['id']}/bad-rows")


def test_a_question_is_answered_in_the_query(api):
    content = "id,day\n1,03/04/2024\n"
    assert api(f"{PUT}?create=true", content, status=422) == ["open-question"]
    api(f"{PUT}?create=true&date_order=dmy&null_words=x&null_words=y", content, status=201)
    assert api(f"GET {TABLE}/rows")["rows"] == [{"id": 1, "day": "2024-04-03"}]


@pytest.mark.parametrize(
    ("query", "extra", "status", "code"),
    [
        ("mod=replace", {}, 422, "wrong-entry"),
        ("mode=merge", {}, 422, "wrong-setting"),
        ("skip_rows=many", {}, 422, "wrong-entry"),
        ("sheet=%00", {}, 422, "wrong-entry"),
        ("primary_key=none", {}, 422, "unknown-column"),
        ("", {"CONTENT_LENGTH": ""}, 411, "length-required"),
        ("", {"CONTENT_LENGTH": str(10**15)}, 413, "past-a-limit"),
        ("", {"content_type": "multipart/form-data; boundary=x"}, 415, "form-upload"),
    ],
)
def test_a_bad_request_is_refused(api, orders, query, extra, status, code):
    assert api(f"{PUT}?{query}", SECOND, status=status, **extra) == [code]
    assert ids(api) == [1, 2]


def test_only_a_worker_checks_the_file(api, orders, run_jobs, monkeypatch):
    monkeypatch.setattr(queue, "leave_time_to_workers", lambda: None)
    monkeypatch.setattr(queue, "LONGEST_WAIT_FOR_A_WORKER", timedelta(0))
    assert api(PUT, SECOND, status=503) == ["no-worker"]
    run_jobs()
    assert ids(api) == [1, 2]


def test_a_role_that_is_lowered_while_the_load_waits_for_a_worker_counts(api, api_of, analyst, orders, monkeypatch):
    def lower_the_role_and_work():
        analyst.memberships.update(role=Role.VIEWER)
        queue.run_waiting()

    monkeypatch.setattr(queue, "leave_time_to_workers", lower_the_role_and_work)
    assert api_of(analyst)(PUT, SECOND, status=403) == ["not-allowed"]
    assert ids(api) == [1, 2]


def test_only_a_live_token_lets_anyone_in(api, owner, client_of):
    tokens.revoke(token=owner.tokens.get(), actor=owner)
    assert api("GET /teams", status=401) == ["no-token"]
    assert [client.get("/api/teams").status_code for client in (Client(), client_of(owner))] == [401, 401]
