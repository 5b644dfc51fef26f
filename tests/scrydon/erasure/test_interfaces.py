"""The page, the command line, the API and Python find and erase alike, and only for owners."""

import html
import io
import json
import re

import openpyxl
import pytest
from click.testing import CliRunner

import scrydon
from scrydon.audit.models import Entry
from scrydon.cli import main
from tests.scrydon.erasure.conftest import ANN, traces

PEOPLE = f"id,email,note\n1,{ANN},=1+1\n2,bo@example.com,\n"
PAGE = "/governance/person/"


@pytest.fixture
def people(transactional_db, load):
    return load(PEOPLE).table


def erase_form(page):
    form = page.text[page.text.index(f"{PAGE}erase/") :]
    return {name: html.unescape(value) for name, value in re.findall(r'hidden" name="(\w+)" value="([^"]*)"', form)}


def test_on_the_page(people, owner, admin, client_of, load, rows, run_jobs, settings):
    client = client_of(owner)
    assert client_of(admin).post(PAGE, {"values": ANN}).status_code == 403
    assert "Find a person" not in client_of(admin).get("/governance/").text
    assert "Such a short value" in client.post(PAGE, {"values": "1"}).text
    stale = erase_form(client.post(PAGE, {"values": ANN})) | {"confirmed": "on"}
    load(f"id,email,note\n3,{ANN},\n")
    refused = client.post(f"{PAGE}erase/", stale)
    assert "has changed since it was shown" in refused.text
    book = openpyxl.load_workbook(io.BytesIO(client.post(f"{PAGE}export/", stale).getvalue()))
    assert [(cell.value, cell.data_type) for cell in book["1 people"][2]] == [("1", "s"), (ANN, "s"), ("=1+1", "s")]
    assert "Tick the box" in client.post(f"{PAGE}erase/", erase_form(refused)).text
    entries = erase_form(refused) | {"confirmed": "on", "reference": "DSR-17"}
    assert "must not name the person" in client.post(f"{PAGE}erase/", entries | {"reference": f"For {ANN}"}).text

    address = client.post(f"{PAGE}erase/", entries).url
    assert client.post(f"{PAGE}erase/", entries).url == address
    assert "under way" in client.get(address).text
    run_jobs()

    certificate = client.get(address).text
    assert all(text in certificate for text in ("Certificate of erasure", "DSR-17", "2 rows", "Backups"))
    assert client_of(admin).get(address).status_code == 404
    assert (rows(people), traces(settings, ANN)) == ([(2, "bo@example.com", None)], set())
    assert Entry.objects.get(action="person.erased").details == {"tables": ["people"], "rows": 2}
    assert "block was lifted" in client.post(f"{address}lift/", follow=True).text


def test_on_the_command_line(people, rows, tmp_path):
    def run(*arguments, typed=None):
        return CliRunner().invoke(main, arguments, input=typed)

    assert "people: Current rows, 1 row (found in email)" in run("person", "find", "-", typed=f"{ANN}\n").stdout
    run("person", "find", ANN, "--output", str(tmp_path / "ann.json"))
    assert json.loads((tmp_path / "ann.json").read_text())["places"][0]["rows"][0]["email"] == ANN
    assert (run("person", "erase", ANN, typed="n\n").exit_code, len(rows(people))) == (1, 2)
    erased = run("person", "erase", ANN, "--yes")
    assert (erased.exit_code, len(rows(people)), ANN in erased.output) == (0, 1, False)
    assert "Nothing was found" in run("person", "find", ANN).stdout

    (again := tmp_path / "again.csv").write_text(PEOPLE)
    assert "[--skip-erased]" in run("load", str(again), "--table", "other").stderr
    assert "Left out 1 row" in run("load", str(again), "--table", "other", "--skip-erased").stderr
    run("person", "unblock", run("person", "erasures").stdout[:8])
    assert "Loaded 2 rows" in run("load", str(again), "--table", "third").stdout


def test_in_the_api(people, owner, api_of, rows, run_jobs):
    client, team = api_of(owner).client, "/api/teams/finance"

    def post(path, **body):
        return client.post(f"{team}/{path}", {"values": [ANN], **body}, content_type="application/json")

    assert post("erasures", fingerprint="a guess").status_code == 409
    started = post("erasures", fingerprint=post("person/find").json()["fingerprint"])
    assert (started.status_code, started.json()["finished_at"]) == (202, None)
    run_jobs()
    (certificate,) = client.get(f"{team}/erasures").json()
    assert (bool(certificate["finished_at"]), certificate["places"][0]["kind"], len(rows(people))) == (True, "rows", 1)
    assert client.delete(f"{team}/erasures/{certificate['id']}/block").json()["lifted_at"]


def test_in_python(people, rows):
    certificate = scrydon.erase_person(scrydon.find_person(2, columns="people.id"))
    assert [row[0] for row in rows(people)] == [1]
    scrydon.unblock_person(certificate["id"])
    assert scrydon.list_erasures()[0]["lifted_at"]
