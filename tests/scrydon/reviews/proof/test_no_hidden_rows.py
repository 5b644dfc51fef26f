"""No way round a row filter: no URL gives a filtered person a hidden row's value, or a figure that counts such rows."""

import re
import shutil
from contextlib import nullcontext

import pytest

from ingest.schema import Edit
from ingest.steps import DropRows
from scrydon.reviews import periodic
from scrydon.tables import correcting, filtering, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Status, Table
from tests.scrydon.reviews.proof import walking
from tests.scrydon.reviews.proof.visits import EVERY_COLUMN
from tests.scrydon.reviews.proof.world import HEADER

FIRST_HIDDEN_ID, HIDDEN_ROWS, DELETED_ROWS = 7_700_000, 1_370, 313
PLACES = ("stored", "deleted", "bad", "corrected", "waiting", "step", "rule", "file", "filter")
TELLING = {f"zq_row_{place}": f"zq_row_{place}" for place in PLACES} | {
    "a hidden id": r"\b7,?70\d,?\d{3}\b",
    "a count before the deletion": r"\b1,?37\d\b",
    "a count after the deletion": r"\b1,?06\d\b",
    "the count of the deletion": r"\b313 rows",
}
NOT_A_FIGURE = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|'Content-Length': '\d+'|value=\"[\w-]{20,}\"")
OF_DRAFTS, OF_REVIEWS = "/drafts/|^/uploads/", "^/(reviews|governance|api/changes)"
OF_EACH_MARKER = r"^/api/.*/(rows|history|review|bad-rows|export)\?$|/fixes/"


@pytest.fixture
def filtered_world(world, team, people, load, run_jobs):
    """The marked world, in whose table everyone but the owner and the uploader gets only the rows that it had."""
    table = Table.objects.get(pk=world.arguments["table_id"][0])
    cities = ["zq_row_deleted"] * DELETED_ROWS + ["zq_row_stored"] * (HIDDEN_ROWS - DELETED_ROWS)
    rows = "".join(f"{id},{city},k,k,1,k\n" for id, city in enumerate(cities, FIRST_HIDDEN_ID))
    steps = (DropRows("city", values=("zq_row_step",)),)
    loaded = load(f"{HEADER}\n{rows}bad,zq_row_bad,k,k,1,k\n", file="zq_row_file.csv", bad_rows="skip", steps=steps)
    table.refresh_from_db()
    deleted = [Filter("city", "eq", "zq_row_deleted")]
    deletion = undoing.delete_rows(actor=None, table=table, filters=deleted, count=DELETED_ROWS)
    cell = correcting.Correction(table.current.number, table.rows, "city", "zq_row_stored", "zq_row_corrected")
    correction = correcting.correct_cell(actor=None, table=table, correction=cell)
    schemas.edit_schema(actor=None, table=table, edits={"city": Edit(allowed=("zq_row_rule",), warn=("allowed",))})
    upsert = f"{HEADER}\n{FIRST_HIDDEN_ID + DELETED_ROWS},zq_row_waiting,k,k,1,k\n"
    waiting = load(upsert, people["uploader"], mode="upsert", steps=(DropRows("city", values=("x",)),))
    assert waiting.status == Status.WAITING
    for audience in ("viewer", "person:analyst", "admin"):
        filtering.set_row_filter(actor=None, table=table, audience=audience, tests=[Filter("id", "lt", "100")])
    another = [Filter("city", "ne", "zq_row_filter")]
    of_another = filtering.set_row_filter(actor=None, table=table, audience="person:uploader", tests=another)
    run_jobs()
    team.reviews.filter(signed_at=None).delete()
    review = periodic.start(actor=people["owner"], team=team)

    world.fixed_versions = [correction.version.number]
    world.arguments |= {
        "change_id": [each.pk for each in (loaded, deletion, waiting, of_another)],
        "draft_id": world.arguments["draft_id"][1:2],
        "review_id": [review.pk],
        "item_id": [review.items.filter(table=table).first().pk],
        "version": [loaded.version.number],
        "name": ["id", "city"],
    }
    return world


def test_only_those_who_see_every_row_learn_of_the_hidden_ones(filtered_world, browser_of, settings, tmp_path):
    pristine = shutil.copytree(settings.STORAGE_ROOT, tmp_path / "pristine")
    with_hidden_rows = f"version={filtered_world.arguments['version'][0]}"
    requests = [
        (method, re.sub(r"version=1\b", with_hidden_rows, url), body)
        for name, method, url, body in walking.requests(filtered_world)
        if not name.startswith(("accounts:", "help:", "api:docs", "api:openapi"))
    ]

    def told(person, requests):
        client = browser_of(person)
        for method, url, body in requests:
            with nullcontext() if method == "GET" else walking.undone(client, pristine):
                status, text = walking.answer(client, method, url, body)
            assert status != 500, url
            text = NOT_A_FIGURE.sub("", text)
            yield from ((what, f"{method} {url}") for what, pattern in TELLING.items() if re.search(pattern, text))

    # Each kind of address is walked by the lowest role that may use it, and those that only read by every role.
    reads = [each for each in requests if each[0] == "GET" and not re.search(f"{OF_DRAFTS}|{OF_REVIEWS}", each[1])]
    plain_reads = [each for each in reads if each[1].endswith("?")]
    query = [each for each in requests if each[1].startswith("/sql/run/") and each[2] == EVERY_COLUMN]
    walks = {
        "outsider": plain_reads + query,
        "viewer": reads + query,
        "analyst": plain_reads
        + [each for each in requests if each not in reads and not re.search(OF_REVIEWS, each[1])],
        "admin": plain_reads + query + [each for each in requests if re.search(OF_REVIEWS, each[1])],
    }
    leaks = [f"{person}: {what} in {where}" for person, walk in walks.items() for what, where in told(person, walk)]
    assert not leaks, "\n".join(leaks)
    sources = [each for each in requests if each[0] == "GET" and re.search(OF_EACH_MARKER, each[1])]
    assert {what for what, _ in told("owner", sources)} == set(TELLING)
    assert {what for what, _ in told("owner", query)} >= {"zq_row_stored", "a count after the deletion"}
