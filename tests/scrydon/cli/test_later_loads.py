"""What `scrydon load` says about a later file."""

import pytest
from click.testing import CliRunner

from scrydon.cli import main


@pytest.fixture
def said(db, tmp_path):
    def run(text, *flags):
        (path := tmp_path / "sales.csv").write_text(text)
        return CliRunner().invoke(main, ["load", str(path), "--table", "sales", *flags]).stderr

    return run


def test_senders_who_take_turns_are_told_of_a_format_only_when_it_is_new(said):
    said("day,total\n2024-03-01,1.5\n")
    flags = ("--map", "Tag=day", "--map", "Summe=total", "--decimal-mark", ",")
    assert "total: format" in said("Tag;Summe\n2024-03-02;2,5\n", *flags)
    assert [said("day,total\n2024-03-03,3.5\n"), said("Tag;Summe\n2024-03-04;4,5\n"), said("day,total\n")] == [""] * 3
    assert "currency '$'" in said("day,total\n2024-03-05,$5.50\n")


def test_a_per_cent_sign_is_named_as_the_cause_of_bad_rows(said):
    said("shop,margin\nQuay,12.5\n")
    causes = said("shop,margin\nMill,10%\nDock,7.5 %\nPark,high\n")
    assert "2 bad rows: This has a per cent sign" in causes
    assert "1 bad row: This is not a number" in causes
