"""A long file is checked while it arrives, and loads just as it would otherwise."""

import hashlib
from io import BytesIO

import pytest

from ingest import blocks
from ingest.pipeline import block, rechecking, records
from ingest.schema import Edit
from scrydon.erasure import erasing
from scrydon.erasure.search import Search
from scrydon.jobs import queue, schedule
from scrydon.uploads import cleaning, confirming, editing, head_start, previews, staging, tasks
from scrydon.uploads.models import Draft, head_start_folder
from scrydon.uploads.state import DraftState
from tests.scrydon.erasure.conftest import traces

ROWS = 3000
LINES = [f'{n},"Berg, {n % 7}",{n % 90}.25\n' for n in range(ROWS - 1)]
LINES[900] = "900,Ann Zqzqzq,0.25\n"
CONTENT = "".join(["id,place,weight\n", *LINES, "9999,Oslo,1.5\n"]).encode()
PIECE = len(CONTENT) // 5


class Sender:
    """Sends a piece of the file each time that the head start waits for one."""

    def __init__(self, owner, team):
        self.owner, self.meanwhile = owner, lambda: None
        self.pk = staging.start(actor=owner, team=team, files=[staging.Announced("orders.csv", len(CONTENT))]).pk
        self.send()
        self.send()

    @property
    def draft(self):
        return Draft.objects.get(pk=self.pk)

    def send(self, size=PIECE):
        file = self.draft.files[0]
        piece = BytesIO(CONTENT[file.received : file.received + size])
        staging.receive(actor=self.owner, file=file, offset=file.received, stream=piece)

    def go_on(self):
        self.meanwhile()
        if Draft.objects.filter(pk=self.pk).exists():
            self.send()

    def load(self):
        table = confirming.confirm(actor=self.owner, draft=self.draft).table
        return table.stored.rows().collect()


@pytest.fixture
def sender(owner, team, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(blocks, "SAMPLE_BYTES", 4000)
    monkeypatch.setattr(previews, "ENOUGH_BYTES", 8000)
    monkeypatch.setattr(queue, "LARGEST_QUICK_JOB", PIECE)
    sender = Sender(owner, team)
    monkeypatch.setattr(head_start, "_pause", sender.go_on)
    return sender


@pytest.fixture
def typed_after_arrival(sender, monkeypatch):
    """The columns of each block that the draft's own check had to type."""
    typed = []

    def check_block(given, plan, folder, *more):
        if folder != head_start_folder(sender.pk):
            typed.append(set(plan.tasks))
        return block.check_block(given, plan, folder, *more)

    for module in (records, rechecking):
        monkeypatch.setattr(module, "check_block", check_block)
    return typed


def assert_is_whole(rows):
    assert rows.height == ROWS
    assert rows.row(1) == (1, "Berg, 1", 1.25)
    assert rows.row(-1) == (9999, "Oslo", 1.5)


def test_no_block_is_left_to_check_after_the_arrival(sender, typed_after_arrival, run_jobs):
    run_jobs()
    assert DraftState.of(sender.draft).all_rows_checked
    assert not typed_after_arrival
    assert sender.draft.sha256 == hashlib.sha256(CONTENT).hexdigest()
    assert not head_start_folder(sender.pk).exists()
    assert_is_whole(sender.load())


def test_an_edit_during_the_upload_keeps_the_head_start_and_holds_for_every_row(sender, typed_after_arrival, run_jobs):
    edits = {"place": Edit(name="town")}
    sender.meanwhile = lambda: editing.edit_columns(actor=sender.owner, draft=sender.draft, edits=edits)
    run_jobs()
    assert not typed_after_arrival
    rows = sender.load()
    assert rows.columns == ["id", "town", "weight"]
    assert_is_whole(rows)


def test_another_setting_ends_the_head_start(sender, run_jobs):
    sender.meanwhile = lambda: editing.set_options(actor=sender.owner, draft=sender.draft, options={"header": False})
    run_jobs()
    assert not list(head_start_folder(sender.pk).iterdir())
    sender.send(len(CONTENT))
    run_jobs()
    assert sender.load().height == ROWS + 1


def test_bytes_that_a_crash_left_beyond_the_received_ones_are_not_read(sender, run_jobs):
    file = sender.draft.files[0]
    with file.path.open("ab") as stored:
        stored.write(b"7,left over,7\n" * 100)
    run_jobs()
    rows = sender.load()
    assert "left over" not in rows["place"]
    assert_is_whole(rows)


@pytest.mark.parametrize("reason", ["the upload stalls", "another large job waits"])
def test_a_head_start_frees_its_worker(sender, run_jobs, monkeypatch, reason):
    pauses = []
    monkeypatch.setattr(head_start, "_pause", lambda: pauses.append(1))
    if reason == "the upload stalls":
        monkeypatch.setattr(head_start, "MOST_SECONDS_WAITING", 2.5 * head_start.SECONDS_BETWEEN_LOOKS)
    else:
        queue.enqueue(cleaning.sweep_draft, size=len(CONTENT), draft_id=str(sender.pk))
    run_jobs()
    assert len(pauses) == (3 if reason == "the upload stalls" else 0)
    assert not list(head_start_folder(sender.pk).iterdir())
    sender.send()
    assert not queue.holds(head_start.run, draft_id=str(sender.pk))
    sender.send(len(CONTENT))
    run_jobs()
    assert_is_whole(sender.load())


def test_housekeeping_waits_for_a_head_start(sender, typed_after_arrival, run_jobs):
    assert tasks.check_outdated_drafts in schedule.chores()
    queue.enqueue(tasks.check_outdated_drafts, size=len(CONTENT))
    run_jobs()
    assert DraftState.of(sender.draft).all_rows_checked
    assert not typed_after_arrival


def test_a_discarded_draft_leaves_nothing_of_its_head_start(sender, run_jobs):
    folder = sender.draft.folder
    sender.meanwhile = lambda: confirming.discard(actor=sender.owner, draft=sender.draft)
    run_jobs()
    assert not folder.exists()


@pytest.mark.django_db(transaction=True)
def test_erasing_a_person_leaves_nothing_of_them_in_a_head_start(sender, team, run_jobs, settings):
    head_start.run(draft_id=str(sender.pk))
    assert any(str(head_start_folder(sender.pk)) in path for path in traces(settings, "zqzqzq"))

    erasing.erase(actor=None, team=team, search=Search.of(["Ann Zqzqzq"]))
    run_jobs()

    assert traces(settings, "zqzqzq") == set()
