"""Steps in a draft, in a load in one request, and in Python."""

import json
from urllib.parse import quote

import ingest

STEPS = [{"step": "columns_into_rows", "keep": ["team"], "names_to": "month"}]
FILE = "team,Jan,Feb\na,5,6\n"
TABLE = "/teams/finance/tables/budget"


def test_a_draft_takes_steps_and_gives_them_back(api, run_jobs):
    draft = "/drafts/" + api("POST /teams/finance/drafts?file_name=budget.csv", FILE, status=201)["id"]
    assert api(f"PUT {draft}/steps", {"steps": [{"step": "fly"}]}, status=422) == ["wrong-schema-document"]
    api(f"PUT {draft}/steps", {"steps": STEPS})
    run_jobs()
    proposal = api(f"GET {draft}")["proposal"]
    assert (proposal["steps"], proposal["rows"]) == (STEPS, 2)
    assert api(f"POST {draft}/confirm")["receipt"]["added"] == 1
    assert b"columns_into_rows" in api(f"GET {TABLE}/schema")


def test_a_load_in_one_request_takes_steps_and_other_steps_are_no_retry(api):
    load = f"PUT {TABLE}/files/a.csv?create=true&steps="
    assert api(load + quote(json.dumps(STEPS)), FILE, status=201)["receipt"]["rows_loaded"] == 2
    other = quote(json.dumps([*STEPS, {"step": "drop_duplicates"}]))
    assert api(load + other, FILE, status=422) == ["already-loaded"]


def test_python_takes_steps(tmp_path):
    (tmp_path / "a.csv").write_text(FILE)
    assert ingest.read(tmp_path / "a.csv", steps=STEPS)["month"].tolist() == ["Jan", "Feb"]
    assert ingest.infer(tmp_path / "a.csv", steps=STEPS).rows == 2
