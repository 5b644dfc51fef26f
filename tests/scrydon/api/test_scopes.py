"""A token's scope holds at every operation of the API, also at those that are added later."""

from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from scrydon.accounts.models import Token
from scrydon.api.access import PersonalToken
from scrydon.api.site import api as site
from scrydon.tables import purging
from scrydon.tables.models import Table
from tests.scrydon.reviews.proof import walking
from tests.scrydon.reviews.proof.conftest import people, world
from tests.scrydon.reviews.proof.test_no_leaks import MARKER
from tests.scrydon.tables.conftest import load, write_files

__all__ = ["load", "people", "world", "write_files"]

ORDERS = "id,total\n1,2.5\n2,3.5\n"
BOOKKEEPING = ('INSERT INTO "audit_entry"', 'UPDATE "accounts_token"', "SELECT", "SAVEPOINT", "RELEASE", "ROLLBACK")
CANCELLING = ('INSERT INTO "queries_cancellation"', 'DELETE FROM "queries_cancellation"')


def operations():
    """Each operation of the API, by the name of its URL."""
    routers = site._get_bound_routers()
    views = [view for router in routers for view in router.path_operations.values()]
    return {f"api:{each.view_func.__name__}": each for view in views for each in view.operations}


def answers(client, requests):
    """Make each request. Return its status, its text and what it wrote to the catalog."""
    written = []

    def note(execute, sql, *arguments):
        written.extend([] if sql.startswith(BOOKKEEPING + CANCELLING) else [sql])
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        for name, method, url, body in requests:
            written.clear()
            yield name, method, url, *walking.answer(client, method, url, body), list(written)


def test_every_operation_keeps_to_the_scope_of_a_token(world, owner, api_of, load):
    known = operations()
    requests = [each for each in walking.requests(world) if each[0] in known]
    assert {name for name, *_ in requests} == set(known)
    assert {type(check) for each in known.values() for check in each.auth_callbacks or [None]} == {PersonalToken}

    writing = [each for each in requests if each[1] != "GET"]
    for name, _, url, status, text, written in answers(api_of(owner, read_only=True).client, writing):
        assert not written, url
        assert known[name].auth_callbacks[0].only_reads or (status == 403 and "token-read-only" in text), url

    # The requests are all about the world's tables, changes and drafts, and this token is for another table.
    other = load(ORDERS, name="orders").table
    ids = [str(each) for kind in ("table_id", "change_id", "draft_id") for each in world.arguments[kind]]
    limited = answers(api_of(owner, table_ids=[other.pk]).client, requests)
    for (name, _, url, status, text, written), sent in zip(limited, requests, strict=True):
        assert not written, url
        assert set(MARKER.findall(text)) <= set(MARKER.findall(str(sent))), url
        assert not any(each in text for each in ids), url
        assert known[name].auth_callbacks[0].finds_tables or status in (403, 404), url

    expired = api_of(owner, lifetime=timedelta(0)).client
    one_of_each = {name: (name, *rest) for name, *rest in requests}.values()
    assert {(status, "token-expired" in text) for *_, status, text, _ in answers(expired, one_of_each)} == {(401, True)}


@pytest.fixture
def orders(api):
    for name in ("orders", "salaries"):
        api(f"PUT /teams/finance/tables/{name}/files/a.csv?create=true", ORDERS, status=201)
    return Table.objects.get(name="orders")


def test_a_token_for_one_table_does_a_job_there_and_makes_no_other(api_of, owner, orders, other_team, run_jobs):
    other_team.memberships.create(user=owner, role=1)
    job = api_of(owner, table_ids=[orders.pk])
    loaded = job("PUT /teams/finance/tables/orders/files/b.csv", "id,total\n3,1.5\n", status=201)
    assert job(f"GET /changes/{loaded['id']}")["status"] == "applied"
    draft = job("POST /teams/finance/drafts?table=orders", "id,total\n4,1.5\n", status=201)["id"]
    run_jobs()
    assert job(f"POST /drafts/{draft}/confirm")["version"] == 3
    assert [each["team"] for each in job("GET /teams")] == ["finance"]
    assert [each["name"] for each in job("GET /tables")] == ["orders"]
    assert {each["table"] for each in job("GET /changes")} == {"orders"}

    assert job("PUT /teams/finance/tables/new/files/a.csv?create=true", ORDERS, status=404) == ["no-such-table"]
    assert job("POST /teams/finance/drafts", ORDERS, status=403) == ["token-limited"]
    assert job("GET /changes/not-an-id", status=404) == ["not-found"]

    purging.purge_table(actor=owner, table=orders)
    assert job("GET /tables") == []


def test_a_token_for_one_table_cannot_test_anothers_values_with_a_rule(api_of, owner, orders, run_jobs):
    job = api_of(owner, table_ids=[orders.pk])
    draft = job("POST /teams/finance/drafts?table=orders", "id,total\n4,1.5\n", status=201)["id"]
    run_jobs()
    for table in ("salaries", "absent"):
        document = {"columns": [{"name": "total", "references": f"{table}.total"}]}
        assert job(f"PUT /drafts/{draft}/schema", document, status=403) == ["token-limited"]
        edit = {"version": 1, "columns": {"total": {"references": f"{table}.total"}}}
        assert job("POST /teams/finance/tables/orders/schema-edits", edit, status=422) == ["wrong-rule"]
    assert job(f"GET /drafts/{draft}")["state"] == "ready"


def test_a_token_works_until_it_expires_and_notes_its_last_use(api_of, owner, orders):
    reader = api_of(owner, read_only=True, lifetime=timedelta(days=1))
    token = Token.objects.filter(read_only=True)
    assert token.get().last_used_at is None
    assert reader("GET /teams/finance/tables/salaries/rows")["total"] == 2
    assert timezone.now() - token.get().last_used_at < timedelta(minutes=1)
    token.update(expires_at=timezone.now())
    assert reader("GET /tables", status=401) == ["token-expired"]
