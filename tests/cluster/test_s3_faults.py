"""A bucket that misbehaves: it is down, it answers unclearly, or it holds the folder markers of a copy tool."""

import os
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath

import pytest
import requests
from click.testing import CliRunner

from ingest.input_file import InputFile
from ingest.outages import StorageUnavailable
from ingest.store import log
from scrydon.api import bodies
from scrydon.cli import main
from scrydon.tables import applying, deciding, purging, scratch
from scrydon.tables.loading import Load, load_files
from scrydon.tables.models import Change, Status, Table
from scrydon.upkeep import leftovers
from scrydon.uploads import cleaning
from scrydon.uploads.models import Draft
from tests.cluster.test_s3 import files_in
from tests.scrydon.api.conftest import ApiClient

TABLE = "/teams/finance/tables/t"


class Relay(BaseHTTPRequestHandler):
    """Passes requests on to the bucket, except those for which the server's `fault` gives a status."""

    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        status = self.server.fault(self)
        answer = None if status else self.forward()
        self.send_response_only(status or answer.status_code)
        for name, value in ({"Content-Length": "0"} if status else answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if status else answer.content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    def forward(self):
        return requests.request(self.command, self.server.target + self.path, headers=self.headers, data=self.body)

    @property
    def is_commit(self):
        return self.command == "PUT" and "_delta_log" in self.path and self.path.endswith(".json")


@pytest.fixture
def relay(db, bucket, settings, monkeypatch):
    settings.STORAGE_ROOT = bucket
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.target, server.seen, server.fault = os.environ["AWS_ENDPOINT_URL"], [], no_fault
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def no_fault(request):
    return None


@pytest.fixture
def load(relay, owner, team, tmp_path):
    def run(text, actor=owner, **choices):
        (tmp_path / "t.csv").write_text(text)
        files = [InputFile(tmp_path / "t.csv", "t.csv")]
        return load_files(actor=actor, team=team, files=files, load=Load(name="t", **choices)).change

    return run


def ids():
    return Table.objects.get().stored.rows().collect()["id"].to_list()


def test_the_body_of_a_load_goes_to_the_bucket_in_pieces(relay, bucket, owner, monkeypatch):
    monkeypatch.setattr(bodies, "PIECE_BYTES", 200)
    body = "id\n" + "".join(f"{number}\n" for number in range(100, 200))
    ApiClient(owner)(f"PUT {TABLE}/files/t.csv?create=true", body, status=201)
    sent = [len(each.body) for each in relay.seen if each.command == "PUT" and "/body" in each.path]
    assert (max(sent), sum(sent), ids()) == (200, len(body), list(range(100, 200)))
    assert files_in(bucket / "checks") == []


def test_an_outage_is_a_503_and_is_logged(relay, load, owner, client_of, caplog):
    table, api = load("id\n1\n").table, ApiClient(owner)
    relay.fault = lambda request: 403
    for line in (f"PUT {TABLE}/files/t.csv", "POST /teams/finance/drafts", f"GET {TABLE}/rows"):
        caplog.clear()
        assert api(line, "id\n2\n", status=503) == ["storage-unavailable"]
        assert "bucket cannot be reached" in caplog.text
    assert not Draft.objects.exists()
    page = client_of(owner).get(table.get_absolute_url(), headers={"Accept": "text/html"})
    assert (page.status_code, "cannot reach its storage" in page.text) == (503, True)
    command = CliRunner().invoke(main, ["export", "t", "--format", "csv"], catch_exceptions=False)
    assert (command.exit_code, "bucket cannot be reached" in command.stderr) == (1, True)


def test_a_lost_part_is_not_taken_for_an_outage(relay, load, owner):
    table = load("id\n1\n").table
    (table.location / table.current.snapshot.parts[0].file).unlink()
    for line in (f"GET {TABLE}/rows", f"GET {TABLE}/export?format=csv"):
        assert ApiClient(owner)(line, status=503) == ["file-missing"]


def test_an_outage_in_the_worker_is_a_503_too(relay, load, owner):
    load("id\n1\n")
    relay.fault = lambda request: 403 if request.command == "PUT" and ".parquet" in request.path else None
    assert ApiClient(owner)(f"PUT {TABLE}/files/t.csv", "id\n2\n", status=503) == ["storage-unavailable"]
    assert ids() == [1]


def test_an_outage_does_not_void_a_waiting_change(relay, load, owner, analyst):
    load("id\n1\n")
    change = load("id\n2\n", analyst, mode="replace")
    api, approval = ApiClient(owner), {"fingerprint": change.fingerprint}
    relay.fault = lambda request: 403
    assert api(f"POST /changes/{change.id}/approve", approval, status=503) == ["storage-unavailable"]
    relay.fault = no_fault
    api(f"POST /changes/{change.id}/approve", approval)
    assert ids() == [2]


def test_a_draft_that_met_an_outage_can_be_checked_again(relay, owner, run_jobs):
    api = ApiClient(owner)
    draft = "/drafts/" + api("POST /teams/finance/drafts", "id\n1\n", status=201)["id"]
    relay.fault = lambda request: 403
    run_jobs()
    relay.fault = no_fault
    assert api(f"GET {draft}")["obstacles"][0]["code"] == "storage-unavailable"
    api(f"POST {draft}/check")
    run_jobs()
    assert api(f"GET {draft}")["state"] == "ready"


def test_a_commit_that_meets_a_conflict_is_sent_again(relay, bucket, load):
    load("id\n1\n")
    conflicts = [409, 409]
    relay.fault = lambda request: conflicts.pop() if request.is_commit and conflicts else None
    load("id\n2\n")
    assert ids() == [1, 2]
    assert not [name for name in files_in(bucket) if name.endswith(".pending")]


@pytest.mark.parametrize("new_table", [True, False])
@pytest.mark.parametrize("first_request", ["lands late", "is lost"])
def test_nothing_is_deleted_while_the_outcome_of_a_commit_is_unknown(
    relay, load, monkeypatch, new_table, first_request
):
    monkeypatch.setattr(log, "_SETTLE_PAUSES", ())
    if not new_table:
        load("id\n1\n")
    relay.seen.clear()
    relay.fault = lambda request: 409 if request.is_commit else None
    with pytest.raises(StorageUnavailable):
        load("id\n2\n")
    with pytest.raises(StorageUnavailable) if new_table else nullcontext():  # One table's trouble stops no other's.
        assert leftovers.sweep() == 0
    if first_request == "lands late":
        next(each for each in relay.seen if each.is_commit).forward().raise_for_status()
    relay.fault = no_fault
    applying.repair()
    assert ids() == ([2] if new_table else [1, 2])
    assert set(Change.objects.values_list("status", flat=True)) == {Status.APPLIED}
    assert leftovers.sweep() == 0


def test_folder_markers_change_nothing(relay, bucket, load, owner, analyst, run_jobs):
    load("id,n\n1,1\n")
    with_bad_rows = load("id,n\n2,2\n3,soon\n", bad_rows="skip")
    waiting = load("id,n\n4,4\n", analyst, mode="replace")
    api = ApiClient(owner)
    draft = "/drafts/" + api("POST /teams/finance/drafts", "id\n1\n", status=201)["id"]
    with scratch.scratch_folder() as in_use:
        (in_use / "part").touch()
        files = files_in(bucket)
        folders = {folder for name in files for folder in PurePosixPath(name).parents[:-1]} | {bucket.key / "purges"}
        for folder in folders:
            requests.put(f"{relay.target}/{bucket.bucket}/{folder}/").raise_for_status()
        assert leftovers.sweep() == 0
        cleaning.sweep()
        scratch.sweep()
        assert set(files) <= set(files_in(bucket))
    run_jobs()
    assert api(f"GET {draft}")["state"] == "ready"
    assert b"soon" in api(f"GET /changes/{with_bad_rows.id}/bad-rows")
    deciding.approve(actor=owner, change=waiting, fingerprint=waiting.fingerprint)
    assert ids() == [4]

    purging.purge_history(actor=owner, table=Table.objects.get())
    purging.purge_table(actor=owner, table=Table.objects.get())
    assert set(files_in(bucket / "tables")) <= set(map(str, folders))
    assert leftovers.unclaimed_folders() == []
