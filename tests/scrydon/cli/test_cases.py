"""Each file in tests/cases goes through infer, load and export. The expectations beside them are model-labelled."""

import json
import re
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner

from scrydon.cli import main

CASES = Path(__file__).parents[2] / "cases"
NAMES = sorted(path.name.removesuffix(".expected.json") for path in CASES.glob("*.expected.json"))


def scrydon(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else result.stdout


def meaning(value, column):
    """Equal for two spellings of one value, and unequal for true and 1."""
    match None if value is None else column["type"].split("(")[0]:
        case "DECIMAL" | "DOUBLE" | "FLOAT":
            return Decimal(str(value))
        case "DATETIME" | "TIMESTAMP":
            return datetime.fromisoformat(value)
        case "TIME":
            return time.fromisoformat(value)
        case _:
            return type(value), value


def assert_proposal(proposal, expected):
    columns = proposal["columns"]
    if "columns" in expected:
        assert [column["header"] for column in columns] == [header for header, _ in expected["columns"]]
        for column, (_, types) in zip(columns, expected["columns"], strict=True):
            assert re.fullmatch(rf"({types.replace('(', '[(]').replace(')', '[)]')})(\(.*)?", column["type"]), column
    assert [question["column"] for question in proposal["questions"]] == expected.get("asks", [])
    assert proposal["bad_rows"] == expected.get("bad_rows", 0)
    found = {"names": [c["name"] for c in columns], "nullable": [c["header"] for c in columns if c["nullable"]]}
    assert found == {key: expected.get(key, value) for key, value in found.items()}


@pytest.mark.parametrize("name", NAMES)
def test_case(db, name):
    expected = json.loads((CASES / f"{name}.expected.json").read_bytes())
    (path,) = (path for path in CASES.glob(f"{name}.*") if not path.name.endswith(".expected.json"))
    reading = [path, *expected.get("args", [])]
    if pattern := expected.get("refuses"):
        assert re.search(pattern, scrydon("load", *reading, "--table=t", status=1).replace(path.name, ""), re.I)
        return
    proposal = json.loads(scrydon("infer", *reading, "--json"))
    if not (expected.get("may_ask") and len(proposal["questions"]) == 1):
        assert_proposal(proposal, expected)
    if proposal["questions"] or proposal["bad_rows"]:
        scrydon("load", *reading, "--table=t", status=1)
    if proposal["questions"]:
        return
    scrydon("load", *reading, "--table=t", "--bad-rows=skip")
    rows = [list(json.loads(line).values()) for line in scrydon("export", "t").split("\n")[:-1]]
    wanted = expected.get("rows", [expected.get("last_row")])
    assert len(rows) == expected.get("row_count", len(wanted))
    for row, wanted_row in zip(rows[len(rows) - len(wanted) :], wanted, strict=True):
        assert list(map(meaning, row, proposal["columns"])) == list(map(meaning, wanted_row, proposal["columns"]))
