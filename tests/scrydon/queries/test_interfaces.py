"""The page, the command line, the API and Python all run the same queries."""

import re

import pytest
from click.testing import CliRunner

import scrydon
from scrydon.accounts import tokens
from scrydon.audit.models import Entry
from scrydon.cli import main
from scrydon.queries import grid, processes
from scrydon.tables.filtering import set_row_filter
from scrydon.tables.filters import Filter


@pytest.fixture(autouse=True)
def _no_spare_process(monkeypatch):
    monkeypatch.setattr(processes, "start_spare", lambda: None)


def test_the_command_line_writes_an_export_or_marks_the_mistake(people):
    arguments = ["query", "-", "--format", "csv", "--raw", "--view-as", "viewer"]
    done = CliRunner().invoke(main, arguments, input="SELECT id, code FROM people LIMIT 1")
    assert (done.exit_code, done.stdout) == (0, "id,code\n1,[REDACTED]\n")
    assert done.stderr == "Note: A mask applies, so this query did not see the values of code.\n"
    assert Entry.objects.get(action="table.exported").details == {"version": 1, "by_query": True, "format": "csv"}

    wrong = CliRunner().invoke(main, ["query", "SELECT id\nFROM peeple"])
    assert (wrong.exit_code, wrong.stdout) == (1, "")
    assert wrong.stderr.splitlines() == [
        "Error: Line 2, column 6: There is no table named 'peeple'. Did you mean people?",
        "FROM peeple",
        "     ^",
    ]


def test_python_gets_the_dtypes_of_read_table(people):
    assert scrydon.query("FROM people").equals(scrydon.read_table("people"))


def test_a_token_reads_only_its_tables(people, load, api_of, owner):
    other = load("id\n7\n", name="other").table
    api = api_of(owner, read_only=True, table_ids=[other.pk])
    assert api("POST /teams/finance/query", {"sql": "SELECT id FROM other"}) == b'{"id":7}\n'
    assert api("POST /teams/finance/query", {"sql": "FROM other, people"}, status=422) == ["wrong-query"]
    assert api("POST /teams/finance/query", {"sql": "SELECT 1", "format": "x"}, status=422) == ["wrong-entry"]
    assert api("POST /teams/absent/query", {"sql": "SELECT 1"}, status=404) == ["no-such-team"]


def test_the_page_shows_the_first_rows_as_text(load, client_of, viewer, monkeypatch):
    table, client = load("order\n<b>\n", name="group").table, client_of(viewer)
    assert "FROM &quot;group&quot;" in client.get(f"/sql/?table={table.pk}").text
    assert 'data-inserts="&quot;order&quot;"' in client.get(f"/sql/tables/{table.pk}/").text

    monkeypatch.setattr(grid, "SHOWN_ROWS", 3)
    sql = """
        SELECT "order" AS "<i>", 204552.7::DOUBLE + 0.01, [NULL, 'nan'::FLOAT, 0.1][range + 1], 1268425.00, 2026
        FROM "group", range(1000000000000)
    """
    shown = client.post("/sql/run/", {"sql": sql}).text
    assert "The first 3 rows." in shown
    assert "Fractions are rounded here" in shown
    assert re.findall(r'number">([^<]*)</td>', shown)[-5:] == ["3", "204,552.71", "0.10", "1,268,425.00", "2026"]
    assert (shown.count("&lt;b&gt;"), shown.count("&lt;i&gt;"), shown.count("<i>")) == (3, 1, 0)
    assert client.post("/sql/run/", {"sql": "SELECT 1", "view_as": "viewer"}).status_code == 403


def test_the_api_says_when_a_query_saw_less_than_is_stored(people, viewer, client):
    headers = {"Authorization": f"Bearer {tokens.create(name='job', actor=viewer)}"}

    def notice(sql):
        answer = client.post("/api/teams/finance/query", {"sql": sql}, "application/json", headers=headers)
        assert answer.status_code == 200
        return answer.get("Scrydon-Notice")

    assert notice("SELECT count(id) FROM people") is None
    set_row_filter(actor=None, table=people, audience="viewer", tests=[Filter.parse("id>1")])
    assert notice("SELECT count(*) FROM people WHERE code = 'a'") == (
        "A row filter applies, so this query saw only part of people. "
        "A mask applies, so this query did not see the values of code."
    )


def test_python_and_an_export_say_that_a_mask_or_a_row_filter_applied(people):
    set_row_filter(actor=None, table=people, audience="viewer", tests=[Filter.parse("city=Oslo")])
    with pytest.warns(UserWarning, match="applies") as caught:
        scrydon.query("SELECT code FROM people", view_as="viewer"), scrydon.read_table("people", view_as="viewer")
    said = [str(each.message) for each in caught]
    assert said == [
        "A row filter applies, so this query saw only part of people.",
        "A mask applies, so this query did not see the values of code.",
        "A row filter applies, so these are only some of the rows of people.",
        "A mask applies, so these are not the values of code.",
        "A mask applies, so 1 column of people is left out.",
    ]
    assert {each.filename for each in caught} == {__file__}
    assert len(scrydon.read_table("people")) == 3  # Any warning would be an error.
    exported = CliRunner().invoke(main, ["export", "people", "--view-as", "viewer"])
    assert exported.stderr == "".join(f"Note: {each}\n" for each in said[2:])
