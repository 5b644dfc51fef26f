"""The API, the command line and Python suggest the same mapping, and show the same sources."""

import json
import shlex

from click.testing import CliRunner

import scrydon
from scrydon.cli import main

TABLE = "/teams/finance/tables/orders"
ORDERS, PARTNER = "ref,city\nSO-1,Oslo\nSO-2,Moss\n", "Home town,Beleg\nBonn,SO-7\nUlm,SO-8\n"
SUGGESTED = [("Beleg", "ref"), ("Home town", "city")]


def command(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def test_every_interface_gives_the_same_suggestions_and_sources(api, run_jobs, tmp_path):
    api(f"PUT {TABLE}/files/a.csv?create=true", ORDERS, status=201)
    (path := tmp_path / "b.csv").write_text(PARTNER)
    draft = f"/drafts/{api('POST /teams/finance/drafts?table=orders', PARTNER, status=201)['id']}"
    shown = api(f"GET {draft}/mapping")
    assert [(each["key"], each["name"]) for each in shown["suggestions"]] == SUGGESTED
    assert (shown["table_columns"][1]["values"], shown["new_columns"][0]["values"]) == (
        ["Oslo", "Moss"],
        ["Bonn", "Ulm"],
    )
    printed = json.loads(command(f"load {path} --table orders --dry-run --json").stdout)["columns"]["renames"]
    assert printed == shown["suggestions"] == list(map(vars, scrydon.suggest_mapping(path, "orders")))
    assert api(f"PUT {TABLE}/files/b.csv", PARTNER, status=422) == ["no-matching-column", *["maybe-renamed"] * 2]
    assert "with: --map Beleg=ref\n" in command(f"load {path} --table orders --decline 'Home town=city'").stderr

    answered = api(f"PATCH {draft}/mapping", {"accept_all": True, "declined": {"city": "Home town"}})
    assert (answered["mapped"], answered["suggestions"]) == ({"ref": "Beleg"}, [])
    api(f"PUT {TABLE}/files/b.csv?map=Beleg=ref&map=Home town=city", PARTNER, status=201)
    listed = api(f"GET {TABLE}/sources")
    assert listed == json.loads(command("table sources orders --json").stdout)
    assert "Home town → city" in command("table sources orders").stdout
    api(f"DELETE {TABLE}/sources/{listed[0]['id']}")
    assert [each.last_file for each in scrydon.list_sources("orders")] == ["a.csv"]
    scrydon.forget_source("orders", listed[1]["id"])
    assert "has no source" in command("table sources orders").stderr
    assert api(f"PUT {TABLE}/files/c.csv", "ref,city\nSO-9,Voss\n", status=201)["version"] == 5
