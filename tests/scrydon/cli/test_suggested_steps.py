"""`scrydon infer` prints suggested steps, which a schema document applies."""

import json

import pytest
from click.testing import CliRunner

from scrydon.cli import main


@pytest.fixture
def run(tmp_path):
    (tmp_path / "in.csv").write_text("Team,Jan,Feb,Mar\nSales,10,12,14\nLegal,20,21,22\n")

    def run(command, *flags, schema=None):
        if schema:
            (tmp_path / "schema.json").write_text(json.dumps(schema))
            flags = (*flags, "--schema", str(tmp_path / "schema.json"))
        result = CliRunner().invoke(main, [command, str(tmp_path / "in.csv"), *flags], catch_exceptions=False)
        assert result.exit_code == 0
        return result.stdout

    return run


def test_infer_prints_each_suggestion_with_rows_before_and_after(run):
    text = " ".join(run("infer").split())
    assert "Suggestion 1: Turn Jan … Mar into rows. Before Team Jan Feb Mar Sales 10 12 14" in text
    assert "After Team Month Value Sales Jan 10" in text


def test_a_suggestion_is_applied_only_when_its_steps_are_given(run):
    document = json.loads(run("infer", "--json"))
    assert len(run("read", schema=document).splitlines()) == 2
    steps = {"steps": document["suggestions"][0]["steps"]}
    assert len(run("read", schema=steps).splitlines()) == 6
    assert json.loads(run("infer", "--json", schema=steps))["suggestions"] == []
