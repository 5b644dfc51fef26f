"""What may happen while a piece of a file is being written, which takes long in a bucket."""

import io
import zlib

import pytest
from django.db import connection

from ingest import disk
from ingest.problems import Refusal
from scrydon.uploads import confirming, staging

CONTENT = b"id\n1\n2\n"
FILES = [staging.Announced("a.csv", len(CONTENT))]


@pytest.fixture
def draft(transactional_db, analyst, team):
    started = staging.start(actor=analyst, team=team, files=FILES)
    staging.receive(actor=analyst, file=started.files[0], offset=0, stream=io.BytesIO(CONTENT[:3]))
    return started


def send_rest(draft, monkeypatch, meanwhile):
    def write_at(*arguments):
        monkeypatch.undo()
        assert not connection.in_atomic_block  # On SQLite, a transaction holds the one write lock.
        meanwhile()
        disk.write_at(*arguments)

    monkeypatch.setattr(disk, "write_at", write_at)
    with pytest.raises(Refusal) as refusal:
        staging.receive(actor=draft.uploader, file=draft.files[0], offset=3, stream=io.BytesIO(b"8\n9\n"))
    return refusal.value.problems[0].code


def test_a_piece_does_not_count_if_another_tab_took_over_meanwhile(draft, analyst):
    def take_over():
        beginnings = [staging.Beginning(3, zlib.crc32(CONTENT[:3]))]
        staging.resume(actor=analyst, draft_id=draft.pk, files=FILES, beginnings=beginnings)

    assert send_rest(draft, pytest.MonkeyPatch(), take_over) == "sent-elsewhere"
    staging.receive(actor=analyst, file=draft.files[0], offset=3, stream=io.BytesIO(CONTENT[3:]), attempt=1)
    assert draft.files[0].path.read_bytes() == CONTENT


def test_nothing_is_left_of_a_draft_that_was_discarded_meanwhile(draft, analyst):
    folder = draft.folder
    code = send_rest(draft, pytest.MonkeyPatch(), lambda: confirming.discard(actor=analyst, draft=draft))
    assert (code, folder.exists()) == ("draft-discarded", False)
