"""The API, the command line and Python set, list and propose the same rules."""

import json
import shlex
from dataclasses import asdict

from click.testing import CliRunner

import scrydon
from scrydon.cli import main

TABLE = "/teams/finance/tables/orders"
ORDERS = "size,total\n" + "S,1\nM,2\n" * 5 + "XL,-3\n"


def run(line):
    result = CliRunner().invoke(main, ["table", "rules", "orders", *shlex.split(line)], catch_exceptions=False)
    return result.stderr if result.exit_code else result.stdout


def test_each_interface_sets_lists_and_proposes_rules(api):
    api(f"PUT {TABLE}/files/a.csv?create=true", ORDERS, status=201)
    proposed = api(f"GET {TABLE}/rule-proposals")
    assert [(each["rule"], each["value"], each["broken"]) for each in proposed] == [
        ("allowed", ["M", "S"], 1),
        ("min", "0", 1),
    ]
    assert (
        proposed
        == json.loads(run("--propose --json"))
        == json.loads(json.dumps([asdict(each) for each in scrydon.propose_rules("orders")]))
    )

    api(f"POST {TABLE}/schema-edits", {"version": 1, "columns": {"total": {"min": 0, "warn": ["min"]}}})
    assert "1 stored row would break the rule" in run("size --allowed S --allowed M")
    assert (
        run("size --allowed S --allowed M --allowed XL --pattern [A-Z]+")
        == "size: one of S, M, XL\nsize: matches [A-Z]+\n"
    )
    run("size --allowed ''")
    scrydon.set_rules("orders", "total", max=9.5)
    assert (
        run("")
        == "size: matches [A-Z]+\ntotal: at least 0 (warns; broken by 1 of the stored rows)\ntotal: at most 9.5\n"
    )
    assert api(f"GET {TABLE}/rules") == [asdict(each) for each in scrydon.list_rules("orders")]
    answer = api(f"PUT {TABLE}/files/b.csv", "size,total\nS,-1\nM,-2\n", status=201)
    assert answer["receipt"]["warnings"] == [{"column": "total", "rule": "min", "count": 2}]


def test_a_draft_takes_rules_and_proposes_none_from_a_table_that_its_token_cannot_reach(api, api_of, owner, run_jobs):
    api(f"PUT {TABLE}/files/a.csv?create=true", ORDERS, status=201)
    api("PUT /teams/finance/tables/sizes/files/a.csv?create=true", "code\nS\nM\n", status=201)
    limited = api_of(owner, table_ids=[api(f"GET {TABLE}")["id"]])
    draft = limited("POST /teams/finance/drafts?file_name=b.csv&table=orders", "size,total\nS,20\nM,2\n", status=201)
    columns = f"PATCH /drafts/{draft['id']}/columns"
    for rules, bad_rows in (({"max": 10, "allowed": []}, 1), ({"max": None}, 0)):
        limited(columns, {"columns": {"total": rules}})
        run_jobs()
        assert limited(f"GET /drafts/{draft['id']}")["proposal"]["bad_rows"] == bad_rows
    assert limited(f"GET /drafts/{draft['id']}/rule-proposals") == []
