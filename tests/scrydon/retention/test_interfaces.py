"""The page, the API, the command line and Python show what will go before anything does."""

from click.testing import CliRunner

import scrydon
from ingest.schema import Edit
from scrydon.accounts import tokens
from scrydon.cli import main
from scrydon.reviews.log import Log, LogFilter
from tests.scrydon.retention.conftest import ago

VISITS = f"who,seen\nold,{ago(400)}\nann,{ago(10)}\n"
A_YEAR = {"count": 1, "unit": "years", "date_column": "seen", "version_days": ""}


def test_the_page_saves_only_what_it_showed(load, rows, owner, admin, client_of, run_jobs):
    table = load(VISITS).table
    client, page = client_of(owner), f"/tables/{table.pk}/retention/"
    assert "Everything is kept" in client.get(page).text
    preview = client.get(page, A_YEAR)
    assert "To be erased for good: 1 row dated before" in preview.text
    agreed = A_YEAR | {"fingerprint": preview.context["forecast"].fingerprint}
    assert client_of(admin).post(page, agreed).status_code == 404

    load(f"who,seen\nolder,{ago(500)}\n")
    stale = client.post(page, agreed)
    assert stale.status_code == 422
    assert "has changed since the preview" in stale.text
    assert "To be erased for good: 2 rows" in stale.text

    assert client.post(page, A_YEAR | {"fingerprint": stale.context["forecast"].fingerprint}).status_code == 302
    run_jobs()
    assert [row[0] for row in rows(table)] == ["ann"]
    assert "Rows are kept for 1 year after the date in seen." in client_of(admin).get(page).text


def test_the_api_needs_the_preview_and_names_no_withheld_column(load, rows, team, owner, admin, client, run_jobs):
    table = load(VISITS, edits={"seen": Edit(classification="restricted")}).table
    url, settings = "/api/teams/finance/tables/people/retention", {"rows_for": "12 months", "date_column": "seen"}
    own, admins = ({"Authorization": f"Bearer {tokens.create(name='t', actor=each)}"} for each in (owner, admin))

    def put(body, headers=own):
        return client.put(url, body, "application/json", headers=headers)

    assert put(settings).json()["problems"][0]["code"] == "not-previewed"
    assert client.get(f"{url}/preview", settings, headers=admins).status_code == put({}, admins).status_code == 403
    forecast = client.get(f"{url}/preview", settings, headers=own).json()["forecast"]
    assert (forecast["rows"], forecast["rows_left"]) == (1, 1)
    assert put(settings | {"fingerprint": forecast["fingerprint"]}).json()["date_column"] == "seen"
    run_jobs()
    assert len(rows(table)) == 1

    seen = client.get(url, headers=admins).json()
    assert (seen["description"], seen["date_column"], seen["forecast"]) == (
        "Rows are kept for 12 months after their date.",
        None,
        None,
    )
    assert "seen" not in str(Log(reader=admin, team=team, wanted=LogFilter(kind="edits")).page(limit=9))
    assert put({}).json()["description"] == "Everything is kept, with no time limit."


def test_the_command_asks_first_and_leaves_the_settings_that_are_not_given(load, rows):
    table = load(VISITS).table

    def run(*flags, answer=None):
        return CliRunner().invoke(main, ["table", "retention", "people", *flags], input=answer)

    a_year = ("--rows-for", "1 year", "--date-column", "seen")
    assert "1 row dated before" in run(*a_year, "--dry-run").output
    assert run(*a_year, answer="n").exit_code == 1
    assert scrydon.set_retention("people", rows_for="1 year", date_column="seen", dry_run=True).forecast.rows == 1
    assert (len(rows(table)), scrydon.get_retention("people").rows_for) == (2, None)

    assert run(*a_year, "--yes").exit_code == run("--version-days", "30").exit_code == 0
    kept = scrydon.get_retention("people")
    assert (len(rows(table)), kept.rows_for, kept.version_days) == (1, "1 year", 30)
    assert "Everything is kept" in run("--rows-for", "ever", "--keep-versions").output
