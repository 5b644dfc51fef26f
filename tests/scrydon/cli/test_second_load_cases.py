"""Each case in tests/second_loads runs its commands, and the last is right or stops. The cases are model-labelled."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from scrydon.cli import main

FOLDER = Path(__file__).parents[2] / "second_loads"
CASES = json.loads((FOLDER / "cases.json").read_bytes())


def scrydon(command):
    return CliRunner().invoke(main, shlex.split(command.replace("TABLE", "orders")), catch_exceptions=False)


def stored():
    return [list(json.loads(line).values()) for line in scrydon("export TABLE").stdout.splitlines()]


@pytest.mark.parametrize("name", CASES)
def test_a_second_load(db, tmp_path, monkeypatch, name):
    case = CASES[name]
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "files"))
    for file, text in case.get("files", {}).items():
        Path(file).write_bytes(text.encode())
    *earlier, last = case["commands"]
    assert [scrydon(command).exit_code for command in earlier] == [0] * len(earlier)
    before, result = stored(), scrydon(last)
    if result.exit_code == 1 and case["may_stop"]:
        assert stored() == before
    else:
        assert (result.exit_code, stored()) == (0, case.get("rows")), result.output
