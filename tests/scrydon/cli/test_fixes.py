"""Mending and correcting cells on the command line and in Python."""

import json

import openpyxl
import pytest

import scrydon as package
from ingest import Refusal
from tests.scrydon.cli.test_tables import scrydon  # noqa: F401

PEOPLE = "id;Home town;pay\n1;Oslo;1,5\n2;Rome;2,S\n3;Bern;2,S\n4;Hull;UK;4\n5;Bonn;x\n6;Cork;6\n7;Oslo;7\n"
SCHEMA = "columns: [{name: id, type: BIGINT}, {name: town, header: Home town, type: STRING}, {name: pay, type: DOUBLE}]"


@pytest.fixture
def run(scrydon, tmp_path):  # noqa: F811
    (tmp_path / "schema.yaml").write_text(SCHEMA)
    scrydon("load {} --table people --schema schema.yaml --bad-rows skip", PEOPLE)
    return scrydon


def stored(column):
    return package.read_table("people").set_index("id")[column].dropna().to_dict()


def test_set_aside_rows_are_mended_by_their_number_in_the_file(run):
    assert "version 2, with 5 rows" in run("table mend people 1 --fix 3 pay 2,5 --all-alike")
    assert run("table fixes people 2").splitlines()[1] == "row 4: pay from '2,S' to '2,5' (by operator)"
    for fix, reason in {
        "3 pay 2,5": "No row with this number is still set aside",
        "6 pay y": "row 6",
        "6 wage 5": "no such column",
        "5 pay 4": "could not be split",
    }.items():
        assert reason in run(f"table mend people 1 --fix {fix}", status=1)
    assert "has no bad rows" in run("table mend people 2 --fix 6 pay 5", status=1)

    fixes = [(5, "(whole line)", '4;"Hull;UK";4,25'), (6, "pay", None), (6, "home TOWN", "Köln")]
    assert package.mend("people", 1, fixes) == 3
    assert stored("pay") == {1: 1.5, 6: 6, 7: 7, 2: 2.5, 3: 2.5, 4: 4.25}
    assert (stored("town")[4], stored("town")[5]) == ("Hull;UK", "Köln")


def test_a_stored_cell_is_corrected_only_if_the_filter_matches_one_row(run):
    assert "matches 2 rows" in run("table correct people pay --to 9 --where town=Oslo", status=1)
    run("table correct people PAY --to -7.5 --where town=Oslo --where pay>2")
    (fix,) = json.loads(run("table fixes people 2 --json"))
    assert (fix["row"], fix["column"], fix["old"], fix["new"]) == (3, "pay", "7.0", "-7.5")
    assert package.correct("people", "pay", 0.25, where="id=1") == 3
    assert stored("pay") == {1: 0.25, 6: 6, 7: -7.5}
    with pytest.raises(Refusal, match="matches 0 rows"):
        package.correct("people", "pay", None, where="id=2")


def test_mended_rows_mean_what_they_did_in_their_own_file(scrydon, tmp_path):  # noqa: F811
    scrydon("load {} --table people", "id;pay;size\n1;1.234,55;S\n")
    package.set_rules("people", "size", allowed=["S"])
    workbook = openpyxl.Workbook()
    for row in (["id", "pay", "size"], [2, 1500.5, "S"], [3, 1.234, "small"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "more.xlsx")
    version = package.load(tmp_path / "more.xlsx", table="people", bad_rows="skip").version

    scrydon(f"table bad-rows people {version} --output mend.csv")
    (tmp_path / "mend.csv").write_bytes((tmp_path / "mend.csv").read_bytes().replace(b",small", b",S"))
    scrydon("load mend.csv --table people")
    assert float(stored("pay")[3]) == 1.234
    scrydon(f"table restore people {version}")

    package.mend("people", version, [(3, "size", "S")])
    scrydon("load {} --table people", "id;pay;size\n4;2.500;S\n")
    assert {key: float(pay) for key, pay in stored("pay").items()} == {1: 1234.55, 2: 1500.5, 3: 1.234, 4: 2500}
