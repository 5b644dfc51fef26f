"""Uploading, editing and confirming a draft through the API."""

import errno
import os

import pytest

from ingest import disk
from ingest.store.matching import KeyMatching

ORDERS = "Order ID;Day;Total;Code\n1;03/04/2024;1,50;a-1\n2;05/06/2024;2,25;b-2\n"
TABLE = "/teams/finance/tables/sales"


@pytest.fixture
def draft(api):
    return "/drafts/" + api("POST /teams/finance/drafts?file_name=orders.csv", ORDERS, status=201)["id"]


@pytest.fixture
def sales(api, draft, run_jobs):
    edits = {
        "Day": {"date_order": "dmy"},
        "Total": {"type": "DECIMAL(9,2)", "classification": "confidential"},
        "Code": {"classification": "restricted"},
    }
    api(f"PATCH {draft}/columns", {"columns": edits})
    api(f"PATCH {draft}", {"name": "sales"})
    run_jobs()
    return api(f"POST {draft}/confirm")


def test_a_draft_says_what_stands_in_its_way(api, draft, run_jobs):
    assert api(f"GET {draft}")["state"] == "checking"
    run_jobs()
    state = api(f"GET {draft}")
    assert (state["state"], state["proposal"]["questions"][0]["kind"]) == ("blocked", "date_order")
    assert api(f"POST {draft}/confirm", status=422) == ["open-question"]
    api(f"PATCH {draft}/settings", {"date_order": "mdy"})
    run_jobs()
    assert api(f"GET {draft}")["state"] == "ready"
    assert api(f"POST {draft}/confirm?check={state['check']}", status=409) == ["draft-changed"]
    assert b'"Day" DATE NOT NULL' in api(f"GET {draft}/schema?as=postgres")
    assert api(f"PATCH {draft}/settings", {"date_order": None})["state"] == "checking"


@pytest.mark.parametrize("step", [(disk, "write_parquet"), (KeyMatching, "groups")], ids=["checking", "planning"])
def test_a_draft_that_met_a_full_disk_can_be_checked_again(api, run_jobs, monkeypatch, step):
    def find_no_room(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    api(f"PUT {TABLE}/files/sales.csv?create=true&primary_key=id", "id,n\n1,a\n", status=201)
    draft = "/drafts/" + api("POST /teams/finance/drafts?table=sales", "id,n\n1,b\n", status=201)["id"]
    api(f"PATCH {draft}", {"mode": "upsert"})
    with monkeypatch.context() as full_disk:
        full_disk.setattr(*step, find_no_room)
        run_jobs()
    assert api(f"POST {draft}/confirm", status=507)[0] == "disk-full"
    assert api(f"POST {draft}/check")["state"] == "checking"
    run_jobs()
    assert api(f"POST {draft}/confirm")["version"] == 2


def test_confirming_twice_loads_once(api, draft, sales):
    assert api(f"POST {draft}/confirm")["id"] == sales["id"]
    assert (api(f"GET {draft}")["state"], api("GET /drafts")) == ("loaded", [])
    assert api(f"GET {TABLE}/rows?where=Total>2&sort=Day") == {
        "total": 1,
        "rows": [{"Order_ID": 2, "Day": "2024-06-05", "Total": "2.25", "Code": "b-2"}],
    }
    assert [entry["receipt"]["rows_loaded"] for entry in api(f"GET {TABLE}/history")] == [2]


def test_a_draft_for_a_table_has_a_plan_and_bad_rows(api, sales, run_jobs):
    more = "Order ID;Day;Total;Code\n3;13/04/2024;free;c\n4;14/04/2024;1,00;d\n"
    draft = "/drafts/" + api("POST /teams/finance/drafts?table=sales", more, status=201)["id"]
    run_jobs()
    assert api(f"GET {draft}")["plan"]["inserted"] == 1
    assert b"free" in api(f"GET {draft}/bad-rows")


def test_a_draft_says_how_it_would_change_the_key(api, sales):
    more = "Order ID;Day;Total;Code\n3;13/04/2024;1,00;c\n"
    state = api("POST /teams/finance/drafts?table=sales", more, status=201)
    assert state["key_change"] is None
    state = api(f"PATCH /drafts/{state['id']}/columns", {"columns": {"Order ID": {"primary_key": True}}})
    assert state["key_change"] == {"old": [], "new": ["Order_ID"]}


def test_a_draft_that_was_edited_since_it_was_read_is_not_confirmed(api, draft, run_jobs):
    read = api(f"PATCH {draft}/settings", {"date_order": "mdy"})["revision"]
    run_jobs()
    latest = api(f"PATCH {draft}", {"level": "public"})["revision"]
    assert api(f"POST {draft}/confirm?revision={read}", status=409) == ["draft-changed"]
    assert api(f"POST {draft}/confirm?revision={latest}")["status"] == "applied"


def test_a_token_carries_its_owners_masks(api_of, analyst, outsider, sales):
    job = api_of(analyst)
    assert job(f"GET {TABLE}/rows?limit=1")["rows"] == [{"Order_ID": 1, "Day": "2024-04-03", "Total": "[REDACTED]"}]
    assert job(f"GET {TABLE}")["masks"] == {"Order_ID": "clear", "Day": "clear", "Total": "redact"}
    assert job(f"GET {TABLE}/export?format=csv&raw=true").splitlines()[1] == b"1,2024-04-03,[REDACTED]"
    assert b"Code" not in job(f"GET {TABLE}/schema?as=odcs")
    assert job(f"GET {TABLE}/rows?where=Code=a-1", status=422) == ["unknown-column"]
    assert [table["name"] for table in job("GET /tables")] == ["sales"]
    assert (api_of(outsider)("GET /tables"), api_of(outsider)(f"GET {TABLE}", status=404)) == ([], ["no-such-table"])


def test_a_schema_document_is_laid_over_a_draft(api, draft):
    state = api(f"PUT {draft}/schema", "columns: [{name: id, header: Order ID, type: INT}]")
    assert (state["proposal"]["columns"][0]["name"], state["proposal"]["columns"][0]["type"]) == ("id", "INT")


def test_a_draft_is_its_uploaders_alone_until_it_is_discarded(api, api_of, admin, draft):
    assert api_of(admin)(f"GET {draft}", status=404) == ["not-found"]
    api(f"DELETE {draft}", status=204)
    assert api(f"GET {draft}", status=404) == ["not-found"]


@pytest.mark.parametrize(
    ("part", "body", "status", "code"),
    [
        ("/columns", {"columns": {"Total": {"type": "MONEY"}}}, 422, "unknown-type"),
        ("/columns", {"columns": {"Total": {"type": "DECIMAL(50,2)"}}}, 422, "wrong-type-size"),
        ("/columns", {"columns": {"Total": {"saved": 1}}}, 422, "wrong-entry"),
        ("/columns", {"columns": {"Sum": {"include": False}}}, 422, "unknown-column"),
        ("/settings", {"date_order": "ydm"}, 422, "wrong-setting"),
        ("/settings", {"skip_rows": 10**30}, 422, "wrong-entry"),
        ("/settings", '{"sheet": "\\ud800"}', 400, "unreadable-request"),
        ("/settings", "{", 400, "unreadable-request"),
        ("", {"name": "a\0"}, 422, "wrong-entry"),
        ("", [], 422, "wrong-entry"),
    ],
)
def test_a_bad_entry_is_refused_with_the_pages_code(api, draft, part, body, status, code):
    assert api(f"PATCH {draft}{part}", body, status=status) == [code]
