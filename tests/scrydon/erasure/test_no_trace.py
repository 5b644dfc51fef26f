"""A person is planted in every place that holds cells, and erased. Each cell of theirs has `zqzqzq` in it."""

import io
import json
import logging

import openpyxl
import polars as pl
import pytest
from deltalake import DeltaTable

from ingest import documents, store
from ingest.fixes import Fix, RowId
from ingest.schema import Edit
from scrydon.erasure import catalog, drafts, erasing, exporting, job, loads, sealing, tasks
from scrydon.erasure.places import Kind
from scrydon.erasure.search import Search
from scrydon.reviews import comments
from scrydon.tables import applying, correcting, filtering, mending, purging, rewriting, schemas, undoing
from scrydon.tables.filters import Filter
from scrydon.tables.models import Status
from scrydon.tables.reading import TableView
from scrydon.upkeep import doctor
from scrydon.uploads import cleaning, fixing
from scrydon.uploads.models import Draft
from tests.scrydon.erasure.conftest import ANN, traces

HEADER = "id,email,street,age,note\n"
BO = (2, "bo@example.com", "High Street", 50, "Referred by [erased], in May")
EVERYONE_ELSE = [BO, (3, "cy@example.com", "Low Street", 60, None), (5, "eve@example.com", "Mill Lane", 20, None)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.fixture
def planted(transactional_db, load, upload, sender_to, analyst, owner, run_jobs):
    merging = {"step": "merge_spellings", "column": "email", "groups": [{"into": ANN, "spellings": ["zqzqzq@typo"]}]}
    first = f'1,old.zqzqzq@example.com,Zqzqzq Road,41,\n2,bo@example.com,High Street,50,"Referred by {ANN}, in May"\n'
    table = load(HEADER + first, by=["id"], steps=documents.parse_steps([merging])).table
    TableView(reader=None, table=table).profiles()
    load(f"{HEADER}1, {ANN.upper()} ,Zqzqzq Road,41,\n", mode="upsert")
    set_aside = (
        f"3,cy@example.com,Low Street,60,\n4,{ANN},Zqzqzq Lane,zqzqzq-age,\n5,eve@example.com,Mill Lane,twenty,\n"
        f"6,di@example.com,Old Road,?,\n7,{ANN},too,many,zqzqzq,cells\n8,{ANN},Zqzqzq Park,30,\n"
    )
    change = load(HEADER + set_aside, bad_rows="skip", edits={"age": Edit(drift="reject")})
    fixes = [Fix(RowId(4), "age", "twenty", "20"), Fix(RowId(3), "age", "zqzqzq-age", "41")]
    mending.mend_set_aside(actor=None, receipt=change.receipt, fixes=fixes)
    table.refresh_from_db()
    correction = correcting.Correction(table.current.number, 1, "street", "Zqzqzq Road", "Zqzqzq Avenue")
    correcting.correct_cell(actor=None, table=table, correction=correction)
    tests = [Filter.parse(f"email={ANN}"), Filter.parse("id=8")]
    undoing.delete_rows(actor=None, table=table, filters=tests, count=1)
    tests = [Filter.parse(f"email={each}") for each in (ANN, "cy@example.com")]
    filtering.set_row_filter(actor=None, table=table, audience="viewer", tests=tests)
    rule = Edit(condition=f"email != '{ANN}' or age > 0", description=f"Such as {ANN}")
    schemas.edit_schema(actor=None, table=table, edits={"age": rule})
    TableView(reader=None, table=table).profiles()

    listed = {"who": Edit(allowed=(ANN, "bo@example.com"))}
    orders = load(f"no,who,item\n1,{ANN},zqzqzq hat\n2,bo@example.com,cap\n", name="orders", edits=listed).table
    load("no,who,item\n2,bo@example.com,cap\n", name="orders", mode="replace")
    waiting = load(f"no,who,item\n9,{ANN},zqzqzq coat\n", analyst, name="orders", mode="replace")
    load(
        f'[{{"id": 1, "about": {{"mail": "{ANN}", "pet": "zqzqzq"}}}}, {{"id": 2, "about": {{}}}}]',
        name="nested",
        file="a.json",
    )

    comments.add(actor=owner, change=waiting, text=f"Row 9 is {ANN}.")
    upload(f"Made for {ANN}\n\nno,size\n1,2\n3,4\n", actor=analyst)
    upload(workbook(Stock=[["a", "b"], [1, 2]], Staff=[["who", "pet"], [ANN, "zqzqzq"]]), "two.xlsx", analyst)
    sender_to(orders).send(f"no,who,item\n7,{ANN},zqzqzq scarf\n", note=f"As {ANN} asked")
    innocent = upload(f"{HEADER}9,fay@example.com,New Road,x,\n", "more.csv", table=table)
    innocent.look()
    basis = innocent.state.checked.basis
    fixing.add_fixes(actor=owner, draft=innocent.draft, fixes=[Fix(RowId(2), "note", None, f"Knows {ANN}", basis)])
    run_jobs()
    return table, orders, waiting, innocent


def assert_only_the_person_is_gone(planted, rows, settings):
    table, orders, waiting, innocent = planted
    assert traces(settings, "zqzqzq") == set()
    assert rows(table) == EVERYONE_ELSE
    assert pl.read_delta(DeltaTable(str(table.location))).height == len(EVERYONE_ELSE)
    assert [row[0] for row in rows(table, view_as="viewer")] == [3]
    assert rows(table, version=1) == [BO]
    assert list(Draft.objects.unfinished()) == [innocent.draft]
    assert innocent.state.all_rows_checked
    waiting.refresh_from_db()
    assert waiting.status == Status.VOID
    receipt = table.version(3).receipt
    assert (receipt.rows_in_file, receipt.bad_rows, receipt.erased) == (6, 2, 2)
    mending.mend_set_aside(actor=None, receipt=receipt, fixes=[Fix(RowId(5), "age", "?", "70")])
    assert rows(table)[-1][:2] == (6, "di@example.com")
    undoing.restore(actor=None, table=orders, version=1)
    assert rows(orders) == [(2, "bo@example.com", "cap")]
    assert orders.schema.included[1].rules.allowed == ("bo@example.com",)
    assert list(doctor.examine(deep=True)) == []


def test_no_trace_is_left_and_everyone_else_keeps_their_history(planted, find, erase, rows, team, settings, caplog):
    caplog.set_level(logging.DEBUG, "scrydon")
    holding = " ".join(traces(settings, "zqzqzq"))
    for place in ("delta-1", "bad-", "problems-", "drafts/", "Version", "Change", "Comment", "Check", "SentFile"):
        assert place in holding
    found = find(f"  {ANN.title()} ")
    assert {place.kind for place in found.places} == set(Kind) - {Kind.PUBLISHED_COPY, Kind.LOADED_FILE}
    assert (found.doubts, found.not_reached) == ([], [])
    exported = json.dumps(json.loads(exporting.export(actor=None, team=team, search=found.search, format="json")))
    assert all(
        cell in exported
        for cell in ("Zqzqzq Avenue", "old.zqzqzq@", "zqzqzq-age", "zqzqzq hat", "zqzqzq coat", "zqzqzq scarf")
    )
    assert "bo@example.com" not in exported

    erasure = erase(ANN)

    assert {place.kind for place in erasure.places} == {place.kind for place in found.places}
    assert [each for each in erasure.not_reached if "PostgreSQL" not in each] == []
    assert "zqzqzq" not in caplog.text.lower()
    assert_only_the_person_is_gone(planted, rows, settings)


class Killed(BaseException):
    """Nothing catches it, so the job gets no chance to tidy up or to note a failure."""


def kill(*_, **__):
    raise Killed


def test_the_job_goes_on_after_a_kill_at_each_step(planted, team, rows, settings, monkeypatch, run_jobs):
    steps = [
        (cleaning, "sweep_draft"),
        (applying, "discard_files"),
        (store.rewriting, "commit"),
        (rewriting, "_switch"),
        (loads, "erase_bad_rows"),
        (catalog, "_without_examples"),
        (loads, "remove_replaced_files"),
        (drafts, "start_afresh"),
        (purging, "finish_one"),
        (job, "_finish"),
        (sealing, "destroy"),
    ]
    erasure = erasing.erase(actor=None, team=team, search=Search.of([ANN]))
    assert {"Erasure", "DBTaskResult", "BlockedValue"}.isdisjoint(traces(settings, "zqzqzq"))
    for module, name in steps:
        with monkeypatch.context() as patch:
            patch.setattr(module, name, kill)
            with pytest.raises(Killed):
                job.run(erasure_id=str(erasure.pk))
        assert {row[0] for row in rows(planted[0])} in ({1, 2, 3, 4, 5}, {2, 3, 5})
    tasks.resume_erasures()
    assert list(sealing.folder().iterdir()) == []
    run_jobs()

    erasure.refresh_from_db()
    assert {place.kind for place in erasure.places} == set(Kind) - {Kind.PUBLISHED_COPY, Kind.LOADED_FILE}
    assert_only_the_person_is_gone(planted, rows, settings)
