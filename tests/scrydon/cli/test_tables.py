"""The commands on tables, in this process; and what needs real processes and a catalog on disk."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from deltalake import DeltaTable

from scrydon.cli import main

ORDERS = "Order ID;Total;City\n1;1,50;Oslo\n2;2,25;Bergen\n"


@pytest.fixture
def scrydon(db, tmp_path, monkeypatch):
    """`scrydon("load {} --table t", text)` puts a file of that text where the braces are."""
    monkeypatch.chdir(tmp_path)

    def run(line, *texts, status=0, answer=None):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.csv").write_text(text)
        line = line.format(*(f"{number}.csv" for number in range(len(texts))))
        result = CliRunner().invoke(main, line.split(), input=answer, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return run


def test_load_export_and_list(scrydon):
    assert json.loads(scrydon("load {} --table orders --json", ORDERS))["rows_loaded"] == 2
    assert json.loads(scrydon("export ORDERS").splitlines()[0]) == {"Order_ID": 1, "Total": 1.5, "City": "Oslo"}
    (listed,) = json.loads(scrydon("tables --json"))
    assert (listed["name"], listed["rows"], DeltaTable(listed["location"]).count()) == ("orders", 2, 2)
    assert "CREATE TABLE" in scrydon("schema orders --as postgres")


def test_refusals_name_the_flag_that_settles_them(scrydon):
    scrydon("load {} --table orders", ORDERS)
    assert "--again" in scrydon("load {} --table orders", ORDERS, status=1)
    assert "--bad-rows" in scrydon("load {} --table orders", "Order ID,Total\nx,1\n", status=1)
    assert "--primary-key" in scrydon("load {} --table orders --mode upsert", ORDERS, status=1)
    assert "no table named" in scrydon("export nothing", status=1)


def test_a_dry_run_shows_the_plan_and_a_rename_is_only_offered(scrydon):
    scrydon("load {} --table orders --primary-key order_id", ORDERS)
    later = "Order ID;Total;Town\n2;3,75;Paris\n"
    plan = scrydon("load {} --table orders --mode upsert --dry-run", later)
    assert all(words in plan for words in ("1 changed", "'2.25' → '3.75'", "Perhaps renamed: City to Town"))
    scrydon("load {} --table orders --mode upsert --map town=city", later)
    assert json.loads(scrydon("export orders --where Order_ID=2")) == {"Order_ID": 2, "Total": 3.75, "City": "Paris"}


def test_a_declared_schema_is_enforced(scrydon):
    schema = "columns: [{name: id, header: Order ID, type: INT}, {name: Total, type: 'DECIMAL(4,2)'}]"
    scrydon("load {} --schema {} --table orders --leave-out city", ORDERS, schema)
    assert json.loads(scrydon("export orders").splitlines()[0]) == {"id": 1, "Total": "1.50"}
    assert "not a type" in scrydon("table create other --schema {}", "columns: [{name: a, type: MONEY}]", status=1)
    scrydon("table create other --schema {}", schema)
    assert "pending" in scrydon("tables")


def test_history_and_undo(scrydon):
    scrydon("load {} --table orders", ORDERS)
    scrydon("table delete-rows orders --where city=Oslo", answer="n\n", status=1)
    scrydon("table delete-rows orders --where city=Oslo", answer="y\n")
    scrydon("table column orders total --type DECIMAL(6,2)")
    scrydon("table restore orders 1")
    assert [entry["rows"] for entry in json.loads(scrydon("table history orders --json"))] == [2, 1, 1, 2]
    scrydon("table rename orders sales")
    scrydon("table archive sales")
    assert "sales" in scrydon("tables --archived")
    assert not scrydon("tables")


def test_a_failed_export_leaves_the_old_file(scrydon, tmp_path):
    scrydon("load {} --table orders", ORDERS)
    scrydon("export orders --output out.csv")
    scrydon("load {} --table orders", f"City\n{'x' * 40_000}\n")
    scrydon("export orders --output out.csv --format xlsx", status=1)
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("Order ID,Total,City\n")
    assert "cannot be written" in scrydon("export orders --output nowhere/out.csv", status=1)


def test_loads_at_once_all_land_and_a_purge_leaves_no_byte(tmp_path):
    home = tmp_path / "home"
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}

    def start(*arguments):
        command = [sys.executable, "-c", "from scrydon.cli import main; main()", *arguments]
        return subprocess.Popen(command, env=environment | {"SCRYDON_HOME": str(home)}, stdout=subprocess.PIPE)

    def finish(*processes):
        outputs = [process.communicate()[0] for process in processes]
        assert [process.returncode for process in processes] == [0] * len(processes)
        return outputs[0]

    def load(number, *more):
        (tmp_path / f"{number}.csv").write_text(
            f"id,word\n{number},marker{number}\n7,good\n8,bad{number}marker,x\n9,good\n"
        )
        return start("load", str(tmp_path / f"{number}.csv"), "--table", "words", "--bad-rows", "skip", *more)

    def traces(marker):
        return [path for path in home.rglob("*") if path.is_file() and marker in path.read_bytes()]

    finish(load(1))
    finish(load(2, "--again"), load(3, "--again"))
    assert finish(start("export", "words")).count(b"marker") == 3
    ruled = "{name: word, classification: confidential, pattern: 'marker1|.*', condition: word <> 'marker3'}"
    (tmp_path / "rules.yaml").write_text(f"columns: [{ruled}]")
    finish(load(4, "--mode", "replace", "--schema", str(tmp_path / "rules.yaml")))
    assert traces(b"marker1")
    finish(start("table", "purge", "words", "--history", "--yes"))
    assert [marker for marker in (b"marker1", b"marker3", b"bad4marker", b"marker4") if traces(marker)] == [b"marker4"]
    finish(start("table", "purge", "words", "--yes"))
    assert not traces(b"marker")


def test_an_export_over_a_private_file_leaves_it_private(scrydon, tmp_path):
    scrydon("load {} --table orders", ORDERS)
    (output := tmp_path / "out.csv").touch(mode=0o600)
    scrydon("export orders --output out.csv")
    assert ("Oslo" in output.read_text(), output.stat().st_mode & 0o777) == (True, 0o600)
