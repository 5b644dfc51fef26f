"""The commands `scrydon infer` and `scrydon read`."""

import json
import os
import pty
import subprocess
import sys

import pytest
from click.testing import CliRunner

from scrydon.cli import main


@pytest.fixture
def run(tmp_path):
    def run(command, text, *flags):
        (tmp_path / "in.csv").write_text(text)
        return CliRunner().invoke(main, [command, str(tmp_path / "in.csv"), *flags], catch_exceptions=False)

    return run


def test_infer_explains_its_types(run):
    result = run("infer", "Zip,Qty\n01970,4\n10115,5\n20095,tbc\n")
    assert "Kept as text: 1 value starts with 0 or +. ('01970', row 2)" in result.stdout
    assert "The column holds whole numbers, except for 1 value. ('tbc', row 4)" in result.stdout


def test_an_open_question_stops_read_and_names_the_flag_but_infer_succeeds(run):
    text = "Invoice,Due\nA,03/04/2024\n"
    refused = run("read", text)
    assert (refused.exit_code, refused.stdout, run("infer", text).exit_code) == (1, "", 0)
    assert "--date-order" in refused.stderr
    assert json.loads(run("read", text, "--date-order", "MDY").stdout)["Due"] == "2024-03-04"


def test_bad_rows_stop_read_unless_they_are_skipped(run):
    text = "a,b\n1,2\n3,4,5\n6,7\n"
    refused = run("read", text)
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "row 3" in refused.stderr
    assert run("read", text, "--bad-rows", "skip").stdout == '{"a":1,"b":2}\n{"a":6,"b":7}\n'


def test_read_says_what_kept_a_column_from_its_type(run):
    result = run("read", "Item,Price\na,1.5\nb,tbc\nc,2\n")
    assert "The column holds numbers, except for 1 value (row 3, column 'Price', value 'tbc')" in result.stderr


def test_a_tab_can_be_typed(run):
    assert (
        json.loads(run("infer", "a\tb\n1\t2\n", "--delimiter", r"\t", "--json").stdout)["options"]["delimiter"] == "\t"
    )


def test_a_cell_cannot_drive_the_terminal(run):
    shown = run("infer", "name,note\na,\x1b]0;hello\x07 there\nb,plain words\nc,more plain words\n").output
    assert r"\x1b]0;hello" in shown
    assert "\x1b" not in shown


def test_a_missing_file_is_a_message_and_wrong_usage_is_status_2(run, tmp_path):
    missing = CliRunner().invoke(main, ["infer", str(tmp_path / "gone.csv")], catch_exceptions=False)
    assert (missing.exit_code, "gone.csv" in missing.stderr) == (1, True)
    assert run("infer", "a\n", "--date-order", "ydm").exit_code == 2


def test_a_terminal_gets_a_progress_bar(tmp_path):
    (tmp_path / "in.csv").write_text("a\n1\n")
    screen, device = pty.openpty()
    command = [sys.executable, "-c", "from scrydon.cli import main; main()", "read", tmp_path / "in.csv"]
    assert subprocess.run(command, stdout=subprocess.PIPE, stderr=device).stdout == b'{"a":1}\n'
    assert b"Checking every row" in os.read(screen, 4096)
    os.close(screen)
    os.close(device)
