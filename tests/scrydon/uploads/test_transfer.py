"""Sending a file in pieces, and resuming after an interruption."""

import hashlib
import zlib

import pytest

from scrydon.uploads import confirming, staging
from scrydon.uploads.models import Draft, drafts_folder
from scrydon.uploads.previews import ENOUGH_BYTES
from scrydon.uploads.state import DraftState

CSV = b"id,city\n1,Oslo\n2,Lima\n"


@pytest.fixture
def client(client_of, analyst):
    return client_of(analyst)


@pytest.fixture
def announce(client, team):
    def post(*contents, name="a.csv", to="/uploads/", **more):
        files = [{"name": name, "size": len(content), "modified": 7} for content in contents]
        return client.post(to, {"files": files, "team": team.pk} | more, content_type="application/json")

    return post


def put(client, place, offset, data, **more):
    return client.put(f"{place['url']}?offset={offset}&attempt={place['attempt']}", data, **more)


def beginning(content):
    return [{"length": len(content), "crc32": zlib.crc32(content)}]


def test_an_upload_goes_on_from_where_it_broke_off(client, announce, analyst, run_jobs):
    place = announce(CSV).json()["files"][0]
    put(client, place, 0, CSV[:10])
    [found] = announce(CSV, to="/uploads/interrupted/").json()["drafts"]
    assert found["received"] == [10]
    [place] = announce(CSV, draft=found["draft"], beginnings=beginning(CSV[:10])).json()["files"]
    assert place["received"] == 10
    repeated = put(client, place, 0, CSV[:10])
    assert (repeated.status_code, repeated.json()["received"]) == (409, 10)
    put(client, place, 10, CSV[10:])
    run_jobs()
    receipt = confirming.confirm(actor=analyst, draft=Draft.objects.get()).receipt
    assert (receipt.rows_loaded, receipt.sha256) == (2, hashlib.sha256(CSV).hexdigest())


def test_another_file_cannot_finish_an_upload(announce):
    announce(CSV)
    assert announce(CSV + b"3,Rome\n", draft=Draft.objects.get().pk).json()["code"] == "another-file"


def test_only_an_unfinished_upload_of_ones_own_is_offered_for_resuming(client, announce, owner):
    put(client, announce(CSV).json()["files"][0], 0, CSV)
    announce(CSV, name="b.csv")
    announce(CSV)
    Draft.objects.filter(pk=Draft.objects.first().pk).update(uploader=owner)
    assert announce(CSV, to="/uploads/interrupted/").json() == {"drafts": []}


def test_a_file_that_begins_otherwise_cannot_finish_an_upload(client, announce):
    put(client, announce(CSV).json()["files"][0], 0, CSV[:15])
    other = CSV.replace(b"Oslo", b"Rome")
    for proof in ([], beginning(other[:15])):
        assert announce(other, draft=Draft.objects.get().pk, beginnings=proof).json()["code"] == "another-file"
    too_short = announce(other, draft=Draft.objects.get().pk, beginnings=beginning(other[:8]))
    assert too_short.json()["code"] == "sent-elsewhere"


def test_once_an_upload_is_resumed_its_earlier_sender_is_not_heard(client, announce):
    other = CSV.replace(b"Oslo", b"Rome").replace(b"Lima", b"Kyiv")
    [first] = announce(CSV).json()["files"]
    put(client, first, 0, CSV[:8])
    [second] = announce(other, draft=Draft.objects.get().pk, beginnings=beginning(other[:8])).json()["files"]
    assert put(client, first, 8, CSV[8:15]).json()["code"] == "sent-elsewhere"
    put(client, second, 8, other[8:])
    assert Draft.objects.get().files[0].path.read_bytes() == other


def test_two_files_of_one_name_size_and_date_are_not_spliced(client, announce):
    north, south = b"id,city\n1,Oslo\n2,Oulu\n", b"id,city\n3,Rome\n4,Lima\n"
    first = announce(north).json()["files"][0]
    put(client, first, 0, north[:15])
    second = announce(south).json()["files"][0]
    put(client, second, second["received"], south[second["received"] :])
    put(client, first, 15, north[15:])
    assert {draft.files[0].path.read_bytes() for draft in Draft.objects.all()} == {north, south}


def test_the_first_chunk_gives_a_preview_but_no_table(client, announce, run_jobs):
    content = b"id,note\n" + (b"1," + b"x" * 500 + b"\n") * 5000
    reply = announce(content).json()
    put(client, reply["files"][0], 0, content[:ENOUGH_BYTES])
    run_jobs()
    state = DraftState.of(Draft.objects.get())
    assert [column.name for column in state.proposal.schema.columns] == ["id", "note"]
    assert "not-arrived-yet" in {problem.code for problem in state.obstacles}
    page = client.get(reply["url"]).text
    assert "Resume the upload" in page
    assert '<span class="idle">Received</span>' in page  # The page cannot know whether another tab is sending.
    assert "Unless another tab is still uploading it" in page


def test_the_beginning_of_a_workbook_is_not_called_damaged(client, announce):
    reply = announce(bytes(2 * ENOUGH_BYTES), name="a.xlsx").json()
    put(client, reply["files"][0], 0, b"PK\x03\x04" + bytes(ENOUGH_BYTES))
    assert b"when the file has arrived" in client.get(reply["url"]).content


def test_chunks_that_cannot_be_right_are_refused(client, announce):
    place = announce(CSV).json()["files"][0]
    assert put(client, place, 0, CSV, CONTENT_LENGTH="").status_code == 411
    assert put(client, place, 0, CSV + b"!").json()["code"] == "past-the-end"
    assert put(client, place, "x", CSV).status_code == 409
    assert Draft.objects.get().received == 0


@pytest.mark.parametrize("files", [[], [{"name": "a", "size": -1}], [{"name": "a"}], "a"])
def test_a_senseless_announcement_is_refused(announce, files):
    assert announce(files=files).status_code == 422


@pytest.mark.parametrize("variable", ["SCRYDON_MAX_FILE_BYTES", "SCRYDON_MAX_STAGED_BYTES"])
def test_limits_hold_before_a_byte_is_sent(announce, monkeypatch, variable):
    announce(CSV)
    monkeypatch.setenv(variable, str(len(CSV) + 1 if "STAGED" in variable else 1))
    refused = announce(CSV, name="b.csv")
    assert refused.status_code == 413
    assert variable in refused.json()["message"]


def test_a_name_never_chooses_a_path(client, announce):
    put(client, announce(CSV, name="../../<b>a\0.csv").json()["files"][0], 0, CSV)
    draft = Draft.objects.get()
    assert [path for path in drafts_folder().parent.rglob("*") if path.is_file()] == [draft.files[0].path]
    assert b"../../&lt;b&gt;a.csv" in client.get(draft.get_absolute_url()).content


def test_a_draft_is_open_to_its_uploader_alone(announce, client_of, owner, analyst, client):
    reply = announce(CSV).json()
    other = client_of(owner)
    assert put(other, reply["files"][0], 0, CSV).status_code == 404
    assert {other.get(reply["url"] + page).status_code for page in ("", "bad-rows/", "schema/")} == {404}
    controls = ("settings", "columns", "choices", "confirm", "discard")
    assert {other.post(f"{reply['url']}{control}/").status_code for control in controls} == {404}
    assert b"a.csv" not in other.get("/").content
    analyst.memberships.update(role=1)
    assert client.get(reply["url"]).status_code == 404
    assert announce(CSV).status_code == 403


def test_several_files_make_one_table_or_say_how_they_differ(client, announce, run_jobs):
    def send(*contents):
        reply = announce(*contents).json()
        for place, content in zip(reply["files"], contents, strict=True):
            put(client, place, 0, content)
        run_jobs()
        return client.get(reply["url"]).content.decode()

    assert "4 rows will load" in send(CSV, CSV)
    differing = send(CSV, b"id,country\n3,Peru\n")
    assert "country" in differing
    assert "will load" not in differing


def test_a_whole_file_is_taken_from_where_its_chunks_got_to_except_for_its_last_byte(client, announce, monkeypatch):
    monkeypatch.setattr(staging, "PIECE_BYTES", 4)
    place = announce(CSV).json()["files"][0]
    put(client, place, 0, CSV[:10])
    for skip in (9, 11, "x"):
        assert client.put(f"{place['url']}?offset=0&skip={skip}", CSV).status_code == 409
    assert client.put(f"{place['url']}?offset=0&skip=10", CSV).json() == {"received": len(CSV) - 1}
    put(client, place, len(CSV) - 1, CSV[-1:])
    assert Draft.objects.get().files[0].path.read_bytes() == CSV
